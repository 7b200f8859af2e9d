// Bessel functions of orders 0 and 1, over Real. Compiled for host and device.
// The formulas are those of the NIST Digital Library of Mathematical Functions, chapter 10.
#pragma once

#include "reference/real.h"
#ifndef REAL_IS_LONG
#include "reference/circular.h"
#endif

// From here on, the smallest term of Hankel's expansion is under 2^-70.
#define HANKEL_FROM 25

// The ratio of term k of that expansion to the one before, times 8x.
PORTABLE Real hankel_ratio(int order, int k) {
    return (Real)(4 * order - (2 * k - 1) * (2 * k - 1)) / k;
}

// sin(x - pi/4) and cos(x - pi/4), each with a small relative error.
PORTABLE void shifted_sincos(Real x, Real *sine, Real *cosine) {
#ifndef REAL_IS_LONG
    if (fits_float(x)) {
        *sine = sin_of_float(x, -0.25);
        *cosine = sin_of_float(x, 0.25);
        return;
    }
#endif
    // The one that would cancel follows from their product, which is -cos(2x) / 2.
    Real s = sin(x);
    Real c = cos(x);
    Real larger = (s * c < 0 ? s - c : s + c) / REAL_SQRT2;
    Real smaller = -cos(2 * x) / (2 * larger);
    *sine = s * c < 0 ? larger : smaller;
    *cosine = s * c < 0 ? smaller : larger;
}

PORTABLE RealEstimate bessel_far(int order, bool second_kind, Real x) {
    if (x > REAL_LARGE)
        return x == INFINITY ? estimate_exact(0) : estimate_unknown();
    Real step = 0.125 / x;
    Real p = 0;
    Real q = 0;
    Real term = 1;
    for (int k = 1; fabs(term) > REAL_EPSILON / 128; k += 2) {
        term *= hankel_ratio(order, k) * step;
        q += term;
        term *= -hankel_ratio(order, k + 1) * step;
        p += term;
    }
    Real sine;
    Real cosine;
    shifted_sincos(x, &sine, &cosine);
    // The order and the kind each turn the phase back by a quarter.
    int quarters = order + second_kind;
    Real lead = quarters == 0 ? cosine : quarters == 1 ? sine : -cosine;
    Real cross = quarters == 0 ? -sine : quarters == 1 ? cosine : sine;
    Real amplitude = REAL_SQRT2 * REAL_RSQRT_PI / sqrt(x);
#ifdef REAL_IS_LONG
    Real error = (fabs(lead) + 2 * fabs(q)) * (6 * REAL_EPSILON);
#else
    Real error = (fabs(lead) + 2 * fabs(q)) * 0x1p-48 + 0x1p-70;
#endif
    return estimate_within(amplitude * (lead + (p * lead + q * cross)), amplitude * error);
}

#ifndef REAL_IS_LONG
// Miller's recurrence and Neumann's series, where CUDA promises no better than 5e-12.
PORTABLE Estimate bessel_middle(int order, bool second_kind, double x) {
    double step = 2 / x;
    double even = 1; // J(2k), up to a common factor
    double odd = 0;  // J(2k+1)
    double total = 0;
    double series = 0;
    for (int k = 32; k > 0; k--) {
        total += 2 * even;
        if (second_kind) {
            double term = order == 0 ? 2 * even / k : odd * (2 * k + 1) / (k * (k + 1));
            series += k % 2 ? term : -term;
        }
        odd = fma(2 * k * step, even, -odd);
        even = fma((2 * k - 1) * step, odd, -even);
    }
    double value = order == 0 ? even : odd;
    if (second_kind) {
        const double euler_gamma = 0.57721566490153286;
        value = (log(x / 2) + euler_gamma - order) * value + series - order * even / x;
        value *= 2 / REAL_PI;
    }
    return estimate_within(value / (total + even), 0x1p-47);
}
#endif

// J or Y. Near their zeros the libraries keep only an absolute error.
OUTLINED RealEstimate bessel_estimate(int order, bool second_kind, Real x) {
    Real size = fabs(x);
    if (x != x || (second_kind && x < 0))
        return estimate_exact(NAN);
    RealEstimate estimate;
    if (size >= HANKEL_FROM) {
        estimate = bessel_far(order, second_kind, size);
#ifndef REAL_IS_LONG
    } else if (size >= 7.5) {
        estimate = bessel_middle(order, second_kind, size);
#endif
    } else {
        Real value = second_kind ? (order ? REAL_FUNCTION(y1)(size) : REAL_FUNCTION(y0)(size))
                     : order     ? keep_under(REAL_FUNCTION(j1)(size), size / 2)
                     : size > 0  ? keep_under(REAL_FUNCTION(j0)(size), 1)
                                 : 1;
        estimate = estimate_ulps(value, 7);
        estimate.radius += size > 0.5 ? 3 * REAL_EPSILON : 0;
    }
    if (order == 1 && !second_kind && is_negative(x))
        estimate.value = -estimate.value;
    return estimate;
}

// The modified function I.
OUTLINED RealEstimate bessel_i_estimate(int order, Real x) {
    Real size = fabs(x);
    Real sign = order == 1 ? copysign((Real)1, x) : 1;
    if (!(size < 720))
        return estimate_exact(sign * size * INFINITY);
    Real sum = 0;
    Real term = 1;
    if (size < HANKEL_FROM) {
        for (int k = 1; term > (1 + sum) * (REAL_EPSILON / 8); k++) {
            term *= size * size / (4 * k * (k + order));
            sum += term;
        }
        // Half of a subnormal can be a tie, which the rest of the series breaks upward.
        sum = order == 1 && sum < REAL_EPSILON ? REAL_EPSILON : sum;
        return estimate_ulps((order == 1 ? x / 2 : 1) * (1 + sum), 3 + size / 2);
    }
    for (int k = 1; fabs(term) > REAL_EPSILON / 16; k++) {
        term *= -hankel_ratio(order, k) / (8 * size);
        sum += term;
    }
    Real half = exp(size / 2);
    return estimate_ulps(sign * half * (1 + sum) / sqrt(2 * REAL_PI * size) * half, 6);
}
