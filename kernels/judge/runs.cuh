// Judges a run: float32 inputs that count up within one binade. Tallies stay in registers until
// the end, which is what makes a sweep of all 2^32 inputs take milliseconds.
#pragma once

#include "common.cuh"

// Ranks are bit patterns of positive doubles. The integer unit is the busiest here, so the
// floating-point one compares them.
struct WorstErrors {
    double ranks[METRIC_COUNT] = {};

    __device__ __forceinline__ void raise(const Verdict &verdict, uint32_t lead_bits) {
        for (int metric = 0; metric < METRIC_COUNT; metric++) {
            double rank = double_of_bits(run_rank(verdict.errors[metric], lead_bits));
            ranks[metric] = rank > ranks[metric] ? rank : ranks[metric];
        }
    }
};

// Lane k of a warp keeps the count and the hull of mark k.
struct MarkOfLane {
    uint32_t count = 0;
    uint32_t inverted_low = 0;
    uint32_t high = 0;

    __device__ __forceinline__ void add(uint32_t marks, uint32_t bits_of_lane_0) {
        uint32_t lanes = 0;
        for (uint32_t present = warp_or(marks); present; present &= present - 1) {
            uint32_t bit = present & -present;
            uint32_t marked = __ballot_sync(WHOLE_WARP, marks & bit);
            lanes = bit == MARK_BIT(lane_index()) ? marked : lanes;
        }
        if (lanes) {
            inverted_low = count ? inverted_low : ~(bits_of_lane_0 + __ffs(lanes) - 1);
            high = bits_of_lane_0 + 31 - __clz(lanes);
            count += __popc(lanes);
        }
    }

    __device__ __forceinline__ void store(RunTally *run) const {
        if (count == 0)
            return;
        atomicAdd(&run->counts[lane_index()], count);
        if (lane_index() < LOCATED_MARK_COUNT) {
            atomicMax(&run->inverted_low[lane_index()], inverted_low);
            atomicMax(&run->high[lane_index()], high);
        }
    }
};

// A block gathers its warps' tallies in shared memory, to spare the run's own from contention.
PORTABLE RunTally *open_block_tallies() {
    __shared__ RunTally block[JUDGE_BUILDS];
    static_assert(sizeof block <= JUDGE_BLOCK * sizeof(uint32_t));
    if (threadIdx.x < sizeof block / sizeof(uint32_t))
        reinterpret_cast<uint32_t *>(block)[threadIdx.x] = 0;
    __syncthreads();
    return block;
}

PORTABLE void close_block_tallies(const JudgeTile &tile, const RunTally *block) {
    __syncthreads();
    unsigned build = threadIdx.x / WARP;
    unsigned lane = lane_index();
    if (build >= tile.builds)
        return;
    const RunTally &from = block[build];
    RunTally *run = &tile.runs[build];
    unsigned located = min(lane, LOCATED_MARK_COUNT - 1);
    MarkOfLane{from.counts[lane], from.inverted_low[located], from.high[located]}.store(run);
    if (lane == 0)
        atomic_add(&run->digest, from.digest);
    if (lane < METRIC_COUNT)
        atomic_raise(&run->worst[lane], from.worst[lane]);
    if (lane < 2)
        atomic_raise(&run->most_over[lane], from.most_over[lane]);
}

PORTABLE uint64_t run_digest_term(uint32_t lead_bits, float got) {
    return mix(uint64_t{lead_bits} << 32 |
               (got != got ? type_nan_bits(TYPE_F32) : float_bits(got)));
}

template <FunctionId Function>
PORTABLE Target target_in_run(const JudgeTile &tile, uint32_t row) {
    double lead = float_of_bits(tile.first_bits + row);
    double arguments[MAX_ARGUMENTS];
    for (int a = 0; a < MAX_ARGUMENTS; a++)
        arguments[a] = tile.lead_arguments >> a & 1 ? lead : tile.fixed_arguments[a];
    if constexpr (Function == FUNCTION_NONE)
        return target_of_estimate(TYPE_F32, ask_oracle(tile, row, arguments));
    else
        return target_of_estimate(TYPE_F32, function_estimate(Function, TYPE_F32, arguments));
}

PORTABLE uint32_t judge_in_run(const JudgeTile &tile, int build, uint32_t row, const Target &target,
                               float got, WorstErrors &worst, RunTally *block) {
    uint32_t bits = tile.first_bits + row;
    Verdict verdict = judge(TYPE_F32, &tile.criteria[build], &target, got,
                            circumstances_in_run(&tile.around[build], bits));
    worst.raise(verdict, bits);
    constexpr uint32_t RARE =
        MARK_BIT(MARK_OVER_LIMIT) | MARK_BIT(MARK_OVER_DOCUMENTED) | MARK_BIT(MARK_UNSETTLED);
    if (verdict.marks & RARE) {
        if (verdict.marks & MARK_BIT(MARK_OVER_LIMIT))
            atomic_raise(&block->most_over[0], run_rank(verdict.limit_excess, bits));
        if (verdict.marks & MARK_BIT(MARK_OVER_DOCUMENTED))
            atomic_raise(&block->most_over[1], run_rank(verdict.documented_excess, bits));
        if (verdict.marks & MARK_BIT(MARK_UNSETTLED))
            queue_doubt(tile, row, build);
    }
    return verdict.marks;
}

// With one build, its results stand in for the second too, whose tally is then dropped.
template <FunctionId Function>
PORTABLE void judge_run(const JudgeTile &tile) {
    RunTally *block = open_block_tallies();
    const bool limited =
        limits_are_set(&tile.criteria[0].limits) || limits_are_set(&tile.criteria[1].limits);
    uint64_t digests[JUDGE_BUILDS] = {};
    MarkOfLane marks[JUDGE_BUILDS];
    WorstErrors worst[JUDGE_BUILDS];
    WorstErrors worst_of_both;

    const uint32_t end = end_row_of_warp(tile);
    for (uint32_t start = first_row_of_warp(); start < end; start += WARP) {
        const bool active = start + lane_index() < end;
        const uint32_t row = active ? start + lane_index() : start;
        const uint32_t bits = tile.first_bits + row;
        float got[JUDGE_BUILDS];
        for (int b = 0; b < JUDGE_BUILDS; b++)
            got[b] = float_of_bits(__ldcs(&tile.results[b][row]));
        const Target target = target_in_run<Function>(tile, row);

        uint64_t term = active ? run_digest_term(bits, got[0]) : 0;
        digests[0] += term;
        const bool agree = float_bits(got[0]) == float_bits(got[1]);
        const bool plain =
            agree && is_same_value(got[0], target.want) && is_sure(TYPE_F32, &target);
        if (__all_sync(WHOLE_WARP, plain && !limited)) {
            digests[1] += term;
            if (is_finite(target.want))
                worst_of_both.raise(judge_plain(TYPE_F32, &target), bits);
            continue;
        }
        digests[1] += active ? run_digest_term(bits, got[1]) : 0;
#pragma unroll
        for (int b = 0; b < JUDGE_BUILDS; b++) {
            uint32_t marked = 0;
            if (active && b < tile.builds)
                marked = judge_in_run(tile, b, row, target, got[b], worst[b], &block[b]);
            marks[b].add(marked, tile.first_bits + start);
        }
    }

    for (int b = 0; b < JUDGE_BUILDS; b++) {
        warp_add(&block[b].digest, digests[b]);
        marks[b].store(&block[b]);
        for (int metric = 0; metric < METRIC_COUNT; metric++) {
            auto larger = [](double x, double y) { return x > y ? x : y; };
            double rank =
                warp_reduce(larger(worst[b].ranks[metric], worst_of_both.ranks[metric]), larger);
            if (lane_index() == 0)
                atomic_raise(&block[b].worst[metric], double_bits(rank));
        }
    }
    close_block_tallies(tile, block);
}

PORTABLE void sum_run_digests(const JudgeTile &tile) {
    RunTally *block = open_block_tallies();
    for (int b = 0; b < tile.builds; b++) {
        uint64_t digest = 0;
        for (uint32_t row = first_row_of_warp() + lane_index(); row < end_row_of_warp(tile);
             row += WARP)
            digest += run_digest_term(tile.first_bits + row, float_of_bits(tile.results[b][row]));
        warp_add(&block[b].digest, digest);
    }
    close_block_tallies(tile, block);
}
