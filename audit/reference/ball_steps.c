// One step of ball arithmetic over a column of inputs: vector loops for the usual cases, and a list
// of the other rows.
#include "reference/ball_columns.h"

// Conditions are joined by & and | where a branch would stop a loop from vectorising.
// NOLINTBEGIN(clang-diagnostic-bitwise-instead-of-logical)

// scaled_mul(), for near numbers whose product is in range.
PORTABLE Scaled near_product(Scaled a, Scaled b) {
    Real radius = fabs(a.mid) * b.radius + a.radius * scaled_size(b);
    return scaled_blur(scaled_near(a.mid * b.mid, radius), REAL_EPSILON / 2);
}

PORTABLE Ball choose_near(bool condition, Ball yes, Ball no) {
    return (Ball){choose(condition, yes.anchor, no.anchor),
                  scaled_near(choose(condition, yes.tail.mid, no.tail.mid),
                              choose(condition, yes.tail.radius, no.tail.radius))};
}

// ball_sqrt() without branches, as near_add() is ball_add().
PORTABLE bool near_sqrt(Ball x, Ball *out) {
    Real doubt = scaled_size(x.tail) * RADIUS_MARGIN / x.anchor;
    Real root = sqrt(fabs(x.anchor));
    Pair back = exact_product(root, root);
    Scaled rest = scaled_add_aligned(scaled_near((x.anchor - back.high) - back.low, 0), x.tail);
    Scaled tail =
        near_product(rest, scaled_blur(scaled_near(0.5 / root, 0), doubt + 2 * REAL_EPSILON));
    *out = choose_near(x.anchor < 0, ball_exact(NAN), ball_near(root, tail.mid, tail.radius));
    return scaled_is_near(x.tail) & (fabs(x.anchor) > 0x1p-500) & (fabs(x.anchor) < 0x1p500) &
           (fabs(doubt) < 0.5) & (scaled_is_zero(rest) | (scaled_size(rest) > 0x1p-600));
}

// ball_series() likewise, for an odd function.
PORTABLE bool near_series(Ball x, Real c3, Real c5, Ball *out) {
    Scaled whole = scaled_near(x.anchor, scaled_size(x.tail) * RADIUS_MARGIN);
    Scaled factor = scaled_near(c3 + x.anchor * x.anchor * c5, whole.radius);
    Scaled rest = near_product(near_product(near_product(whole, whole), whole),
                               scaled_blur(factor, 2 * REAL_EPSILON + 0x1p-66));
    return near_add(x, ball_near(0, rest.mid, rest.radius), out) & (fabs(x.anchor) > 0x1p-280) &
           (scaled_size(whole) < SERIES_UP_TO);
}

// ball_circular() likewise, for an operand that is exactly a float.
PORTABLE bool near_circular(Ball x, bool cosine, Ball *out) {
    const bool is_small = fabs(x.anchor) < (cosine ? 0.5 : SERIES_UP_TO);
    Real angle = cosine ? choose(is_small, x.anchor / 2, x.anchor) : x.anchor;
    Estimate value =
        circular_estimate(angle, sin_of_float(angle, cosine ? choose(is_small, 0, 0.5) : 0));
    Ball small;
    if (cosine) {
        bool vanishes = fabs(x.anchor) < REAL_EPSILON / 4;
        Scaled chord =
            scaled_near(choose(vanishes, x.anchor, 2 * value.value),
                        choose(vanishes, fabs(x.anchor) * (REAL_EPSILON / 4), 2 * value.radius) *
                            RADIUS_MARGIN);
        Scaled square = near_product(chord, chord);
        small = ball_near(1, square.mid / -2, square.radius / 2);
    } else {
        near_series(ball_exact(x.anchor), -1.0 / 6, 1.0 / 120, &small);
    }
    *out = choose_near(is_small, small, ball_near(value.value, 0, value.radius * RADIUS_MARGIN));
    return ball_is_exact(x) & fits_float(x.anchor) & (fabs(x.anchor) > 0x1p-280);
}

// The cases of ball_circular() that need no library: the angle is next to nothing, or unknown.
PORTABLE bool extreme_circular(Ball x, bool cosine, Ball *out) {
    Scaled whole = scaled_near(x.anchor, scaled_size(x.tail) * RADIUS_MARGIN);
    bool is_small;
    if (cosine) {
        Scaled chord = scaled_blur(whole, REAL_EPSILON / 4);
        Scaled square = near_product(chord, chord);
        *out = ball_near(1, square.mid / -2, square.radius / 2);
        is_small = scaled_is_near(x.tail) & (scaled_size(whole) < REAL_EPSILON / 4) &
                   (fabs(x.anchor) > 0x1p-280);
    } else {
        is_small = near_series(x, -1.0 / 6, 1.0 / 120, out);
    }
    bool is_lost = (scaled_is_near(x.tail) & (x.tail.radius > 0.5)) |
                   ((x.anchor == 0) & (x.tail.low >= SCALED_FAR));
    *out = choose_near(is_lost, ball_near(0, 0, 1), *out);
    return is_small | (is_lost & ball_is_known(x));
}

// The near forms of the sine and cosine of what is not a float.
enum { EXTREME_SIN = -1, EXTREME_COS = -2 };

PORTABLE bool near_step(int operation, Ball a, Ball b, Ball *out) {
    switch (operation) {
    case FUNCTION_ADD:
        return near_add(a, b, out);
    case FUNCTION_SUB:
        return near_add(a, ball_negate(b), out);
    case FUNCTION_MUL:
        return near_mul(a, b, out);
    case FUNCTION_DIV:
        return near_div(a, b, out);
    case FUNCTION_SQRT:
        return near_sqrt(a, out);
    case FUNCTION_SIN:
    case FUNCTION_COS:
        return near_circular(a, operation == FUNCTION_COS, out);
    case EXTREME_SIN:
    case EXTREME_COS:
        return extreme_circular(a, operation == EXTREME_COS, out);
    default:
        *out = ball_negate(a);
        return true;
    }
}

// The near form of an operation on every row. It leaves a negative radius where that does not hold.
PORTABLE bool run_near(int operation, View x, View y, size_t count, Balls *out) {
    INDEPENDENT_ROWS
    for (size_t row = 0; row < count; row++) {
        Ball result;
        bool holds = near_step(operation, view_get(x, row), view_get(y, row), &result);
        result.tail.radius = holds ? result.tail.radius : -1;
        balls_set(out, row, result);
    }
    return true;
}

// The same with a series, if enough rows are small.
VECTORIZED static bool run_series(View x, Real c3, Real c5, size_t count, Balls *out) {
    size_t small = 0;
    for (size_t row = 0; row < count; row++)
        small += (size_t)((fabs(x.anchor[row]) < SERIES_UP_TO) & (x.anchor[row] != 0));
    if (small * 4 < count)
        return false;
    INDEPENDENT_ROWS
    for (size_t row = 0; row < count; row++) {
        Ball result;
        bool holds = near_series(view_get(x, row), c3, c5, &result);
        result.tail.radius = holds ? result.tail.radius : -1;
        balls_set(out, row, result);
    }
    return true;
}

#define EACH_LISTED(expression)                                                                    \
    for (size_t r = 0; r < count; r++) {                                                           \
        Ball a = view_get(in[0], rows[r]);                                                         \
        Ball b = view_get(in[step->arity > 1], rows[r]);                                           \
        (void)b;                                                                                   \
        balls_set(out, rows[r], expression);                                                       \
    }                                                                                              \
    return

// For a function of one operand that takes neither an unknown value nor a special one.
#define EACH_ORDINARY(expression)                                                                  \
    EACH_LISTED(ball_is_known(a) && !ball_is_special(a)                                            \
                    ? (expression)                                                                 \
                    : ball_step(step, (Ball[MAX_FUNCTION_ARITY]){a}))

// The commonest steps each have a loop, so that their balls stay in registers.
VECTORIZED static void run_listed(const Step *step, const View *in, const size_t *rows,
                                  size_t count, Balls *out) {
    switch (step->operation) {
    case FUNCTION_ADD:
    case FUNCTION_SUB:
        EACH_LISTED(general_add(a, ball_signed(b, step->operation == FUNCTION_SUB)));
    case FUNCTION_MUL:
        EACH_LISTED(general_mul(a, b));
    case FUNCTION_DIV:
        EACH_LISTED(general_div(a, b));
    case FUNCTION_EXP:
        EACH_LISTED(ball_is_known(a) ? ball_exp_inlined(a) : a);
    case FUNCTION_LOG:
        EACH_LISTED(ball_log_inlined(a));
    case FUNCTION_SIN:
    case FUNCTION_COS:
        EACH_ORDINARY(ball_circular_inlined(a, step->operation == FUNCTION_COS));
    case FUNCTION_TANH:
        EACH_ORDINARY(ball_tanh(a));
    default:
        for (size_t r = 0; r < count; r++) {
            Ball operands[MAX_FUNCTION_ARITY];
            for (int o = 0; o < step->arity; o++)
                operands[o] = view_get(in[o], rows[r]);
            balls_set(out, rows[r], ball_step(step, operands));
        }
    }
}

PORTABLE bool may_be_floats(View x, size_t count) {
    return (x.radius[0] == 0 && fits_float(x.anchor[0])) ||
           (x.radius[count - 1] == 0 && fits_float(x.anchor[count - 1]));
}

// Gives a view of `out`.
static View apply(int operation, View x, View y, size_t count, Balls *out) {
    int arity = operation < FUNCTION_COUNT ? function_arity((FunctionId)operation) : 1;
    balls_step(&(Step){(uint8_t)operation, (uint8_t)arity, TYPE_F64, 0, {0}}, (View[]){x, y}, count,
               out);
    return view_of_balls(out);
}

static View repeated(Ball ball, Balls *out) {
    for (size_t row = 0; row < ROWS; row++)
        balls_set(out, row, ball);
    return view_of_balls(out);
}

// Whether a ball is near, known, not special, and in size from `least` to under `most`.
PORTABLE bool is_between(Ball x, double least, double most) {
    double size = fabs(x.anchor) + scaled_size(x.tail) * RADIUS_MARGIN;
    return scaled_is_near(x.tail) & (x.anchor != 0) & (size >= least) & (size < most);
}

// These follow the functions of ball_elementary.h a column at a time, so that each step has its
// loop. Like run_near(), they leave the rows of the other cases.

static bool run_tan(View x, size_t count, Balls *out) {
    Balls spare[2];
    apply(FUNCTION_DIV, apply(FUNCTION_SIN, x, x, count, &spare[0]),
          apply(FUNCTION_COS, x, x, count, &spare[1]), count, out);
    for (size_t row = 0; row < count; row++)
        if (!is_between(view_get(x, row), SERIES_UP_TO, INFINITY))
            out->radius[row] = -1;
    return true;
}

static bool run_hyperbolic(bool is_cosh, View x, size_t count, Balls *out) {
    Balls spare[3];
    const bool by_chord = is_cosh && fabs(x.anchor[0]) < 0.5;
    if (by_chord) {
        View half = apply(FUNCTION_MUL, x, repeated(ball_exact(0.5), out), count, &spare[0]);
        View chord = apply(FUNCTION_SINH, half, half, count, &spare[1]);
        View square = apply(FUNCTION_MUL, chord, chord, count, &spare[0]);
        View twice = apply(FUNCTION_MUL, square, repeated(ball_exact(2), out), count, &spare[1]);
        apply(FUNCTION_ADD, repeated(ball_exact(1), &spare[0]), twice, count, out);
    } else {
        View negated = apply(OPERATION_NEGATE, x, x, count, out);
        View both = apply(
            is_cosh ? FUNCTION_ADD : FUNCTION_SUB, apply(FUNCTION_EXP, x, x, count, &spare[0]),
            apply(FUNCTION_EXP, negated, negated, count, &spare[1]), count, &spare[2]);
        apply(FUNCTION_MUL, both, repeated(ball_exact(0.5), &spare[0]), count, out);
    }
    double least = by_chord ? 0 : is_cosh ? 0.5 : SERIES_UP_TO;
    for (size_t row = 0; row < count; row++)
        if (!is_between(view_get(x, row), least, by_chord ? 0.5 : INFINITY))
            out->radius[row] = -1;
    return true;
}

// A constant base has one logarithm. A constant exponent is mostly whole, and so no such case.
VECTORIZED static bool run_power(const Step *step, View x, View y, size_t count, Balls *out) {
    if (step->operands[1] >= FIRST_CONSTANT &&
        (is_exact_integer(view_get(y, 0), 24) || y.anchor[0] == 0.5))
        return false;
    Balls spare[2];
    View logarithm = step->operands[0] >= FIRST_CONSTANT
                         ? repeated(ball_log(view_get(x, 0)), &spare[0])
                         : apply(FUNCTION_LOG, x, x, count, &spare[0]);
    View exponent = apply(FUNCTION_MUL, y, logarithm, count, &spare[1]);
    apply(FUNCTION_EXP, exponent, exponent, count, out);
    INDEPENDENT_ROWS
    for (size_t row = 0; row < count; row++) {
        Ball power = view_get(y, row);
        bool is_product = ball_is_exact(power) & (fabs(power.anchor) <= 24) &
                          (rint(power.anchor) == power.anchor);
        bool holds = is_between(view_get(x, row), 0, INFINITY) &
                     (x.anchor[row] > 2 * x.radius[row]) & is_between(power, 0, INFINITY) &
                     !is_product & (power.anchor != 0.5);
        out->radius[row] = choose(holds, out->radius[row], -1);
    }
    return true;
}

// Calls the library at the rows that `wanted` marks with a 1, in a loop with no branch.
PORTABLE void call_where(double (*function)(double), const double *wanted, const double *x,
                         size_t count, double *values) {
    uint8_t rows[ROWS];
    size_t listed = 0;
    for (size_t row = 0; row < count; row++) {
        rows[listed] = (uint8_t)row;
        listed += double_bits(wanted[row]) != 0;
    }
    for (size_t n = 0; n < listed; n++)
        values[rows[n]] = function(x[rows[n]]);
}

// ball_exp() of near balls whose exponential is near too.
VECTORIZED static bool run_exp(View x, size_t count, Balls *out) {
    double values[ROWS] = {0};
    double wanted[2][ROWS];
    size_t near = 0;
    for (size_t row = 0; row < count; row++) {
        double size = fabs(x.anchor[row]) + (fabs(x.mid[row]) + x.radius[row]) * RADIUS_MARGIN;
        wanted[0][row] = choose((size >= REAL_EPSILON / 4) & (size < 0.5), 1, 0);
        wanted[1][row] = choose((size >= 0.5) & (size < SCALED_FAR), 1, 0);
        near += (size_t)((size < SCALED_FAR) & (x.anchor[row] != 0));
    }
    if (near * 4 < count)
        return false;
    call_where(expm1, wanted[0], x.anchor, count, values);
    call_where(exp, wanted[1], x.anchor, count, values);
    INDEPENDENT_ROWS
    for (size_t row = 0; row < count; row++) {
        Ball a = view_get(x, row);
        Scaled whole = scaled_near(a.anchor, scaled_size(a.tail) * RADIUS_MARGIN);
        double size = scaled_size(whole);
        double value = values[row];
        Scaled excess = scaled_apply(
            estimate_within(value, fabs(value) * (ELEMENTARY_ULPS * REAL_EPSILON)), whole, 1.65);
        Scaled far =
            scaled_blur(scaled_near(value + value * a.tail.mid, 0),
                        a.tail.radius + whole.radius * whole.radius * 2 + 2.5 * REAL_EPSILON);
        Ball result =
            choose_near(size < REAL_EPSILON / 4, (Ball){1, scaled_blur(whole, REAL_EPSILON / 4)},
                        (Ball){1, excess});
        result = choose_near(size < 0.5, result, (Ball){0, far});
        bool holds = scaled_is_near(a.tail) & (a.anchor != 0) & (size < SCALED_FAR) &
                     (whole.radius < 0x1p-20);
        balls_set(out, row,
                  ball_near(result.anchor, result.tail.mid, choose(holds, result.tail.radius, -1)));
    }
    return true;
}

// ball_log() of near balls that are not close to 1.
VECTORIZED static bool run_log(View x, size_t count, Balls *out) {
    double values[ROWS] = {0};
    double wanted[ROWS];
    for (size_t row = 0; row < count; row++)
        wanted[row] = choose(x.anchor[row] > 0, 1, 0);
    call_where(log, wanted, x.anchor, count, values);
    INDEPENDENT_ROWS
    for (size_t row = 0; row < count; row++) {
        Ball a = view_get(x, row);
        double reach = scaled_size(a.tail) * RADIUS_MARGIN;
        double relative = reach / a.anchor;
        double radius = fabs(values[row]) * (2 * REAL_EPSILON) + 2 * relative * relative;
        Ball result = choose_near(a.anchor < 0, ball_exact(NAN),
                                  ball_near(values[row], a.tail.mid / a.anchor,
                                            (radius + a.tail.radius / a.anchor) * RADIUS_MARGIN));
        bool holds = scaled_is_near(a.tail) & (fabs(a.anchor) > 4 * reach) &
                     real_is_finite(a.anchor) & (fabs(a.anchor - 1) + reach >= 0.25);
        result.tail.radius = choose(holds, result.tail.radius, -1);
        balls_set(out, row, result);
    }
    return true;
}

// Whether the step has a form for whole columns.
VECTORIZED static bool run_columns(const Step *step, View x, View y, size_t count, Balls *out) {
    switch (step->operation) {
    case FUNCTION_ADD:
        return run_near(FUNCTION_ADD, x, y, count, out);
    case FUNCTION_SUB:
        return run_near(FUNCTION_SUB, x, y, count, out);
    case FUNCTION_MUL:
        return run_near(FUNCTION_MUL, x, y, count, out);
    case FUNCTION_DIV:
        return run_near(FUNCTION_DIV, x, y, count, out);
    case OPERATION_NEGATE:
        return run_near(OPERATION_NEGATE, x, x, count, out);
    case FUNCTION_SQRT:
        return run_near(FUNCTION_SQRT, x, x, count, out);
    case FUNCTION_SIN:
        return may_be_floats(x, count) ? run_near(FUNCTION_SIN, x, x, count, out)
                                       : run_near(EXTREME_SIN, x, x, count, out);
    case FUNCTION_COS:
        return may_be_floats(x, count) ? run_near(FUNCTION_COS, x, x, count, out)
                                       : run_near(EXTREME_COS, x, x, count, out);
    case FUNCTION_TAN:
        return run_series(x, 1.0 / 3, 2.0 / 15, count, out) || run_tan(x, count, out);
    case FUNCTION_TANH:
        return run_series(x, -1.0 / 3, 2.0 / 15, count, out);
    case FUNCTION_SINH:
        return run_series(x, 1.0 / 6, 1.0 / 120, count, out) ||
               run_hyperbolic(false, x, count, out);
    case FUNCTION_COSH:
        return run_hyperbolic(true, x, count, out);
    case FUNCTION_EXP:
        return run_exp(x, count, out);
    case FUNCTION_LOG:
        return run_log(x, count, out);
    case FUNCTION_POW:
        return run_power(step, x, y, count, out);
    default:
        return false;
    }
}

void balls_step(const Step *step, const View *in, size_t count, Balls *out) {
    bool tried = run_columns(step, in[0], in[step->arity > 1], count, out);

    // Listed first, so that a mix of rows costs no mispredicted branches.
    size_t left[ROWS];
    size_t remaining = 0;
    for (size_t row = 0; row < count; row++) {
        left[remaining] = row;
        remaining += !tried || out->radius[row] < 0;
    }
    if (remaining > 0)
        run_listed(step, in, left, remaining, out);
}

// NOLINTEND(clang-diagnostic-bitwise-instead-of-logical)
