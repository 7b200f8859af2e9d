// What an expression needs before it, to compile under both nvcc and NVRTC: types, constants and
// functions. Each prelude_add_*() adds its lines unless they are there.
#pragma once

#include "expr/expr.h"

// A named constant that an expression may use, such as M_PI.
typedef struct {
    const char *name;
    Type type;
    double value; // rounds to `type` as the constant's own digits do
} Constant;

// NULL if there is none.
const Constant *constant_find(const char *name);

// The constant that std::numeric_limits<type>::member() returns, or NULL.
const Constant *constant_of_limits(Type type, const char *member);

void prelude_add_type(GString *prelude, Type type);

// For a name of stdint.h, which NVRTC lacks.
void prelude_add_typedef(GString *prelude, const char *name, Type type);

void prelude_add_constant(GString *prelude, const Constant *constant);

// `operands` are as the user wrote them, before any conversion.
void prelude_add_call(GString *prelude, const char *name, const Callee *callee,
                      ExprNode *const *operands);
