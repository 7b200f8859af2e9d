// Exact values for the inputs that an estimate in double leaves undecided: refine_*() work in long
// double (tier 2), and settle_*() in intervals over MPFR, at one precision (tier 3).
#pragma once

#include "core/target.h"
#include "reference/interval.h"
#include "reference/lower.h"
#include "reference/program.h"

// `slack` is 0 if the interval decides `want` and the size of the ulp, and is far narrower than
// that ulp. With `last_try`, an interval that still holds a power of two is taken to be that power.
Target target_of_interval(Type type, const MpInterval *exact, bool last_try);

// `slack` is 0 if that precision settles the value, and otherwise infinite.
Target settle_target(const Listing *listing, Type result, const double *arguments, int precision,
                     bool last_try);

Truth settle_truth(const Listing *listing, const double *arguments, int precision);

// Each takes MAX_ARGUMENTS arguments.
Target refine_function(FunctionId function, Type result, const double *arguments);
Target refine_code(Code code, Type result, const double *arguments);
