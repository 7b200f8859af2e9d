#include "reference/settle.h"

#include "reference/real.h"

// The widest interval that counts as settled, in ulps.
#define SETTLED_WIDTH 0x1p-40

static double round_to_type(Type type, mpfr_srcptr x) {
    if (type == TYPE_F64)
        return mpfr_get_d(x, MPFR_RNDN);
    double inward = mpfr_get_d(x, MPFR_RNDZ);
    double odd = round_to_odd(inward, mpfr_cmp_d(x, inward) == 0 ? 0 : inward);
    return value_of(type, bits_of(type, odd));
}

static int ulp_exponent(Type type, mpfr_srcptr x) {
    return spacing_exponent(type, mpfr_get_d(x, MPFR_RNDZ)) - type_precision(type) + 1;
}

static double offset_of(mpfr_srcptr x, double want, int exponent) {
    MPFR_DECL_INIT(difference, DBL_MANT_DIG);
    mpfr_sub_d(difference, x, want, MPFR_RNDN);
    mpfr_mul_2si(difference, difference, -exponent, MPFR_RNDN);
    return mpfr_get_d(difference, MPFR_RNDN);
}

Target target_of_interval(Type type, const Interval *exact, bool last_try) {
    Target target = {NAN, 1, 0, INFINITY};
    if (exact->kind == INTERVAL_UNKNOWN)
        return target;
    INTERVAL_LIKE(inner, exact);
    interval_inner_ends(&inner, exact);
    target.want = round_to_type(type, inner.low);
    if (!interval_is_nan(exact) &&
        double_bits(target.want) != double_bits(round_to_type(type, inner.high)))
        return target;
    if (isfinite(target.want)) {
        int exponent = ulp_exponent(type, inner.low);
        int other = ulp_exponent(type, inner.high);
        if (exponent != other && !last_try)
            return target;
        exponent = exponent > other ? exponent : other;
        double low = offset_of(inner.low, target.want, exponent);
        double high = offset_of(inner.high, target.want, exponent);
        target.ulp = ldexp(1, exponent);
        target.offset = low < 0 && high > 0 ? 0 : (low + high) / 2;
        if (high - low > SETTLED_WIDTH)
            return target;
    }
    target.slack = 0;
    return target;
}
