// Exact values, in three tiers of rising cost. A Reference is immutable and serves many threads.
#pragma once

#include "core/batch.h"
#include "core/error.h"
#include "core/target.h"
#include "expr/expr.h"
#include "reference/columns.h"

typedef struct Reference Reference;

// `function` is the double name of a function of the table in core/function.h, such as "pow".
Reference *reference_of_function(const char *function, const Signature *signature);

// `signature` has the expression's arity, and any types. The expression may be freed afterwards.
Reference *reference_of_expr(const Expr *expr, const Signature *signature);

const Signature *reference_signature(const Reference *reference);

// Tier 1, in double, for results narrower than double: fills `batch->count` values and radii.
void reference_estimate(const Reference *reference, const Batch *batch, double *values,
                        double *radii);

// The same, with what only the host does about huge angles.
void reference_estimate_with(const Reference *reference, const Batch *batch, double *values,
                             double *radii, AngleOptions angles);

// Tier 1 in the form that the GPU runs, or NULL where only the host can judge.
const Program *reference_program(const Reference *reference);

// Tier 2, without MPFR: the first tier for double results, and the second for the others.
Target reference_refine(const Reference *reference, const Input *input);

// Tier 3: MPFR with rising precision. `want` is then correctly rounded and `slack` is 0, or else
// the input is unsettled and `slack` is infinite.
Target reference_settle(const Reference *reference, const Input *input);

// Whether an expression is true, as `if` takes it, given a value for each of its names. It goes
// through the tiers itself. On the GPU, program_holds() of reference/program_run.h is the first.
Truth reference_holds(const Reference *reference, const double *values);
