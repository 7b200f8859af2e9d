#include "reference/interval.h"

void interval_init(MpInterval *interval, mpfr_prec_t precision) {
    interval->kind = INTERVAL_UNKNOWN;
    mpfr_init2(interval->low, precision);
    mpfr_init2(interval->high, precision);
}

void interval_clear(MpInterval *interval) {
    mpfr_clear(interval->low);
    mpfr_clear(interval->high);
}

void interval_set(MpInterval *out, const MpInterval *x) {
    mpfr_set(out->low, x->low, MPFR_RNDD);
    mpfr_set(out->high, x->high, MPFR_RNDU);
    bool rounded = x->kind == INTERVAL_POINT && mpfr_less_p(out->low, out->high);
    out->kind = rounded ? INTERVAL_OPEN : x->kind;
}

void interval_set_double(MpInterval *out, double value) {
    mpfr_set_d(out->low, value, MPFR_RNDN);
    // copysign reads the sign of a NaN too.
    mpfr_setsign(out->low, out->low, signbit(value), MPFR_RNDN);
    interval_around(out, 0);
}

void interval_set_pi(MpInterval *out) {
    interval_around(out, mpfr_const_pi(out->low, MPFR_RNDN));
}

void interval_around(MpInterval *out, int ternary) {
    out->kind = ternary == 0 ? INTERVAL_POINT : INTERVAL_OPEN;
    mpfr_set(out->high, out->low, MPFR_RNDN);
    if (ternary > 0)
        mpfr_nextbelow(out->low);
    if (ternary < 0)
        mpfr_nextabove(out->high);
}

void interval_widen(MpInterval *out, int lost) {
    MPFR_DECL_INIT(margin, 2);
    mpfr_set_ui_2exp(margin, 1, mpfr_get_exp(out->low) + lost - mpfr_get_prec(out->low), MPFR_RNDU);
    mpfr_add(out->high, out->low, margin, MPFR_RNDU);
    mpfr_sub(out->low, out->low, margin, MPFR_RNDD);
    out->kind = INTERVAL_OPEN;
}

bool interval_is_nan(const MpInterval *x) {
    return x->kind == INTERVAL_POINT && mpfr_nan_p(x->low);
}

int interval_sign(const MpInterval *x) {
    if (x->kind == INTERVAL_UNKNOWN || interval_is_nan(x))
        return 0;
    int low = mpfr_sgn(x->low);
    int high = mpfr_sgn(x->high);
    return low >= 0 && high > 0 ? 1 : low < 0 && high <= 0 ? -1 : 0;
}

// Sets the kind of an interval whose ends come from an open one.
static void classify(MpInterval *out) {
    if (mpfr_less_p(out->low, out->high))
        out->kind = INTERVAL_OPEN;
    else if (mpfr_equal_p(out->low, out->high) || (mpfr_nan_p(out->low) && mpfr_nan_p(out->high)))
        out->kind = INTERVAL_POINT;
    else
        out->kind = INTERVAL_UNKNOWN;
}

// An end that is zero has the sign of the numbers next to it inside the interval.
static void sign_zero_ends(MpInterval *x) {
    if (x->kind == INTERVAL_OPEN && mpfr_zero_p(x->low))
        mpfr_set_zero(x->low, 1);
    if (x->kind == INTERVAL_OPEN && mpfr_zero_p(x->high))
        mpfr_set_zero(x->high, -1);
}

void interval_monotone(MpInterval *out, UnaryFunction function, const MpInterval *x, bool rising) {
    if (x->kind == INTERVAL_UNKNOWN) {
        out->kind = INTERVAL_UNKNOWN;
    } else if (x->kind == INTERVAL_POINT) {
        interval_around(out, function(out->low, x->low, MPFR_RNDN));
    } else {
        function(out->low, rising ? x->low : x->high, MPFR_RNDD);
        function(out->high, rising ? x->high : x->low, MPFR_RNDU);
        classify(out);
        sign_zero_ends(out);
        // Both ends can lie outside a domain that lies between them.
        if (interval_is_nan(out) && interval_sign(x) == 0)
            out->kind = INTERVAL_UNKNOWN;
    }
}

static bool is_special(const MpInterval *x) {
    return x->kind == INTERVAL_POINT && !mpfr_regular_p(x->low);
}

void interval_corners(MpInterval *out, BinaryFunction function, const MpInterval *x,
                      const MpInterval *y) {
    out->kind = INTERVAL_UNKNOWN;
    if (x->kind == INTERVAL_UNKNOWN || y->kind == INTERVAL_UNKNOWN)
        return;
    if (x->kind == INTERVAL_POINT && y->kind == INTERVAL_POINT) {
        interval_around(out, function(out->low, x->low, y->low, MPFR_RNDN));
        return;
    }
    INTERVAL_LIKE(corner, out);
    mpfr_set_nan(out->low);
    mpfr_set_nan(out->high);
    for (int i = 0; i <= (x->kind == INTERVAL_OPEN); i++) {
        for (int j = 0; j <= (y->kind == INTERVAL_OPEN); j++) {
            // A corner such as 0 * inf gives NaN, which min and max pass over: its neighbours
            // bound the values near it.
            interval_around(&corner, function(corner.low, i ? x->high : x->low,
                                              j ? y->high : y->low, MPFR_RNDN));
            mpfr_min(out->low, out->low, corner.low, MPFR_RNDD);
            mpfr_max(out->high, out->high, corner.high, MPFR_RNDU);
        }
    }
    classify(out);
    sign_zero_ends(out);
}

void interval_hull(MpInterval *out, const MpInterval *x, const MpInterval *y) {
    mpfr_min(out->low, x->low, y->low, MPFR_RNDD);
    mpfr_max(out->high, x->high, y->high, MPFR_RNDU);
    classify(out);
    sign_zero_ends(out);
    if (x->kind == INTERVAL_UNKNOWN || y->kind == INTERVAL_UNKNOWN ||
        interval_is_nan(x) != interval_is_nan(y))
        out->kind = INTERVAL_UNKNOWN;
}

void interval_include_ends(MpInterval *x) {
    if (x->kind == INTERVAL_OPEN) {
        mpfr_nextbelow(x->low);
        mpfr_nextabove(x->high);
    }
}

void interval_inner_ends(MpInterval *out, const MpInterval *x) {
    mpfr_set_prec(out->low, mpfr_get_prec(x->low) + 2);
    mpfr_set_prec(out->high, mpfr_get_prec(x->low) + 2);
    interval_set(out, x);
    if (x->kind != INTERVAL_OPEN)
        return;
    mpfr_nextabove(out->low);
    mpfr_nextbelow(out->high);
    // Nothing lies between zero and MPFR's least number, which then stands for the value.
    if (mpfr_zero_p(out->low))
        mpfr_set(out->low, x->low, MPFR_RNDN);
    if (mpfr_zero_p(out->high))
        mpfr_set(out->high, x->high, MPFR_RNDN);
}

void interval_negate(MpInterval *out, const MpInterval *x) {
    interval_monotone(out, mpfr_neg, x, false);
}

void interval_abs(MpInterval *out, const MpInterval *x) {
    if (x->kind != INTERVAL_OPEN || interval_sign(x) != 0) {
        interval_monotone(out, mpfr_abs, x, interval_sign(x) > 0);
        return;
    }
    // The value may be zero, which an open interval must have inside it.
    mpfr_abs(out->high, mpfr_cmpabs(x->low, x->high) > 0 ? x->low : x->high, MPFR_RNDU);
    mpfr_set_zero(out->low, 1);
    mpfr_nextbelow(out->low);
    out->kind = INTERVAL_OPEN;
}

void interval_add(MpInterval *out, const MpInterval *x, const MpInterval *y) {
    if (x->kind != INTERVAL_OPEN || y->kind != INTERVAL_OPEN) {
        interval_corners(out, mpfr_add, x, y);
        return;
    }
    mpfr_add(out->low, x->low, y->low, MPFR_RNDD);
    mpfr_add(out->high, x->high, y->high, MPFR_RNDU);
    classify(out);
    sign_zero_ends(out);
}

void interval_sub(MpInterval *out, const MpInterval *x, const MpInterval *y) {
    INTERVAL_LIKE(negated, y);
    interval_negate(&negated, y);
    interval_add(out, x, &negated);
}

// A product or quotient with a zero or an infinity depends only on the other operand's sign.
static void multiplicative(MpInterval *out, BinaryFunction function, const MpInterval *x,
                           const MpInterval *y) {
    const MpInterval *open = x->kind == INTERVAL_OPEN ? x : y;
    if (interval_is_nan(x) || interval_is_nan(y)) {
        interval_set_double(out, NAN);
    } else if (open->kind != INTERVAL_OPEN || !(is_special(x) || is_special(y))) {
        interval_corners(out, function, x, y);
    } else if (interval_sign(open) == 0) {
        // Times zero it is still a zero, though of unknown sign.
        bool zero = function == mpfr_mul && mpfr_zero_p(open == x ? y->low : x->low);
        interval_set_double(out, 0);
        out->kind = zero ? INTERVAL_OPEN : INTERVAL_UNKNOWN;
        interval_include_ends(out);
    } else {
        INTERVAL_LIKE(sign, out);
        interval_set_double(&sign, interval_sign(open));
        interval_corners(out, function, open == x ? &sign : x, open == y ? &sign : y);
    }
}

void interval_mul(MpInterval *out, const MpInterval *x, const MpInterval *y) {
    multiplicative(out, mpfr_mul, x, y);
}

void interval_div(MpInterval *out, const MpInterval *x, const MpInterval *y) {
    if (y->kind == INTERVAL_OPEN && interval_sign(y) == 0 && !interval_is_nan(x))
        out->kind = INTERVAL_UNKNOWN;
    else
        multiplicative(out, mpfr_div, x, y);
}

void interval_scale(MpInterval *x, long exponent) {
    int inexact = mpfr_mul_2si(x->low, x->low, exponent, MPFR_RNDD);
    mpfr_mul_2si(x->high, x->high, exponent, MPFR_RNDU);
    if (inexact && x->kind == INTERVAL_POINT)
        x->kind = INTERVAL_OPEN;
}
