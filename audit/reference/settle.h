// Tier 3: from an interval to a correctly rounded value.
#pragma once

#include "core/target.h"
#include "reference/interval.h"

// `slack` is 0 if the interval decides `want` and the size of the ulp, and is far narrower than
// that ulp; otherwise it is infinite. With `last_try`, an interval that still holds a power of two
// is taken to be that power.
Target target_of_interval(Type type, const Interval *exact, bool last_try);
