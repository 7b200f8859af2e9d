// Chooses the inputs to try: all of a domain, a reproducible sample, and special values within its
// ranges and outside them.
#pragma once

#include "core/axis.h"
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

// Sets `batch` to the inputs from index `first` on: at most `count`, and never across two pieces.
void domain_fill(const Domain *domain, uint64_t first, size_t count, Batch *batch);

enum { MAX_SPECIALS = 24 };

// Zeros, subnormals, 1, the largest finite values, infinities and NaN, and a few plain negatives.
int special_values(Type type, uint64_t bits[MAX_SPECIALS]);

// What the axis holds of the specials, its ends, small integers and halves, and neighbours of 1,
// of 2 and of the poles: at most `capacity`, all different, the most important first.
int notable_values(const Axis *axis, uint64_t *bits, int capacity);

// An array of Input, all different: each special or negative value outside an argument's range,
// beside special and ordinary values of the others.
GArray *outside_inputs(const Domain *domain);
