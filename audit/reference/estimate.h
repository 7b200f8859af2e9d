// Tier 1 for one function, in double. Compiled for host and device.
#pragma once

#include "reference/circular.h"
#include "reference/elementary.h"
#include "reference/library.h"

// Most floats are tiny or huge, and a sweep takes neighbours together, so this saves most of it.
PORTABLE bool is_trivial(FunctionId function, double x) {
    if (function == FUNCTION_EXP)
        return (fabs(x) < 0x1p-25) | (fabs(x) > 700);
    return (function == FUNCTION_SIN || function == FUNCTION_COS || function == FUNCTION_TANH) &&
           fabs(x) < 0x1p-25;
}

PORTABLE Estimate trivial_estimate(FunctionId function, double x) {
    if (function == FUNCTION_COS)
        return estimate_within(x == 0 ? 1 : 1 - 0x1p-53, 0x1p-50);
    if (function != FUNCTION_EXP)
        return estimate_within(x * (1 - 0x1p-53), fabs(x) * 0x1p-50);
    if (fabs(x) > 700)
        return estimate_exact(x > 0 ? INFINITY : 0);
    return estimate_within(1 + (x < 0 && x > -0x1p-53 ? -0x1p-53 : x), 0x1p-50);
}

// The kernels that have one, or unknown.
PORTABLE Estimate kernel_estimate(FunctionId function, const double *arguments) {
    double x = arguments[0];
    switch (function) {
    case FUNCTION_ADD:
        return add_estimate(x, arguments[1]);
    case FUNCTION_SUB:
        return add_estimate(x, -arguments[1]);
    case FUNCTION_FDIM:
        return x <= arguments[1] ? estimate_exact(0) : add_estimate(x, -arguments[1]);
    case FUNCTION_MUL:
        return mul_estimate(x, arguments[1]);
    case FUNCTION_DIV:
        return div_estimate(x, arguments[1]);
    case FUNCTION_RCP:
        return div_estimate(1, x);
    case FUNCTION_SQRT:
        return sqrt_estimate(x);
    case FUNCTION_FMA:
        return fma_estimate(x, arguments[1], arguments[2]);
    case FUNCTION_EXP:
        return exp_estimate(x);
    case FUNCTION_EXP2:
        return exp2_estimate(x);
    case FUNCTION_LOG:
        return log_estimate(x, REAL_LN2, 1);
    case FUNCTION_LOG2:
        return log_estimate(x, 1, 1 / REAL_LN2);
    case FUNCTION_POW:
        return pow_estimate(x, arguments[1]);
    case FUNCTION_SIN:
        return sin_estimate(x);
    case FUNCTION_COS:
        return cos_estimate(x);
    case FUNCTION_TAN:
        return tan_estimate(x);
    case FUNCTION_TANH:
        return tanh_estimate(x);
    default:
        return estimate_unknown();
    }
}

// Reads as many arguments as the function takes. `result` is narrower than double, so a value
// beyond 2^1000 or under 2^-1000 may come as an infinity or a zero.
PORTABLE Estimate function_estimate(FunctionId function, Type result, const double *arguments) {
    if (is_trivial(function, arguments[0]))
        return trivial_estimate(function, arguments[0]);
    Estimate estimate = kernel_estimate(function, arguments);
    bool known = function == FUNCTION_EXP || estimate.radius < INFINITY;
    return known ? estimate : library_estimate(function, result, arguments);
}
