// Tier 3: interval arithmetic over MPFR, at one precision.
#pragma once

#include "core/target.h"
#include "reference/lower.h"

// `slack` is 0 if that precision settles the value, and otherwise infinite.
Target settle_target(const Listing *listing, Type result, const double *arguments, int precision,
                     bool last_try);

Truth settle_truth(const Listing *listing, const double *arguments, int precision);
