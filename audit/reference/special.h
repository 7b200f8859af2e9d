// The functions of CUDA that C lacks, over Real. Compiled for host and device.
#pragma once

#include "reference/real.h"

PORTABLE RealEstimate sinpi_estimate(Real x) {
    Real whole = rint(x);
    Real r = x - whole;
    if (r == 0)
        return estimate_exact(copysign((Real)0, x));
    Real value = fabs(r) == 0.5 ? 2 * r : keep_under(sin(REAL_PI * r), 1);
    return estimate_ulps(is_odd(whole) ? -value : value, fabs(r) == 0.5 ? 0 : 4);
}

PORTABLE RealEstimate cospi_estimate(Real x) {
    Real whole = rint(x);
    Real r = fabs(x - whole);
    if (r == 0.5)
        return estimate_exact(0);
    Real value = r == 0 ? 1 : keep_under(sin(REAL_PI * (0.5 - r)), 1);
    return estimate_ulps(is_odd(whole) ? -value : value, r == 0 ? 0 : 4);
}

PORTABLE Real erfcx_value(Real x) {
    if (x < -27)
        return INFINITY;
    if (!(x > 25)) {
        Pair square = exact_product(x, x);
        Real value = exp(square.high) * erfc(x);
        return real_is_finite(value) ? value + value * square.low : value;
    }
    Real step = 0.5 / x / x;
    Real sum = 0;
    Real term = 1;
    for (int odd = 1; fabs(term) > REAL_EPSILON / 8; odd += 2) {
        term *= -odd * step;
        sum += term;
    }
    return REAL_RSQRT_PI * (1 + sum) / x;
}

PORTABLE Real normcdf_value(Real x) {
    if (!(fabs(x) < 40))
        return erfc(-x) / 2;
    // The tail magnifies the rounding of x / sqrt(2), so its remainder is put back.
    Pair z = exact_product(-x, 0x1.6a09e667f3bcdp-1);
    Real rest = z.low + x * 0x1.bdd3413b26456p-55;
    return erfc(z.high) / 2 - rest * REAL_RSQRT_PI * exp(-z.high * z.high);
}

// Newton's method, for |p| <= 1/2.
PORTABLE Real erfinv_central(Real p) {
    Real first = p * (0.5 / REAL_RSQRT_PI);
    Real square = first * first;
    Real y = first + first * square * ((Real)1 / 3 + square * 7 / 30);
    for (Real step = square * square * y; fabs(step) > 0x1p-44 * fabs(y);) {
        step = (erf(y) - p) * exp(y * y) * (0.5 / REAL_RSQRT_PI);
        y -= step;
    }
    return y;
}

// Newton's method on log(erfc), from Winitzki's approximation, for 0 < q <= 1/2.
PORTABLE Real erfcinv_tail(Real q) {
    Real logarithm = log(q * (2 - q));
    Real t = 4.3307 + logarithm / 2;
    Real y = sqrt(sqrt(t * t - logarithm / 0.147) - t);
    for (Real step = y; fabs(step) > 0x1p-34 * y;) {
        Real tail = erfc(y);
        step = log1p((tail - q) / q) * tail * exp(y * y) * (0.5 / REAL_RSQRT_PI);
        y += step;
    }
    return y;
}

// The y with erf(y) = p and erfc(|y|) = q. The smaller of |p| and q must be exact.
OUTLINED RealEstimate inverse_error_function(Real p, Real q) {
    if (!(q > 0))
        return estimate_exact(q == 0 ? p * INFINITY : NAN);
    if (q < REAL_SMALL)
        return estimate_unknown();
    return estimate_ulps(q > 0.5 ? erfinv_central(p) : copysign(erfcinv_tail(q), p), 6);
}

PORTABLE RealEstimate erfcinv_estimate(Real q) {
    return inverse_error_function(1 - q, q > 1 ? 2 - q : q);
}

PORTABLE RealEstimate normcdfinv_estimate(Real p) {
    RealEstimate y = erfcinv_estimate(2 * p);
    return y.radius == INFINITY ? y : estimate_ulps(0 - REAL_SQRT2 * y.value, 7);
}

// The length of a vector, or its reciprocal. An infinite component outranks a NaN.
PORTABLE RealEstimate norm_estimate(const Real *components, int count, bool reciprocal) {
    Real largest = 0;
    Real total = 0;
    int nonzero = 0;
    for (int c = 0; c < count; c++) {
        largest = fabs(components[c]) > largest ? fabs(components[c]) : largest;
        total += fabs(components[c]);
        nonzero += components[c] != 0;
    }
    if (largest == INFINITY || total != total || total == 0) {
        Real length = largest == INFINITY ? largest : total;
        return estimate_exact(reciprocal ? 1 / length : length);
    }
    Real scale = largest > 0x1p400 ? 0x1p-600 : largest < 0x1p-400 ? 0x1p600 : 1;
    Real squares = 0;
    for (int c = 0; c < count; c++)
        squares += (components[c] * scale) * (components[c] * scale);
    if (!reciprocal)
        return estimate_ulps(sqrt(squares) / scale, nonzero > 1 ? 2 : 1);
    Real value = scale / sqrt(squares);
    return estimate_ulps(nonzero > 1 ? keep_under(value, 1 / largest) : value, 3);
}
