// Inputs that are hard for a reference, and the check of a cheap tier against MPFR.
#pragma once

#include "reference/reference.h"

Signature signature_of(int arity, Type arguments, Type result);

// A mix of special values, small integers, neighbours of both, moderate values and any bits.
Batch hard_batch(const Signature *signature, size_t count, GRand *random);

// Fails the test unless `cheap` is in doubt, or agrees with the settled `exact` within its slack.
void assert_covers(const char *subject, const Signature *signature, const Input *input,
                   Target cheap, Target exact);
