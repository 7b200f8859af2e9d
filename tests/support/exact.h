// Inputs that are hard for a reference, and the check of a cheap tier against MPFR.
#pragma once

#include "reference/reference.h"

Signature signature_of(int arity, Type arguments, Type result);

// A mix of special values, small integers, neighbours of both, moderate values and any bits.
Batch hard_batch(const Signature *signature, size_t count, GRand *random);

// Fails the test unless `cheap` is in doubt, or agrees with the settled `exact` within its slack.
void assert_covers(const char *subject, const Signature *signature, const Input *input,
                   Target cheap, Target exact);

typedef struct {
    size_t vague; // left for MPFR by the cheap tiers
    size_t unsettled;
} TierCounts;

// assert_covers() for both cheap tiers, at every input that MPFR settles.
TierCounts check_tiers(const char *subject, const Reference *reference, const Signature *signature,
                       const Batch *batch);

// The text of a random expression in x, y and z, over every function and operator.
char *random_math(GRand *random, int depth);

// Expressions that people ship, each of which the cheap tiers must settle. Ends with NULL.
extern const char *const common_expressions[];
