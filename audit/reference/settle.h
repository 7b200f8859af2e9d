// Tier 3: interval arithmetic over MPFR, at one precision.
#pragma once

#include "core/target.h"
#include "reference/interval.h"
#include "reference/lower.h"

// `slack` is 0 if the interval decides `want` and the size of the ulp, and is far narrower than
// that ulp. With `last_try`, an interval that still holds a power of two is taken to be that power.
Target target_of_interval(Type type, const MpInterval *exact, bool last_try);

// `slack` is 0 if that precision settles the value, and otherwise infinite.
Target settle_target(const Listing *listing, Type result, const double *arguments, int precision,
                     bool last_try);

Truth settle_truth(const Listing *listing, const double *arguments, int precision);
