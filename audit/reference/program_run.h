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

// `arguments` has room for MAX_ARGUMENTS.
PORTABLE Estimate program_estimate(const Program *program, const double *arguments) {
    FunctionId function = program->function;
    if (function == FUNCTION_NONE)
        return estimate_of_ball(program_ball(program, arguments));
    // As function_estimate(), but it shares the copy of the library that the balls call.
    Estimate estimate = kernel_estimate(function, arguments);
    if (estimate.radius < INFINITY)
        return estimate;
    return library_call(function, program->result, arguments[0], arguments[1], arguments[2],
                        arguments[3]);
}

// Whether a condition holds. Where this cannot tell, reference_holds() may.
PORTABLE Truth program_holds(const Program *program, const double *arguments) {
    return ball_truth(program_ball(program, arguments));
}
