// Interval arithmetic for a program: bounds its exact value over many neighbouring inputs at once.
// Compiled for host and device.
#pragma once

#include "core/axis.h"
#include "reference/library.h"
#include "reference/program.h"

#ifdef __CUDACC__
#define NOT_UNROLLED _Pragma("unroll 1")
#else
#define NOT_UNROLLED
#endif

// Each value is |x|^power times a number from `low` to `high`, where x is the input that varies.
// The power keeps sin(x) - x tiny for a tiny x, where plain intervals would give the width of x.
// -0 counts as less than +0. If the ends are NaN, so is every value; from -inf to +inf, any may be.
typedef struct {
    double low;
    double high;
    int power;
} Enclosure;

// What a program's arguments stand for: the varying input, a result, or else a fixed value.
typedef struct {
    uint32_t inputs; // a bit for each argument
    uint32_t results;
    double fixed[MAX_ARGUMENTS];
} Bindings;

PORTABLE Enclosure enclosure_between(double low, double high, int power) {
    Enclosure x = {low, high, power};
    return x;
}

PORTABLE Enclosure enclosure_point(double value) {
    return enclosure_between(value, value, 0);
}

PORTABLE Enclosure enclosure_unknown(void) {
    return enclosure_between(-INFINITY, INFINITY, 0);
}

PORTABLE bool enclosure_is_known(Enclosure x) {
    return x.low != -INFINITY || x.high != INFINITY;
}

PORTABLE bool enclosure_is_nan(Enclosure x) {
    return x.low != x.low;
}

PORTABLE bool has_one_factor(Enclosure x) {
    return double_bits(x.low) == double_bits(x.high) || enclosure_is_nan(x);
}

PORTABLE bool has_one_sign(Enclosure x) {
    return is_negative(x.low) == is_negative(x.high);
}

// For two of one power.
PORTABLE Enclosure enclosure_join(Enclosure x, Enclosure y) {
    if (enclosure_is_nan(x) != enclosure_is_nan(y))
        return enclosure_unknown();
    return enclosure_between(smaller_of(x.low, y.low), larger_of(x.high, y.high), x.power);
}

PORTABLE Enclosure enclosure_negate(Enclosure x) {
    return enclosure_between(-x.high, -x.low, x.power);
}

PORTABLE Enclosure enclosure_abs(Enclosure x) {
    if (!has_one_sign(x))
        return enclosure_is_known(x) ? enclosure_between(0, fmax(-x.low, x.high), x.power) : x;
    return is_negative(x.low) ? enclosure_negate(x) : x;
}

// The two doubles around the exact sum, product or quotient, or the one that equals it.
PORTABLE Enclosure enclose_rounding(FunctionId function, double a, double b) {
    Pair pair = function == FUNCTION_ADD ? exact_sum(a, b) : exact_product(a, b);
    if (function == FUNCTION_DIV) {
        pair.high = a / b;
        pair.low = fma(-pair.high, b, a) * copysign(1.0, b);
    }
    if (!real_is_finite(a) || !real_is_finite(b) || a == 0 || b == 0)
        return enclosure_point(pair.high);
    if (function != FUNCTION_ADD && fmin(fabs(pair.high), fabs(a)) < REAL_SMALL)
        pair.low = NAN; // it may have underflowed
    double away = double_of_bits(double_bits(pair.high) + real_is_finite(pair.high));
    double toward = double_of_bits(double_bits(pair.high) - (pair.high != 0));
    bool negative = is_negative(pair.high);
    return enclosure_between(pair.low >= 0 ? pair.high : (negative ? away : toward),
                             pair.low <= 0 ? pair.high : (negative ? toward : away), 0);
}

// Adds, multiplies or divides. The operands of a sum have one power.
OUTLINED Enclosure enclose_arithmetic(FunctionId function, Enclosure x, Enclosure y) {
    if (enclosure_is_nan(x) || enclosure_is_nan(y))
        return enclosure_point(NAN);
    if (!enclosure_is_known(x) || !enclosure_is_known(y) ||
        (function == FUNCTION_DIV && !has_one_sign(y)))
        return enclosure_unknown();
    const int corners = has_one_factor(x) && has_one_factor(y) ? 1 : 4;
    Enclosure hull = enclosure_unknown();
    NOT_UNROLLED
    for (int c = 0; c < corners; c++) {
        Enclosure at = enclose_rounding(function, c & 1 ? x.high : x.low, c & 2 ? y.high : y.low);
        if (enclosure_is_nan(at))
            return corners == 1 ? at : enclosure_unknown();
        hull = c == 0 ? at : enclosure_join(hull, at);
    }
    hull.power = x.power + (function == FUNCTION_MUL   ? y.power
                            : function == FUNCTION_DIV ? -y.power
                                                       : 0);
    return hull;
}

// `size` holds |x|, and is finite and positive if any power is not 0.
OUTLINED Enclosure enclosure_at_power(Enclosure x, int power, Enclosure size) {
    enum { MOST_STEPS = 16 };
    int steps = x.power - power;
    if (steps > MOST_STEPS || steps < -MOST_STEPS)
        x = enclosure_unknown();
    for (; steps != 0 && enclosure_is_known(x); steps += steps > 0 ? -1 : 1)
        x = enclose_arithmetic(steps > 0 ? FUNCTION_MUL : FUNCTION_DIV, x, size);
    x.power = power;
    return x;
}

PORTABLE Enclosure enclosure_plain(Enclosure x, Enclosure size) {
    return x.power == 0 ? x : enclosure_at_power(x, 0, size);
}

// Gives both the power of the larger one.
PORTABLE void align_powers(Enclosure *x, Enclosure *y, Enclosure size) {
    if (x->power == y->power)
        return;
    bool first_is_larger = enclosure_abs(enclosure_plain(*x, size)).high >
                           enclosure_abs(enclosure_plain(*y, size)).high;
    int power = first_is_larger ? x->power : y->power;
    *x = enclosure_at_power(*x, power, size);
    *y = enclosure_at_power(*y, power, size);
}

PORTABLE Truth enclosure_truth(Enclosure x) {
    return !(x.low <= 0 && x.high >= 0) ? TRUTH_TRUE
           : x.low == x.high            ? TRUTH_FALSE
                                        : TRUTH_UNKNOWN;
}

PORTABLE Enclosure enclose_comparison(int operation, Enclosure x, Enclosure y) {
    bool sometimes = operation == OPERATION_LESS ? x.low < y.high : x.low <= y.high;
    bool always = operation == OPERATION_LESS ? x.high < y.low : x.high <= y.low;
    if (operation == OPERATION_EQUAL) {
        sometimes &= y.low <= x.high;
        always &= y.high <= x.low;
    }
    return enclosure_between(always && enclosure_is_known(x) && enclosure_is_known(y), sometimes,
                             0);
}

// Whether the library's value, which has no radius, is exact and no stand-in for one out of range.
PORTABLE bool is_exact_in_library(FunctionId function) {
    return function == FUNCTION_CEIL || function == FUNCTION_FLOOR || function == FUNCTION_RINT ||
           function == FUNCTION_NEARBYINT || function == FUNCTION_ROUND ||
           function == FUNCTION_TRUNC || function == FUNCTION_LOGB ||
           function == FUNCTION_SATURATE || function == FUNCTION_COPYSIGN ||
           function == FUNCTION_FMOD || function == FUNCTION_REMAINDER ||
           function == FUNCTION_MODF_FRACTION || function == FUNCTION_NEXTAFTER;
}

PORTABLE Enclosure enclose_estimate(FunctionId function, Estimate estimate) {
    double size = fabs(estimate.value);
    if (is_exact_in_library(function) || size != size)
        return estimate.radius == 0 ? enclosure_point(estimate.value) : enclosure_unknown();
    if (!(estimate.radius * 2 <= size) || estimate.radius == INFINITY)
        return enclosure_unknown();
    double reach = estimate.radius + size * 0x1p-51 + 0x1p-1000;
    Enclosure x = size == INFINITY ? enclosure_between(0x1p999, INFINITY, 0)
                                   : enclosure_between(fmax(size - reach, 0.0), size + reach, 0);
    return is_negative(estimate.value) ? enclosure_negate(x) : x;
}

// Whether a function, as one argument runs over `x` without changing sign, is monotone where it
// is not NaN, and NaN only towards one end. `first` is its first argument.
PORTABLE bool is_monotone_over(FunctionId function, int argument, Enclosure x, double first) {
    bool is_small = x.low >= -0.25 && x.high <= 0.25;
    switch (function) {
    case FUNCTION_SIN:
    case FUNCTION_COS:
    case FUNCTION_TAN:
    case FUNCTION_SINPI:
    case FUNCTION_COSPI:
    case FUNCTION_J0:
    case FUNCTION_J1:
    case FUNCTION_MODF_FRACTION:
        return is_small;
    case FUNCTION_Y0:
    case FUNCTION_Y1:
        return is_small || x.high < 0;
    case FUNCTION_TGAMMA:
    case FUNCTION_LGAMMA:
        return is_small || x.low >= 2;
    case FUNCTION_POW:
        return argument == 0 ? x.low > -INFINITY : first > 0;
    case FUNCTION_FMOD:
    case FUNCTION_REMAINDER:
    case FUNCTION_NEXTAFTER:
        return false;
    default:
        return true;
    }
}

// For these, f(x) / x is monotone on either side of 0, as far as 1/4.
PORTABLE bool begins_as_line(FunctionId function) {
    return function == FUNCTION_SIN || function == FUNCTION_TAN || function == FUNCTION_ASIN ||
           function == FUNCTION_ATAN || function == FUNCTION_SINH || function == FUNCTION_TANH ||
           function == FUNCTION_ASINH || function == FUNCTION_ATANH || function == FUNCTION_ERF ||
           function == FUNCTION_ERFINV || function == FUNCTION_EXPM1 ||
           function == FUNCTION_LOG1P || function == FUNCTION_SINPI || function == FUNCTION_J1 ||
           function == FUNCTION_CYL_BESSEL_I1 || function == FUNCTION_MODF_FRACTION;
}

// From 2^24 on every float is an even integer, and at all those of one sign some functions have
// one value.
PORTABLE bool is_constant_at_inputs(FunctionId function, Enclosure x, Enclosure size) {
    bool is_input = x.power == 1 && has_one_factor(x) && fabs(x.low) == 1;
    bool at_poles = (function == FUNCTION_LGAMMA || function == FUNCTION_TGAMMA) && x.low < 0;
    return is_input && size.low >= 0x1p24 &&
           (function == FUNCTION_SINPI || function == FUNCTION_COSPI ||
            function == FUNCTION_MODF_FRACTION || at_poles);
}

// A function of the library, by its values at the ends of the one operand that may vary.
OUTLINED Enclosure enclose_call(const Step *step, const Enclosure *operands, Enclosure size) {
    const FunctionId function = (FunctionId)step->operation;
    double at[MAX_FUNCTION_ARITY] = {0, 0, 0, 0};
    int varied = -1;
    Enclosure x = enclosure_point(0);
    NOT_UNROLLED
    for (int o = 0; o < step->arity; o++) {
        Enclosure operand = enclosure_plain(operands[o], size);
        at[o] = operand.low;
        if (has_one_factor(operand) || is_constant_at_inputs(function, operands[o], size))
            continue;
        if (varied >= 0 || !has_one_sign(operand) || !is_monotone_over(function, o, operand, at[0]))
            return enclosure_unknown();
        varied = o;
        x = operand;
    }
    if (function == FUNCTION_COPYSIGN && at[1] != at[1]) // an enclosure of NaN has no sign
        return enclosure_unknown();
    const bool as_ratio = operands[0].power != 0 && begins_as_line(function) &&
                          enclosure_abs(x).low > REAL_SMALL && enclosure_abs(x).high <= 0.25;
    Enclosure hull = enclosure_unknown();
    NOT_UNROLLED
    for (int end = 0; end <= (varied >= 0); end++) {
        if (end == 1)
            at[varied] = x.high;
        Enclosure value = enclose_estimate(
            function, library_call(function, (Type)step->type, at[0], at[1], at[2], at[3]));
        if (as_ratio)
            value = enclose_arithmetic(FUNCTION_DIV, value, enclosure_point(at[0]));
        hull = end == 0 ? value : enclosure_join(hull, value);
    }
    return as_ratio ? enclose_arithmetic(FUNCTION_MUL, operands[0], hull) : hull;
}

// The operations whose operands `x` and `y` must have one power.
PORTABLE Enclosure enclose_aligned(int operation, Enclosure x, Enclosure y, Enclosure size) {
    align_powers(&x, &y, size);
    if (operation == FUNCTION_ADD)
        return enclose_arithmetic(FUNCTION_ADD, x, y);
    if (operation == OPERATION_SELECT)
        return enclosure_join(x, y);
    if (operation != FUNCTION_FMAX && operation != FUNCTION_FMIN)
        return enclose_comparison(operation, x, y);
    if (!enclosure_is_known(x) || !enclosure_is_known(y))
        return enclosure_unknown();
    return operation == FUNCTION_FMAX
               ? enclosure_between(larger_of(x.low, y.low), larger_of(x.high, y.high), x.power)
               : enclosure_between(smaller_of(x.low, y.low), smaller_of(x.high, y.high), x.power);
}

PORTABLE Enclosure enclose_step(const Step *step, const Enclosure *operands, Enclosure size) {
    int operation = step->operation;
    Enclosure x = operands[0];
    Enclosure y = operands[step->arity > 1];
    switch (operation) {
    case FUNCTION_IDENTITY:
        return x;
    case OPERATION_NEGATE:
        return enclosure_negate(x);
    case FUNCTION_FABS:
        return enclosure_abs(x);
    case OPERATION_IS_NAN:
        return enclosure_between(enclosure_is_nan(x), enclosure_is_nan(x) || !enclosure_is_known(x),
                                 0);
    case FUNCTION_RCP:
        return enclose_arithmetic(FUNCTION_DIV, enclosure_point(1), x);
    case FUNCTION_MUL:
    case FUNCTION_DIV:
        return enclose_arithmetic((FunctionId)operation, x, y);
    case FUNCTION_FMA:
        x = enclose_arithmetic(FUNCTION_MUL, x, y);
        y = operands[2];
        operation = FUNCTION_ADD;
        break;
    case FUNCTION_SUB:
        y = enclosure_negate(y);
        operation = FUNCTION_ADD;
        break;
    case OPERATION_SELECT:
        if (enclosure_truth(x) != TRUTH_UNKNOWN)
            return enclosure_truth(x) == TRUTH_TRUE ? y : operands[2];
        x = operands[2];
        break;
    case FUNCTION_ADD:
    case FUNCTION_FMAX:
    case FUNCTION_FMIN:
    case OPERATION_LESS:
    case OPERATION_LESS_EQUAL:
    case OPERATION_EQUAL:
        break;
    default:
        return enclose_call(step, operands, size);
    }
    return enclose_aligned(operation, x, y, size);
}

// The values from one float to another, in either order.
PORTABLE Enclosure enclosure_of_floats(uint32_t first, uint32_t last) {
    return enclosure_join(enclosure_point(float_of_bits(first)),
                          enclosure_point(float_of_bits(last)));
}

// The program's value while its input runs over the floats of `input`, which has no power, and its
// result over `result`. That has none either, unless the inputs are finite and of one sign, without
// a zero.
OUTLINED Enclosure enclose_program(const Program *program, const Bindings *bindings,
                                   Enclosure input, Enclosure result) {
    const Enclosure size = enclosure_abs(input);
    if (size.low > 0 && size.low < size.high && size.high < INFINITY)
        input = enclosure_between(copysign(1.0, input.low), copysign(1.0, input.low), 1);
    Enclosure registers[PROGRAM_REGISTERS];
    Enclosure operands[MAX_FUNCTION_ARITY] = {{0, 0, 0}};
    Enclosure value = enclosure_unknown();
    for (const Step *step = program->steps; step < program->steps + program->count; step++) {
        NOT_UNROLLED
        for (int o = 0; o < step->arity; o++) {
            int from = step->operands[o];
            operands[o] = from >= FIRST_CONSTANT
                              ? enclosure_point(program->constants[from - FIRST_CONSTANT])
                          : from >= FIRST_REGISTER        ? registers[from - FIRST_REGISTER]
                          : bindings->inputs >> from & 1  ? input
                          : bindings->results >> from & 1 ? result
                                                          : enclosure_point(bindings->fixed[from]);
        }
        value = registers[step->target] = enclose_step(step, operands, size);
    }
    return value;
}
