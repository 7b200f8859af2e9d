// Sine, cosine and tangent of a float, in double and without branches. Compiled for host and
// device.
#pragma once

#include "reference/real.h"

#ifdef __CUDACC__
#define DEVICE_TABLE static __device__ const
#else
#define DEVICE_TABLE static const
#endif

// sin(pi r) for |r| <= 1/2, to 2^-50.
PORTABLE double sinpi_reduced(double r) {
    double u = r * r;
    double p = fma(-0x1.628eeb1213d58p-16, u, 0x1.e89f5eb999d74p-12);
    p = fma(p, u, -0x1.e3063166c77fep-8);
    p = fma(p, u, 0x1.5078326f6c887p-4);
    p = fma(p, u, -0x1.32d2cce1e7e91p-1);
    p = fma(p, u, 0x1.466bc6775226ap+1);
    p = fma(p, u, -0x1.4abbce625bd83p+2);
    return fma(p, u, 0x1.921fb54442d17p+1) * r;
}

// Whether x has no more bits than a float, and is finite as one.
PORTABLE bool fits_float(double x) {
    return (double_bits(x) << 35 == 0) & (fabs(x) < 0x1p128);
}

// Row k is 1/pi in two doubles, less the leading bits whose product with any float of
// 2^(8k+25) or more is an even integer.
DEVICE_TABLE double inverse_pi_high[13] = {
    0x1.45f306dc9c883p-2,  0x1.f306dc9c882a5p-10, 0x1.06dc9c882a540p-18, 0x1.b9391054a7f0ap-27,
    0x1.391054a7f09d6p-35, 0x1.1054a7f09d5f4p-43, 0x1.529fc2757d1f5p-53, 0x1.4fe13abe8fa9ap-60,
    0x1.f84eafa3ea69cp-66, 0x1.3abe8fa9a6ee0p-76, 0x1.5f47d4d377037p-83, 0x1.a3ea69bb81b6cp-90,
    0x1.ea69bb81b6c53p-98};
DEVICE_TABLE double inverse_pi_low[13] = {
    -0x1.6b01ec5417056p-56, 0x1.fc2757d1f534ep-65,   -0x1.ec54170565912p-72,
    -0x1.505c1596447e5p-82, -0x1.70565911f924fp-92,  0x1.f534ddc0db629p-97,
    0x1.a6ee06db14acdp-108, 0x1.bb81b6c52b328p-114,  -0x1.1f924eb53361ep-120,
    0x1.b6c52b3278872p-130, -0x1.3ad4cd8778df8p-138, 0x1.4acc9e21c8210p-144,
    -0x1.3361de37df00dp-152};

PORTABLE uint64_t inverse_pi_row(double x) {
    uint64_t row = (double_bits(x) << 1 >> 56) - (1023 + 25) / 8;
    return row & -(uint64_t)(row < 13);
}

// sin(x + pi * phase), for an x that fits a float and a phase that is a multiple of 1/4.
// The reduction is off by 2^-72 at most, and no float but 0 comes within 2^-31 of a zero.
PORTABLE double sin_by_row(double x, double phase, double high, double low) {
    double shifted = fma(x, high, phase) + ROUNDING_SHIFT;
    double r = fma(x, low, fma(x, high, phase - (shifted - ROUNDING_SHIFT)));
    return double_of_bits(double_bits(sinpi_reduced(r)) ^ double_bits(shifted) << 63);
}

PORTABLE double sin_of_float(double x, double phase) {
    uint64_t row = inverse_pi_row(x);
    return sin_by_row(x, phase, inverse_pi_high[row], inverse_pi_low[row]);
}

PORTABLE Estimate circular_estimate(double x, double value) {
    double size = fabs(value);
    double radius = fma(size, 0x1p-49, fabs(x) > 1 ? 0x1p-70 : 0);
    return estimate_within(value, choose(fits_float(x), radius, INFINITY));
}

// These three are unknown unless x fits a float.
PORTABLE Estimate sin_estimate(double x) {
    double value = keep_under(sin_of_float(x, 0), fabs(x) < 1 ? fabs(x) : 1);
    return circular_estimate(x, choose(x == 0, x, value));
}

PORTABLE Estimate cos_estimate(double x) {
    return circular_estimate(x, choose(x == 0, 1, keep_under(sin_of_float(x, 0.5), 1)));
}

PORTABLE Estimate tan_estimate(double x) {
    double value = choose(fabs(x) < 0x1p-22, fma(x * x, x * (1.0 / 3), x),
                          sin_of_float(x, 0) / sin_of_float(x, 0.5));
    double radius = fma(fabs(value), 0x1p-48, fabs(x) > 1 ? fma(value, value, 1.0) * 0x1p-70 : 0);
    return estimate_within(value, choose(fits_float(x), radius, INFINITY));
}
