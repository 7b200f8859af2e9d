// Encloses the functions of CUDA that MPFR 4.1 lacks, such as erfinv and Bessel I.
#include "reference/interval.h"

// Series and iterations carry this many more bits than they return, which covers their roundings.
enum { GUARD_BITS = 64 };

static void clear_number(mpfr_t *number) {
    mpfr_clear(*number);
}

#define NUMBER(name, precision)                                                                    \
    __attribute__((cleanup(clear_number))) mpfr_t name;                                            \
    mpfr_init2(name, precision)

static mpfr_prec_t guarded(const MpInterval *out) {
    return mpfr_get_prec(out->low) + GUARD_BITS;
}

static void enclose_guarded(MpInterval *out, mpfr_srcptr value) {
    int ternary = mpfr_set(out->low, value, MPFR_RNDN);
    if (mpfr_regular_p(out->low))
        interval_widen(out, 1);
    else
        interval_around(out, ternary);
}

static bool is_negligible(mpfr_srcptr term, mpfr_srcptr sum, mpfr_prec_t bits) {
    return !mpfr_regular_p(term) || mpfr_get_exp(term) < mpfr_get_exp(sum) - bits;
}

// sin(pi x) or cos(pi x). An exact reduction leaves an angle of at most pi/4.
static void enclose_half_turns(MpInterval *out, mpfr_srcptr x, bool cosine) {
    NUMBER(rest, mpfr_get_prec(x));
    MPFR_DECL_INIT(half, 2);
    mpfr_set_d(half, 0.5, MPFR_RNDN);
    long quarters = 0;
    if (mpfr_regular_p(x) && mpfr_get_exp(x) > mpfr_get_prec(x) + 1)
        mpfr_set_zero(rest, 1);
    else
        mpfr_remquo(rest, &quarters, x, half, MPFR_RNDN);
    unsigned long quadrant = ((unsigned long)quarters + cosine) % 4;
    if (mpfr_nan_p(rest) || (mpfr_zero_p(rest) && quadrant % 2 == 0)) {
        interval_set_double(out, mpfr_nan_p(rest) ? NAN : !cosine && mpfr_signbit(x) ? -0.0 : 0.0);
        return;
    }
    INTERVAL_LIKE(pi, out);
    INTERVAL_LIKE(turns, out);
    INTERVAL_LIKE(angle, out);
    interval_set_pi(&pi);
    interval_around(&turns, mpfr_set(turns.low, rest, MPFR_RNDN));
    interval_mul(&angle, &pi, &turns);
    bool rising = quadrant % 2 == 0 || mpfr_sgn(rest) < 0;
    interval_monotone(&turns, quadrant % 2 ? mpfr_cos : mpfr_sin, &angle, rising);
    (quadrant >= 2 ? interval_negate : interval_set)(out, &turns);
}

void enclose_sinpi(MpInterval *out, mpfr_srcptr x) {
    enclose_half_turns(out, x, false);
}

void enclose_cospi(MpInterval *out, mpfr_srcptr x) {
    enclose_half_turns(out, x, true);
}

static void divide_by_root_pi(mpfr_ptr value) {
    NUMBER(root, mpfr_get_prec(value));
    mpfr_const_pi(root, MPFR_RNDN);
    mpfr_sqrt(root, root, MPFR_RNDN);
    mpfr_div(value, value, root, MPFR_RNDN);
}

// exp(x^2) less the series of exp(x^2) erf(x), with bits to spare for what cancels. mpfr_erfc finds
// that number of bits by trial, which takes many times as long.
static void erfcx_near(mpfr_ptr value, mpfr_srcptr x) {
    double size = mpfr_get_d(x, MPFR_RNDN);
    mpfr_prec_t precision = mpfr_get_prec(value) + (mpfr_prec_t)(M_LOG2E * size * size);
    NUMBER(square, precision);
    NUMBER(term, precision);
    NUMBER(sum, precision);
    mpfr_sqr(square, x, MPFR_RNDN);
    mpfr_mul_2ui(term, x, 1, MPFR_RNDN);
    mpfr_set(sum, term, MPFR_RNDN);
    for (unsigned long odd = 3; !is_negligible(term, sum, precision); odd += 2) {
        mpfr_mul(term, term, square, MPFR_RNDN);
        mpfr_mul_2ui(term, term, 1, MPFR_RNDN);
        mpfr_div_ui(term, term, odd, MPFR_RNDN);
        mpfr_add(sum, sum, term, MPFR_RNDN);
    }
    divide_by_root_pi(sum);
    mpfr_exp(term, square, MPFR_RNDN);
    mpfr_sub(value, term, sum, MPFR_RNDN);
}

// The asymptotic series, whose smallest term is about exp(-x^2).
static void erfcx_far(mpfr_ptr value, mpfr_srcptr x) {
    NUMBER(square, mpfr_get_prec(value));
    NUMBER(term, mpfr_get_prec(value));
    mpfr_sqr(square, x, MPFR_RNDN);
    mpfr_set_ui(value, 1, MPFR_RNDN);
    mpfr_set_ui(term, 1, MPFR_RNDN);
    for (long odd = 1; !is_negligible(term, value, mpfr_get_prec(value)); odd += 2) {
        mpfr_mul_d(term, term, -0.5 * (double)odd, MPFR_RNDN);
        mpfr_div(term, term, square, MPFR_RNDN);
        mpfr_add(value, value, term, MPFR_RNDN);
    }
    divide_by_root_pi(value);
    mpfr_div(value, value, x, MPFR_RNDN);
}

static void erfcx_value(mpfr_ptr value, mpfr_srcptr x) {
    if (mpfr_nan_p(x) || mpfr_sgn(x) < 0) {
        NUMBER(growth, mpfr_get_prec(value));
        mpfr_sqr(growth, x, MPFR_RNDN);
        mpfr_exp(growth, growth, MPFR_RNDN);
        mpfr_erfc(value, x, MPFR_RNDN);
        mpfr_mul(value, value, growth, MPFR_RNDN);
    } else if (mpfr_cmp_d(x, sqrt((double)mpfr_get_prec(value))) > 0) {
        erfcx_far(value, x);
    } else {
        erfcx_near(value, x);
    }
}

// For a finite value beyond MPFR's range.
static void enclose_overflow(MpInterval *out, int sign) {
    mpfr_set_inf(out->low, sign);
    interval_around(out, sign);
    // Leaves room for the values that overflowed only on the way.
    mpfr_div_2ui(sign > 0 ? out->low : out->high, sign > 0 ? out->low : out->high, 64, MPFR_RNDN);
}

void enclose_erfcx(MpInterval *out, mpfr_srcptr x) {
    if (mpfr_zero_p(x)) {
        interval_set_double(out, 1);
        return;
    }
    NUMBER(value, guarded(out));
    erfcx_value(value, x);
    if (mpfr_inf_p(value) && mpfr_number_p(x))
        enclose_overflow(out, 1);
    else
        enclose_guarded(out, value);
}

// Newton's step toward erf(y) = target, or in the tail toward log(erfc(y)) = target.
static void newton_step(mpfr_ptr step, mpfr_srcptr y, mpfr_srcptr target, bool tail) {
    NUMBER(slope, mpfr_get_prec(step)); // the reciprocal of the slope, less sqrt(pi)/2
    NUMBER(square, mpfr_get_prec(step));
    mpfr_sqr(square, y, MPFR_RNDN);
    if (tail) {
        erfcx_value(slope, y);
        mpfr_log(step, slope, MPFR_RNDN);
        mpfr_sub(step, step, square, MPFR_RNDN);
        mpfr_sub(step, step, target, MPFR_RNDN);
    } else {
        mpfr_exp(slope, square, MPFR_RNDN);
        mpfr_erf(step, y, MPFR_RNDN);
        mpfr_sub(step, target, step, MPFR_RNDN);
    }
    mpfr_mul(step, step, slope, MPFR_RNDN);
    mpfr_const_pi(slope, MPFR_RNDN);
    mpfr_sqrt(slope, slope, MPFR_RNDN);
    mpfr_mul(step, step, slope, MPFR_RNDN);
    mpfr_div_2ui(step, step, 1, MPFR_RNDN);
}

// The y with erf(y) = p and erfc(|y|) = q. Both equations are concave, so the iteration converges.
static void enclose_inverse(MpInterval *out, mpfr_srcptr p, mpfr_srcptr q) {
    if (mpfr_nan_p(q) || mpfr_sgn(q) <= 0 || mpfr_zero_p(p)) {
        double size = mpfr_zero_p(p) ? 0 : mpfr_zero_p(q) ? INFINITY : NAN;
        interval_set_double(out, mpfr_signbit(p) ? -size : size);
        return;
    }
    NUMBER(y, guarded(out));
    NUMBER(step, guarded(out));
    NUMBER(target, guarded(out));
    bool tail = mpfr_cmp_d(q, 0.5) < 0;
    if (tail) {
        mpfr_log(target, q, MPFR_RNDN);
        double square = -mpfr_get_d(target, MPFR_RNDN);
        mpfr_set_d(y, sqrt(square - log(M_PI * square) / 2), MPFR_RNDN);
    } else {
        mpfr_abs(target, p, MPFR_RNDN);
        mpfr_mul_d(y, target, 1 / M_2_SQRTPI, MPFR_RNDN);
    }
    do {
        newton_step(step, y, target, tail);
        mpfr_add(y, y, step, MPFR_RNDN);
    } while (!is_negligible(step, y, guarded(out) / 2));
    mpfr_copysign(y, y, p, MPFR_RNDN);
    enclose_guarded(out, y);
}

void enclose_erfinv(MpInterval *out, mpfr_srcptr x) {
    NUMBER(q, guarded(out));
    mpfr_abs(q, x, MPFR_RNDN);
    mpfr_ui_sub(q, 1, q, MPFR_RNDN);
    enclose_inverse(out, x, q);
}

void enclose_erfcinv(MpInterval *out, mpfr_srcptr x) {
    NUMBER(p, guarded(out));
    NUMBER(q, guarded(out));
    mpfr_ui_sub(p, 1, x, MPFR_RNDN);
    mpfr_ui_sub(q, 2, x, MPFR_RNDN);
    enclose_inverse(out, p, mpfr_less_p(x, q) ? x : q);
}

// The power series, for x > 0. Its terms are all positive.
static void bessel_i_near(mpfr_ptr sum, mpfr_srcptr x, unsigned long order) {
    NUMBER(square, mpfr_get_prec(sum));
    NUMBER(term, mpfr_get_prec(sum));
    mpfr_div_2ui(square, x, 1, MPFR_RNDN);
    mpfr_pow_ui(term, square, order, MPFR_RNDN);
    mpfr_sqr(square, square, MPFR_RNDN);
    mpfr_set(sum, term, MPFR_RNDN);
    for (unsigned long k = 1; !is_negligible(term, sum, mpfr_get_prec(sum)); k++) {
        mpfr_mul(term, term, square, MPFR_RNDN);
        mpfr_div_ui(term, term, k * (k + order), MPFR_RNDN);
        mpfr_add(sum, sum, term, MPFR_RNDN);
    }
}

// Hankel's expansion, whose smallest term is about exp(-2x).
static void bessel_i_far(mpfr_ptr sum, mpfr_srcptr x, long order) {
    NUMBER(term, mpfr_get_prec(sum));
    mpfr_set_ui(sum, 1, MPFR_RNDN);
    mpfr_set_ui(term, 1, MPFR_RNDN);
    for (long k = 1; !is_negligible(term, sum, mpfr_get_prec(sum)); k++) {
        mpfr_mul_si(term, term, (2 * k - 1) * (2 * k - 1) - 4 * order, MPFR_RNDN);
        mpfr_div_si(term, term, 8 * k, MPFR_RNDN);
        mpfr_div(term, term, x, MPFR_RNDN);
        mpfr_add(sum, sum, term, MPFR_RNDN);
    }
    mpfr_const_pi(term, MPFR_RNDN);
    mpfr_mul(term, term, x, MPFR_RNDN);
    mpfr_mul_2ui(term, term, 1, MPFR_RNDN);
    mpfr_sqrt(term, term, MPFR_RNDN);
    mpfr_div(sum, sum, term, MPFR_RNDN);
    mpfr_exp(term, x, MPFR_RNDN);
    mpfr_mul(sum, sum, term, MPFR_RNDN);
}

static void enclose_bessel_i(MpInterval *out, mpfr_srcptr x, unsigned order) {
    if (!mpfr_regular_p(x)) {
        double value = mpfr_get_d(x, MPFR_RNDN);
        interval_set_double(out, order == 1 ? value : 1 + fabs(value));
        return;
    }
    NUMBER(size, guarded(out));
    NUMBER(sum, guarded(out));
    mpfr_abs(size, x, MPFR_RNDN);
    if (mpfr_cmp_si(size, guarded(out)) < 0)
        bessel_i_near(sum, size, order);
    else
        bessel_i_far(sum, size, order);
    bool negative = order == 1 && mpfr_signbit(x);
    mpfr_setsign(sum, sum, negative, MPFR_RNDN);
    if (!mpfr_number_p(sum)) {
        enclose_overflow(out, negative ? -1 : 1);
        return;
    }
    enclose_guarded(out, sum);
    // The value exceeds the first term of the series, which settles the ties of a tiny x.
    mpfr_div_2ui(size, x, 1, MPFR_RNDN);
    mpfr_pow_ui(size, size, order, MPFR_RNDN);
    if (negative)
        mpfr_min(out->high, out->high, size, MPFR_RNDU);
    else
        mpfr_max(out->low, out->low, size, MPFR_RNDD);
}

void enclose_bessel_i0(MpInterval *out, mpfr_srcptr x) {
    enclose_bessel_i(out, x, 0);
}

void enclose_bessel_i1(MpInterval *out, mpfr_srcptr x) {
    enclose_bessel_i(out, x, 1);
}
