// The double-double tier's answer for a double result, in the form that the judge needs.
// Compiled for host and device.
#pragma once

#include "reference/pair_functions.h"

// X(function, the error that library.h allows it in long double, in units of LDBL_EPSILON).
// Balls hold quotients and roots to 128 bits.
// clang-format off
#define PAIR_FUNCTIONS(X)                                                                          \
    X(ACOS, 4) X(ACOSH, 4) X(ASIN, 4) X(ASINH, 4) X(ATAN, 4) X(ATAN2, 4) X(ATANH, 4) X(CBRT, 6)    \
    X(COS, 4) X(COSH, 4) X(COSPI, 4) X(DIV, 0) X(ERF, 4) X(ERFC, 7) X(ERFCX, 7) X(EXP, 2)          \
    X(EXP10, 4) X(EXP2, 2) X(EXPM1, 4) X(HYPOT, 2) X(LGAMMA, 7) X(LOG, 2) X(LOG10, 4) X(LOG1P, 4)  \
    X(LOG2, 4) X(NORM3D, 2) X(NORM4D, 2) X(NORMCDF, 7) X(POW, 4) X(RCBRT, 6) X(RCP, 0)             \
    X(RHYPOT, 3) X(RNORM3D, 3) X(RNORM4D, 3) X(RSQRT, 2) X(SIN, 4) X(SINH, 4) X(SINPI, 4)          \
    X(SQRT, 0) X(TAN, 4) X(TANH, 4) X(TGAMMA, 7)
// clang-format on

typedef struct {
    FunctionId function; // FUNCTION_NONE if this tier does not know it
    int arity;
    double long_error; // the share of the value by which tier 2 may err
    bool is_first;     // whether the host asks this tier before tier 2
} PairCall;

typedef struct {
    Target target;
    // How far the host's first target may be from this one. If that is 0 the two are the same, but
    // that this slack may be the larger.
    double noise;
} PairTarget;

PORTABLE PairTarget target_of_pair_value(const PairCall *call, PairValue value) {
    const PairTarget unknown = {{0, 1, 0, INFINITY}, 0};
    double high = value.wide.pair.high;
    if (value.kind == PAIR_CERTAIN || (value.kind == PAIR_FLAT && high == 0)) {
        PairTarget plain = {target_of_value(TYPE_F64, high), 0};
        plain.target.slack = value.kind == PAIR_FLAT ? 0x1p-80 : 0;
        return plain;
    }
    if (value.kind == PAIR_UNKNOWN || !(fabs(high) >= DBL_MIN))
        return unknown;
    bool is_flat = value.kind == PAIR_FLAT;
    bool is_noisy = !is_flat && !call->is_first;
    double long_error = call->long_error * (1 + 0x1p-20);
    double own_error = value.error + (is_flat ? long_error : 0);
    double error = own_error + (is_noisy ? long_error : 0);
    WidePair size = wide_of(high);
    size.pair.low = value.wide.pair.low * power_of_two(-size.exponent);
    int exponent = size.exponent + value.wide.exponent;
    bool at_power = fabs(size.pair.high) == 1;
    if (exponent > 1024 || exponent < -2150) {
        PairTarget beyond = {{high * INFINITY, 1, 0, 0}, 0};
        Target zero = {high * 0, DBL_TRUE_MIN, 0, 0x1p-80};
        beyond.target = exponent > 0 ? beyond.target : zero;
        return beyond;
    }
    // Beside a power of two the ulp is in doubt, and a subnormal offset has lost its accuracy.
    if ((at_power && !is_flat && fabs(size.pair.low) <= 3 * error) || exponent < -2000)
        return unknown;
    int spacing = exponent - (at_power && size.pair.low * high < 0);
    spacing = spacing < -1022 ? -1022 : spacing > 1023 ? 1023 : spacing;
    Pair steps = pair_scale(size.pair, power_of_two(exponent - spacing + 52));
    double whole = rint(steps.high);
    double offset = steps.high - whole + steps.low;
    double carry = fabs(offset) > 0.5 ? copysign(1.0, offset) : 0;
    double ulp = power_of_two(spacing) * 0x1p-52;
    double slack = fabs(steps.high) * own_error + fabs(offset) * 0x1p-48 + DBL_MIN;
    PairTarget near = {{copysign((whole + carry) * ulp, high), ulp, offset - carry, slack},
                       is_noisy ? slack + fabs(steps.high) * long_error : 0};
    if (want_is_in_doubt(&near.target))
        return unknown;
    Target overflow = {near.target.want, 1, 0, 0};
    near.target = is_finite(overflow.want) ? near.target : overflow;
    return near;
}

// `arguments` has MAX_FUNCTION_ARITY values, which are 0 past the arity. The slack is infinite
// where this tier has no answer, as at an infinity or a zero, and otherwise leaves `want` in no
// doubt.
PORTABLE PairTarget pair_target(const PairTables *tables, const PairCall *call,
                                const double *arguments) {
    bool ordinary = true;
    for (int a = 0; a < MAX_FUNCTION_ARITY; a++)
        ordinary &= a >= call->arity || (is_finite(arguments[a]) && arguments[a] != 0);
    bool is_nan = call->arity == 1 && arguments[0] != arguments[0];
    return target_of_pair_value(call, ordinary
                                          ? function_in_pairs(tables, call->function, arguments)
                                      : is_nan ? value_certain(NAN)
                                               : value_unknown());
}
