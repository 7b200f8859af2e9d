// Inputs on which the user's code asserts, traps or hangs.
#pragma once

#include "result/audit.h"
#include "sweep/sweep.h"

// "hang"
const char *fault_kind_name(FaultKind kind);

// "walk, fast build: the code did not return at x = 0: ..."
char *fault_in_words(const FaultRecord *record);

// Whether a build returns at one input, and with which bits.
bool runner_returns_at(const Runner *runner, const Input *input, uint64_t *result);

// Names the input at which the batch's fault happened, and records it in the back end.
// Returns false.
bool fail_fault(const Runner *runner, const Batch *batch, const Fault *fault, GError **error);

// Fails unless each runner returns on the whole batch. Do this before running them unguarded.
bool check_returns(const Runner *runners, size_t count, const Batch *batch, GError **error);

// Removes from `inputs` those on which a build of the sweep does not return, and sets `faults` to
// a description of them, or to NULL. Each takes time, so after some the rest are removed untried.
bool screen_inputs(const Sweep *sweep, GArray *inputs, OutsideFaults **faults, GError **error);
