// Runs a program's steps over balls. Compiled for host and device.
#pragma once

#include "reference/ball_functions.h"
#include "reference/program.h"

PORTABLE Truth ball_truth(Ball x) {
    if (ball_is_exact(x))
        return x.anchor != 0 ? TRUTH_TRUE : TRUTH_FALSE;
    return ball_sign(x) != 0 ? TRUTH_TRUE : TRUTH_UNKNOWN;
}

PORTABLE Ball ball_ordered(int operation, Ball x, Ball y) {
    Order order = ball_compare(x, y);
    bool holds = (order == ORDER_LESS && operation != OPERATION_EQUAL) ||
                 (order == ORDER_EQUAL && operation != OPERATION_LESS);
    return order == ORDER_UNKNOWN ? ball_unknown() : ball_exact(holds);
}

PORTABLE Ball ball_step(const Step *step, const Ball *operands) {
    switch (step->operation) {
    case FUNCTION_ADD:
        return ball_add(operands[0], operands[1]);
    case FUNCTION_SUB:
        return ball_sub(operands[0], operands[1]);
    case FUNCTION_MUL:
        return ball_mul(operands[0], operands[1]);
    case FUNCTION_DIV:
        return ball_div(operands[0], operands[1]);
    case OPERATION_NEGATE:
        return ball_negate(operands[0]);
    case OPERATION_LESS:
    case OPERATION_LESS_EQUAL:
    case OPERATION_EQUAL:
        return ball_ordered(step->operation, operands[0], operands[1]);
    case OPERATION_IS_NAN:
        return ball_is_known(operands[0]) ? ball_exact(ball_is_nan(operands[0])) : ball_unknown();
    case OPERATION_SELECT:
        if (ball_truth(operands[0]) == TRUTH_UNKNOWN)
            return ball_unknown();
        return ball_truth(operands[0]) == TRUTH_TRUE ? operands[1] : operands[2];
    default:
        return ball_call((FunctionId)step->operation, (Type)step->type, operands, step->arity);
    }
}

PORTABLE Ball ball_run(Code code, const double *arguments, Ball *registers) {
    Ball value = ball_unknown();
    for (const Step *step = code.steps; step < code.steps + code.count; step++) {
        Ball operands[MAX_FUNCTION_ARITY];
        for (int o = 0; o < step->arity; o++) {
            int from = step->operands[o];
            operands[o] = from < FIRST_REGISTER ? ball_exact(arguments[from])
                          : from < FIRST_CONSTANT
                              ? registers[from - FIRST_REGISTER]
                              : ball_exact(code.constants[from - FIRST_CONSTANT]);
        }
        value = registers[step->target] = ball_step(step, operands);
    }
    return value;
}

// The ball in the near form. What is out of range becomes an infinity or a zero, and a tiny tail
// keeps its side.
PORTABLE Ball ball_flatten(Ball x) {
    int sign = scaled_sign(x.tail);
    if (scaled_is_near(x.tail))
        return x;
    if (x.anchor != 0) {
        // Not a true enclosure, but no type can tell the two apart.
        x.tail = scaled_near(sign * ball_reach(x), sign != 0 ? ball_reach(x) / 2 : ball_reach(x));
        return x;
    }
    if (sign != 0 && (scaled_is_tiny(x.tail) || scaled_is_huge(x.tail)))
        return ball_exact(copysign(scaled_is_tiny(x.tail) ? (Real)0 : INFINITY, x.tail.mid));
    return ball_unknown();
}
