// The lines that an expression needs before it, to compile under both nvcc and NVRTC.
// Each function adds its lines unless they are there.
#pragma once

#include "expr/constants.h"
#include "expr/expr.h"

void prelude_add_type(GString *prelude, Type type);

// For a name of stdint.h, which NVRTC lacks.
void prelude_add_typedef(GString *prelude, const char *name, Type type);

void prelude_add_constant(GString *prelude, const Constant *constant);

// `operands` are as the user wrote them, before any conversion.
void prelude_add_call(GString *prelude, const char *name, const Callee *callee,
                      ExprNode *const *operands);
