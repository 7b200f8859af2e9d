// Balls of many inputs at a time, by column: what the files of tier 1 on the host share.
#pragma once

#include "reference/ball_run.h"
#include "reference/columns.h"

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

PORTABLE bool is_circular(const Step *step) {
    return step->operation == FUNCTION_SIN || step->operation == FUNCTION_COS ||
           step->operation == FUNCTION_TAN;
}

// ball_step() of each row. `out` is none of the operands.
void balls_step(const Step *step, const View *in, size_t count, Balls *out);

// What long double could not improve on, for each row of a register.
typedef struct {
    uint64_t rounded; // a bit for each row with a factor that the library's exponential rounded
    bool has_floor;
    double floor[ROWS]; // the least radius that it would leave
} Floors;

// Those of a step's result, from those of its first two operands. `out` may be either.
void floors_step(const Step *step, const View *in, const Floors *x, const Floors *y, size_t count,
                 Floors *out);
