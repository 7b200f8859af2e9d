// The parameters of the judge's kernels. Compiled for host and device.
#pragma once

#include "core/quick_judge.h"
#include "reference/program.h"

enum {
    JUDGE_BLOCK = 256,
    JUDGE_ROWS_PER_THREAD = 32,
    JUDGE_BUILDS = 2, // judged together, against one reference
    READ_AHEAD = 32,  // rows past the end of a tile that the judge may read
    ESTIMATE_ROWS_PER_THREAD = 4,
    DOUBT_CAPACITY = 1 << 22,
};

// Functions whose reference is compiled into a kernel of its own: those audited most.
#define INLINED_REFERENCES(X) X(EXP) X(LOG) X(SIN) X(COS)

// Results that the GPU's reference cannot decide, for the host to judge.
typedef struct {
    unsigned long long count;         // may pass the capacity: the rest were dropped
    uint64_t entries[DOUBT_CAPACITY]; // index in the domain * JUDGE_BUILDS + build
} Doubts;

typedef struct {
    uint64_t first_index;
    uint32_t count;
    int builds;
    const uint32_t *results[JUDGE_BUILDS];
    Criteria criteria[JUDGE_BUILDS];
    Doubts *doubts;

    // The oracle: a program, or another build's results, or neither for digests alone.
    const Program *program;
    const void *oracle_results;
    Type oracle_type;
    Estimate *estimates; // where its answers wait for a judge that does not compute them itself

    // For a run, whose lead argument counts up from `first_bits`.
    uint32_t first_bits;
    uint32_t lead_arguments; // a bit for the lead, and for each argument tied to it
    double fixed_arguments[MAX_ARGUMENTS];
    bool fixed_subnormal; // whether any other argument is
    Screen screens[JUDGE_BUILDS];
    RunTally *runs;

    // For any other inputs.
    const Domain *domain;
    Batch inputs;
    Tally *tallies[JUDGE_BUILDS];
} JudgeTile;
