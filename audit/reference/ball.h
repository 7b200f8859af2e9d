// Ball arithmetic over Real, for expressions. Compiled for host and device.
//
// A value is an exact anchor plus an inexact tail. Sums and products of floats are then exact, and
// exp(x) - 1 or 1 + tanh(x) cancel the anchor and leave the tail with all of its accuracy.
#pragma once

#include "reference/scaled.h"

// Conditions are joined by & and | where a branch would stop a loop from vectorising.
// NOLINTBEGIN(clang-diagnostic-bitwise-instead-of-logical)

// Unless the anchor is 0, the tail's `mid` is under an ulp of it. An exact value has no tail, and
// only an exact value can be infinite, NaN or a zero with a sign.
typedef struct {
    Real anchor;
    Scaled tail;
} Ball;

PORTABLE Ball ball_exact(Real value) {
    Ball ball = {value, {0, 0, 0, 0}};
    return ball;
}

PORTABLE Ball ball_unknown(void) {
    Ball ball = {0, scaled_unknown()};
    return ball;
}

PORTABLE Ball ball_near(Real high, Real low, Real radius) {
    Pair sum = exact_sum(high, low);
    Ball ball = {sum.high, scaled_near(sum.low, radius)};
    return ball;
}

PORTABLE bool ball_is_exact(Ball x) {
    return scaled_is_zero(x.tail);
}

PORTABLE bool ball_is_known(Ball x) {
    return scaled_is_known(x.tail);
}

PORTABLE bool ball_is_nan(Ball x) {
    return x.anchor != x.anchor;
}

// Whether it is exactly a zero, an infinity or NaN.
PORTABLE bool ball_is_special(Ball x) {
    return !real_is_finite(x.anchor) || (x.anchor == 0 && ball_is_exact(x));
}

// The most by which the value may differ from an anchor that is not 0.
PORTABLE Real ball_reach(Ball x) {
    return scaled_is_near(x.tail) ? scaled_size(x.tail) : 1 / (SCALED_TOP * SCALED_TOP);
}

// The value as one inexact number.
PORTABLE Scaled ball_whole(Ball x) {
    return x.anchor == 0 ? x.tail : scaled_near(x.anchor, ball_reach(x) * RADIUS_MARGIN);
}

PORTABLE int ball_sign(Ball x) {
    return scaled_sign(ball_whole(x));
}

PORTABLE Ball ball_negate(Ball x) {
    x.anchor = -x.anchor;
    x.tail.mid = -x.tail.mid;
    return x;
}

PORTABLE Ball ball_signed(Ball x, bool negate) {
    return negate ? ball_negate(x) : x;
}

// Whether a balanced tail is too small to add to the anchor.
PORTABLE bool stays_apart(Real anchor, Scaled tail) {
    return scaled_is_tiny(tail) & (fabs(anchor) > 0x1p100 / (SCALED_TOP * SCALED_TOP));
}

OUTLINED Ball ball_of_far(Real anchor, Scaled tail) {
    tail = scaled_normalise(tail);
    if (!scaled_is_near(tail) && anchor != 0 && !stays_apart(anchor, tail)) {
        tail = scaled_normalise(scaled_add(scaled_near(anchor, 0), tail));
        anchor = 0;
    }
    Ball ball = {anchor, tail};
    if (scaled_is_near(tail))
        ball = ball_near(anchor, tail.mid, tail.radius);
    return ball_is_known(ball) ? ball : ball_unknown();
}

// The ball of anchor + tail, for a finite anchor and any tail.
HOT Ball ball_of(Real anchor, Scaled tail) {
    Real size = scaled_size(tail);
    if (scaled_is_near(tail) && size < REAL_LARGE)
        return ball_near(anchor, tail.mid, tail.radius);
    bool balanced = (size <= SCALED_TOP) & (size >= 1 / SCALED_TOP);
    bool beyond = (anchor == 0) & (scaled_is_tiny(tail) | (tail.low >= SCALED_FAR));
    Ball ball = {anchor, tail};
    return balanced & (beyond | stays_apart(anchor, tail)) ? ball : ball_of_far(anchor, tail);
}

// The three near_ functions have no branches. Each returns whether its result holds: it does for
// ordinary operands whose result is in range.

PORTABLE bool near_add(Ball a, Ball b, Ball *out) {
    Pair sum = exact_sum(a.anchor, b.anchor);
    Pair tails = exact_sum(a.tail.mid, b.tail.mid);
    Pair rest = exact_sum(sum.low, tails.high);
    Real radius = a.tail.radius + b.tail.radius + fabs(tails.low) + fabs(rest.low);
    *out = ball_near(sum.high, rest.high, radius * RADIUS_MARGIN);
    out->anchor = rest.high == 0 ? sum.high : out->anchor; // keeps the sign of a zero
    return scaled_is_near(a.tail) & scaled_is_near(b.tail) & (fabs(sum.high) + radius < REAL_LARGE);
}

// Whether a tail is large enough that any part of it lost to underflow is within its radius.
PORTABLE bool tail_is_safe(Ball result, Ball a, Ball b) {
    return (ball_is_exact(a) & ball_is_exact(b)) | (result.tail.radius > REAL_SMALL * 0x1p-80);
}

PORTABLE bool near_mul(Ball a, Ball b, Ball *out) {
    Pair product = exact_product(a.anchor, b.anchor);
    Real first = a.anchor * b.tail.mid;
    Real second = a.tail.mid * b.anchor;
    Real cross = fabs(first) + fabs(second);
    Real rounding = cross > 0 ? (2 * cross + fabs(product.low)) * REAL_EPSILON : 0;
    Real radius = fabs(a.anchor) * b.tail.radius + a.tail.radius * (fabs(b.anchor) + b.tail.radius);
    *out = ball_near(product.high, product.low + (first + second),
                     (radius + rounding) * RADIUS_MARGIN);
    Real size = fabs(product.high);
    return scaled_is_near(a.tail) & scaled_is_near(b.tail) & (size > REAL_SMALL) &
           (size + radius < REAL_LARGE) & tail_is_safe(*out, a, b);
}

PORTABLE bool near_div(Ball a, Ball b, Ball *out) {
    Real quotient = a.anchor / b.anchor;
    Pair back = exact_product(quotient, b.anchor);
    Real rest = (a.anchor - back.high) - back.low;
    Real cross = quotient * b.tail.mid;
    Real inverse = 1 / b.anchor;
    Real mid = (rest + a.tail.mid - cross) * inverse;
    Real error = (fabs(rest) + fabs(a.tail.mid) + fabs(cross)) * (4 * REAL_EPSILON);
    Real doubt = b.tail.radius * fabs(inverse);
    Real radius = (a.tail.radius + fabs(quotient) * b.tail.radius + error) * fabs(inverse);
    *out = ball_near(quotient, mid, radius * (RADIUS_MARGIN + 2 * doubt));
    bool in_range = (fabs(quotient) > REAL_SMALL) & (fabs(quotient) + radius < REAL_LARGE) &
                    (fabs(a.anchor) > REAL_SMALL) & (fabs(inverse) > REAL_SMALL);
    bool exact = (rest == 0) & ball_is_exact(a) & ball_is_exact(b);
    bool safe = (radius > REAL_SMALL * 0x1p-80) & (radius * fabs(b.anchor) > REAL_SMALL * 0x1p-80);
    return scaled_is_near(a.tail) & scaled_is_near(b.tail) & in_range & (doubt < 0.25) &
           (exact | safe);
}

HOT Ball general_add(Ball a, Ball b) {
    if (ball_is_nan(a) || ball_is_nan(b))
        return ball_exact(NAN);
    if (!ball_is_known(a) || !ball_is_known(b))
        return ball_unknown();
    if (!real_is_finite(a.anchor) || !real_is_finite(b.anchor))
        return ball_exact(a.anchor + b.anchor);
    Pair sum = exact_sum(a.anchor, b.anchor);
    if (!real_is_finite(sum.high + sum.low))
        return ball_of(0, scaled_add(ball_whole(a), ball_whole(b)));
    Scaled tail = scaled_add(a.tail, b.tail);
    // Beside a huge tail, the anchor is only more of it.
    if (tail.low > SCALED_FAR && sum.low == 0) {
        sum.low = sum.high;
        sum.high = 0;
    }
    return ball_of(sum.high, sum.low == 0 ? tail : scaled_add(tail, scaled_near(sum.low, 0)));
}

// A product or quotient with a special operand, which sees only the sign of the other.
PORTABLE Ball special_product(Ball a, Ball b, bool divide) {
    if (ball_is_nan(a) || ball_is_nan(b))
        return ball_exact(NAN);
    Real x = ball_is_special(a) ? a.anchor : ball_sign(a);
    Real y = ball_is_special(b) ? b.anchor : ball_sign(b);
    if ((x != 0 || ball_is_special(a)) && (y != 0 || ball_is_special(b)))
        return ball_exact(divide ? x / y : x * y);
    bool zero = !divide && x == 0 && y == 0 && ball_is_known(a) && ball_is_known(b);
    return zero ? ball_near(0, 0, REAL_SMALL) : ball_unknown();
}

PORTABLE bool real_is_ordinary(Real x) {
    return fabs(x) > REAL_SMALL && fabs(x) < REAL_LARGE;
}

HOT Ball general_mul(Ball a, Ball b) {
    if (ball_is_special(a) || ball_is_special(b))
        return special_product(a, b, false);
    if (!real_is_ordinary(a.anchor * b.anchor))
        return ball_of(0, scaled_mul(ball_whole(a), ball_whole(b)));
    Pair product = exact_product(a.anchor, b.anchor);
    Scaled tail = scaled_near(product.low, 0);
    if (!ball_is_exact(a))
        tail = scaled_add(tail, scaled_mul(a.tail, ball_whole(b)));
    if (!ball_is_exact(b))
        tail = scaled_add(tail, scaled_mul(b.tail, scaled_near(a.anchor, 0)));
    return ball_of(product.high, tail);
}

HOT Ball general_div(Ball a, Ball b) {
    if (ball_is_special(a) || ball_is_special(b))
        return special_product(a, b, true);
    Real quotient = a.anchor / b.anchor;
    if (!real_is_ordinary(quotient) || !real_is_ordinary(a.anchor) || !real_is_ordinary(b.anchor))
        return ball_of(0, scaled_div(ball_whole(a), ball_whole(b)));
    Pair back = exact_product(quotient, b.anchor);
    Scaled rest = scaled_add(scaled_near((a.anchor - back.high) - back.low, 0), a.tail);
    rest = scaled_add(rest, scaled_mul(b.tail, scaled_near(-quotient, 0)));
    return ball_of(quotient, scaled_div(rest, ball_whole(b)));
}

OUTLINED Ball ball_add(Ball a, Ball b) {
    Ball sum;
    return near_add(a, b, &sum) ? sum : general_add(a, b);
}

PORTABLE Ball ball_sub(Ball a, Ball b) {
    return ball_add(a, ball_negate(b));
}

OUTLINED Ball ball_mul(Ball a, Ball b) {
    Ball product;
    return near_mul(a, b, &product) ? product : general_mul(a, b);
}

OUTLINED Ball ball_div(Ball a, Ball b) {
    Ball quotient;
    return near_div(a, b, &quotient) ? quotient : general_div(a, b);
}

OUTLINED Ball ball_sqrt(Ball x) {
    if (ball_is_special(x) || ball_sign(x) < 0)
        return ball_exact(ball_sign(x) < 0 ? NAN : sqrt(x.anchor));
    Scaled whole = ball_whole(x);
    if (!(whole.mid > 2 * whole.radius))
        return ball_unknown();
    if (!real_is_ordinary(x.anchor)) {
        whole = scaled_balance(whole);
        Scaled root = {sqrt(whole.mid), 0, whole.low / 2, whole.high / 2};
        return ball_of(0, scaled_blur(root, whole.radius / whole.mid + REAL_EPSILON));
    }
    Real root = sqrt(x.anchor);
    Pair back = exact_product(root, root);
    Scaled rest = scaled_add(scaled_near((x.anchor - back.high) - back.low, 0), x.tail);
    Real error = whole.radius / whole.mid + 2 * REAL_EPSILON;
    return ball_of(root, scaled_mul(rest, scaled_blur(scaled_near(0.5 / root, 0), error)));
}

PORTABLE Ball ball_abs(Ball x) {
    if (ball_is_exact(x))
        return ball_exact(fabs(x.anchor));
    if (ball_sign(x) != 0)
        return ball_signed(x, ball_sign(x) < 0);
    Scaled whole = ball_whole(x);
    whole.radius = scaled_size(whole) * RADIUS_MARGIN;
    whole.mid = 0;
    return ball_of(0, whole);
}

typedef enum { ORDER_LESS, ORDER_EQUAL, ORDER_GREATER, ORDER_NONE, ORDER_UNKNOWN } Order;

OUTLINED Order ball_compare(Ball a, Ball b) {
    if (ball_is_nan(a) || ball_is_nan(b))
        return ORDER_NONE;
    if (ball_is_exact(a) && ball_is_exact(b))
        return a.anchor < b.anchor ? ORDER_LESS : a.anchor > b.anchor ? ORDER_GREATER : ORDER_EQUAL;
    Ball difference = ball_sub(a, b);
    if (ball_sign(difference) != 0)
        return ball_sign(difference) < 0 ? ORDER_LESS : ORDER_GREATER;
    return ball_is_exact(difference) ? ORDER_EQUAL : ORDER_UNKNOWN;
}

// NOLINTEND(clang-diagnostic-bitwise-instead-of-logical)
