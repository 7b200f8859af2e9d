// C++'s rules for the types of an expression, and for what it computes on constants.
#pragma once

#include "expr/expr.h"

// Given a node's callee and operands, sets its type and converts constant operands as the compiler
// does. A conversion of a constant, or integer arithmetic on constants, becomes a constant.
bool node_set_type(const Expr *expr, ExprNode *node, GError **error);

// The same for one of << >> & | ^ ~, whose operands must be integer constants.
bool node_resolve_bitwise(const Expr *expr, ExprNode *node, char sign, GError **error);
