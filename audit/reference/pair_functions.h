// Exact values of double functions in double-double, for a GPU, which has no long double.
// Compiled for host and device.
#pragma once

#include "core/function.h"
#include "reference/pair.h"

// The share of its value by which a function may err. The series leave 2^-93, cancellation takes up
// to 3 bits of that, and an exponent of up to 1,500 takes 11 bits of the logarithm's 2^-96.
#define PAIR_ERROR 0x1p-84

// Under these, a function differs from its first term by less than long double can show.
#define LINEAR_TINY 0x1p-68
#define SQUARE_TINY 0x1p-34

typedef enum {
    PAIR_UNKNOWN,
    PAIR_CERTAIN, // `high` is the value, or stands for one that is out of range
    // The function is flat here, as at tiny or huge arguments, and the pair is the very long double
    // that tier 2 gives. Half of all doubles are such, and their errors tie.
    PAIR_FLAT,
    PAIR_NEAR,
} PairKind;

typedef struct {
    PairKind kind;
    WidePair wide;
    double error; // as a share of the value
} PairValue;

PORTABLE PairValue pair_value(PairKind kind, Pair pair, int exponent) {
    PairValue value = {kind, {pair, exponent}, PAIR_ERROR};
    return value;
}

PORTABLE PairValue value_unknown(void) {
    return pair_value(PAIR_UNKNOWN, pair_of(0), 0);
}

PORTABLE PairValue value_certain(double x) {
    return pair_value(PAIR_CERTAIN, pair_of(x), 0);
}

PORTABLE PairValue value_near(Pair x, double sign) {
    return pair_value(PAIR_NEAR, pair_scale(x, copysign(1.0, sign)), 0);
}

// The function has all but reached x, which is not 0. Tier 2 stays a step short if it creeps up.
PORTABLE PairValue value_flat(double x, bool creeps) {
    WidePair wide = wide_of(x);
    double step = fabs(wide.pair.high) == 1 ? 0x1p-64 : 0x1p-63;
    wide.pair.low = creeps ? copysign(step, -x) : 0;
    return pair_value(PAIR_FLAT, wide.pair, wide.exponent);
}

PORTABLE PairValue value_right_angle(const PairTables *tables, double sign) {
    Pair angle = {tables->pi.high, rint(tables->pi.low * 0x1p62) * 0x1p-62};
    return pair_value(PAIR_FLAT, pair_scale(angle, copysign(1.0, sign)), -1);
}

PORTABLE PairValue value_underflow(double sign) {
    return pair_value(PAIR_FLAT, pair_of(copysign(0.0, sign)), 0);
}

// exp(x), negated if `sign` is negative. The high word of x may be infinite.
OUTLINED PairValue value_exp(const PairTables *tables, Pair x, double sign) {
    sign = copysign(1.0, sign);
    if (x.high > 800 || x.high < -1500)
        return x.high > 0 ? value_certain(sign * INFINITY) : value_underflow(sign);
    WidePair wide = pair_exp(tables, x, false);
    return pair_value(PAIR_NEAR, pair_scale(wide.pair, sign), wide.exponent);
}

// The same for an exponential itself. Beside 1, tier 2 rounds 1 + x just once.
PORTABLE PairValue value_exponential(const PairTables *tables, Pair x, double sign) {
    bool under = is_negative(x.high);
    double steps = x.high * (under ? -0x1p64 : 0x1p63);
    if (steps >= 0x1p12 || fabs(steps - rint(steps)) > 0.499)
        return value_exp(tables, x, sign);
    Pair sum = pair_normal(1, under ? fmax(rint(steps), 1.0) * -0x1p-64 : rint(steps) * 0x1p-63);
    return pair_value(PAIR_FLAT, pair_scale(sum, sign), 0);
}

PORTABLE PairValue value_power(const PairTables *tables, Pair logarithm, double y, double sign) {
    double rough = logarithm.high * y;
    bool matters = fabs(rough) < 2000 && fabs(rough) > 0x1p-100;
    return value_exponential(tables, matters ? pair_times(logarithm, y) : pair_of(rough), sign);
}

PORTABLE PairValue value_pow(const PairTables *tables, double x, double y) {
    if (x < 0 && y != rint(y))
        return value_certain(NAN);
    double sign = x < 0 && is_odd(y) ? -1 : 1;
    if (fabs(x) == 1)
        return value_flat(sign, false);
    return value_power(tables, pair_log(tables, pair_of(fabs(x)), 0), y, sign);
}

PORTABLE PairValue value_hyperbolic(const PairTables *tables, FunctionId function, double x) {
    double size = fabs(x);
    double sign = function == FUNCTION_COSH ? 1 : x;
    if (size < (function == FUNCTION_TANH ? 0x1p-55 : SQUARE_TINY))
        return value_flat(function == FUNCTION_COSH ? 1 : x, function == FUNCTION_TANH);
    if (function == FUNCTION_TANH && size > 25)
        return value_flat(copysign(1.0, x), true);
    if (size > 50) {
        PairValue value = value_exp(tables, pair_of(size), sign);
        value.wide.exponent--;
        return value;
    }
    Pair grown = pair_exp(tables, pair_of(function == FUNCTION_TANH ? 2 * size : size), true).pair;
    Pair share = pair_div(grown, pair_plus(grown, function == FUNCTION_TANH ? 2 : 1));
    return value_near(function == FUNCTION_TANH ? share
                      : function == FUNCTION_SINH
                          ? pair_scale(pair_add(grown, share), 0.5)
                          : pair_plus(pair_scale(pair_mul(grown, share), 0.5), 1),
                      sign);
}

// asinh and acosh
PORTABLE PairValue value_area(const PairTables *tables, double x, bool is_sine) {
    double size = fabs(x);
    if (is_sine ? size < SQUARE_TINY : x <= 1)
        return is_sine ? value_flat(x, true) : value_certain(x < 1 ? NAN : 0);
    if (size > 0x1p60)
        return value_near(pair_add(pair_log(tables, pair_of(size), 0), tables->ln2), x);
    Pair square = exact_product(x, x);
    Pair root = pair_sqrt(pair_plus(square, is_sine ? 1 : -1));
    Pair over_one = is_sine ? pair_plus(pair_div(square, pair_plus(root, 1)), size)
                            : pair_add(root, exact_sum(x, -1));
    return value_near(pair_log(tables, over_one, 1), x);
}

PORTABLE PairValue value_atanh(const PairTables *tables, double x) {
    double size = fabs(x);
    if (size < SQUARE_TINY || size >= 1)
        return size < 1 ? value_flat(x, false) : value_certain(size > 1 ? NAN : x * INFINITY);
    Pair ratio = pair_div(pair_of(2 * size), exact_sum(1, -size));
    return value_near(pair_scale(pair_log(tables, ratio, 1), 0.5), x);
}

PORTABLE PairValue value_log(const PairTables *tables, FunctionId function, double x) {
    double more = function == FUNCTION_LOG1P;
    if (x <= -more)
        return value_certain(x < -more ? NAN : -INFINITY);
    if (more != 0 && fabs(x) < LINEAR_TINY)
        return value_flat(x, x > 0);
    Pair base = function == FUNCTION_LOG2    ? tables->over_ln2
                : function == FUNCTION_LOG10 ? tables->over_ln10
                                             : pair_of(1);
    return value_near(pair_mul(pair_log(tables, pair_of(x), x < 0x1p100 ? more : 0), base), 1);
}

PORTABLE PairValue value_circular(const PairTables *tables, FunctionId function, double x) {
    bool is_cosine = function == FUNCTION_COS;
    if (fabs(x) < SQUARE_TINY)
        return value_flat(is_cosine ? 1 : x, function != FUNCTION_TAN);
    Angle angle = angle_of_radians(tables, fabs(x));
    Pair value = pair_sine(tables, angle, is_cosine);
    if (function == FUNCTION_TAN)
        value = pair_div(value, pair_sine(tables, angle, 1));
    return value_near(value, is_cosine ? 1 : x);
}

// A tiny x times a constant.
PORTABLE PairValue value_linear(Pair slope, double x) {
    WidePair wide = wide_of(x);
    return pair_value(PAIR_NEAR, pair_times(slope, wide.pair.high), wide.exponent);
}

PORTABLE PairValue value_half_turns(const PairTables *tables, double x, bool is_cosine) {
    if (fabs(x) < (is_cosine ? SQUARE_TINY / 4 : LINEAR_TINY))
        return is_cosine ? value_flat(1, true) : value_linear(tables->pi, x);
    Pair value = pair_sine(tables, angle_of_half_turns(pair_of(x)), is_cosine);
    if (2 * x != rint(2 * x))
        return value_near(value, 1);
    return value_certain(value.high != 0 ? value.high : copysign(0.0, is_cosine ? 1 : x));
}

// asin and acos
PORTABLE PairValue value_arc(const PairTables *tables, double x, bool is_sine) {
    if (fabs(x) > 1)
        return value_certain(NAN);
    if (fabs(x) < (is_sine ? SQUARE_TINY : LINEAR_TINY))
        return is_sine ? value_flat(x, false) : value_right_angle(tables, 1);
    Pair other = pair_sqrt(pair_plus(exact_product(x, -x), 1));
    return value_near(
        pair_atan2(tables, is_sine ? pair_of(fabs(x)) : other, is_sine ? other : pair_of(x)),
        is_sine ? x : 1);
}

PORTABLE PairValue value_quotient(double dividend, double divisor) {
    WidePair above = wide_of(dividend);
    WidePair below = wide_of(divisor);
    return pair_value(PAIR_NEAR, pair_div(above.pair, below.pair), above.exponent - below.exponent);
}

PORTABLE PairValue value_atan2(const PairTables *tables, double y, double x) {
    WidePair rise = wide_of(fabs(y));
    WidePair run = wide_of(x);
    rise.exponent -= run.exponent;
    if (rise.exponent < -60 && x > 0)
        return value_quotient(y, x);
    rise.exponent = rise.exponent < 200 ? rise.exponent : 200;
    return value_near(pair_atan2(tables, wide_flatten(rise), run.pair), y);
}

// The square root of x * 4^exponent, or its reciprocal.
PORTABLE PairValue value_root(Pair x, int exponent, bool reciprocal) {
    Pair root = pair_sqrt(x);
    return reciprocal ? pair_value(PAIR_NEAR, pair_div(pair_of(1), root), -exponent)
                      : pair_value(PAIR_NEAR, root, exponent);
}

PORTABLE PairValue value_sqrt(double x, bool reciprocal) {
    WidePair wide = wide_of(x);
    int odd = wide.exponent & 1;
    return x < 0
               ? value_certain(NAN)
               : value_root(pair_scale(wide.pair, 1 + odd), (wide.exponent - odd) / 2, reciprocal);
}

// Arguments past the function's arity are 0.
PORTABLE PairValue value_length(const double *arguments, bool reciprocal) {
    double largest = 0;
    for (int a = 0; a < MAX_FUNCTION_ARITY; a++)
        largest = fmax(largest, fabs(arguments[a]));
    int visible = 0;
    for (int a = 0; a < MAX_FUNCTION_ARITY; a++)
        visible += fabs(arguments[a]) / SQUARE_TINY > largest;
    if (visible == 1 && !reciprocal)
        return value_flat(largest, false);
    int exponent = largest > 0x1p400 ? 600 : largest < 0x1p-400 ? -600 : 0;
    Pair squares = pair_of(0);
    for (int a = 0; a < MAX_FUNCTION_ARITY; a++) {
        double part = arguments[a] * power_of_two(-exponent);
        squares = pair_add(squares, exact_product(part, part));
    }
    return value_root(squares, exponent, reciprocal);
}

// erfc(x), for |x| under 40.
OUTLINED WidePair pair_erfc(const PairTables *tables, Pair x) {
    WidePair wide = {{0, 0}, 0};
    if (fabs(x.high) < 0.5) {
        wide.pair = pair_plus(pair_scale(pair_erf(tables, x), -1), 1);
        return wide;
    }
    wide = pair_exp(tables, pair_scale(pair_mul(x, x), -1), false);
    wide.pair = pair_mul(wide.pair, pair_erfcx(tables, pair_scale(x, copysign(1.0, x.high))));
    if (x.high < 0) {
        wide.pair = pair_plus(pair_scale(wide_flatten(wide), -1), 2);
        wide.exponent = 0;
    }
    return wide;
}

PORTABLE PairValue value_erf(const PairTables *tables, double x) {
    if (fabs(x) < LINEAR_TINY)
        return value_linear(tables->erf_series[0], x);
    if (fabs(x) > 7)
        return value_flat(copysign(1.0, x), true);
    if (fabs(x) < 0.5)
        return value_near(pair_erf(tables, pair_of(x)), 1);
    return value_near(pair_plus(wide_flatten(pair_erfc(tables, pair_of(fabs(x)))), -1), -x);
}

// erfc(x), or with `is_normal`, normcdf(-x).
PORTABLE PairValue value_erfc(const PairTables *tables, double x, bool is_normal) {
    double middle = is_normal ? 0.5 : 1;
    if (fabs(x) < LINEAR_TINY)
        return value_flat(middle, x > 0);
    if (x < (is_normal ? -10 : -7) || x >= 40)
        return x < 0 ? value_flat(2 * middle, true) : value_underflow(1);
    WidePair wide = pair_erfc(tables, is_normal ? pair_times(tables->root_half, x) : pair_of(x));
    return pair_value(PAIR_NEAR, wide.pair, wide.exponent - is_normal);
}

PORTABLE PairValue value_erfcx(const PairTables *tables, double x) {
    if (fabs(x) < LINEAR_TINY || x < -27)
        return x < -27 ? value_certain(INFINITY) : value_flat(1, x > 0);
    if (x >= 0.5 && x < 0x1p60)
        return value_near(pair_erfcx(tables, pair_of(x)), 1);
    PairValue value = value_quotient(1, x);
    Pair factor = tables->over_root_pi;
    if (x < 0.5) {
        value.wide = pair_exp(tables, exact_product(x, x), false);
        factor = pair_erfc(tables, pair_of(x)).pair;
    }
    value.wide.pair = pair_mul(value.wide.pair, factor);
    return value;
}

PORTABLE PairValue value_gamma(const PairTables *tables, double x, bool is_log) {
    if (x < 0 && x == rint(x))
        return value_certain(is_log ? INFINITY : NAN);
    if (!is_log && (x > 200 || x < -200))
        return x > 0 ? value_certain(INFINITY) : value_underflow(is_odd(floor(x)) ? -1 : 1);
    if (x == 1 || x == 2)
        return is_log ? value_certain(0) : value_flat(1, false);
    if (x > 0x1p200)
        return value_linear(pair_plus(pair_log(tables, pair_of(x), 0), -1), x);
    Pair logarithm = pair_lgamma(tables, fabs(x));
    double sign = x;
    double terms = 256 + fabs(logarithm.high);
    if (x < -0x1p-200) { // gamma(x) gamma(-x) = -pi / (x sinpi(x))
        Pair sine = pair_sine(tables, angle_of_half_turns(pair_of(x)), 0);
        sign = sine.high;
        Pair factor = pair_mul(pair_times(sine, copysign(x, sign)), tables->over_pi);
        logarithm = pair_scale(pair_add(logarithm, pair_log(tables, factor, 0)), -1);
    }
    if (!is_log)
        return value_exp(tables, logarithm, sign);
    PairValue value = value_near(logarithm, 1);
    value.error += 0x1p-98 * terms / fabs(logarithm.high);
    return value;
}

// For arguments that are finite and not 0.
PORTABLE PairValue function_in_pairs(const PairTables *tables, FunctionId function,
                                     const double *arguments) {
    double x = arguments[0];
    switch (function) {
    case FUNCTION_ACOS:
    case FUNCTION_ASIN:
        return value_arc(tables, x, function == FUNCTION_ASIN);
    case FUNCTION_ACOSH:
    case FUNCTION_ASINH:
        return value_area(tables, x, function == FUNCTION_ASINH);
    case FUNCTION_ATAN:
        if (fabs(x) < SQUARE_TINY || fabs(x) > 1 / LINEAR_TINY)
            return fabs(x) < 1 ? value_flat(x, true) : value_right_angle(tables, x);
        return value_near(pair_atan2(tables, pair_of(fabs(x)), pair_of(1)), x);
    case FUNCTION_ATAN2:
        return value_atan2(tables, x, arguments[1]);
    case FUNCTION_ATANH:
        return value_atanh(tables, x);
    case FUNCTION_CBRT:
    case FUNCTION_RCBRT: {
        Pair third = pair_scale(tables->third, function == FUNCTION_CBRT ? 1 : -1);
        return value_exp(tables, pair_mul(pair_log(tables, pair_of(fabs(x)), 0), third), x);
    }
    case FUNCTION_COS:
    case FUNCTION_SIN:
    case FUNCTION_TAN:
        return value_circular(tables, function, x);
    case FUNCTION_COSH:
    case FUNCTION_SINH:
    case FUNCTION_TANH:
        return value_hyperbolic(tables, function, x);
    case FUNCTION_COSPI:
    case FUNCTION_SINPI:
        return value_half_turns(tables, x, function == FUNCTION_COSPI);
    case FUNCTION_DIV:
    case FUNCTION_RCP:
        return value_quotient(function == FUNCTION_DIV ? x : 1,
                              function == FUNCTION_DIV ? arguments[1] : x);
    case FUNCTION_ERF:
        return value_erf(tables, x);
    case FUNCTION_ERFC:
    case FUNCTION_NORMCDF:
        return value_erfc(tables, function == FUNCTION_ERFC ? x : -x, function != FUNCTION_ERFC);
    case FUNCTION_ERFCX:
        return value_erfcx(tables, x);
    case FUNCTION_EXP:
        return value_exponential(tables, pair_of(x), 1);
    case FUNCTION_EXP10:
    case FUNCTION_EXP2:
        return value_power(tables, function == FUNCTION_EXP2 ? tables->ln2 : tables->ln10, x, 1);
    case FUNCTION_EXPM1:
        if (fabs(x) < LINEAR_TINY || x < -48)
            return value_flat(fmax(x, -1.0), x < 0);
        return x > 100 ? value_exp(tables, pair_of(x), 1)
                       : value_near(pair_exp(tables, pair_of(x), true).pair, 1);
    case FUNCTION_HYPOT:
    case FUNCTION_NORM3D:
    case FUNCTION_NORM4D:
        return value_length(arguments, false);
    case FUNCTION_RHYPOT:
    case FUNCTION_RNORM3D:
    case FUNCTION_RNORM4D:
        return value_length(arguments, true);
    case FUNCTION_LGAMMA:
    case FUNCTION_TGAMMA:
        return value_gamma(tables, x, function == FUNCTION_LGAMMA);
    case FUNCTION_LOG:
    case FUNCTION_LOG10:
    case FUNCTION_LOG1P:
    case FUNCTION_LOG2:
        return value_log(tables, function, x);
    case FUNCTION_POW:
        return value_pow(tables, x, arguments[1]);
    case FUNCTION_RSQRT:
    case FUNCTION_SQRT:
        return value_sqrt(x, function == FUNCTION_RSQRT);
    default:
        return value_unknown();
    }
}
