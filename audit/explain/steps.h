// Finds the inputs at which rounding errors do the most harm, and which a sample is sure to miss:
// those beside a step of the result, as of ceilf() or a comparison, and those beside a witness.
#pragma once

#include "sweep/sweep.h"

// Appends to `probes`, an array of Input, the domain's inputs within `reach` of `centre` along each
// argument.
void add_neighbours(GArray *probes, const Domain *domain, const Input *centre, int reach);

// Looks for steps of the oracle's value between the `probes`, and appends the inputs around each.
bool add_steps(GArray *probes, const Domain *domain, const Oracle *oracle, GError **error);
