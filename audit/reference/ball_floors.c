// Tells which radii long double could not shrink, since they come from the sine of a huge angle
// that it would round too. Those inputs are then spared that tier.
#include "reference/ball_columns.h"

// Small whole powers are products, and so may be exact.
PORTABLE uint64_t rounded_rows(const Step *step, View exponent, size_t count) {
    const double most = step->operation == FUNCTION_EXP2 ? 1022 : 24;
    uint64_t rows = 0;
    for (size_t row = 0; row < count; row++) {
        double twice = 2 * exponent.anchor[row];
        bool is_whole = (twice + ROUNDING_SHIFT) - ROUNDING_SHIFT == twice;
        rows |= (uint64_t)(!is_whole | (fabs(twice) > 2 * most)) << row;
    }
    return rows;
}

// Long double has 11 bits more than double, and one is spared. An angle that is off by 1/2 leaves
// nothing.
PORTABLE double floor_of_angle(Ball x, double nothing) {
    double ulp = fabs(x.anchor) * DBL_EPSILON;
    double doubt = choose(x.tail.radius < ulp, x.tail.radius, ulp) * 0x1p-12;
    // Near this, the radius may come from sums of two doubles, on which it gains twice as much.
    doubt = choose(doubt > ulp * 0x1p-57, doubt, 0);
    bool is_huge = (x.tail.low >= SCALED_FAR) & (fabs(x.tail.mid) > 2 * x.tail.radius);
    doubt = choose(scaled_is_near(x.tail), doubt, choose(is_huge, 1, 0));
    return choose(doubt > 0.5, nothing, doubt);
}

PORTABLE double least_size(Ball x) {
    double size = fabs(x.anchor) - scaled_size(x.tail);
    return scaled_is_near(x.tail) && size > 0 ? size : 0;
}

VECTORIZED void floors_step(const Step *step, const View *in, const Floors *x, const Floors *y,
                            size_t count, Floors *out) {
    const int operation = step->operation;
    const bool is_sum = operation == FUNCTION_ADD || operation == FUNCTION_SUB;
    const bool is_product = operation == FUNCTION_MUL || operation == FUNCTION_DIV;
    const bool keeps = operation == OPERATION_NEGATE || operation == FUNCTION_IDENTITY;
    const bool is_exponential = operation == FUNCTION_EXP || operation == FUNCTION_EXP2 ||
                                operation == FUNCTION_EXP10 || operation == FUNCTION_EXPM1 ||
                                operation == FUNCTION_SINH || operation == FUNCTION_COSH ||
                                operation == FUNCTION_POW;
    const bool inherits = (is_sum || is_product || keeps) && (x->has_floor || y->has_floor);
    const uint64_t angles = is_circular(step) ? x->rounded : 0;
    if (angles) {
        const View angle = in[0];
        const double nothing = operation == FUNCTION_TAN ? INFINITY : 1;
        INDEPENDENT_ROWS
        for (size_t row = 0; row < count; row++)
            out->floor[row] =
                choose(angles >> row & 1, floor_of_angle(view_get(angle, row), nothing), 0);
    }
    for (size_t row = 0; inherits && row < count; row++) {
        Ball a = view_get(in[0], row);
        Ball b = view_get(in[step->arity > 1], row);
        double of_a = x->has_floor ? x->floor[row] : 0;
        double of_b = y->has_floor ? y->floor[row] : 0;
        if (operation == FUNCTION_MUL)
            out->floor[row] = of_a * least_size(b) + of_b * (least_size(a) + of_a);
        else if (operation == FUNCTION_DIV)
            out->floor[row] = least_size(b) > 0 ? of_a / (fabs(b.anchor) + scaled_size(b.tail)) : 0;
        else
            out->floor[row] = is_sum ? of_a + of_b : of_a;
    }
    out->has_floor = inherits || angles;
    out->rounded = is_exponential        ? rounded_rows(step, in[step->arity - 1], count)
                   : is_product || keeps ? x->rounded | y->rounded
                                         : 0;
}
