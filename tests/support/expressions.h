// CUDA expressions on which to compare the emulator with a GPU, and inputs for them.
#pragma once

#include "core/batch.h"

#include <glib.h>

// Every expression is the body of a function with these parameters.
#define EXPRESSION_PARAMETERS                                                                      \
    "float x, float y, float z, float w, double u, double v, __half h, int n"
Signature expression_signature(Type result);

typedef struct {
    char *text;
    Type type; // float, double, half or bfloat16
} Expression;

// Arithmetic as people write it, with calls, casts, choices and repeated parts.
Expression random_expression(GRand *random, int max_depth);

// One call of each math function, and one use of each form of the rarer instructions.
GArray *plain_calls(void);
GArray *single_instructions(void);

// Ordinary values, special ones, and those whose products underflow, overflow or cancel.
Batch expression_inputs(GRand *random, size_t rows);
