// Replays a launch in the other variants, judges what they leave, and finds the lines to blame.
#pragma once

#include "launch/auditor.h"

// The machine has saved the memory before the launch, and kept what `precise` made of it. Returns
// whether it found something that the trace did not hold yet.
bool replay_launch(LaunchAuditor *auditor, AuditedKernel *kernel, const LaunchResult *precise);

// Marks every variant that changes the kernel's code as not compared. Returns as above.
bool replay_refuse(LaunchAuditor *auditor, AuditedKernel *kernel, const char *reason);

// Adds to a kernel's trace the sites that a variant ran. With no `counts`, any of them may have.
void note_sites_run(AuditedKernel *kernel, int variant, const GArray *counts);

// How many steps a block may take in a variant before it counts as endless.
uint64_t steps_allowed(uint64_t precise_steps);

// A lasting copy of the result's stop, with its kernel and the user's line.
Stop *stop_kept(const LaunchResult *result, const AuditedKernel *kernel);

#define NOT_RUN(reason) (&(LaunchResult){.stop = &(Stop){STOP_UNSUPPORTED, .text = (reason)}})

void workload_add_result(Workload *total, const LaunchResult *result);
