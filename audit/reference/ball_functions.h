// Every function of the table over balls. Compiled for host and device.
#pragma once

#include "reference/ball_elementary.h"

// A function's value at an exact point, where an infinity or a zero may only mean out of range.
PORTABLE Ball ball_at_point(FunctionId function, Real x) {
    RealEstimate estimate = library_at(function, x);
    bool unbounded = function == FUNCTION_ERFCX || function == FUNCTION_CYL_BESSEL_I0 ||
                     function == FUNCTION_CYL_BESSEL_I1 || function == FUNCTION_TGAMMA ||
                     function == FUNCTION_LGAMMA || function == FUNCTION_Y1;
    bool pole =
        !real_is_finite(x) || x == 0 ||
        ((function == FUNCTION_TGAMMA || function == FUNCTION_LGAMMA) && x < 0 && rint(x) == x);
    Scaled beyond = {copysign((Real)1, estimate.value), 0, 700, INFINITY};
    if (unbounded && !pole && fabs(estimate.value) == INFINITY)
        return SCALED_FAR < 700 ? ball_of(0, beyond) : ball_unknown();
    if (estimate.value == 0 && estimate.radius == 0 && !pole &&
        (function == FUNCTION_TGAMMA || function == FUNCTION_ERFCX || fabs(x) < REAL_SMALL))
        return ball_unknown();
    return ball_of_estimate(estimate);
}

// For a function that is monotone over x, or NaN all over it.
OUTLINED Ball ball_monotone(FunctionId function, Ball x) {
    if (ball_is_exact(x))
        return ball_at_point(function, x.anchor);
    if (!ball_is_known(x))
        return x;
    Scaled whole = ball_whole(x);
    Real low = bound_sum(whole.mid, -whole.radius, -1);
    Real high = bound_sum(whole.mid, whole.radius, 1);
    if (scaled_is_huge(whole)) {
        low = copysign(SCALED_TOP, whole.mid);
        high = copysign((Real)INFINITY, whole.mid);
    } else if (scaled_is_tiny(whole)) {
        low = scaled_sign(whole) > 0 ? 0 : -1 / SCALED_TOP;
        high = scaled_sign(whole) < 0 ? -0.0 : 1 / SCALED_TOP;
    } else if (!scaled_is_near(whole) || scaled_size(whole) > REAL_LARGE) {
        return ball_unknown();
    }
    RealEstimate first = library_at(function, low);
    RealEstimate last = library_at(function, high);
    if (first.value != first.value && last.value != last.value && scaled_sign(whole) != 0)
        return ball_exact(NAN);
    Real half = (last.value - first.value) / 2;
    Real error = first.radius > last.radius ? first.radius : last.radius;
    Real radius = (fabs(half) + error) * RADIUS_MARGIN;
    return real_is_ordinary(radius) ? ball_near(first.value, half, radius) : ball_unknown();
}

// For a function no steeper than `slope` over x.
PORTABLE Ball ball_sloped(FunctionId function, Ball x, Real slope) {
    Scaled whole = ball_whole(x);
    if (ball_is_exact(x))
        return ball_at_point(function, x.anchor);
    if (!scaled_is_near(whole) || !real_is_ordinary(whole.mid))
        return ball_unknown();
    RealEstimate at_mid = library_at(function, whole.mid);
    if (at_mid.value != at_mid.value)
        return ball_sign(x) != 0 ? ball_exact(NAN) : ball_unknown();
    return ball_of(0, scaled_apply(at_mid, whole, slope));
}

// For an odd, monotone function that begins x + c3 x^3 + c5 x^5.
PORTABLE Ball ball_odd(FunctionId function, Ball x, Real c3, Real c5) {
    if (scaled_is_under(ball_whole(x), SERIES_UP_TO) && !ball_is_special(x))
        return ball_series(x, 0, c3, 0, c5);
    return ball_monotone(function, x);
}

// Where the inverse functions are steep, an inexact x goes in by its distance from 1.
PORTABLE bool is_near_one(Ball x) {
    return !ball_is_exact(x) && fabs(x.anchor - 1) < 0.125;
}

// sqrt((1 - x) / 2) if `side` is 1, and sqrt((x - 1) / 2) if it is -1.
PORTABLE Ball half_chord(Ball x, Real side) {
    return ball_sqrt(ball_mul(ball_sub(ball_exact(1), x), ball_exact(side / 2)));
}

OUTLINED Ball ball_acos(Ball x) {
    if (!is_near_one(ball_abs(x)))
        return ball_monotone(FUNCTION_ACOS, x);
    Ball half = ball_odd(FUNCTION_ASIN, half_chord(ball_abs(x), 1), (Real)1 / 6, (Real)3 / 40);
    return x.anchor > 0 ? ball_add(half, half) : ball_sub(BALL_PI, ball_add(half, half));
}

PORTABLE Ball ball_acosh(Ball x) {
    if (!is_near_one(x))
        return ball_monotone(FUNCTION_ACOSH, x);
    Ball half = ball_odd(FUNCTION_ASINH, half_chord(x, -1), (Real)-1 / 6, (Real)3 / 40);
    return ball_add(half, half);
}

// erf(x), or its complement, for |x| < 20. The tail of x goes in by the slope.
OUTLINED Ball erf_near(Ball x, bool complement) {
    Scaled whole = ball_whole(x);
    if (!complement && scaled_is_under(whole, SERIES_UP_TO))
        return ball_mul(ball_series(x, 0, (Real)-1 / 3, 0, (Real)1 / 10),
                        ball_add(BALL_RSQRT_PI, BALL_RSQRT_PI));
    if (!(whole.radius < 0x1p-20))
        return ball_monotone(complement ? FUNCTION_ERFC : FUNCTION_ERF, x);
    RealEstimate at =
        complement ? estimate_ulps(erfc(x.anchor), ERFC_ULPS) : elementary(erf(x.anchor));
    Real slope = ball_is_exact(x) ? 0 : 2 * REAL_RSQRT_PI * exp(-x.anchor * x.anchor);
    Real lean = scaled_is_near(x.tail) ? x.tail.mid : 0;
    Real doubt = (scaled_is_near(x.tail) ? x.tail.radius : 0) + whole.radius * 0x1p-14;
    return ball_near(at.value, (complement ? -slope : slope) * lean, at.radius + slope * doubt);
}

// For x > 0.
OUTLINED Ball erfc_positive(Ball x) {
    Scaled whole = ball_whole(x);
    if (scaled_is_under(whole, 20))
        return erf_near(x, true);
    if (!(scaled_is_huge(whole) || (scaled_is_near(whole) && whole.mid - whole.radius > 1)))
        return ball_unknown();
    Ball factor = scaled_is_under(whole, 0x1p40)
                      ? ball_monotone(FUNCTION_ERFCX, x)
                      : ball_of(0, scaled_div(scaled_near(REAL_RSQRT_PI, REAL_EPSILON), whole));
    if (whole.mid - whole.radius < 0x1p39 && scaled_is_near(whole) &&
        !scaled_is_under(whole, 0x1p40))
        return ball_unknown();
    return ball_of(0, scaled_mul(exp_whole(ball_negate(ball_mul(x, x))), ball_whole(factor)));
}

OUTLINED Ball ball_erf(Ball x, bool complement) {
    Ball one = ball_exact(1);
    int sign = ball_sign(x);
    if (scaled_is_under(ball_whole(x), 0.5))
        return complement ? ball_sub(one, erf_near(x, false)) : erf_near(x, false);
    if (sign == 0)
        return ball_unknown();
    Ball rest = erfc_positive(ball_signed(x, sign < 0));
    if (complement)
        return sign > 0 ? rest : ball_sub(ball_exact(2), rest);
    return ball_signed(ball_sub(one, rest), sign < 0);
}

// floor, ceil, trunc, rint or round.
OUTLINED Ball ball_to_whole(FunctionId function, Ball x) {
    Scaled whole = ball_whole(x);
    if (ball_is_exact(x))
        return ball_exact(library_at(function, x.anchor).value);
    if (scaled_is_huge(whole) || fabs(x.anchor) > 0x1p50)
        return ball_add(x, ball_near(0, 0, 1));
    // The side of the nearest step decides.
    bool at_halves =
        function != FUNCTION_FLOOR && function != FUNCTION_CEIL && function != FUNCTION_TRUNC;
    Real step = at_halves ? floor(x.anchor) + 0.5 : rint(x.anchor);
    Order side = ball_compare(x, ball_exact(step));
    if (side == ORDER_UNKNOWN || !scaled_is_under(x.tail, 0.25) || ball_sign(x) == 0)
        return ball_unknown();
    Real value = library_at(function, step + (side == ORDER_LESS ? -0.25 : 0.25)).value;
    return ball_exact(copysign(value, (Real)ball_sign(x)));
}

// fmod or remainder.
PORTABLE Ball ball_modulo(FunctionId rounding, Ball x, Ball y) {
    if (ball_is_special(x) || ball_is_special(y))
        return ball_unknown();
    Ball quotient = ball_div(x, y);
    if (!ball_is_known(quotient))
        return quotient;
    Ball rest = ball_sub(x, ball_mul(ball_to_whole(rounding, quotient), y));
    return ball_is_special(rest) ? ball_exact(copysign((Real)0, (Real)ball_sign(x))) : rest;
}

OUTLINED Ball ball_extreme(Ball x, Ball y, bool larger) {
    if (ball_is_exact(x) && ball_is_exact(y))
        return ball_exact(larger ? larger_of(x.anchor, y.anchor) : smaller_of(x.anchor, y.anchor));
    Order order = ball_compare(x, y);
    if (order == ORDER_UNKNOWN)
        return ball_add(x, ball_abs(ball_sub(x, y)));
    if (order == ORDER_NONE)
        return ball_is_nan(x) ? y : x;
    return (order == ORDER_GREATER) == larger ? x : y;
}

PORTABLE Ball ball_norm(const Ball *components, int count) {
    Ball sum = ball_exact(0);
    for (int c = 0; c < count; c++) {
        if (fabs(components[c].anchor) == INFINITY)
            return ball_exact(INFINITY);
        sum = ball_add(sum, ball_mul(components[c], components[c]));
    }
    return ball_sqrt(sum);
}

// Whether an inexact number certainly lies between two integers.
PORTABLE bool is_fractional(Ball x) {
    Order side = ball_compare(x, ball_exact(rint(x.anchor)));
    return (side == ORDER_LESS || side == ORDER_GREATER) && scaled_is_under(x.tail, 0.25);
}

PORTABLE Ball special_power(Ball x, Ball y) {
    Real base = x.anchor;
    Real exponent = y.anchor;
    if (!ball_is_exact(x) && exponent != 0) {
        Order size = ball_compare(ball_abs(x), ball_exact(1));
        if (size == ORDER_UNKNOWN)
            return ball_unknown();
        base = size == ORDER_LESS ? 0.5 : 2;
    }
    if (!ball_is_exact(y)) {
        if (ball_sign(y) == 0 || (is_negative(base) && base == base && !is_fractional(y)))
            return ball_unknown();
        exponent = 0.5 * ball_sign(y);
    }
    return ball_exact(library_call(FUNCTION_POW, TYPE_F64, base, exponent, 0, 0).value);
}

OUTLINED Ball ball_pow(Ball x, Ball y) {
    if (ball_is_special(x) || ball_is_special(y))
        return special_power(x, y);
    if (is_exact_integer(y, 24))
        return integer_power(x, (int)y.anchor);
    if (ball_sign(x) == 0)
        return ball_unknown();
    if (ball_sign(x) < 0 && !is_exact_integer(y, INFINITY))
        return is_fractional(y) ? ball_exact(NAN) : ball_unknown();
    return ball_signed(positive_power(ball_abs(x), y), ball_sign(x) < 0 && is_odd(y.anchor));
}

PORTABLE Ball ball_atan2(Ball y, Ball x) {
    if (ball_is_nan(y) || ball_is_nan(x))
        return ball_exact(NAN);
    if ((ball_sign(y) == 0 && !ball_is_exact(y)) || (ball_sign(x) == 0 && !ball_is_exact(x)))
        return ball_unknown();
    if (ball_is_special(y) || ball_is_special(x)) {
        Real rise = ball_is_special(y) ? y.anchor : ball_sign(y);
        Real run = ball_is_special(x) ? x.anchor : ball_sign(x);
        return ball_of_estimate(library_call(FUNCTION_ATAN2, TYPE_F64, rise, run, 0, 0));
    }
    Ball slope = ball_div(y, x);
    if (!ball_is_known(slope))
        return slope;
    Ball angle = ball_odd(FUNCTION_ATAN, slope, (Real)-1 / 3, (Real)1 / 5);
    return ball_sign(x) > 0 ? angle : ball_add(angle, ball_signed(BALL_PI, ball_sign(y) < 0));
}

PORTABLE Ball ball_gamma(FunctionId function, Ball x) {
    Scaled whole = ball_whole(x);
    // Both functions turn at 1.46, and stay flatter than 1 around it.
    if (scaled_is_near(whole) && fabs(whole.mid - 1.5) + whole.radius < 0.25)
        return ball_sloped(function, x, 1);
    bool monotone = ball_sign(x) > 0 && (whole.radius < whole.mid * 0.01);
    return ball_is_exact(x) || monotone ? ball_monotone(function, x) : ball_unknown();
}

PORTABLE Ball ball_bessel(FunctionId function, Ball x) {
    Scaled whole = ball_whole(x);
    // Up to 1.5 each is monotone on either side of 0, and from 1 on no steeper than 1.
    if (scaled_is_under(whole, 1.5) && ball_sign(x) != 0)
        return ball_monotone(function, x);
    bool has_pole = function == FUNCTION_Y0 || function == FUNCTION_Y1;
    return has_pole && !(fabs(whole.mid) - whole.radius > 1) ? ball_unknown()
                                                             : ball_sloped(function, x, 1);
}

// For an x that is known and not special.
OUTLINED Ball ball_unary(FunctionId function, Ball x) {
    switch (function) {
    case FUNCTION_ACOS:
        return ball_acos(x);
    case FUNCTION_ACOSH:
        return ball_acosh(x);
    case FUNCTION_ASIN:
        if (is_near_one(ball_abs(x)))
            return ball_signed(ball_sub(ball_mul(BALL_PI, ball_exact(0.5)), ball_acos(ball_abs(x))),
                               x.anchor < 0);
        return ball_odd(function, x, (Real)1 / 6, (Real)3 / 40);
    case FUNCTION_ASINH:
        return ball_odd(function, x, (Real)-1 / 6, (Real)3 / 40);
    case FUNCTION_ATAN:
        return ball_odd(function, x, (Real)-1 / 3, (Real)1 / 5);
    case FUNCTION_ATANH:
        if (is_near_one(ball_abs(x)))
            return ball_mul(
                ball_log(ball_div(ball_add(ball_exact(1), x), ball_sub(ball_exact(1), x))),
                ball_exact(0.5));
        return ball_odd(function, x, (Real)1 / 3, (Real)1 / 5);
    case FUNCTION_CEIL:
    case FUNCTION_FLOOR:
    case FUNCTION_NEARBYINT:
    case FUNCTION_RINT:
    case FUNCTION_ROUND:
    case FUNCTION_TRUNC:
        return ball_to_whole(function, x);
    case FUNCTION_COS:
    case FUNCTION_SIN:
        return ball_circular(x, function == FUNCTION_COS);
    case FUNCTION_COSH:
        return ball_cosh(x);
    case FUNCTION_COSPI:
    case FUNCTION_SINPI:
        if (ball_is_exact(x) && fabs(x.anchor) > 0.125)
            return ball_at_point(function, x.anchor);
        return ball_circular(ball_mul(x, BALL_PI), function == FUNCTION_COSPI);
    case FUNCTION_CYL_BESSEL_I0:
        return ball_sign(x) != 0 ? ball_monotone(function, x) : ball_unknown();
    case FUNCTION_ERF:
    case FUNCTION_ERFC:
        return ball_erf(x, function == FUNCTION_ERFC);
    case FUNCTION_EXP:
        return ball_exp(x);
    case FUNCTION_EXP10:
        return is_exact_integer(x, 24) ? integer_power(ball_exact(10), (int)x.anchor)
                                       : ball_exp(ball_mul(x, BALL_LN10));
    case FUNCTION_EXP2:
        return ball_exp2(x);
    case FUNCTION_EXPM1:
        return ball_expm1(x);
    case FUNCTION_J0:
    case FUNCTION_J1:
    case FUNCTION_Y0:
    case FUNCTION_Y1:
        return ball_bessel(function, x);
    case FUNCTION_LGAMMA:
    case FUNCTION_TGAMMA:
        return ball_gamma(function, x);
    case FUNCTION_LOG:
        return ball_log(x);
    case FUNCTION_LOG10:
        return ball_div(ball_log(x), BALL_LN10);
    case FUNCTION_LOG1P:
        return ball_log1p(x);
    case FUNCTION_LOG2:
        return ball_log2(x);
    case FUNCTION_LOGB:
        return ball_is_exact(x) ? ball_exact(logb(x.anchor)) : ball_unknown();
    case FUNCTION_MODF_FRACTION:
        return ball_modulo(FUNCTION_TRUNC, x, ball_exact(1));
    case FUNCTION_NORMCDF:
        return ball_mul(ball_erf(ball_mul(x, ball_negate(BALL_SQRT_HALF)), true), ball_exact(0.5));
    case FUNCTION_RCBRT:
        return ball_div(ball_exact(1), ball_monotone(FUNCTION_CBRT, x));
    case FUNCTION_RSQRT:
        return ball_div(ball_exact(1), ball_sqrt(x));
    case FUNCTION_SATURATE:
        return ball_extreme(ball_extreme(x, ball_exact(0), true), ball_exact(1), false);
    case FUNCTION_SINH:
        return ball_sinh(x);
    case FUNCTION_SQRT:
        return ball_sqrt(x);
    case FUNCTION_TAN:
        if (scaled_is_under(ball_whole(x), SERIES_UP_TO))
            return ball_series(x, 0, (Real)1 / 3, 0, (Real)2 / 15);
        return ball_div(ball_circular(x, false), ball_circular(x, true));
    case FUNCTION_TANH:
        return ball_tanh(x);
    default:
        return ball_monotone(function, x);
    }
}

// nextafter steps in `type`.
OUTLINED Ball ball_call(FunctionId function, Type type, const Ball *operands, int count) {
    bool exact = true;
    for (int o = 0; o < count; o++) {
        if (!ball_is_known(operands[o]))
            return ball_unknown();
        exact &= ball_is_exact(operands[o]);
    }
    Ball x = operands[0];
    Ball y = operands[count > 1];
    switch (function) {
    case FUNCTION_ATAN2:
        return ball_atan2(x, y);
    case FUNCTION_COPYSIGN:
        if (ball_sign(y) == 0 && !ball_is_exact(y))
            return ball_unknown();
        return ball_signed(ball_abs(x),
                           ball_is_exact(y) ? is_negative(y.anchor) : ball_sign(y) < 0);
    case FUNCTION_FABS:
        return ball_abs(x);
    case FUNCTION_FDIM:
        if (ball_is_nan(x) || ball_is_nan(y))
            return ball_exact(NAN);
        return ball_extreme(ball_sub(x, y), ball_exact(0), true);
    case FUNCTION_FMA:
        return ball_add(ball_mul(x, y), operands[2]);
    case FUNCTION_FMAX:
    case FUNCTION_FMIN:
        return ball_extreme(x, y, function == FUNCTION_FMAX);
    case FUNCTION_FMOD:
    case FUNCTION_NEXTAFTER:
    case FUNCTION_REMAINDER:
        if (exact)
            return ball_exact(library_call(function, type, x.anchor, y.anchor, 0, 0).value);
        if (function == FUNCTION_NEXTAFTER)
            return ball_unknown();
        return ball_modulo(function == FUNCTION_FMOD ? FUNCTION_TRUNC : FUNCTION_RINT, x, y);
    case FUNCTION_HYPOT:
    case FUNCTION_NORM3D:
    case FUNCTION_NORM4D:
        return ball_norm(operands, count);
    case FUNCTION_IDENTITY:
        return x;
    case FUNCTION_POW:
        return ball_pow(x, y);
    case FUNCTION_RCP:
        return ball_div(ball_exact(1), x);
    case FUNCTION_RHYPOT:
    case FUNCTION_RNORM3D:
    case FUNCTION_RNORM4D:
        return ball_div(ball_exact(1), ball_norm(operands, count));
    default:
        return ball_is_special(x) ? ball_at_point(function, x.anchor) : ball_unary(function, x);
    }
}
