// Exact values in long double: the second tier, between double and MPFR.
#define REAL_IS_LONG
#include "reference/settle.h"

#include "reference/ball_run.h"

// The least size that rounds to infinity.
static Real overflow_threshold(Type type) {
    return power_of_two(type_max_exponent(type)) * (2 - (Real)power_of_two(-type_precision(type)));
}

static double round_to_type(Type type, Pair value) {
    double nearest = (double)value.high;
    Real rest = (value.high - nearest) + value.low;
    if (type != TYPE_F64)
        return value_of(type, bits_of(type, round_to_odd(nearest, (rest > 0) - (rest < 0))));
    // Only a tie can go the other way for what `low` adds.
    Real other = 2 * value.high - nearest;
    bool tie = real_is_finite(nearest) ? other != nearest && other == (double)other
                                       : fabs(value.high) == overflow_threshold(type);
    return tie && value.low != 0 ? (double)(value.high + copysign(value.high, value.low) * 0x1p-60)
                                 : nearest;
}

static bool straddles(Type type, Real low, Real high) {
    Real min_normal = power_of_two(type_min_exponent(type));
    Real step = power_of_two(-type_precision(type));
    Real overflow = overflow_threshold(type);
    Real normal = min_normal - min_normal * step;
    return !(low > 0) || (low <= min_normal * step) != (high <= min_normal * step) ||
           (low < normal) != (high < normal) || (low < overflow) != (high < overflow);
}

static Target target_of_pair(Type type, Pair value, Real radius) {
    Target target = {round_to_type(type, value), 1, 0, 0};
    Real size = fabs(value.high);
    if (real_is_finite(target.want)) {
        double nearest = (double)size;
        bool under = size < nearest || (size == nearest && value.low * value.high < 0);
        int exponent = spacing_exponent(type, double_of_bits(double_bits(nearest) - under));
        target.ulp = power_of_two(exponent) * power_of_two(1 - type_precision(type));
        target.offset = (double)((value.high - target.want + value.low) / target.ulp);
        target.slack = radius > 0 ? (double)(radius / target.ulp) + DBL_MIN : 0;
    }
    // No boundary of rounding but `high` itself can lie this close, so the side settles `want`.
    Real reach = radius + fabs(value.low);
    if (radius < fabs(value.low) && reach < size * (REAL_EPSILON / 4) && target.slack < 0x1p-40)
        target.slack = 0;
    else if (radius != 0 && straddles(type, size - 2 * reach, size + 2 * reach))
        target.slack = INFINITY;
    return target;
}

Target refine_function(FunctionId function, Type result, const double *arguments) {
    RealEstimate estimate =
        library_call(function, result, arguments[0], arguments[1], arguments[2], arguments[3]);
    return target_of_pair(result, (Pair){estimate.value, 0}, estimate.radius);
}

Target refine_code(Code code, Type result, const double *arguments) {
    Ball registers[HOST_REGISTERS];
    Ball x = ball_flatten(ball_run(code, arguments, registers));
    // A ball that holds a power of two mostly is that power, which then sets the ulp.
    Real power = double_of_bits((double_bits((double)x.anchor) + (UINT64_C(1) << 51)) >> 52 << 52);
    Real gap = fabs(x.anchor - power + x.tail.mid);
    if (gap <= x.tail.radius)
        return target_of_pair(result, (Pair){power, 0}, x.tail.radius + gap);
    return target_of_pair(result, (Pair){x.anchor, x.tail.mid}, x.tail.radius);
}
