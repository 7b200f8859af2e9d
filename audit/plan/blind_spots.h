// Where another build stands in for the exact value, what is wrong in it too goes unseen. These
// add a note to the plan when they can tell that something is.
#pragma once

#include "plan/plan.h"
#include "sweep/sweep.h"

// The oracle is the user's code, and holds intrinsics written by hand.
void note_approximate_oracle(const Plan *plan);

// The build that stands in for want of a reference gives NaN at finite inputs. It is tried on
// `sample` or, if that has no rows, on a few inputs of the sweep's whole domain.
bool note_nan_oracle(const Plan *plan, const Sweep *sweep, const Batch *sample, GError **error);

// The "file" and "line" at which a build of the user's source starts, or NULL for other subjects.
json_t *source_place_value(const Build *build);
