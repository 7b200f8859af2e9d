// What a reference knows of an exact value, in the form that the judge needs.
// Compiled for host and device.
#pragma once

#include "core/floats.h"

// The exact value lies within `radius` of `value`. An infinite radius means that nothing is known.
// A value that is NaN, infinite or zero, with a radius of zero, is certain in kind and sign: that
// also stands for exact values beyond the range of double, at either end. `value` sets the size of
// the ulp, so a function that creeps up to a power of two, as tanh does to 1, stays just under it.
typedef struct {
    double value;
    double radius;
} Estimate;

typedef struct {
    double want;   // the best guess at the exact value, rounded to the result type
    double ulp;    // the unit in the last place at the exact value
    double offset; // (exact - want) / ulp; 0 where `want` is not finite
    // How far the exact value may be from want + offset, in ulps. Infinite when the sign of `want`
    // is in doubt, or whether it is zero, subnormal, normal, infinite or NaN.
    double slack;
} Target;

// Whether an interval of magnitudes reaches a border between classes of a floating type. Its ends
// count, since a radius can be too small to move them.
PORTABLE bool straddles_classes(Type type, double low, double high) {
    double min_normal = power_of_two(type_min_exponent(type));
    double half_step = min_normal * power_of_two(-type_precision(type));
    double overflow =
        power_of_two(type_max_exponent(type)) * (2 - power_of_two(-type_precision(type)));
    double normal = min_normal - half_step;
    return (low <= half_step && half_step <= high) || (low <= normal && normal <= high) ||
           (low <= overflow && overflow <= high);
}

// For result types narrower than double.
PORTABLE Target target_of_estimate(Type type, Estimate estimate) {
    Target target = {value_of(type, bits_of(type, estimate.value)), 1, 0, 0};
    double size = fabs(estimate.value);
    // A radius below the last place of `size` would be lost in the sum.
    double reach = estimate.radius + size * 0x1p-52;
    double low = size - reach;
    double high = size + reach;
    if (fabs(target.want) < INFINITY) {
        int exponent = spacing_exponent(type, size) - type_precision(type) + 1;
        target.ulp = power_of_two(exponent);
        target.offset = (estimate.value - target.want) * power_of_two(-exponent);
        target.slack = estimate.radius * power_of_two(-exponent);
    }
    if (estimate.radius != 0 && (!(low > 0) || straddles_classes(type, low, high)))
        target.slack = INFINITY;
    return target;
}

// Another build's result, taken as exact.
PORTABLE Target target_of_value(Type type, double value) {
    if (type != TYPE_F64) {
        Estimate estimate = {value, 0};
        return target_of_estimate(type, estimate);
    }
    double ulp = fabs(value) < INFINITY ? power_of_two(spacing_exponent(type, value)) * 0x1p-52 : 1;
    Target target = {value, ulp, 0, 0};
    return target;
}
