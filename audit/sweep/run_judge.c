#include "sweep/run_judge.h"

#include <glib.h>

// A NaN that no result is taken as, since they all become type_nan_bits().
#define NEVER_PLAIN UINT32_C(0xffffffff)

PORTABLE uint32_t canonical(uint32_t bits) {
    return (int32_t)(bits & 0x7fffffff) > 0x7f800000 ? 0x7fffffff : bits;
}

VECTORIZED uint64_t run_digest(const uint32_t *inputs, const uint32_t *results, size_t count) {
    uint64_t digest = 0;
    for (size_t row = 0; row < count; row++)
        digest += mix((uint64_t)inputs[row] << 32 | canonical(results[row]));
    return digest;
}

VECTORIZED void run_judge_aim(RunJudge *judge, const Domain *domain, const Batch *rows,
                              const double *values, const double *radii) {
    judge->domain = domain;
    judge->rows = rows;
    size_t count = rows->count;
#pragma omp simd
    for (size_t row = 0; row < count; row++) {
        Target target = target_of_estimate(TYPE_F32, (Estimate){values[row], radii[row]});
        judge->want[row] = target.want;
        judge->ulp[row] = target.ulp;
        judge->offset[row] = target.offset;
        judge->slack[row] = target.slack;
        float want = is_sure(TYPE_F32, &target) ? (float)values[row] : 0;
        judge->plain_bits[row] =
            is_sure(TYPE_F32, &target) ? canonical(float_bits(want)) : NEVER_PLAIN;
    }
}

PORTABLE Target target_at(const RunJudge *judge, size_t row) {
    return (Target){judge->want[row], judge->ulp[row], judge->offset[row], judge->slack[row]};
}

// Ranks are bit patterns of positive doubles, which vector units compare more cheaply as doubles.
PORTABLE double rank_as_double(double error, uint32_t lead_bits) {
    return error >= 0 ? double_of_bits(run_rank(error, lead_bits)) : 0;
}

// Ranks the errors of the plain rows, and marks the others as unsettled. Returns their number.
PORTABLE uint32_t rank_plain_rows(RunJudge *judge, const uint32_t *results, RunTally *tally) {
    const uint32_t *lead = judge->rows->columns[judge->domain->lead];
    size_t count = judge->rows->count;
    uint32_t others = 0;
    uint32_t finite = 0;
    for (size_t row = 0; row < count; row++) {
        bool plain = canonical(results[row]) == judge->plain_bits[row];
        judge->marks[row] = plain ? 0 : MARK_BIT(MARK_UNSETTLED);
        others += !plain;
        finite += plain & ((results[row] & 0x7f800000) != 0x7f800000);
    }
    if (finite == 0)
        return others;
    double ulp = 0;
    double abs = 0;
    double rel = 0;
#pragma omp simd reduction(max : ulp, abs, rel)
    for (size_t row = 0; row < count; row++) {
        Target target = target_at(judge, row);
        Verdict verdict = judge_plain(TYPE_F32, &target);
        double weight = judge->marks[row] == 0 ? 1 : 0;
        ulp = MAX(ulp, rank_as_double(verdict.errors[METRIC_ULP], lead[row]) * weight);
        abs = MAX(abs, rank_as_double(verdict.errors[METRIC_ABS], lead[row]) * weight);
        rel = MAX(rel, rank_as_double(verdict.errors[METRIC_REL], lead[row]) * weight);
    }
    tally->worst[METRIC_ULP] = double_bits(ulp);
    tally->worst[METRIC_ABS] = double_bits(abs);
    tally->worst[METRIC_REL] = double_bits(rel);
    return others;
}

PORTABLE void raise_rank(uint64_t *rank, double error, uint32_t lead_bits) {
    *rank = MAX(*rank, error >= 0 ? run_rank(error, lead_bits) : 0);
}

PORTABLE void add_verdict(RunTally *tally, const Verdict *verdict, uint32_t lead_bits) {
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        raise_rank(&tally->worst[metric], verdict->errors[metric], lead_bits);
    for (uint32_t marks = verdict->marks; marks; marks &= marks - 1) {
        int mark = __builtin_ctz(marks);
        tally->counts[mark]++;
        if (mark >= MARK_UNSETTLED)
            continue;
        tally->inverted_low[mark] = MAX(tally->inverted_low[mark], ~lead_bits);
        tally->high[mark] = lead_bits;
        if (mark == MARK_OVER_LIMIT)
            raise_rank(&tally->most_over[0], verdict->limit_excess, lead_bits);
        if (mark == MARK_OVER_DOCUMENTED)
            raise_rank(&tally->most_over[1], verdict->documented_excess, lead_bits);
    }
}

VECTORIZED void run_judge_results(RunJudge *self, const Criteria *criteria, const uint32_t *results,
                                  RunTally *tally) {
    *tally = (RunTally){0};
    bool limited = limits_are_set(&criteria->limits);
    self->was_plain = !limited && rank_plain_rows(self, results, tally) == 0;
    if (self->was_plain)
        return;

    const Domain *domain = self->domain;
    const uint32_t *lead = self->rows->columns[domain->lead];
    Input member = batch_get(&domain->signature, self->rows, 0);
    RunCircumstances around = run_circumstances_of(domain, criteria, &member);
    for (size_t row = 0; row < self->rows->count; row++) {
        if (!limited && self->marks[row] == 0)
            continue;
        Target target = target_at(self, row);
        Verdict verdict = judge(TYPE_F32, criteria, &target, float_of_bits(results[row]),
                                circumstances_in_run(&around, lead[row]));
        self->marks[row] = verdict.marks;
        add_verdict(tally, &verdict, lead[row]);
    }
}
