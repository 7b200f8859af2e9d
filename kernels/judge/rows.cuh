// Judges the rows of a strip that the sieve left, one at a time: by the float32 shortcut if it is
// sure, and by the whole judge if not or under limits.
#pragma once

#include "strip.cuh"

// The three metrics, then the excess over the limits and over the documented bound.
constexpr int WITNESS_KINDS = METRIC_COUNT + 2;

PORTABLE uint64_t &witness_of(RunTally &run, int kind) {
    return kind < METRIC_COUNT ? run.worst[kind] : run.most_over[kind - METRIC_COUNT];
}

struct RowVerdict {
    uint32_t marks;
    uint32_t census;               // a bit for each count
    uint64_t ranks[WITNESS_KINDS]; // 0 where the row does not compete
};

PORTABLE RowVerdict judge_row(const Strip &strip, int build, const Screen &screen, uint32_t row,
                              uint32_t bits, Estimate estimate) {
    const bool has_yardstick = !strip.tile.program;
    const QuickTarget rounded = quick_target(estimate);
    bits = canonical(bits);
    const QuickVerdict quick =
        quick_judge(&rounded, bits, quick_kind(&rounded, bits), both_are_finite(&rounded, bits));
    const bool is_quick = passes_screen(&screen, &quick);
    RowVerdict verdict = {quick.marks,
                          has_yardstick && rounded.want == INT32_MAX ? census_of_nan(0) : 0};
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        verdict.ranks[metric] = rank_of_key(Metric(metric), quick.keys[metric]);
    if (is_quick && screen.is_open)
        return verdict;
    const Criteria &criteria = strip.tile.criteria[build];
    const Target target = target_of_estimate(TYPE_F32, estimate);
    const double got = float_of_bits(bits);
    const Verdict full = judge(TYPE_F32, &criteria, &target, got, strip.circumstances(build, row));
    verdict.census =
        census_of_result(TYPE_F32, &criteria.limits, &target, got, full.marks, has_yardstick);
    // As on the host, limits that a result meets do not change its rank.
    if (is_quick && full.marks == quick.marks)
        return verdict;
    auto rank = [](bool competes, double error) { return competes ? error_rank(error) : 0; };
    return {full.marks,
            verdict.census,
            {rank(full.errors[METRIC_ULP] >= 0, full.errors[METRIC_ULP]),
             rank(full.errors[METRIC_ABS] >= 0, full.errors[METRIC_ABS]),
             rank(full.errors[METRIC_REL] >= 0, full.errors[METRIC_REL]),
             rank(full.marks & MARK_BIT(MARK_OVER_LIMIT), full.limit_excess),
             rank(full.marks & MARK_BIT(MARK_OVER_DOCUMENTED), full.documented_excess)}};
}

// A warp's counts gather in shared memory, which adds up the increments of all lanes at once.
struct WarpCounts {
    uint32_t marks[MARK_COUNT];
    uint32_t census[CENSUS_COUNTS];
};

// The whole warp calls this. Each lane goes through its own rows, since they are seldom those of
// its neighbours.
PORTABLE void judge_rows_left(const Strip &strip, int build, RowSet left, const Estimate *estimates,
                              WarpCounts *counts) {
    const Screen screen = strip.screen(build);
    const ma_strip shape = strip.shape(build);
    // An exact result counts for nothing, unless it is exempt, a yardstick's NaN or a first
    // witness.
    const bool skips_exact = !strip.tile.criteria[build].limits.allows_subnormal_input ||
                             !strip.circumstances(build, LAST_ROW).subnormal;
    const float *most = strip.tile.bars[build][strip.index].most;
    const bool has_witnesses =
        most[METRIC_ULP] >= 0 && most[METRIC_ABS] >= 0 && most[METRIC_REL] >= 0;
    uint64_t best[WITNESS_KINDS] = {};
    uint32_t located = 0;
    RowSet marked[LOCATED_MARK_COUNT] = {};
    for_each_bit(left, [&](int n) {
        const uint32_t row = nth_row_of_lane(n);
        const uint32_t got = strip.result(build, shape, row);
        const Estimate estimate = estimates[n];
        if (skips_exact && estimate.radius == 0 &&
            is_same_value(estimate.value, float_of_bits(got)) &&
            (estimate.value == estimate.value || strip.tile.program) &&
            (has_witnesses || !is_finite_float(got)))
            return;
        const RowVerdict verdict = judge_row(strip, build, screen, row, got, estimate);
        if (verdict.marks == MARK_BIT(MARK_UNSETTLED))
            strip.doubt(build, row);
        for_each_bit(verdict.marks, [&](int mark) {
            if (mark >= LOCATED_MARK_COUNT)
                atomicAdd(&counts->marks[mark], 1);
            else
                marked[mark] |= RowSet{1} << n;
        });
        located |= verdict.marks % MARK_BIT(LOCATED_MARK_COUNT);
        for_each_bit(verdict.census, [&](int count) { atomicAdd(&counts->census[count], 1); });
        for (int w = 0; w < WITNESS_KINDS; w++)
            if (verdict.ranks[w])
                best[w] = max(best[w], rank_in_run(verdict.ranks[w], strip.first_bits + row));
    });
    RunTally *run = &strip.tally(build)->judged;
    for_each_bit(warp_or(located), [&](int mark) { locate_rows(strip, run, mark, marked[mark]); });
    for (int w = 0; w < WITNESS_KINDS; w++)
        warp_raise(&witness_of(*run, w), best[w]);
}
