#include "sweep/vector_judge.h"

#include <glib.h>

VECTORIZED uint64_t run_digest(const uint32_t *inputs, const uint32_t *results, size_t count) {
    uint64_t digest = 0;
    for (size_t row = 0; row < count; row++)
        digest += mix((uint64_t)inputs[row] << 32 | canonical(results[row]));
    return digest;
}

VECTORIZED void vector_judge_aim(VectorJudge *judge, const double *values, const double *radii,
                                 size_t count) {
    judge->count = count;
#pragma GCC ivdep
    for (size_t row = 0; row < count; row++) {
        QuickTarget target = quick_target((Estimate){values[row], radii[row]});
        judge->want[row] = target.want;
        judge->exponent[row] = target.exponent;
        judge->offset[row] = target.offset;
        judge->per_size[row] = target.per_size;
        judge->is_sure[row] = target.is_sure;
    }
}

PORTABLE QuickTarget target_at(const VectorJudge *judge, size_t row) {
    return (QuickTarget){judge->want[row], judge->exponent[row], judge->offset[row],
                         judge->per_size[row], judge->is_sure[row] != 0};
}

PORTABLE void store_verdict(VectorJudge *judge, size_t row, const QuickVerdict *verdict,
                            bool taken) {
    judge->marks[row] = taken ? verdict->marks : DECLINED;
    judge->keys[METRIC_ULP][row] = taken ? verdict->keys[METRIC_ULP] : 0;
    judge->keys[METRIC_ABS][row] = taken ? verdict->keys[METRIC_ABS] : 0;
    judge->keys[METRIC_REL][row] = taken ? verdict->keys[METRIC_REL] : 0;
}

VECTORIZED void vector_judge_results(VectorJudge *judge, const Screen *screen,
                                     const uint32_t *results) {
    const size_t count = judge->count;
    const Screen held = *screen;
    uint32_t present = 0;
    if (!held.is_open) {
        for (size_t row = 0; row < count; row++)
            store_verdict(judge, row, &(QuickVerdict){0}, false);
        judge->marks_present = DECLINED;
        return;
    }
    // Over most of a domain a build is correctly rounded, and there the loop is a short one.
    if (memcmp(results, judge->want, count * sizeof *results) == 0) {
        for (size_t row = 0; row < count; row++) {
            QuickTarget target = target_at(judge, row);
            QuickVerdict verdict = quick_judge_plain(&target);
            store_verdict(judge, row, &verdict, verdict.is_sure);
            present |= judge->marks[row];
        }
    } else {
#pragma GCC ivdep
        for (size_t row = 0; row < count; row++) {
            QuickTarget target = target_at(judge, row);
            uint32_t got = canonical(results[row]);
            QuickVerdict verdict =
                quick_judge(&target, got, quick_kind(&target, got), both_are_finite(&target, got));
            store_verdict(judge, row, &verdict, passes_screen(&held, &verdict));
            present |= judge->marks[row];
        }
    }
    judge->marks_present = present;
}

PORTABLE uint64_t worst_in_run(Metric metric, const uint32_t *keys, const uint32_t *inputs,
                               size_t count) {
    uint32_t worst = 0;
    for (size_t row = 0; row < count; row++)
        worst = MAX(worst, keys[row]);
    if (worst == 0)
        return 0;
    uint32_t lowest = UINT32_MAX;
    for (size_t row = 0; row < count; row++)
        lowest = MIN(lowest, inputs[row] | -(uint32_t)(keys[row] != worst));
    return rank_in_run(rank_of_key(metric, worst), lowest);
}

VECTORIZED void vector_judge_tally_run(const VectorJudge *judge, const uint32_t *inputs,
                                       RunTally *tally) {
    *tally = (RunTally){0};
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        tally->worst[metric] =
            worst_in_run((Metric)metric, judge->keys[metric], inputs, judge->count);
    for (uint32_t left = judge->marks_present; left; left &= left - 1) {
        int mark = __builtin_ctz(left);
        uint32_t count = 0;
        for (size_t row = 0; row < judge->count; row++)
            count += judge->marks[row] == MARK_BIT(mark);
        tally->counts[mark] = count;
        if (mark >= KIND_COUNT)
            continue;
        size_t first = 0;
        size_t last = judge->count - 1;
        while (judge->marks[first] != MARK_BIT(mark))
            first++;
        while (judge->marks[last] != MARK_BIT(mark))
            last--;
        tally->inverted_low[mark] = ~inputs[first];
        tally->high[mark] = inputs[last];
    }
}
