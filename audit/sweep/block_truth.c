// Decides a condition for a whole block of rows at once, from each column's least and greatest
// value. Neighbouring inputs behave alike, so that settles nearly every block of a long sweep.
#include "sweep/assertion.h"

#include "core/domain.h"
#include "reference/columns.h"

// An interval whose ends are NaN holds only NaN. One that is reversed may hold anything.
#define ANYTHING ((Interval){1, 0})

static bool is_anything(Interval x) {
    return x.low > x.high;
}

VECTORIZED static Interval hull_of(const double *values, size_t count) {
    double low = INFINITY;
    double high = -INFINITY;
    size_t nans = 0;
#pragma omp simd reduction(min : low) reduction(max : high) reduction(+ : nans)
    for (size_t row = 0; row < count; row++) {
        low = values[row] < low ? values[row] : low;
        high = values[row] > high ? values[row] : high;
        nans += values[row] != values[row];
    }
    return nans == 0 ? (Interval){low, high} : nans == count ? (Interval){NAN, NAN} : ANYTHING;
}

// The same of floats, by their bits: with the negative ones inverted, those are in order.
VECTORIZED static Interval hull_of_floats(const uint32_t *bits, size_t count) {
    int32_t low = INT32_MAX;
    int32_t high = INT32_MIN;
    int32_t smallest = INT32_MAX;
    for (size_t row = 0; row < count; row++) {
        int32_t key = (int32_t)bits[row] ^ ((int32_t)bits[row] >> 31 & INT32_MAX);
        low = MIN(low, key);
        high = MAX(high, key);
        smallest = MIN(smallest, (int32_t)(bits[row] & INT32_MAX));
    }
    Interval hull = {float_of_bits((uint32_t)(low ^ (low >> 31 & INT32_MAX))),
                     float_of_bits((uint32_t)(high ^ (high >> 31 & INT32_MAX)))};
    return hull.low <= hull.high || isnan(float_of_bits((uint32_t)smallest)) ? hull : ANYTHING;
}

static Truth truth_of(Interval x) {
    if (is_anything(x))
        return TRUTH_UNKNOWN;
    return !(x.low <= 0 && x.high >= 0) ? TRUTH_TRUE
           : x.low == x.high            ? TRUTH_FALSE
                                        : TRUTH_UNKNOWN;
}

static Interval decided(bool always, bool sometimes) {
    return (Interval){always, always || sometimes};
}

// One step outwards covers the rounding of a single operation.
static Interval widened(Interval x, Interval y, double low, double high) {
    bool finite = isfinite(x.low) && isfinite(x.high) && isfinite(y.low) && isfinite(y.high);
    return finite && isfinite(low) && isfinite(high)
               ? (Interval){nextafter(low, -INFINITY), nextafter(high, INFINITY)}
               : ANYTHING;
}

static Interval product(Interval x, Interval y) {
    double ends[] = {x.low * y.low, x.low * y.high, x.high * y.low, x.high * y.high};
    return widened(x, y, fmin(fmin(ends[0], ends[1]), fmin(ends[2], ends[3])),
                   fmax(fmax(ends[0], ends[1]), fmax(ends[2], ends[3])));
}

static Interval selected(const Interval *operands) {
    Truth truth = truth_of(operands[0]);
    if (truth != TRUTH_UNKNOWN)
        return operands[truth == TRUTH_TRUE ? 1 : 2];
    Interval x = operands[1];
    Interval y = operands[2];
    return x.low <= x.high && y.low <= y.high ? (Interval){fmin(x.low, y.low), fmax(x.high, y.high)}
                                              : ANYTHING;
}

static Interval step_over(int operation, const Interval *operands) {
    Interval x = operands[0];
    Interval y = operands[1];
    if (operation == OPERATION_SELECT)
        return selected(operands);
    if (is_anything(x) || is_anything(y))
        return ANYTHING;
    switch (operation) {
    case OPERATION_LESS:
        return decided(x.high < y.low, x.low < y.high);
    case OPERATION_LESS_EQUAL:
        return decided(x.high <= y.low, x.low <= y.high);
    case OPERATION_EQUAL:
        return decided(x.high == y.low && x.low == y.high, x.low <= y.high && y.low <= x.high);
    case OPERATION_IS_NAN:
        return decided(isnan(x.low), false);
    case OPERATION_NEGATE:
        return (Interval){-x.high, -x.low};
    case FUNCTION_FABS:
        return !(x.low < 0) ? x : (Interval){fmax(-x.high, 0), fmax(-x.low, x.high)};
    case FUNCTION_ADD:
        return widened(x, y, x.low + y.low, x.high + y.high);
    case FUNCTION_SUB:
        return widened(x, y, x.low - y.high, x.high - y.low);
    case FUNCTION_MUL:
        return product(x, y);
    default:
        return ANYTHING;
    }
}

Truth block_truth(const Program *program, const Signature *signature, const Batch *block) {
    Interval slots[FIRST_CONSTANT];
    _Alignas(64) double values[BLOCK_ROWS];
    for (int a = 0; program && a < signature->arity; a++) {
        Type type = signature->arguments[a];
        if (type != TYPE_F32)
            column_load(type, block->columns[a], 0, block->count, values);
        slots[a] = type == TYPE_F32 ? hull_of_floats(block->columns[a], block->count)
                                    : hull_of(values, block->count);
    }
    Interval value = ANYTHING;
    for (int s = 0; program && s < program->count; s++) {
        const Step *step = &program->steps[s];
        Interval operands[MAX_FUNCTION_ARITY] = {{0, 0}};
        for (int o = 0; o < step->arity; o++) {
            int from = step->operands[o];
            double constant = from < FIRST_CONSTANT ? 0 : program->constants[from - FIRST_CONSTANT];
            operands[o] = from < FIRST_CONSTANT ? slots[from] : (Interval){constant, constant};
        }
        value = slots[FIRST_REGISTER + step->target] = step_over(step->operation, operands);
    }
    return truth_of(value);
}
