// The judge as vector loops, over float32 results for ascending inputs of one binade.
#pragma once

#include "core/tally.h"

enum { RUN_ROWS = 512 };

typedef struct {
    const Domain *domain;
    const Batch *rows;

    // The targets, by member, and each one's `want` as the bits of a plain result.
    double want[RUN_ROWS];
    double ulp[RUN_ROWS];
    double offset[RUN_ROWS];
    double slack[RUN_ROWS];
    uint32_t plain_bits[RUN_ROWS];

    // Of the results judged last.
    uint32_t marks[RUN_ROWS];
    bool was_plain; // all of them, so that no criteria could have changed the tally
} RunJudge;

// Takes the exact values of the rows, for every call of run_judge_results() until the next.
void run_judge_aim(RunJudge *judge, const Domain *domain, const Batch *rows, const double *values,
                   const double *radii);

// Sets all of `tally` but the digest. Rows that it leaves undecided are marked MARK_UNSETTLED.
void run_judge_results(RunJudge *judge, const Criteria *criteria, const uint32_t *results,
                       RunTally *tally);

uint64_t run_digest(const uint32_t *inputs, const uint32_t *results, size_t count);
