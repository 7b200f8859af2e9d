// Chooses the inputs of a domain: all of them, or a reproducible sample.
#pragma once

#include "core/domain.h"

#define DEFAULT_SAMPLES (UINT64_C(1) << 24)
#define DEFAULT_SEED UINT64_C(1)

// The most inputs that one sweep takes.
#define MAX_SWEEP_INPUTS (UINT64_C(1) << 40)

// How many inputs the axes span, as decimal digits: it can be far beyond 2^64.
char *axes_size_text(const Axis *axes, int arity);

// The same, or UINT64_MAX if it is larger.
uint64_t axes_size(const Axis *axes, int arity);

// A domain of `count` inputs, or of every input if there are no more than that. `typical` gives
// each argument's usual values, which stand in for an unbounded range when drawing by value.
// Free it with g_free().
Domain *domain_new(const Signature *signature, const Axis *axes, const Interval *typical,
                   uint64_t count, uint64_t seed);

// As above, but spread evenly over fewer than 2^64 inputs, to estimate shares of the whole.
Domain *domain_new_even(const Signature *signature, const Axis *axes, uint64_t count);
