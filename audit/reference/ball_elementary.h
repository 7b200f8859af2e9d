// Exponentials, logarithms, powers and their kin over balls. Compiled for host and device.
// Operands are known, and those of the functions of one argument are not special.
#pragma once

#include "reference/ball.h"
#include "reference/library.h"

// Each constant is two doubles, which hold it to 2^-105.
#define BALL_CONSTANT(high, low) ball_near(high, low, 0x1p-104)
#define BALL_LN2 BALL_CONSTANT(0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56)
#define BALL_LN10 BALL_CONSTANT(0x1.26bb1bbb55516p+1, -0x1.f48ad494ea3e9p-53)
#define BALL_PI BALL_CONSTANT(0x1.921fb54442d18p+1, 0x1.1a62633145c07p-53)
#define BALL_SQRT_HALF BALL_CONSTANT(0x1.6a09e667f3bcdp-1, -0x1.bdd3413b26456p-55)
#define BALL_RSQRT_PI BALL_CONSTANT(0x1.20dd750429b6dp-1, 0x1.1ae3a914fed80p-57)

// Under this size, ball_series() is exact to the working precision.
#define SERIES_UP_TO 0x1p-17

PORTABLE RealEstimate library_at(FunctionId function, Real x) {
    return library_call(function, TYPE_F64, x, 0, 0, 0);
}

PORTABLE Ball ball_of_estimate(RealEstimate estimate) {
    Ball ball = {estimate.value, scaled_near(0, estimate.radius)};
    // Under this, the radius may have been lost to underflow.
    bool faint = estimate.value != 0 && fabs(estimate.value) < REAL_SMALL * 0x1p-50;
    return faint ? ball_unknown() : ball;
}

// x + c2 x^2 + ... + c5 x^5, anchored at x. The next coefficients are under 1/4 of the first.
OUTLINED Ball ball_series(Ball x, Real c2, Real c3, Real c4, Real c5) {
    Scaled whole = ball_whole(x);
    Scaled power = scaled_mul(whole, whole);
    Real t = scaled_is_near(whole) ? whole.mid : 0;
    Real doubt = scaled_is_near(whole) ? whole.radius : 0;
    Scaled factor = scaled_near(c2 + t * (c3 + t * (c4 + t * c5)), doubt);
    if (c2 == 0) {
        power = scaled_mul(power, whole);
        factor.mid = c3 + t * t * c5;
    }
    Scaled rest = scaled_mul(power, scaled_blur(factor, 2 * REAL_EPSILON + 0x1p-66));
    return ball_add(x, ball_of(0, rest));
}

// Whether f(x) is x to the working precision, for an f with slope 1 at 0.
PORTABLE bool is_vanishing(Scaled x) {
    return scaled_is_under(x, REAL_EPSILON / 4);
}

// f(x) for a near x, given a bound on the slope of f.
PORTABLE Scaled scaled_apply(RealEstimate at_mid, Scaled x, Real slope) {
    return scaled_near(at_mid.value, (at_mid.radius + slope * x.radius) * RADIUS_MARGIN);
}

// These two are for |x| < 1/2.
PORTABLE Scaled scaled_expm1(Scaled x) {
    if (is_vanishing(x))
        return scaled_blur(x, REAL_EPSILON / 4);
    return scaled_apply(elementary(expm1(x.mid)), x, 1.65);
}

PORTABLE Ball log1p_small(Ball x) {
    Scaled whole = ball_whole(x);
    if (ball_is_special(x))
        return x;
    if (scaled_is_under(whole, SERIES_UP_TO))
        return ball_series(x, -0.5, (Real)1 / 3, -0.25, (Real)1 / 5);
    Real value = log1p(whole.mid);
    Real lean = x.tail.mid / (1 + whole.mid);
    return ball_near(value, lean, fabs(value) * (3 * REAL_EPSILON) + 2.01 * x.tail.radius);
}

// exp(x), without an anchor.
HOT Scaled exp_whole(Ball x) {
    Scaled whole = ball_whole(x);
    Scaled result = {1, 0, 0, 0};
    if (scaled_is_huge(whole)) {
        result.low = whole.mid > 0 ? SCALED_TOP : -INFINITY;
        result.high = whole.mid > 0 ? INFINITY : -SCALED_TOP;
        return result;
    }
    if (!scaled_is_near(whole))
        return scaled_is_tiny(whole) ? scaled_blur(result, REAL_EPSILON) : scaled_unknown();
    if (!(whole.radius < 0x1p-20) || fabs(whole.mid) > REAL_LARGE) {
        result.low = bound_sum(whole.mid, -whole.radius, -1);
        result.high = bound_sum(whole.mid, whole.radius, 1);
        return result;
    }
    // Shifts that are whole numbers add up exactly.
    result.low = result.high = fabs(whole.mid) < SCALED_FAR ? 0 : rint(whole.mid);
    Real value = whole.mid == result.low ? 1 : exp(whole.mid - result.low);
    Real lean = scaled_is_near(x.tail) ? x.tail.mid : 0;
    Real doubt = scaled_is_near(x.tail) ? x.tail.radius : 0;
    result.mid = value + value * lean;
    return scaled_blur(result, doubt + whole.radius * whole.radius * 2 + 2.5 * REAL_EPSILON);
}

PORTABLE Ball ball_exp_inlined(Ball x) {
    Scaled whole = ball_whole(x);
    if (ball_is_special(x))
        return ball_exact(exp(x.anchor));
    return scaled_is_under(whole, 0.5) ? ball_of(1, scaled_expm1(whole)) : ball_of(0, exp_whole(x));
}

OUTLINED Ball ball_exp(Ball x) {
    return ball_exp_inlined(x);
}

PORTABLE Ball ball_expm1(Ball x) {
    if (scaled_is_under(ball_whole(x), SERIES_UP_TO))
        return ball_series(x, 0.5, (Real)1 / 6, (Real)1 / 24, (Real)1 / 120);
    return ball_add(ball_exp(x), ball_exact(-1));
}

PORTABLE bool is_exact_integer(Ball x, Real most) {
    return ball_is_exact(x) && fabs(x.anchor) <= most && rint(x.anchor) == x.anchor;
}

PORTABLE Ball ball_exp2(Ball x) {
    if (is_exact_integer(x, 1022))
        return ball_exact(power_of_two((int)x.anchor));
    return ball_exp(ball_mul(x, BALL_LN2));
}

PORTABLE Ball ball_log_inlined(Ball x) {
    Scaled whole = ball_whole(x);
    if (ball_is_special(x) || ball_sign(x) < 0)
        return ball_exact(ball_sign(x) < 0 ? NAN : log(x.anchor));
    if (!(whole.mid > 4 * whole.radius))
        return ball_unknown();
    if (scaled_is_near(whole) && fabs(whole.mid - 1) + whole.radius < 0.25)
        return log1p_small(ball_add(x, ball_exact(-1)));
    Real value = whole.mid == 1 ? 0 : log(whole.mid);
    Real relative = whole.radius / whole.mid;
    Real radius = fabs(value) * (2 * REAL_EPSILON) + 2 * relative * relative;
    if (scaled_is_near(x.tail))
        return ball_near(value, x.tail.mid / whole.mid,
                         (radius + x.tail.radius / whole.mid) * RADIUS_MARGIN);
    if (!real_is_finite(whole.high - whole.low))
        return ball_unknown();
    Real spread = (whole.high - whole.low) / 2;
    radius += relative + spread + (spread + fabs(value)) * REAL_EPSILON;
    return ball_near(whole.low, spread + value, radius * RADIUS_MARGIN);
}

OUTLINED Ball ball_log(Ball x) {
    return ball_log_inlined(x);
}

PORTABLE Ball ball_log1p(Ball x) {
    if (scaled_is_under(ball_whole(x), 0.5))
        return log1p_small(x);
    return ball_log(ball_add(x, ball_exact(1)));
}

PORTABLE Ball ball_log2(Ball x) {
    if (ball_is_exact(x) && x.anchor > 0 && exp2(logb(x.anchor)) == x.anchor)
        return ball_exact(logb(x.anchor));
    return ball_div(ball_log(x), BALL_LN2);
}

// By squaring, which keeps small powers exact.
OUTLINED Ball integer_power(Ball x, int exponent) {
    Ball power = x;
    int count = exponent < 0 ? -exponent : exponent;
    int bit = 1;
    while (2 * bit <= count)
        bit *= 2;
    for (bit /= 2; bit > 0; bit /= 2) {
        power = ball_mul(power, power);
        power = count & bit ? ball_mul(power, x) : power;
    }
    return exponent < 0 ? ball_div(ball_exact(1), power) : power;
}

// For x > 0, and y that is not special.
PORTABLE Ball positive_power(Ball x, Ball y) {
    if (ball_is_exact(y) && y.anchor == 0.5)
        return ball_sqrt(x);
#ifdef REAL_IS_LONG
    // Where a rough logarithm tells what the test below would.
    double rough = (double)fabs(y.anchor) * fabs(log((double)x.anchor));
    if (ball_is_exact(x) && ball_is_exact(y) && x.anchor == (double)x.anchor && rough > 0.6 &&
        rough < SCALED_FAR - 1)
        return ball_of_estimate(estimate_ulps(pow(x.anchor, y.anchor), 2));
#endif
    Ball exponent = ball_mul(y, ball_log(x));
    Scaled whole = ball_whole(exponent);
    // Away from 1, the library does better than the exponential of a rounded logarithm.
    bool direct = scaled_is_near(whole) && fabs(whole.mid) > 0.5 && whole.radius < 0x1p-20 &&
                  fabs(whole.mid) < SCALED_FAR && x.anchor > 0 && ball_is_exact(y);
    if (!direct || REAL_EPSILON > 0x1p-60)
        return ball_exp(exponent);
    Ball power = ball_of_estimate(estimate_ulps(pow(x.anchor, y.anchor), 2));
    if (ball_is_exact(x))
        return power;
    return ball_mul(power, ball_exp(ball_mul(y, ball_log(ball_div(x, ball_exact(x.anchor))))));
}

// sin or cos of a Real.
OUTLINED RealEstimate circular_at(Real x, bool cosine) {
#ifndef REAL_IS_LONG
    if (fits_float(x))
        return circular_estimate(x, sin_of_float(x, cosine ? 0.5 : 0));
#endif
    return estimate_ulps(cosine ? cos(x) : sin(x), 3);
}

PORTABLE Scaled scaled_circular(Real x, bool cosine) {
    RealEstimate estimate = circular_at(x, cosine);
    return scaled_near(estimate.value, estimate.radius);
}

// The sine, then the cosine. The host's library reduces a large angle once for both.
PORTABLE void scaled_circular_pair(Real x, Scaled *pair) {
#ifndef __CUDACC__
#ifndef REAL_IS_LONG
    if (!fits_float(x))
#endif
    {
        Real values[2];
        REAL_FUNCTION(sincos)(x, &values[0], &values[1]);
        for (int v = 0; v < 2; v++)
            pair[v] = scaled_near(values[v], estimate_ulps(values[v], 3).radius);
        return;
    }
#endif
    pair[0] = scaled_circular(x, false);
    pair[1] = scaled_circular(x, true);
}

PORTABLE Ball ball_circular_inlined(Ball x, bool cosine) {
    Scaled whole = ball_whole(x);
    if (!cosine && scaled_is_under(whole, SERIES_UP_TO))
        return ball_series(x, 0, (Real)-1 / 6, 0, (Real)1 / 120);
    if (scaled_is_under(whole, 0.5) && cosine) {
        // cos(x) = 1 - chord^2 / 2, where chord = 2 sin(x/2).
        RealEstimate half =
            is_vanishing(whole) ? estimate_exact(0) : circular_at(whole.mid / 2, false);
        Scaled chord =
            is_vanishing(whole)
                ? scaled_blur(whole, REAL_EPSILON / 4)
                : scaled_apply(estimate_within(2 * half.value, 2 * half.radius), whole, 1);
        Scaled square = scaled_mul(chord, chord);
        square.mid /= -2;
        square.radius /= 2;
        return ball_of(1, square);
    }
    Real lean = scaled_is_near(x.tail) ? x.tail.mid : 0;
    Real doubt = scaled_is_near(x.tail) ? x.tail.radius : ball_reach(x);
    if (!scaled_is_near(whole) || doubt > 0.5)
        return ball_near(0, 0, 1);
    Scaled value;
    if (lean == 0) {
        value = scaled_circular(x.anchor, cosine);
    } else {
        Scaled at[2];
        Scaled turn[2] = {scaled_blur(scaled_near(lean, 0), 0x1p-68)};
        bool slight = fabs(lean) < 0x1p-34;
        scaled_circular_pair(x.anchor, at);
        if (!slight)
            scaled_circular_pair(lean, turn);
        value = cosine ? at[1] : at[0];
        value = slight ? scaled_blur(value, 0x1p-68) : scaled_mul(value, turn[1]);
        value = scaled_add(value, scaled_mul(cosine ? scaled_negate(at[0]) : at[1], turn[0]));
    }
    return ball_near(value.mid, 0, (value.radius + doubt) * RADIUS_MARGIN);
}

OUTLINED Ball ball_circular(Ball x, bool cosine) {
    return ball_circular_inlined(x, cosine);
}

PORTABLE Ball ball_tanh(Ball x) {
    Scaled whole = ball_whole(x);
    if (scaled_is_under(whole, SERIES_UP_TO))
        return ball_series(x, 0, (Real)-1 / 3, 0, (Real)2 / 15);
    if (scaled_is_near(whole) && fabs(whole.mid) < 1)
        return ball_of(0, scaled_apply(elementary(tanh(whole.mid)), whole, 1));
    if (ball_sign(x) == 0)
        return ball_near(0, 0, 1);
    // tanh|x| = 1 - 2e / (1 + e), where e = exp(-2|x|).
    Scaled e = exp_whole(ball_mul(x, ball_exact(-2 * ball_sign(x))));
    Scaled share = is_vanishing(e) ? scaled_blur(e, REAL_EPSILON / 4)
                                   : scaled_div(e, scaled_add(scaled_near(1, 0), e));
    share.mid *= -2;
    share.radius *= 2;
    return ball_signed(ball_of(1, share), ball_sign(x) < 0);
}

// Through the anchor of exp, these keep their accuracy near 0.
PORTABLE Ball ball_sinh(Ball x) {
    if (scaled_is_under(ball_whole(x), SERIES_UP_TO))
        return ball_series(x, 0, (Real)1 / 6, 0, (Real)1 / 120);
    return ball_mul(ball_sub(ball_exp(x), ball_exp(ball_negate(x))), ball_exact(0.5));
}

PORTABLE Ball ball_cosh(Ball x) {
    Ball half = ball_exact(0.5);
    if (!scaled_is_under(ball_whole(x), 0.5))
        return ball_mul(ball_add(ball_exp(x), ball_exp(ball_negate(x))), half);
    Ball chord = ball_sinh(ball_mul(x, half));
    return ball_add(ball_exact(1), ball_mul(ball_mul(chord, chord), ball_exact(2)));
}
