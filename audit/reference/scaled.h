// Inexact numbers of any size, such as exp(-1e30), over Real. Compiled for host and device.
#pragma once

#include "reference/real.h"

// A balanced number has its size between SCALED_TOP and the reciprocal. Beyond exp(SCALED_FAR), a
// factor takes any such number far above all others, and not yet out of range.
#ifdef REAL_IS_LONG
#define SCALED_TOP 0x1p3200L
#define SCALED_STEP 2048
#define SCALED_STEP_FACTOR expl(SCALED_STEP)
#define SCALED_FAR 6720
#define SCALED_NEGLIGIBLE 0x1p-9690L
#else
#define SCALED_TOP 0x1p200
#define SCALED_STEP 128
#define SCALED_STEP_FACTOR 0x1.95e54c5dd4217p+184
#define SCALED_FAR 420
#define SCALED_NEGLIGIBLE 0x1p-605 // a little over exp(-SCALED_FAR)
#endif

// Makes up for the roundings in working out a radius.
#define RADIUS_MARGIN (1 + 8 * REAL_EPSILON)

// A finite number: (mid +- radius) * exp(s), for some s from `low` to `high`. One of those may be
// infinite. If both are 0 it is near, and otherwise far.
typedef struct {
    Real mid;
    Real radius;
    Real low;
    Real high;
} Scaled;

PORTABLE Scaled scaled_near(Real mid, Real radius) {
    Scaled near = {mid, radius, 0, 0};
    return near;
}

PORTABLE Scaled scaled_unknown(void) {
    return scaled_near(0, INFINITY);
}

PORTABLE Real scaled_size(Scaled x) {
    return fabs(x.mid) + x.radius;
}

PORTABLE bool scaled_is_known(Scaled x) {
    return scaled_size(x) < INFINITY;
}

PORTABLE bool scaled_is_zero(Scaled x) {
    return scaled_size(x) == 0;
}

PORTABLE bool scaled_is_near(Scaled x) {
    return (x.low == 0) & (x.high == 0);
}

// These two hold for a balanced number: it is under 1 / SCALED_TOP^2, or over SCALED_TOP^2.
PORTABLE bool scaled_is_tiny(Scaled x) {
    return x.high <= -SCALED_FAR;
}

PORTABLE bool scaled_is_huge(Scaled x) {
    return x.low >= SCALED_FAR && fabs(x.mid) > 2 * x.radius;
}

PORTABLE bool scaled_is_under(Scaled x, Real bound) {
    return scaled_is_near(x) ? scaled_size(x) < bound : scaled_is_tiny(x);
}

// 1 or -1 where the sign is certain, else 0.
PORTABLE int scaled_sign(Scaled x) {
    return fabs(x.mid) > x.radius ? (x.mid > 0 ? 1 : -1) : 0;
}

PORTABLE Scaled scaled_negate(Scaled x) {
    x.mid = -x.mid;
    return x;
}

// Allows for a further relative error.
PORTABLE Scaled scaled_blur(Scaled x, Real error) {
    x.radius = (x.radius + scaled_size(x) * error) * RADIUS_MARGIN;
    return x;
}

// A bound on a + b, from below if `side` is -1 and from above if it is 1.
PORTABLE Real bound_sum(Real a, Real b, Real side) {
    Pair sum = exact_sum(a, b);
    Real bound = sum.low * side > 0 ? sum.high + side * fabs(sum.high) * REAL_EPSILON : sum.high;
    return bound * side < -REAL_LARGE ? -side * REAL_LARGE : bound;
}

PORTABLE Scaled scaled_shift(Scaled x, Real low, Real high) {
    x.low = bound_sum(x.low, low, -1);
    x.high = bound_sum(x.high, high, 1);
    return x;
}

OUTLINED Scaled scaled_rebalance(Scaled x) {
    while (scaled_size(x) > SCALED_TOP || scaled_size(x) < 1 / SCALED_TOP) {
        bool large = scaled_size(x) > 1;
        Real factor = large ? 1 / SCALED_STEP_FACTOR : SCALED_STEP_FACTOR;
        Real shift = large ? SCALED_STEP : -SCALED_STEP;
        x.mid *= factor;
        x.radius *= factor;
        x = scaled_shift(scaled_blur(x, 2 * REAL_EPSILON), shift, shift);
    }
    return x;
}

// For a number that is known and not zero.
PORTABLE Scaled scaled_balance(Scaled x) {
    Real size = scaled_size(x);
    return size > SCALED_TOP || size < 1 / SCALED_TOP ? scaled_rebalance(x) : x;
}

// A balanced x as a multiple of exp(shift), where x.high is under shift + SCALED_FAR.
OUTLINED Scaled scaled_rebase(Scaled x, Real shift) {
    Scaled based = {x.mid, x.radius, shift, shift};
    if (x.low == shift && x.high == shift)
        return based;
    x = scaled_shift(x, -shift, -shift);
    Real most = x.high > -SCALED_FAR ? exp(x.high) : SCALED_NEGLIGIBLE;
    Real least = x.low <= -SCALED_FAR ? 0 : x.low == x.high ? most : exp(x.low);
    based.mid = x.mid * ((most + least) / 2);
    based.radius = x.radius * most + fabs(x.mid) * ((most - least) / 2);
    return scaled_blur(based, 3 * REAL_EPSILON);
}

// The near form if there is one, and otherwise the balanced form.
PORTABLE Scaled scaled_normalise(Scaled x) {
    if (scaled_is_near(x))
        return x;
    if (!scaled_is_known(x) || scaled_is_zero(x))
        return scaled_near(0, scaled_is_zero(x) ? 0 : INFINITY);
    x = scaled_balance(x);
    bool fits = x.high < SCALED_FAR && !scaled_is_tiny(x) && x.low > -SCALED_FAR;
    return fits ? scaled_rebase(x, 0) : x;
}

HOT Scaled scaled_mul(Scaled a, Scaled b) {
    if (!scaled_is_known(a) || !scaled_is_known(b))
        return scaled_unknown();
    if (scaled_is_zero(a) || scaled_is_zero(b))
        return scaled_near(0, 0);
    Real size = scaled_size(a) * scaled_size(b);
    if (!(size > REAL_SMALL && size < REAL_LARGE)) {
        a = scaled_balance(a);
        b = scaled_balance(b);
    }
    Real radius = fabs(a.mid) * b.radius + a.radius * scaled_size(b);
    Scaled product = {a.mid * b.mid, radius, a.low, a.high};
    product = scaled_blur(product, REAL_EPSILON / 2);
    return scaled_is_near(b) ? product : scaled_shift(product, b.low, b.high);
}

HOT Scaled scaled_div(Scaled a, Scaled b) {
    if (!(fabs(b.mid) > b.radius * 1.001))
        return scaled_unknown();
    if (!(fabs(b.mid) > REAL_SMALL && fabs(b.mid) < REAL_LARGE))
        b = scaled_balance(b);
    Real inverse = 1 / b.mid;
    Real error = b.radius / (fabs(b.mid) - b.radius) + REAL_EPSILON / 2;
    Scaled reciprocal = {inverse, fabs(inverse) * error * RADIUS_MARGIN, -b.high, -b.low};
    return scaled_mul(a, reciprocal);
}

// For two numbers with one and the same shift. The sum is exact if it can be.
PORTABLE Scaled scaled_add_aligned(Scaled a, Scaled b) {
    Pair sum = exact_sum(a.mid, b.mid);
    a.mid = sum.high;
    a.radius = (a.radius + b.radius + fabs(sum.low)) * RADIUS_MARGIN;
    return a;
}

// For balanced numbers of much the same size, or of vague size.
OUTLINED Scaled scaled_add_rivals(Scaled large, Scaled small) {
    if (large.high - large.low < 1)
        return scaled_add_aligned(scaled_rebase(large, large.high),
                                  scaled_rebase(small, large.high));
    // Which of them is larger is not known, so the sign survives only if they share it.
    Scaled sum = scaled_add_aligned(large, small);
    sum.low = large.low < small.low ? large.low : small.low;
    if (scaled_sign(large) * scaled_sign(small) <= 0) {
        sum.mid = 0;
        sum.radius = (scaled_size(large) + scaled_size(small)) * RADIUS_MARGIN;
    }
    return sum;
}

HOT Scaled scaled_add(Scaled a, Scaled b) {
    if (!scaled_is_known(a) || !scaled_is_known(b))
        return scaled_unknown();
    if (scaled_is_zero(a) || scaled_is_zero(b))
        return scaled_is_zero(a) ? b : a;
    if (scaled_is_near(a) && scaled_is_near(b) && scaled_size(a) + scaled_size(b) < REAL_LARGE)
        return scaled_add_aligned(a, b);
    a = scaled_balance(a);
    b = scaled_balance(b);
    Scaled large = a.high < b.high ? b : a;
    Scaled small = a.high < b.high ? a : b;
    if (large.low - small.high > SCALED_FAR) {
        large.radius = (large.radius + scaled_size(small) * SCALED_NEGLIGIBLE) * RADIUS_MARGIN;
        return large;
    }
    return scaled_add_rivals(large, small);
}
