#include "reference/columns.h"

#include "reference/estimate.h"

VECTORIZED static void load_floats(const uint32_t *bits, size_t count, double *values) {
    for (size_t row = 0; row < count; row++)
        values[row] = float_of_bits(bits[row]);
}

void column_load(Type type, const void *bits, size_t first, size_t count, double *values) {
    if (type == TYPE_F32)
        load_floats((const uint32_t *)bits + first, count, values);
    else
        for (size_t row = 0; row < count; row++)
            values[row] = column_value(type, bits, first + row);
}

// Returns whether every row was trivial.
PORTABLE bool run_trivial(FunctionId function, const double *x, size_t count, double *values,
                          double *radii) {
    if (!is_trivial(function, x[0]) || !is_trivial(function, x[count / 2]) ||
        !is_trivial(function, x[count - 1]))
        return false;
    uint64_t others = 0;
    INDEPENDENT_ROWS
    for (size_t row = 0; row < count; row++) {
        Estimate estimate = trivial_estimate(function, x[row]);
        values[row] = estimate.value;
        radii[row] = estimate.radius;
        others |= is_trivial(function, x[row]) ? 0 : 1;
    }
    return others == 0;
}

// Returns whether any row is left unknown.
PORTABLE bool run_kernel(FunctionId function, Column *arguments, size_t count, double *values,
                         double *radii) {
    if (run_trivial(function, arguments[0], count, values, radii))
        return false;
    uint64_t unknown = 0;
    INDEPENDENT_ROWS
    for (size_t row = 0; row < count; row++) {
        double point[] = {arguments[0][row], arguments[1][row], arguments[2][row]};
        Estimate estimate = kernel_estimate(function, point);
        values[row] = estimate.value;
        radii[row] = estimate.radius;
        unknown |= estimate.radius < INFINITY ? 0 : 1;
    }
    return unknown != 0;
}

VECTORIZED static bool run_any_kernel(FunctionId function, Column *arguments, size_t count,
                                      double *values, double *radii) {
#define KERNEL(name)                                                                               \
    case FUNCTION_##name:                                                                          \
        return run_kernel(FUNCTION_##name, arguments, count, values, radii)
    switch (function) {
        KERNEL(ADD);
        KERNEL(SUB);
        KERNEL(FDIM);
        KERNEL(MUL);
        KERNEL(DIV);
        KERNEL(RCP);
        KERNEL(SQRT);
        KERNEL(FMA);
        KERNEL(EXP);
        KERNEL(EXP2);
        KERNEL(LOG);
        KERNEL(LOG2);
        KERNEL(POW);
        KERNEL(SIN);
        KERNEL(COS);
        KERNEL(TAN);
        KERNEL(TANH);
    default:
        return run_kernel(FUNCTION_NONE, arguments, count, values, radii);
    }
#undef KERNEL
}

void column_estimate(FunctionId function, Type result, Column *arguments, size_t count,
                     double *values, double *radii) {
    if (!run_any_kernel(function, arguments, count, values, radii))
        return;
    int arity = function_arity(function);
    for (size_t row = 0; row < count; row++) {
        if (radii[row] < INFINITY)
            continue;
        double point[MAX_FUNCTION_ARITY] = {0};
        for (int a = 0; a < arity; a++)
            point[a] = arguments[a][row];
        Estimate estimate = library_estimate(function, result, point);
        values[row] = estimate.value;
        radii[row] = estimate.radius;
    }
}
