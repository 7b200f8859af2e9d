// Estimates an expression's exact values on the host, by ball arithmetic over many inputs at a
// time.
#include "reference/ball_columns.h"

#include "reference/angle.h"
#include "reference/program_run.h"

// Gives the operand of a circular step, with whole turns taken off the angles that are too vague.
static View reduce_angles(Code code, const Step *step, View x, Column *arguments, size_t first,
                          size_t count, double vaguest, Balls *reduced) {
    AngleFormula formula = angle_formula(code, step);
    for (size_t row = 0; formula.count > 0 && row < count; row++) {
        Ball angle = view_get(x, row);
        bool is_far = scaled_is_huge(angle.tail);
        if (is_far || (scaled_is_near(angle.tail) && angle.tail.radius > vaguest)) {
            double exponent = logb(scaled_size(ball_whole(angle))) + angle.tail.high / REAL_LN2;
            double turns[2];
            if (angle_in_turns(&formula, arguments, first + row, exponent, turns))
                angle = ball_mul(ball_near(2 * turns[0], 2 * turns[1], 2 * TURN_ERROR), BALL_PI);
        }
        balls_set(reduced, row, angle);
    }
    return formula.count > 0 ? view_of_balls(reduced) : x;
}

static const Floors *floors_of(const Floors *known, int operand) {
    static const Floors none;
    return operand >= FIRST_REGISTER && operand < FIRST_CONSTANT ? &known[operand - FIRST_REGISTER]
                                                                 : &none;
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
                     double *radii, AngleOptions angles) {
    double *floors = angles.floors;
    // A step writes to the spare, which then trades places with its target.
    Balls storage[HOST_REGISTERS + 1];
    Balls *registers[HOST_REGISTERS];
    Balls *spare = &storage[HOST_REGISTERS];
    for (int r = 0; r < HOST_REGISTERS; r++)
        registers[r] = &storage[r];
    Balls reduced;
    Floors known[HOST_REGISTERS];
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
        if (angles.vaguest > 0 && is_circular(step))
            in[0] =
                reduce_angles(code, step, in[0], arguments, first, count, angles.vaguest, &reduced);
        if (floors)
            floors_step(step, in, floors_of(known, step->operands[0]),
                        floors_of(known, step->operands[step->arity > 1]), count,
                        &known[step->target]);
        Balls *written = spare;
        balls_step(step, in, count, written);
        spare = registers[step->target];
        registers[step->target] = written;
    }
    const int result = code.steps[code.count - 1].target;
    if (floors && known[result].has_floor)
        memcpy(floors, known[result].floor, count * sizeof *floors);
    finish(registers[result], count, values, radii);
}

void code_estimate(Code code, Column *arguments, size_t count, double *values, double *radii,
                   AngleOptions angles) {
    bool has_angle = false;
    for (int s = 0; s < code.count; s++)
        has_angle |= is_circular(&code.steps[s]);
    for (size_t first = 0; first < count; first += ROWS)
        run_rows(code, arguments, first, count - first < ROWS ? count - first : ROWS,
                 values + first, radii + first,
                 has_angle ? angle_options_from(angles, first) : (AngleOptions){0});
}

Truth code_truth(Code code, const double *arguments) {
    Ball registers[HOST_REGISTERS];
    return ball_truth(ball_run(code, arguments, registers));
}
