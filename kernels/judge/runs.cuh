// Judges a run: float32 inputs that count up within one binade. Tallies stay in registers until
// the end, which is what makes a sweep of all 2^32 inputs take milliseconds.
#pragma once

#include "reference/estimate.h"
#include "run_tally.cuh"

// An oracle gives the estimate at the lead's bits. There is a kernel for each of these types.
template <FunctionId Function>
struct InlinedFunction {
    PORTABLE Estimate at(const JudgeTile &tile, uint32_t bits) {
        const double arguments[MAX_FUNCTION_ARITY] = {float_of_bits(bits)};
        return function_estimate(Function, TYPE_F32, arguments);
    }
};

struct StoredEstimates {
    PORTABLE Estimate at(const JudgeTile &tile, uint32_t bits) {
        return stored_estimate(tile, bits - tile.first_bits);
    }
};

// Bit n stands for a lane's nth row.
using RowSet = uint32_t;
static_assert(JUDGE_ROWS_PER_THREAD == 32);

// One lane's tally of one build, by the judge's shortcut.
struct LaneTally {
    uint64_t digest = 0;
    WorstOfLane worst;
    MarksOfLane marks;
    RowSet declined = 0;

    __device__ __forceinline__ void take(const Screen &screen, RunTally *run, RowSet row,
                                         uint32_t bits, const QuickVerdict &verdict) {
        if (!passes_screen(&screen, &verdict)) {
            declined |= row;
            return;
        }
        worst.raise(verdict, bits);
        marks.count(run, verdict.marks);
        if (verdict.marks & KIND_BITS)
            marks.locate(run, verdict.marks, bits);
    }

    // Neighbouring inputs behave alike, so a vote picks code in which the answer is folded.
    __device__ __forceinline__ void add(const Screen &screen, RunTally *run, RowSet row,
                                        uint32_t bits, const QuickTarget &target, uint32_t got) {
        const float product =
            float_of_bits(got) * copysignf(scale_of(target.exponent), float_of_bits(target.want));
        const bool ordinary = (product > 0) & (product < INFINITY) & is_normal_float(target.want);
        if (__all_sync(WHOLE_WARP, (got == target.want) & target.is_sure)) {
            worst.raise(quick_judge_plain(&target), bits);
        } else if (__all_sync(WHOLE_WARP, ordinary)) {
            take(screen, run, row, bits, quick_judge(&target, got, 0, true));
        } else if (__all_sync(WHOLE_WARP,
                              (float_of_bits(got) == 0) & is_normal_float(target.want))) {
            take(screen, run, row, bits,
                 quick_judge(&target, got, MARK_BIT(MARK_SPURIOUS_ZERO), true));
        } else {
            got = canonical(got);
            take(
                screen, run, row, bits,
                quick_judge(&target, got, quick_kind(&target, got), both_are_finite(&target, got)));
        }
        digest += run_digest_term(bits, got);
    }
};

PORTABLE void prefetch(const uint32_t *line) {
    asm volatile("prefetch.global.L2 [%0];" : : "l"(line));
}

// Over most of a domain both builds are correctly rounded, and one tally serves the two. This takes
// the warp's rows for as long as that holds, several at a time, and returns how many each lane
// took.
template <class Oracle>
PORTABLE int judge_while_plain(const JudgeTile &tile) {
    constexpr int AT_ONCE = 4;
    const uint32_t first_row = first_row_of_warp() + lane_index();
    uint64_t digest = 0;
    WorstOfLane worst;
    int taken = 0;
#pragma unroll 1
    for (; taken < JUDGE_ROWS_PER_THREAD; taken += AT_ONCE) {
        const uint32_t row = first_row + taken * WARP;
        uint32_t got[AT_ONCE];
        bool agree = true;
        for (int n = 0; n < AT_ONCE; n++) {
            got[n] = __ldg(tile.results[0] + row + n * WARP);
            agree &= got[n] == __ldg(tile.results[1] + row + n * WARP);
        }
        if (!__all_sync(WHOLE_WARP, agree))
            break;
        const uint32_t bits = tile.first_bits + row;
        Estimate estimates[AT_ONCE];
        bool plain = true;
        bool off_the_scale = true;
#pragma unroll
        for (int n = 0; n < AT_ONCE; n++) {
            estimates[n] = Oracle::at(tile, bits + n * WARP);
            plain &= got[n] == canonical(float_bits(static_cast<float>(estimates[n].value)));
            off_the_scale &= is_off_the_scale(estimates[n]);
        }
        if (__all_sync(WHOLE_WARP, plain & off_the_scale)) {
            for (int n = 0; worst.keys[METRIC_ULP] == 0 && n < AT_ONCE; n++)
                if (is_finite_float(got[n]))
                    worst.raise({0, {1, 1, 1}}, bits + n * WARP);
        } else {
            QuickTarget targets[AT_ONCE];
            for (int n = 0; n < AT_ONCE; n++) {
                targets[n] = quick_target(estimates[n]);
                plain &= targets[n].is_sure & is_finite_float(got[n]);
            }
            if (!__all_sync(WHOLE_WARP, plain))
                break;
            for (int n = 0; n < AT_ONCE; n++)
                worst.raise(verdict_of_error(&targets[n], fabsf(targets[n].offset), true, true),
                            bits + n * WARP);
        }
        for (int n = 0; n < AT_ONCE; n++)
            digest += run_digest_term(bits + n * WARP, got[n]);
    }
    if (taken > 0) {
        warp_add(&block_tallies()[BOTH_BUILDS].digest, digest);
        worst.store(&block_tallies()[BOTH_BUILDS]);
    }
    return taken;
}

// Takes each lane's rows from the `first` on, and gives those that the shortcut declined.
template <class Oracle>
PORTABLE void judge_quickly(const JudgeTile &tile, int first, RowSet declined[JUDGE_BUILDS]) {
    LaneTally tallies[JUDGE_BUILDS];
    const uint32_t first_row = first_row_of_warp() + lane_index() + first * WARP;
    const uint32_t *results = tile.results[0] + first_row;
    const ptrdiff_t to_second = tile.results[1] - tile.results[0];
    // The loop is too short to hide a load behind, so it reads ahead; the tile has room for that.
    uint32_t next[] = {__ldg(results), __ldg(results + to_second)};
    uint32_t bits = tile.first_bits + first_row;
#pragma unroll 1
    for (RowSet nth = RowSet{1} << first; nth != 0; nth <<= 1, bits += WARP) {
        const uint32_t got[] = {next[0], next[1]};
        results += WARP;
        next[0] = __ldg(results);
        next[1] = __ldg(results + to_second);
        const QuickTarget target = quick_target(Oracle::at(tile, bits));
#pragma unroll
        for (int b = 0; b < JUDGE_BUILDS; b++)
            tallies[b].add(tile.screens[b], &block_tallies()[b], nth, bits, target, got[b]);
    }
#pragma unroll
    for (int b = 0; b < JUDGE_BUILDS; b++) {
        RunTally *run = &block_tallies()[b];
        warp_add(&run->digest, tallies[b].digest);
        tallies[b].marks.close(run);
        tallies[b].worst.store(run);
        declined[b] = tallies[b].declined;
    }
}

// The whole warp calls this, and the lanes for which `judged` is set have their result judged.
PORTABLE void judge_in_full(const JudgeTile &tile, int build, bool judged, uint32_t row,
                            const Target &target, MarksOfLane &marks) {
    const uint32_t bits = tile.first_bits + row;
    const Criteria &criteria = tile.criteria[build];
    RunTally *run = &block_tallies()[build];
    Verdict verdict = {0, {NOT_COVERED, NOT_COVERED, NOT_COVERED}};
    if (judged) {
        Circumstances input = {argument_in_run(tile, criteria.documented.argument, bits),
                               tile.fixed_subnormal || bits_are_subnormal(TYPE_F32, bits)};
        verdict =
            judge(TYPE_F32, &criteria, &target, float_of_bits(tile.results[build][row]), input);
    }
    if (verdict.marks == MARK_BIT(MARK_UNSETTLED))
        queue_doubt(tile, row, build);
    for (uint32_t left = verdict.marks; left; left &= left - 1) {
        marks.count(run, left & -left);
        marks.locate(run, left & -left, bits);
    }
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        warp_raise(&run->worst[metric], run_rank(verdict.errors[metric], bits));
    auto excess_rank = [&](Mark mark, double excess) {
        return verdict.marks & MARK_BIT(mark) ? run_rank(excess, bits) : 0;
    };
    warp_raise(&run->most_over[0], excess_rank(MARK_OVER_LIMIT, verdict.limit_excess));
    warp_raise(&run->most_over[1], excess_rank(MARK_OVER_DOCUMENTED, verdict.documented_excess));
}

// It comes after the shortcut's loop, so that the two do not compete for registers.
template <class Oracle>
PORTABLE void judge_declined(const JudgeTile &tile, const RowSet declined[JUDGE_BUILDS]) {
    if (!__any_sync(WHOLE_WARP, declined[0] | declined[1]))
        return;
    MarksOfLane marks[JUDGE_BUILDS];
    uint32_t row = first_row_of_warp() + lane_index();
#pragma unroll 1
    for (RowSet nth = 1; nth != 0; nth <<= 1, row += WARP) {
        const RowSet wanted = row < tile.count ? nth : 0;
        if (!__any_sync(WHOLE_WARP, (declined[0] | declined[1]) & wanted))
            continue;
        const uint32_t bits = tile.first_bits + min(row, tile.count - 1);
        const Target target = target_of_estimate(TYPE_F32, Oracle::at(tile, bits));
#pragma unroll
        for (int b = 0; b < JUDGE_BUILDS; b++)
            if (b < tile.builds)
                judge_in_full(tile, b, declined[b] & wanted, row, target, marks[b]);
    }
    for (int b = 0; b < JUDGE_BUILDS; b++)
        marks[b].close(&block_tallies()[b]);
}

PORTABLE void add_digests(const JudgeTile &tile) {
    for (int b = 0; b < tile.builds; b++) {
        uint64_t digest = 0;
        for (uint32_t row = first_row_of_warp() + lane_index(); row < end_row_of_warp(tile);
             row += WARP)
            digest += run_digest_term(tile.first_bits + row, canonical(tile.results[b][row]));
        warp_add(&block_tallies()[b].digest, digest);
    }
}

// With one build, its results stand in for the second too, whose tally is then dropped.
template <class Oracle>
PORTABLE void judge_run(const JudgeTile &tile) {
    open_block_tallies();
    RowSet declined[JUDGE_BUILDS] = {};
    const bool is_full = (blockIdx.x + 1) * JUDGE_BLOCK * JUDGE_ROWS_PER_THREAD <= tile.count;
    if (is_full && tile.screens[0].is_open && tile.screens[1].is_open) {
        for (int b = 0; b < JUDGE_BUILDS; b++)
            prefetch(tile.results[b] + first_row_of_warp() + lane_index() * WARP);
        // The vote tells the compiler that the whole warp goes the same way.
        const int taken = warp_max(judge_while_plain<Oracle>(tile));
        if (taken < JUDGE_ROWS_PER_THREAD)
            judge_quickly<Oracle>(tile, taken, declined);
    } else {
        declined[0] = declined[1] = ~RowSet{};
        add_digests(tile);
    }
    judge_declined<Oracle>(tile, declined);
    close_block_tallies(tile);
}

PORTABLE void sum_run_digests(const JudgeTile &tile) {
    open_block_tallies();
    add_digests(tile);
    close_block_tallies(tile);
}
