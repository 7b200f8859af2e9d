// Every function of core/function.h over MPFR intervals.
#include "reference/interval.h"

#include "reference/library.h"

// Reducing a larger angle than 2 to this power takes too long, and no type holds one.
enum { MAX_ANGLE_EXPONENT = 1 << 13 };

typedef void (*IntervalFunction)(MpInterval *, mpfr_srcptr);

static int log_gamma(mpfr_ptr out, mpfr_srcptr x, mpfr_rnd_t rounding) {
    return mpfr_lgamma(out, &(int){0}, x, rounding);
}

// MPFR gives +0 at both infinities, where CUDA and glibc keep the function odd.
static int bessel_j1(mpfr_ptr out, mpfr_srcptr x, mpfr_rnd_t rounding) {
    return mpfr_inf_p(x) ? mpfr_ui_div(out, 1, x, rounding) : mpfr_j1(out, x, rounding);
}

static int exponent_of(mpfr_ptr out, mpfr_srcptr x, mpfr_rnd_t rounding) {
    if (mpfr_regular_p(x))
        return mpfr_set_si(out, mpfr_get_exp(x) - 1, rounding);
    return mpfr_set_d(out, logb(mpfr_get_d(x, MPFR_RNDN)), rounding);
}

typedef enum {
    SHAPE_OTHER,
    SHAPE_MONOTONE,
    SHAPE_EVEN, // rises with the size of its argument
    SHAPE_STEPS,
    SHAPE_WAVE,
    SHAPE_GAMMA,
} CurveShape;

static const struct {
    CurveShape shape;
    UnaryFunction direct; // or else
    IntervalFunction enclose;
    double steady; // a wave is monotone from 0 to here, and no steeper than 4 beyond
} unary[FUNCTION_COUNT] = {
    [FUNCTION_ACOS] = {SHAPE_MONOTONE, .direct = mpfr_acos},
    [FUNCTION_ACOSH] = {SHAPE_MONOTONE, .direct = mpfr_acosh},
    [FUNCTION_ASIN] = {SHAPE_MONOTONE, .direct = mpfr_asin},
    [FUNCTION_ASINH] = {SHAPE_MONOTONE, .direct = mpfr_asinh},
    [FUNCTION_ATAN] = {SHAPE_MONOTONE, .direct = mpfr_atan},
    [FUNCTION_ATANH] = {SHAPE_MONOTONE, .direct = mpfr_atanh},
    [FUNCTION_CBRT] = {SHAPE_MONOTONE, .direct = mpfr_cbrt},
    [FUNCTION_CEIL] = {SHAPE_STEPS, .direct = mpfr_rint_ceil},
    [FUNCTION_COS] = {SHAPE_WAVE, .direct = mpfr_cos, .steady = 3},
    [FUNCTION_COSH] = {SHAPE_EVEN, .direct = mpfr_cosh},
    [FUNCTION_COSPI] = {SHAPE_WAVE, .enclose = enclose_cospi, .steady = 0.9},
    [FUNCTION_CYL_BESSEL_I0] = {SHAPE_EVEN, .enclose = enclose_bessel_i0},
    [FUNCTION_CYL_BESSEL_I1] = {SHAPE_MONOTONE, .enclose = enclose_bessel_i1},
    [FUNCTION_ERF] = {SHAPE_MONOTONE, .direct = mpfr_erf},
    [FUNCTION_ERFC] = {SHAPE_MONOTONE, .direct = mpfr_erfc},
    [FUNCTION_ERFCINV] = {SHAPE_MONOTONE, .enclose = enclose_erfcinv},
    [FUNCTION_ERFCX] = {SHAPE_MONOTONE, .enclose = enclose_erfcx},
    [FUNCTION_ERFINV] = {SHAPE_MONOTONE, .enclose = enclose_erfinv},
    [FUNCTION_EXP] = {SHAPE_MONOTONE, .direct = mpfr_exp},
    [FUNCTION_EXP10] = {SHAPE_MONOTONE, .direct = mpfr_exp10},
    [FUNCTION_EXP2] = {SHAPE_MONOTONE, .direct = mpfr_exp2},
    [FUNCTION_EXPM1] = {SHAPE_MONOTONE, .direct = mpfr_expm1},
    [FUNCTION_FLOOR] = {SHAPE_STEPS, .direct = mpfr_rint_floor},
    [FUNCTION_J0] = {SHAPE_WAVE, .direct = mpfr_j0, .steady = 3},
    [FUNCTION_J1] = {SHAPE_WAVE, .direct = bessel_j1, .steady = 1.5},
    [FUNCTION_LGAMMA] = {SHAPE_GAMMA, .direct = log_gamma},
    [FUNCTION_LOG] = {SHAPE_MONOTONE, .direct = mpfr_log},
    [FUNCTION_LOG10] = {SHAPE_MONOTONE, .direct = mpfr_log10},
    [FUNCTION_LOG1P] = {SHAPE_MONOTONE, .direct = mpfr_log1p},
    [FUNCTION_LOG2] = {SHAPE_MONOTONE, .direct = mpfr_log2},
    [FUNCTION_NEARBYINT] = {SHAPE_STEPS, .direct = mpfr_rint_roundeven},
    [FUNCTION_RINT] = {SHAPE_STEPS, .direct = mpfr_rint_roundeven},
    [FUNCTION_ROUND] = {SHAPE_STEPS, .direct = mpfr_rint_round},
    [FUNCTION_SIN] = {SHAPE_WAVE, .direct = mpfr_sin, .steady = 1.5},
    [FUNCTION_SINH] = {SHAPE_MONOTONE, .direct = mpfr_sinh},
    [FUNCTION_SINPI] = {SHAPE_WAVE, .enclose = enclose_sinpi, .steady = 0.4},
    [FUNCTION_SQRT] = {SHAPE_MONOTONE, .direct = mpfr_sqrt},
    [FUNCTION_TANH] = {SHAPE_MONOTONE, .direct = mpfr_tanh},
    [FUNCTION_TGAMMA] = {SHAPE_GAMMA, .direct = mpfr_gamma},
    [FUNCTION_TRUNC] = {SHAPE_STEPS, .direct = mpfr_rint_trunc},
    [FUNCTION_Y0] = {SHAPE_WAVE, .direct = mpfr_y0, .steady = 2},
    [FUNCTION_Y1] = {SHAPE_WAVE, .direct = mpfr_y1, .steady = 3},
};

static void at_point(MpInterval *out, FunctionId function, mpfr_srcptr x) {
    if (unary[function].direct)
        interval_around(out, unary[function].direct(out->low, x, MPFR_RNDN));
    else
        unary[function].enclose(out, x);
}

static void between_ends(MpInterval *out, FunctionId function, const MpInterval *x) {
    INTERVAL_LIKE(first, out);
    INTERVAL_LIKE(last, out);
    at_point(&first, function, x->low);
    at_point(&last, function, x->high);
    interval_hull(out, &first, &last);
    // A domain that excludes a small negative number excludes them all.
    if (interval_sign(x) < 0 && interval_is_nan(&first) && mpfr_cmp_si(x->low, -1) > 0)
        interval_set_double(out, NAN);
    if (interval_is_nan(out) && interval_sign(x) == 0)
        out->kind = INTERVAL_UNKNOWN;
}

static void steps(MpInterval *out, UnaryFunction function, const MpInterval *x) {
    INTERVAL_LIKE(inner, x);
    interval_inner_ends(&inner, x);
    interval_monotone(out, function, &inner, true);
    // The two zeros compare equal, yet they are different values.
    if (out->kind == INTERVAL_POINT && mpfr_signbit(out->low) != mpfr_signbit(out->high))
        out->kind = INTERVAL_UNKNOWN;
    interval_include_ends(out);
}

static bool is_within(const MpInterval *x, double bound) {
    return mpfr_cmp_d(x->low, -bound) > 0 && mpfr_cmp_d(x->high, bound) < 0;
}

static bool is_vast(mpfr_srcptr x) {
    return mpfr_regular_p(x) && mpfr_get_exp(x) > MAX_ANGLE_EXPONENT;
}

static void wave(MpInterval *out, FunctionId function, const MpInterval *x) {
    bool has_pole = function == FUNCTION_Y0 || function == FUNCTION_Y1;
    if (interval_sign(x) != 0 && is_within(x, unary[function].steady)) {
        between_ends(out, function, x);
        return;
    }
    MPFR_DECL_INIT(reach, 24);
    mpfr_sub(reach, x->high, x->low, MPFR_RNDU);
    if (mpfr_cmp_ui(reach, 1) > 0 || (has_pole && interval_sign(x) == 0)) {
        mpfr_set_si(out->low, -2, MPFR_RNDN);
        mpfr_set_si(out->high, 2, MPFR_RNDN);
        out->kind = has_pole ? INTERVAL_UNKNOWN : INTERVAL_OPEN;
        return;
    }
    at_point(out, function, x->low);
    if (interval_is_nan(out))
        return;
    mpfr_mul_2ui(reach, reach, 2, MPFR_RNDU);
    mpfr_sub(out->low, out->low, reach, MPFR_RNDD);
    mpfr_add(out->high, out->high, reach, MPFR_RNDU);
    out->kind = INTERVAL_OPEN;
}

static bool holds_no_integer(const MpInterval *x) {
    INTERVAL_LIKE(whole, x);
    steps(&whole, mpfr_rint_floor, x);
    return whole.kind == INTERVAL_POINT;
}

// Between its poles, gamma turns only where digamma changes sign.
static bool gamma_is_monotone(const MpInterval *x) {
    if (mpfr_cmp_ui(x->low, 2) >= 0)
        return true;
    if (interval_sign(x) <= 0 && !holds_no_integer(x))
        return false;
    INTERVAL_LIKE(slope, x);
    interval_monotone(&slope, mpfr_digamma, x, true);
    return interval_sign(&slope) != 0;
}

static void call_unary(MpInterval *out, FunctionId function, const MpInterval *x) {
    CurveShape shape = unary[function].shape;
    out->kind = INTERVAL_UNKNOWN;
    if (x->kind == INTERVAL_POINT) {
        if (shape != SHAPE_WAVE || !is_vast(x->low))
            at_point(out, function, x->low);
    } else if (shape == SHAPE_STEPS) {
        steps(out, unary[function].direct, x);
    } else if (shape == SHAPE_WAVE) {
        wave(out, function, x);
    } else if (shape == SHAPE_EVEN) {
        INTERVAL_LIKE(size, x);
        interval_abs(&size, x);
        between_ends(out, function, &size);
        if (interval_sign(x) == 0)
            interval_include_ends(out);
    } else if (shape != SHAPE_GAMMA || gamma_is_monotone(x)) {
        between_ends(out, function, x);
    }
}

static void tangent(MpInterval *out, const MpInterval *x) {
    MPFR_DECL_INIT(width, 24);
    mpfr_sub(width, x->high, x->low, MPFR_RNDU);
    // With a pole between them the ends come out in the wrong order, which makes it unknown.
    if (is_vast(x->low) || (x->kind == INTERVAL_OPEN && mpfr_cmp_ui(width, 1) > 0))
        out->kind = INTERVAL_UNKNOWN;
    else
        interval_monotone(out, mpfr_tan, x, true);
}

static void reciprocal_of(MpInterval *out, FunctionId function, const MpInterval *arguments) {
    INTERVAL_LIKE(one, out);
    INTERVAL_LIKE(divisor, out);
    interval_set_double(&one, 1);
    interval_call(&divisor, function, TYPE_F64, arguments);
    interval_div(out, &one, &divisor);
}

static void norm(MpInterval *out, const MpInterval *components, int count) {
    INTERVAL_LIKE(sum, out);
    INTERVAL_LIKE(size, out);
    INTERVAL_LIKE(square, out);
    interval_set_double(&sum, 0);
    for (int c = 0; c < count; c++) {
        if (components[c].kind == INTERVAL_POINT && mpfr_inf_p(components[c].low)) {
            interval_set_double(out, INFINITY);
            return;
        }
        interval_abs(&size, &components[c]);
        interval_mul(&square, &size, &size);
        interval_set(&size, &sum);
        interval_add(&sum, &size, &square);
    }
    interval_call(out, FUNCTION_SQRT, TYPE_F64, &sum);
}

static void extreme(MpInterval *out, const MpInterval *x, const MpInterval *y, bool larger) {
    BinaryFunction pick = larger ? mpfr_max : mpfr_min;
    if (x->kind == INTERVAL_POINT && y->kind == INTERVAL_POINT) {
        interval_corners(out, pick, x, y);
    } else if (interval_is_nan(x) || interval_is_nan(y)) {
        interval_set(out, interval_is_nan(x) ? y : x);
    } else if (mpfr_lessequal_p(x->high, y->low) || mpfr_lessequal_p(y->high, x->low)) {
        interval_set(out, mpfr_lessequal_p(x->high, y->low) == larger ? y : x);
    } else {
        pick(out->low, x->low, y->low, MPFR_RNDD);
        pick(out->high, x->high, y->high, MPFR_RNDU);
        out->kind = INTERVAL_OPEN;
        interval_include_ends(out);
    }
}

static void clamp(MpInterval *out, const MpInterval *x, double most) {
    INTERVAL_LIKE(bound, out);
    INTERVAL_LIKE(positive, out);
    interval_set_double(&bound, 0);
    extreme(&positive, x, &bound, true);
    interval_set_double(&bound, most);
    extreme(out, &positive, &bound, false);
}

static void positive_difference(MpInterval *out, const MpInterval *x, const MpInterval *y) {
    INTERVAL_LIKE(difference, out);
    interval_sub(&difference, x, y);
    if (interval_is_nan(x) || interval_is_nan(y))
        interval_set_double(out, NAN);
    else
        clamp(out, &difference, INFINITY);
}

// x less the multiple of y that `rounding` picks.
static void modulo(MpInterval *out, BinaryFunction direct, UnaryFunction rounding,
                   const MpInterval *x, const MpInterval *y) {
    if (x->kind == INTERVAL_POINT && y->kind == INTERVAL_POINT && !is_vast(x->low)) {
        interval_corners(out, direct, x, y);
        return;
    }
    INTERVAL_LIKE(quotient, out);
    INTERVAL_LIKE(whole, out);
    interval_div(&quotient, x, y);
    steps(&whole, rounding, &quotient);
    if (whole.kind != INTERVAL_POINT) {
        out->kind = INTERVAL_UNKNOWN;
    } else if (mpfr_zero_p(whole.low)) {
        interval_set(out, x);
    } else if (!mpfr_number_p(whole.low)) {
        interval_set_double(out, NAN);
    } else {
        interval_mul(&quotient, &whole, y);
        interval_sub(out, x, &quotient);
    }
}

static void fraction(MpInterval *out, const MpInterval *x) {
    INTERVAL_LIKE(one, out);
    interval_set_double(&one, 1);
    if (x->kind == INTERVAL_POINT)
        interval_monotone(out, mpfr_frac, x, true);
    else
        modulo(out, mpfr_fmod, mpfr_rint_trunc, x, &one);
}

static bool may_be_one(const MpInterval *x) {
    return x->kind == INTERVAL_OPEN && mpfr_cmp_ui(x->low, 1) < 0 && mpfr_cmp_ui(x->high, 1) > 0;
}

// For a base that is negative or special: it sees only the exponent's sign and whether it is whole.
static void power_by_sign(MpInterval *out, const MpInterval *x, const MpInterval *y) {
    bool plain = interval_is_nan(x) || !mpfr_signbit(x->low) || holds_no_integer(y);
    if (!plain || interval_sign(y) == 0)
        return;
    INTERVAL_LIKE(exponent, out);
    interval_set_double(&exponent, 0.5 * interval_sign(y));
    if (x->kind == INTERVAL_POINT)
        interval_corners(out, mpfr_pow, x, &exponent);
    else if (interval_sign(x) < 0)
        interval_set_double(out, NAN);
}

// For a base of unknown sign and a positive whole exponent.
static void power_around_zero(MpInterval *out, const MpInterval *x, const MpInterval *y) {
    INTERVAL_LIKE(size, out);
    INTERVAL_LIKE(most, out);
    interval_abs(&size, x);
    interval_corners(&most, mpfr_pow, &size, y);
    interval_negate(&size, &most);
    interval_hull(out, &size, &most);
}

static void power(MpInterval *out, const MpInterval *x, const MpInterval *y) {
    bool fractional = mpfr_number_p(y->low) && !mpfr_integer_p(y->low);
    out->kind = INTERVAL_UNKNOWN;
    if (y->kind == INTERVAL_OPEN) {
        if (interval_sign(x) > 0 && mpfr_number_p(x->low))
            interval_corners(out, mpfr_pow, x, y);
        else
            power_by_sign(out, x, y);
    } else if (x->kind == INTERVAL_POINT || mpfr_zero_p(y->low)) {
        interval_corners(out, mpfr_pow, x, y);
    } else if (interval_is_nan(y) || (fractional && interval_sign(x) < 0)) {
        if (!may_be_one(x))
            interval_set_double(out, NAN);
    } else if (interval_sign(x) != 0) {
        interval_corners(out, mpfr_pow, x, y);
        if (mpfr_inf_p(y->low) && out->kind == INTERVAL_OPEN)
            out->kind = INTERVAL_UNKNOWN;
    } else if (mpfr_integer_p(y->low) && mpfr_sgn(y->low) > 0) {
        power_around_zero(out, x, y);
    }
}

static void angle(MpInterval *out, const MpInterval *y, const MpInterval *x) {
    bool off_cut = interval_sign(y) != 0 || interval_sign(x) > 0 || interval_is_nan(x) ||
                   interval_is_nan(y) ||
                   (y->kind == INTERVAL_POINT && (x->kind == INTERVAL_POINT || interval_sign(x)));
    interval_corners(out, mpfr_atan2, y, x);
    if (!off_cut)
        out->kind = INTERVAL_UNKNOWN;
}

static void with_sign(MpInterval *out, const MpInterval *x, const MpInterval *y) {
    INTERVAL_LIKE(size, out);
    interval_abs(&size, x);
    bool negative = y->kind == INTERVAL_POINT ? mpfr_signbit(y->low) : interval_sign(y) < 0;
    (negative ? interval_negate : interval_set)(out, &size);
    if (y->kind == INTERVAL_OPEN && interval_sign(y) == 0)
        out->kind = INTERVAL_UNKNOWN;
}

static void binary_exponent(MpInterval *out, const MpInterval *x) {
    INTERVAL_LIKE(size, out);
    interval_abs(&size, x);
    steps(out, exponent_of, &size);
    bool bounded = interval_sign(x) != 0 && mpfr_regular_p(x->low) && mpfr_regular_p(x->high);
    if (x->kind == INTERVAL_OPEN && !bounded)
        out->kind = INTERVAL_UNKNOWN;
}

static void normal_distribution(MpInterval *out, const MpInterval *x, bool inverse) {
    INTERVAL_LIKE(factor, out);
    INTERVAL_LIKE(part, out);
    INTERVAL_LIKE(other, out);
    interval_around(&part, mpfr_sqrt_ui(part.low, 2, MPFR_RNDN));
    interval_negate(&factor, &part);
    if (!inverse) {
        interval_div(&part, x, &factor);
        call_unary(out, FUNCTION_ERFC, &part);
        interval_scale(out, -1);
        return;
    }
    interval_set(&other, x);
    interval_scale(&other, 1);
    call_unary(&part, FUNCTION_ERFCINV, &other);
    interval_mul(out, &part, &factor);
    if (out->kind == INTERVAL_POINT && mpfr_zero_p(out->low))
        interval_set_double(out, 0);
}

static void multiply_add(MpInterval *out, const MpInterval *arguments) {
    MpInterval product;
    interval_init(&product, 2 * mpfr_get_prec(out->low));
    interval_mul(&product, &arguments[0], &arguments[1]);
    interval_add(out, &product, &arguments[2]);
    interval_clear(&product);
}

static void next_after(MpInterval *out, Type type, const MpInterval *x, const MpInterval *y) {
    double from = mpfr_get_d(x->low, MPFR_RNDN);
    double toward = mpfr_get_d(y->low, MPFR_RNDN);
    interval_set_double(out, next_in_type(type, from, toward));
    if (x->kind != INTERVAL_POINT || y->kind != INTERVAL_POINT || mpfr_cmp_d(x->low, from) ||
        mpfr_cmp_d(y->low, toward))
        out->kind = INTERVAL_UNKNOWN;
}

void interval_call(MpInterval *out, FunctionId function, Type type, const MpInterval *arguments) {
    out->kind = INTERVAL_UNKNOWN;
    for (int a = 0; a < function_arity(function); a++)
        if (arguments[a].kind == INTERVAL_UNKNOWN)
            return;
    const MpInterval *x = &arguments[0];
    const MpInterval *y = x + 1;
    switch (function) {
    case FUNCTION_ADD:
        interval_add(out, x, y);
        break;
    case FUNCTION_SUB:
        interval_sub(out, x, y);
        break;
    case FUNCTION_MUL:
        interval_mul(out, x, y);
        break;
    case FUNCTION_DIV:
        interval_div(out, x, y);
        break;
    case FUNCTION_FMA:
        multiply_add(out, arguments);
        break;
    case FUNCTION_IDENTITY:
        interval_set(out, x);
        break;
    case FUNCTION_FABS:
        interval_abs(out, x);
        break;
    case FUNCTION_COPYSIGN:
        with_sign(out, x, y);
        break;
    case FUNCTION_FMAX:
    case FUNCTION_FMIN:
        extreme(out, x, y, function == FUNCTION_FMAX);
        break;
    case FUNCTION_FDIM:
        positive_difference(out, x, y);
        break;
    case FUNCTION_SATURATE:
        clamp(out, x, 1);
        break;
    case FUNCTION_FMOD:
        modulo(out, mpfr_fmod, mpfr_rint_trunc, x, y);
        break;
    case FUNCTION_REMAINDER:
        modulo(out, mpfr_remainder, mpfr_rint_roundeven, x, y);
        break;
    case FUNCTION_MODF_FRACTION:
        fraction(out, x);
        break;
    case FUNCTION_LOGB:
        binary_exponent(out, x);
        break;
    case FUNCTION_NEXTAFTER:
        next_after(out, type, x, y);
        break;
    case FUNCTION_POW:
        power(out, x, y);
        break;
    case FUNCTION_ATAN2:
        angle(out, x, y);
        break;
    case FUNCTION_TAN:
        tangent(out, x);
        break;
    case FUNCTION_NORMCDF:
    case FUNCTION_NORMCDFINV:
        normal_distribution(out, x, function == FUNCTION_NORMCDFINV);
        break;
    case FUNCTION_HYPOT:
    case FUNCTION_NORM3D:
    case FUNCTION_NORM4D:
        norm(out, arguments, function_arity(function));
        break;
    case FUNCTION_RCP:
        reciprocal_of(out, FUNCTION_IDENTITY, arguments);
        break;
    case FUNCTION_RSQRT:
        reciprocal_of(out, FUNCTION_SQRT, arguments);
        break;
    case FUNCTION_RCBRT:
        reciprocal_of(out, FUNCTION_CBRT, arguments);
        break;
    case FUNCTION_RHYPOT:
        reciprocal_of(out, FUNCTION_HYPOT, arguments);
        break;
    case FUNCTION_RNORM3D:
        reciprocal_of(out, FUNCTION_NORM3D, arguments);
        break;
    case FUNCTION_RNORM4D:
        reciprocal_of(out, FUNCTION_NORM4D, arguments);
        break;
    default:
        call_unary(out, function, x);
    }
}
