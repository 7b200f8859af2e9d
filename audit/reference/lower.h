// Compiles an expression's syntax tree into the steps that compute its exact value.
#pragma once

#include "expr/expr.h"
#include "reference/program.h"

typedef struct {
    GArray *steps;     // of Step; never empty
    GArray *constants; // of double
    int registers;
} Listing;

Listing listing_of_expr(const Expr *expr);
// nextafter steps in `type`.
Listing listing_of_function(FunctionId function, Type type);

Code listing_code(const Listing *listing);
