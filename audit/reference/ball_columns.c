// Estimates an expression's exact values on the host, by ball arithmetic over many inputs at a
// time.
#include "reference/columns.h"

#include "reference/program_run.h"

// Few enough rows for the registers in use to stay in the first-level cache.
enum { ROWS = 64 };

typedef struct {
    _Alignas(64) double anchor[ROWS];
    double mid[ROWS];
    double radius[ROWS];
    double low[ROWS];
    double high[ROWS];
} Balls;

// The columns of an operand. Those that an argument or a constant lacks are zeros.
typedef struct {
    const double *anchor, *mid, *radius, *low, *high;
} View;

static const double zeros[ROWS];

PORTABLE Ball view_get(View view, size_t row) {
    return (Ball){view.anchor[row],
                  {view.mid[row], view.radius[row], view.low[row], view.high[row]}};
}

PORTABLE void balls_set(Balls *balls, size_t row, Ball ball) {
    balls->anchor[row] = ball.anchor;
    balls->mid[row] = ball.tail.mid;
    balls->radius[row] = ball.tail.radius;
    balls->low[row] = ball.tail.low;
    balls->high[row] = ball.tail.high;
}

PORTABLE View view_of_balls(const Balls *balls) {
    return (View){balls->anchor, balls->mid, balls->radius, balls->low, balls->high};
}

PORTABLE View view_of_values(const double *values) {
    return (View){values, zeros, zeros, zeros, zeros};
}

// The near form of an operation on every row. It leaves a negative radius where that does not hold.
PORTABLE void run_near(int operation, View x, View y, size_t count, Balls *out) {
    INDEPENDENT_ROWS
    for (size_t row = 0; row < count; row++) {
        Ball a = view_get(x, row);
        Ball b = view_get(y, row);
        Ball result = ball_negate(a);
        bool holds = operation == FUNCTION_ADD   ? near_add(a, b, &result)
                     : operation == FUNCTION_SUB ? near_add(a, ball_negate(b), &result)
                     : operation == FUNCTION_MUL ? near_mul(a, b, &result)
                     : operation == FUNCTION_DIV ? near_div(a, b, &result)
                                                 : true;
        result.tail.radius = holds ? result.tail.radius : -1;
        balls_set(out, row, result);
    }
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
        EACH_LISTED(ball_log(a));
    case FUNCTION_SIN:
    case FUNCTION_COS:
        EACH_ORDINARY(ball_circular(a, step->operation == FUNCTION_COS));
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

VECTORIZED static void run_step(const Step *step, const View *in, size_t count, Balls *out) {
    bool tried = true;
    if (step->operation == FUNCTION_ADD)
        run_near(FUNCTION_ADD, in[0], in[1], count, out);
    else if (step->operation == FUNCTION_SUB)
        run_near(FUNCTION_SUB, in[0], in[1], count, out);
    else if (step->operation == FUNCTION_MUL)
        run_near(FUNCTION_MUL, in[0], in[1], count, out);
    else if (step->operation == FUNCTION_DIV)
        run_near(FUNCTION_DIV, in[0], in[1], count, out);
    else if (step->operation == OPERATION_NEGATE)
        run_near(OPERATION_NEGATE, in[0], in[0], count, out);
    else
        tried = false;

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

VECTORIZED static void finish(Balls *balls, size_t count, double *values, double *radii) {
    size_t far[ROWS];
    size_t found = 0;
    for (size_t row = 0; row < count; row++) {
        far[found] = row;
        found += (balls->low[row] != 0) | (balls->high[row] != 0);
    }
    for (size_t f = 0; f < found; f++)
        balls_set(balls, far[f], ball_flatten(view_get(view_of_balls(balls), far[f])));
    INDEPENDENT_ROWS
    for (size_t row = 0; row < count; row++) {
        Estimate estimate =
            estimate_of_sum(balls->anchor[row], balls->mid[row], balls->radius[row]);
        values[row] = estimate.value;
        radii[row] = estimate.radius;
    }
}

static void run_rows(Code code, Column *arguments, size_t first, size_t count, double *values,
                     double *radii) {
    // A step writes to the spare, which then trades places with its target.
    Balls storage[HOST_REGISTERS + 1];
    Balls *registers[HOST_REGISTERS];
    Balls *spare = &storage[HOST_REGISTERS];
    for (int r = 0; r < HOST_REGISTERS; r++)
        registers[r] = &storage[r];
    double constants[MAX_FUNCTION_ARITY][ROWS];
    View in[MAX_FUNCTION_ARITY] = {0};
    for (const Step *step = code.steps; step < code.steps + code.count; step++) {
        for (int o = 0; o < step->arity; o++) {
            int from = step->operands[o];
            for (size_t row = 0; from >= FIRST_CONSTANT && row < ROWS; row++)
                constants[o][row] = code.constants[from - FIRST_CONSTANT];
            in[o] = from < FIRST_REGISTER   ? view_of_values(arguments[from] + first)
                    : from < FIRST_CONSTANT ? view_of_balls(registers[from - FIRST_REGISTER])
                                            : view_of_values(constants[o]);
        }
        Balls *written = spare;
        run_step(step, in, count, written);
        spare = registers[step->target];
        registers[step->target] = written;
    }
    finish(registers[code.steps[code.count - 1].target], count, values, radii);
}

void code_estimate(Code code, Column *arguments, size_t count, double *values, double *radii) {
    for (size_t first = 0; first < count; first += ROWS)
        run_rows(code, arguments, first, count - first < ROWS ? count - first : ROWS,
                 values + first, radii + first);
}

Truth code_truth(Code code, const double *arguments) {
    Ball registers[HOST_REGISTERS];
    return ball_truth(ball_run(code, arguments, registers));
}
