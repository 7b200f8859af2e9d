// Tier 1 for an expression on the host, a column at a time.
#pragma once

#include "reference/columns.h"

// program_estimate() of each row, for code of any size.
void code_estimate(Code code, Column *arguments, size_t count, double *values, double *radii);

// program_holds(), for code of any size.
Truth code_truth(Code code, const double *arguments);
