// Tier 1 for an expression. Compiled for host and device.
#pragma once

#include "reference/ball_run.h"
#include "reference/estimate.h"

PORTABLE Estimate estimate_of_ball(Ball x) {
    x = ball_flatten(x);
    return estimate_of_sum(x.anchor, x.tail.mid, x.tail.radius);
}

PORTABLE Ball program_ball(const Program *program, const double *arguments) {
    Ball registers[PROGRAM_REGISTERS];
    Code code = {program->steps, program->count, program->constants};
    return ball_run(code, arguments, registers);
}

// For any program. Where `program->function` is set, function_estimate() is quicker.
PORTABLE Estimate program_estimate(const Program *program, const double *arguments) {
    return estimate_of_ball(program_ball(program, arguments));
}

// Whether a condition holds. Where this cannot tell, reference_holds() may.
PORTABLE Truth program_holds(const Program *program, const double *arguments) {
    return ball_truth(program_ball(program, arguments));
}
