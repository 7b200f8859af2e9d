// Runs a program's launches as a job asks: one variant drives, and the others replay some of them.
#pragma once

#include "launch/units.h"

typedef struct {
    const RunJob *job;
    LaunchMachine *machine;
    ProgramUnit **units;
    TraceWriter writer;
    const Trace *earlier; // or NULL
    uint64_t max_steps;   // of the variant that drives
} LaunchAuditor;

typedef struct {
    ProgramUnit *unit;
    const char *key;    // see symbol_key()
    const char *name;   // demangled
    KernelTrace *trace; // NULL until it is launched
    uint64_t expected;  // launches, or 0 if that is not known
    bool is_chosen;
    bool is_costly;  // to compare, so that by default only its first and last launches are
    Answer *is_kept; // by variant: see unit_keeps_kernel()
} AuditedKernel;

bool auditor_open(LaunchAuditor *auditor, const RunJob *job, LaunchMachine *machine,
                  GError **error);

// Gives a kernel its trace, unless it has one.
void auditor_meet(LaunchAuditor *auditor, AuditedKernel *kernel);

// Runs the launch that the machine has in hand. Returns what stopped it in the driving variant,
// which is then in the trace, or NULL.
const Stop *auditor_launch(LaunchAuditor *auditor, AuditedKernel *kernel);

// Saves the trace for the last time, with what the probes have seen.
bool auditor_finish(LaunchAuditor *auditor, GError **error);
