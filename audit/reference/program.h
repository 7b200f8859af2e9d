// An exact value as steps of a stack machine, in a flat form that is copied to the GPU.
// Compiled for host and device.
#pragma once

#include "core/floats.h"
#include "reference/function.h"

enum { PROGRAM_MAX_STEPS = 128, PROGRAM_MAX_DEPTH = 12 };

typedef struct {
    uint8_t operation;
    uint8_t operand;
    uint8_t arity; // how many values it takes from the stack; it leaves one
    uint8_t type;
    double constant;
} Step;

typedef struct {
    // The function when the program is one plain call on the arguments in order, or FUNCTION_NONE.
    FunctionId function;
    Type result;
    int count;
    Step steps[PROGRAM_MAX_STEPS];
} Program;
