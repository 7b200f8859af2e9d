// Tier 1 for one function, in double. Compiled for host and device.
#pragma once

#include "core/target.h"
#include "reference/function.h"

PORTABLE Estimate function_estimate(FunctionId function, Type result, const double *arguments) {
    (void)function, (void)result, (void)arguments;
    Estimate unknown = {0, INFINITY};
    return unknown;
}
