#define REAL_IS_LONG
#include "reference/refine.h"

#include "reference/library.h"

static double round_to_type(Type type, Pair value) {
    double nearest = (double)value.high;
    Real rest = (value.high - nearest) + value.low;
    if (type != TYPE_F64)
        return value_of(type, bits_of(type, round_to_odd(nearest, (rest > 0) - (rest < 0))));
    // Only a tie can go the other way for what `low` adds.
    Real other = 2 * value.high - nearest;
    bool tie = value.low != 0 && other != nearest && other == (double)other;
    return tie && (value.low > 0) == (other > nearest) ? (double)other : nearest;
}

static bool straddles(Type type, Real low, Real high) {
    Real min_normal = power_of_two(type_min_exponent(type));
    Real step = power_of_two(-type_precision(type));
    Real overflow = power_of_two(type_max_exponent(type)) * (2 - step);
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
        target.slack = (double)(radius / target.ulp);
    }
    Real reach = radius + fabs(value.low);
    if (radius != 0 && straddles(type, size - reach, size + reach))
        target.slack = INFINITY;
    return target;
}

Target program_refine(const Program *program, const double *arguments) {
    RealEstimate estimate = library_call(program->function, program->result, arguments[0],
                                         arguments[1], arguments[2], arguments[3]);
    return target_of_pair(program->result, (Pair){estimate.value, 0}, estimate.radius);
}
