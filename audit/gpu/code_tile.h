// The parameter of the kernels that judge integer, bool and 8-bit floating results.
// Compiled for host and device.
#pragma once

#include "core/tally.h"

enum {
    CODE_BLOCK = 256,
    CODE_ROWS_PER_THREAD = 32, // one for each bit of a mask
};

// What the GPU has counted of one build, beside its tally.
typedef struct {
    uint64_t yardstick_nan;
    uint64_t unjudged;
} CodeCensus;

// Inputs of any domain, and one build's results.
typedef struct {
    const Domain *domain;
    Signature signature;
    int lead;
    bool has_short_key;
    uint64_t first_index;
    Batch inputs;
    const void *results;
    Limits limits;

    // The oracle: one of these, or neither for the digest alone.
    const Estimate *estimates;
    const void *yardstick;
    Type yardstick_type;

    // With an assertion: the results as its condition takes them, and the condition's values.
    double *widened;
    const Estimate *conditions;

    Tally *tally;
    Tally *asserted;
    CodeCensus *census;
    // The rows whose estimates are too vague, for the host to judge.
    uint32_t *doubt_count;
    uint32_t *doubts;
} CodeTile;
