// The hot functions in double, without branches, so that a loop over one of them vectorises.
// Compiled for host and device. The polynomials are Chebyshev fits, made with mpmath's chebyfit.
#pragma once

#include "reference/real.h"

PORTABLE Estimate estimate_relative(double value, double error) {
    return estimate_within(value, choose(real_is_finite(value), fabs(value) * error, 0));
}

// expm1(r) for |r| <= ln(2)/2, to 2^-49.
PORTABLE double expm1_reduced(double r) {
    double square = r * r;
    double p = fma(0x1.2891834686c7ep-22, r, 0x1.72e111e4b5775p-19);
    p = fma(p, square, fma(0x1.a019b90eefe8ep-16, r, 0x1.a01994bfc90dep-13));
    p = fma(p, square, fma(0x1.6c16c1788b646p-10, r, 0x1.11111123c1457p-7));
    p = fma(p, square, fma(0x1.5555555553d64p-5, r, 0x1.5555555550d7cp-3));
    p = fma(p, square, fma(0x1.0000000000001p-1, r, 0x1.0000000000006p+0));
    return p * r;
}

// exp(x) = scale * (1 + excess), for |x| <= 700.
typedef struct {
    double scale;
    double excess;
} Exponential;

PORTABLE Exponential exponential_of(double x) {
    double shifted = fma(x, 0x1.71547652b82fep+0, ROUNDING_SHIFT);
    double k = shifted - ROUNDING_SHIFT;
    double r = fma(k, -0x1.abc9e3b39803fp-56, fma(k, -0x1.62e42fefa39efp-1, x));
    Exponential e = {double_of_bits((double_bits(shifted) + 1023) << 52), expm1_reduced(r)};
    return e;
}

// To 2^-49. What lies beyond e^700 or under e^-700 counts as out of range.
PORTABLE double exp_value(double x) {
    Exponential e = exponential_of(choose(fabs(x) > 700, 0, x));
    double excess = choose((x < 0) & (x > -0x1p-53), -0x1p-53, e.excess);
    double value = fma(e.scale, excess, e.scale);
    return choose(fabs(x) > 700, x > 0 ? INFINITY : 0, value);
}

PORTABLE Estimate exp_estimate(double x) {
    return estimate_relative(exp_value(x), 0x1p-49);
}

// Takes a value within `reach` of a power of two to be that power, which it mostly is.
PORTABLE double snap_to_power(double value, double reach) {
    double power = double_of_bits((double_bits(value) + (UINT64_C(1) << 51)) >> 52 << 52);
    return fabs(value - power) <= reach ? power : value;
}

PORTABLE Estimate exp2_estimate(double x) {
    double value = exp_value(x * REAL_LN2);
    double error = fma(fabs(x) < 1024 ? fabs(x) : 0, 0x1p-52, 0x1p-49);
    return estimate_relative(fabs(x) > 0.5 ? snap_to_power(value, value * error) : value,
                             2 * error);
}

PORTABLE Estimate tanh_estimate(double x) {
    double size = fabs(x) > 20 ? 20 : fabs(x);
    Exponential e = exponential_of(2 * size);
    double grown = fma(e.scale, e.excess, e.scale - 1);
    double value = keep_under(grown / (grown + 2), size < 1 ? size : 1);
    return fabs(x) == INFINITY ? estimate_exact(copysign(1.0, x))
                               : estimate_relative(copysign(value, x), 0x1p-48);
}

// x = 2^exponent * exp(rest), for positive normal x. `rest` is good to 2^-49.
typedef struct {
    double exponent;
    double rest;
} Logarithm;

PORTABLE Logarithm logarithm_of(double x) {
    // The offset moves the significand to between the square roots of 1/2 and 2.
    uint64_t field = (double_bits(x) + UINT64_C(0x00095f619980c433)) >> 52;
    double m = double_of_bits(double_bits(x) - ((field - 1023) << 52));
    double s = (m - 1) / (m + 1);
    double u = s * s;
    double p = fma(0x1.546ad42a9a1a9p-3, u, 0x1.7382d1330ebcfp-3);
    p = fma(p, u * u, fma(0x1.c71fcd18711c4p-3, u, 0x1.2492462aae0ecp-2));
    p = fma(p, u * u, fma(0x1.9999999b86b38p-2, u, 0x1.55555555553b8p-1));
    Logarithm l = {double_of_bits(double_bits(0x1p52) | field) - (0x1p52 + 1023),
                   fma(p, u, 2.0) * s};
    return l;
}

// The logarithm to a base, given those of 2 and of e. Subnormal doubles come out unknown.
PORTABLE Estimate log_estimate(double x, double of_two, double of_e) {
    Logarithm l = logarithm_of(fabs(x));
    double value = fma(l.exponent, of_two, l.rest * of_e);
    bool ordinary = x >= DBL_MIN && x < INFINITY;
    double special = x < 0 ? NAN : x == 0 ? -INFINITY : x;
    double radius = x > 0 && x < DBL_MIN ? INFINITY : 0;
    return estimate_within(ordinary ? value : special, ordinary ? fabs(value) * 0x1p-48 : radius);
}

// Unknown unless x is normal and y is finite.
PORTABLE Estimate pow_estimate(double x, double y) {
    Logarithm l = logarithm_of(fabs(x));
    double t = y * fma(l.exponent, REAL_LN2, l.rest);
    double error = fma(fabs(t) < 701 ? fabs(t) : 0, 0x1p-48, 0x1p-49);
    double value = exp_value(t);
    value = fabs(t) > 0.5 ? snap_to_power(value, value * error) : value;
    double negative = rint(y) != y ? NAN : is_odd(y) ? -value : value;
    Estimate estimate = estimate_relative(x < 0 ? negative : value, 2 * error);
    bool ordinary = fabs(x) >= DBL_MIN && fabs(x) + fabs(y) < INFINITY;
    return estimate_within(estimate.value, ordinary ? estimate.radius : INFINITY);
}

// The estimate of high + low +- radius, where `low` is under an ulp of `high`.
PORTABLE Estimate estimate_of_sum(double high, double low, double radius) {
    double ulp = fabs(high) * DBL_EPSILON;
    double reach = fabs(low) + radius;
    bool sided = (fabs(low) > radius) & (reach < ulp * 0.51) & ((radius == 0) | (reach < ulp / 4));
    // Rounding to odd settles `want`, ties included. But it would give an error to a result that
    // has next to none, so a `high` that a float can equal moves only to mark a side of 2^k.
    bool is_power = double_bits(high) << 12 == 0;
    bool moves = sided & (is_power | (double_bits(high) << 35 != 0));
    double value =
        choose(moves, round_to_odd(high, low), snap_to_power(high, choose(sided, 0, reach)));
    double error =
        choose(moves, choose(is_power, 2 * ulp, 0), (reach + fabs(value - high)) * (1 + 0x1p-50));
    return estimate_within(choose(real_is_finite(high), value, high),
                           choose(real_is_finite(high), error, 0));
}

PORTABLE Estimate add_estimate(double x, double y) {
    Pair sum = exact_sum(x, y);
    return estimate_of_sum(sum.high, sum.low, 0);
}

// Rounding these to odd settles `want` for every narrower type, ties included.
PORTABLE Estimate mul_estimate(double x, double y) {
    return estimate_exact(round_to_odd(x * y, fma(x, y, -(x * y))));
}

PORTABLE Estimate div_estimate(double x, double y) {
    double quotient = x / y;
    double rest = fma(-quotient, y, x);
    return estimate_exact(round_to_odd(quotient, y < 0 ? -rest : rest));
}

PORTABLE Estimate sqrt_estimate(double x) {
    // The device takes a slow path to the root of a negative number.
    double root = sqrt(fabs(x));
    double value = copysign(round_to_odd(root, fma(-root, root, x)), x);
    return estimate_exact(x < 0 ? NAN : value);
}

// Unknown unless the product is exact in double, as that of two floats is.
PORTABLE Estimate fma_estimate(double x, double y, double z) {
    double product = x * y;
    bool exact = fma(x, y, -product) == 0 && (fabs(product) > REAL_SMALL || x == 0 || y == 0);
    Estimate sum = add_estimate(product, z);
    return estimate_within(sum.value, choose(exact, sum.radius, INFINITY));
}
