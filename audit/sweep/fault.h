// Inputs on which the user's code asserts, traps or hangs.
#pragma once

#include "result/document.h"
#include "sweep/sweep.h"

// Names the input at which the batch's fault happened. Returns false.
bool fail_fault(const Runner *runner, const Batch *batch, const Fault *fault, GError **error);

// Fails unless each runner returns on the whole batch. Do this before running them unguarded.
bool check_returns(const Runner *runners, size_t count, const Batch *batch, GError **error);

// Removes from `inputs` those on which a build of the sweep does not return, and sets `faults` to
// a description of them, or to NULL. Each takes time, so after some the rest are removed untried.
bool screen_inputs(const Sweep *sweep, GArray *inputs, json_t **faults, GError **error);
