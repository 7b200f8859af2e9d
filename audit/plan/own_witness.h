// Finds a witness against a build's flags: an input that it gets wrong and the precise build right.
#pragma once

#include "result/document.h"
#include "sweep/sweep.h"

// The swept build that was compiled with the default floating-point flags, or NULL.
const SweptBuild *precise_swept(const Sweep *sweep);

// For the findings of `result` that are more than the precise build's, but for which the tallies
// hold no such witness: runs the two builds again, side by side, until one turns up.
bool search_own_witnesses(const Sweep *sweep, const SweptBuild *swept, json_t *result,
                          GError **error);
