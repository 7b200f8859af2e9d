// The judge's float32 shortcut as vector loops, over a few hundred rows at a time.
#pragma once

#include "core/quick_judge.h"

// Few enough that every array stays in the first-level cache.
enum { VECTOR_ROWS = 512 };

// The marks of a row that the shortcut declined. Its keys are 0.
#define DECLINED MARK_BIT(MARK_UNSETTLED)

typedef struct {
    size_t count;

    // The targets, by member.
    uint32_t want[VECTOR_ROWS];
    uint32_t exponent[VECTOR_ROWS];
    float offset[VECTOR_ROWS];
    float per_size[VECTOR_ROWS];
    uint32_t is_sure[VECTOR_ROWS];

    // The verdicts on the results judged last.
    uint32_t marks[VECTOR_ROWS];
    uint32_t keys[METRIC_COUNT][VECTOR_ROWS];
    uint32_t marks_present;
} VectorJudge;

// Takes the exact values of the rows, for every call of vector_judge_results() until the next.
void vector_judge_aim(VectorJudge *judge, const double *values, const double *radii, size_t count);

void vector_judge_results(VectorJudge *judge, const Screen *screen, const uint32_t *results);

// Tallies those verdicts, all but the digest, for ascending inputs of one binade.
void vector_judge_tally_run(const VectorJudge *judge, const uint32_t *inputs, RunTally *tally);

uint64_t run_digest(const uint32_t *inputs, const uint32_t *results, size_t count);

// screen_between(), but open wherever decline_near_limits() can take care of the limits.
Screen screen_before_limits(const Signature *signature, const Criteria *criteria, const Input *a,
                            const Input *b, bool is_run);

// Follows vector_judge_results().
void decline_near_limits(VectorJudge *judge, const Limits *limits);

// Follows that, where there are several limits. Adds the rows that one limit alone lets through to
// `excused`, by metric, and declines those of which that is not sure.
void count_excused_rows(VectorJudge *judge, const Limits *limits, uint64_t *excused);
