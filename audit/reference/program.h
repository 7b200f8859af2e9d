// An exact value as steps over a few registers, in a flat form that is copied to the GPU.
// Compiled for host and device.
#pragma once

#include "core/batch.h"
#include "core/function.h"

// Each register costs every thread of the GPU local memory. The host has enough for any expression.
enum {
    PROGRAM_MAX_STEPS = 128,
    PROGRAM_MAX_CONSTANTS = 64,
    PROGRAM_REGISTERS = 8,
    HOST_REGISTERS = 32,
};

// An operand is an argument, a register or a constant, by these ranges of numbers.
enum { FIRST_REGISTER = MAX_ARGUMENTS, FIRST_CONSTANT = FIRST_REGISTER + HOST_REGISTERS };

// What a step may do beside calling a function. A comparison gives 1 or 0.
enum {
    OPERATION_NEGATE = FUNCTION_COUNT,
    OPERATION_LESS,
    OPERATION_LESS_EQUAL,
    OPERATION_EQUAL,
    OPERATION_IS_NAN,
    OPERATION_SELECT, // the second operand if the first is not zero, or else the third
};

typedef struct {
    uint8_t operation; // one of those, or a FunctionId
    uint8_t arity;
    uint8_t type; // the Type that nextafter steps in
    uint8_t target;
    uint16_t operands[MAX_FUNCTION_ARITY];
} Step;

// The last step gives the value.
typedef struct {
    const Step *steps;
    int count;
    const double *constants;
} Code;

typedef struct {
    // The function when the program is one plain call on the arguments in order, or FUNCTION_NONE.
    FunctionId function;
    Type result;
    int count;
    Step steps[PROGRAM_MAX_STEPS];
    double constants[PROGRAM_MAX_CONSTANTS];
} Program;

typedef enum { TRUTH_FALSE, TRUTH_TRUE, TRUTH_UNKNOWN } Truth;
