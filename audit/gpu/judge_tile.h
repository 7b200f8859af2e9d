// The parameters of the judge's kernels. Compiled for host and device.
#pragma once

#include "core/census.h"
#include "core/quick_judge.h"
#include "reference/enclosure.h"

#include "abi.h"

enum {
    JUDGE_BLOCK = 256,
    JUDGE_ROWS_PER_THREAD = 32,
    JUDGE_BUILDS = 2, // judged together, against one reference
    ORACLE_BLOCK = MA_STRIP / JUDGE_ROWS_PER_THREAD,
    DIGESTS_PER_BLOCK = ORACLE_BLOCK / MA_WARP,
    ESTIMATE_ROWS_PER_THREAD = 4,
    FLOAT_BINADES = 512,
    DOUBT_CAPACITY = 1 << 22,
    DOUBT_KINDS = 2 * JUDGE_BUILDS, // each build's verdict, then the assertion on each build
};

// What the GPU's reference cannot decide, for the host to judge.
typedef struct {
    unsigned long long count;         // may pass the capacity: the rest were dropped
    uint64_t entries[DOUBT_CAPACITY]; // index in the domain * DOUBT_KINDS + kind
} Doubts;

// Inputs of any domain.
typedef struct {
    uint64_t first_index;
    uint32_t count;
    int builds;
    const Domain *domain;
    Batch inputs;
    const uint32_t *results[JUDGE_BUILDS];
    Criteria criteria[JUDGE_BUILDS];

    // The oracle: a program, or another build's results, or neither for digests alone.
    const Program *program;
    const void *oracle_results;
    Type oracle_type;
    Estimate *estimates; // where its answers wait for the judge

    Tally *tallies[JUDGE_BUILDS];
    uint64_t *censuses; // CENSUS_COUNTS for each build
    Doubts *doubts;
} JudgeTile;

// What the strips of one binade add to one build's tallies.
typedef struct {
    RunTally judged;
    RunTally asserted;
    uint64_t census[CENSUS_COUNTS];
} BinadeTally;

// The numeric limits as the sieve takes them: negative if not set, and the absolute one times 2^23.
typedef struct {
    float max[METRIC_COUNT];
    float least_excused; // infinite with only one limit
    bool are_numeric;
    bool fit; // in a float; if not, the sieve takes nothing
} SieveLimits;

// What one build's results in one strip must keep to, to be no witness and within the documented
// bound.
typedef struct {
    float most[METRIC_COUNT];
    float least_result;  // in ULP of the exact value
    float lift;          // a power of two that brings tiny values into the sieve's range
    float excess;        // of an error over the limits
    bool takes_findings; // spurious zeros and wrong signs
    bool are_zeros;      // all of the results, and there are no numeric limits
} SieveBars;

// Strips of consecutive float32 inputs, with float32 results. The results and strips of the
// oracle's build, if there is one, follow those of the builds that are judged.
typedef struct {
    uint32_t first_bits;
    uint32_t pitch; // inputs from the start of one strip to that of the next
    uint32_t count;
    int builds;
    uint64_t bits_to_index; // what an input's index in the domain exceeds its bits by
    struct ma_strip *strips[JUDGE_BUILDS + 1];
    const uint32_t *results[JUDGE_BUILDS + 1];
    Bindings arguments;
    bool fixed_subnormal; // whether any argument but the lead is
    Criteria criteria[JUDGE_BUILDS];
    SieveLimits limits;
    float slack; // in ULP: the most that an estimate which the sieve takes may be off by
    SieveBars *bars[JUDGE_BUILDS];

    const Program *program; // of the exact value, or NULL
    FunctionId function;    // its `function`
    const Program *assertion;
    Bindings assertion_arguments;

    BinadeTally *tallies; // by the sign and exponent of the lead, and then by build
    Doubts *doubts;
} StripTile;

// Settling takes few threads a long time, so the same launch sums the digests in its later blocks.
PORTABLE uint32_t settling_blocks(const StripTile *tile) {
    return (tile->count + ORACLE_BLOCK - 1) / ORACLE_BLOCK * (uint32_t)tile->builds;
}

typedef enum { TASK_STORE_ESTIMATES, TASK_SETTLE_STRIPS, TASK_JUDGE_STRIPS } OracleTask;

// Every kernel that calls the reference compiles a copy of it, so one kernel does all three tasks.
typedef struct {
    OracleTask task;
    union {
        JudgeTile rows;
        StripTile strips;
    };
} OracleTile;
