// A run's tally on its way from registers, through shared memory, to device memory.
#pragma once

#include "common.cuh"

PORTABLE void warp_raise(uint64_t *maximum, uint64_t value) {
    if (!__any_sync(WHOLE_WARP, value > *maximum))
        return;
    uint32_t high = warp_max(value >> 32);
    uint32_t low = warp_max(value >> 32 == high ? static_cast<uint32_t>(value) : 0);
    if (lane_index() == 0)
        atomic_raise(maximum, uint64_t{high} << 32 | low);
}

// A lane meets its inputs in ascending order, so the first to reach a key wins the tie.
struct WorstOfLane {
    uint32_t keys[METRIC_COUNT] = {};
    uint32_t inputs[METRIC_COUNT] = {};

    __device__ __forceinline__ void raise(const QuickVerdict &verdict, uint32_t bits) {
        for (int metric = 0; metric < METRIC_COUNT; metric++) {
            inputs[metric] = verdict.keys[metric] > keys[metric] ? bits : inputs[metric];
            keys[metric] = max(keys[metric], verdict.keys[metric]);
        }
    }

    __device__ __forceinline__ void store(RunTally *run) const {
        if (!__any_sync(WHOLE_WARP, keys[METRIC_ABS]))
            return;
        for (int metric = 0; metric < METRIC_COUNT; metric++) {
            uint64_t rank = rank_of_key(static_cast<Metric>(metric), keys[metric]);
            warp_raise(&run->worst[metric], rank ? rank_in_run(rank, inputs[metric]) : 0);
        }
    }
};

// Counts go straight to shared memory, which adds up a whole warp's increments at once. A lane's
// findings are mostly of one kind, so it widens a hull only when the kind changes.
struct MarksOfLane {
    uint32_t open_mark = MARK_COUNT;
    uint32_t last_bits = 0;

    __device__ __forceinline__ static void count(RunTally *run, uint32_t mark_bit) {
        if (mark_bit)
            atomicAdd(&run->counts[31 - __clz(mark_bit)], 1);
    }

    __device__ __forceinline__ void locate(RunTally *run, uint32_t mark_bit, uint32_t bits) {
        uint32_t mark = 31 - __clz(mark_bit);
        if (mark >= LOCATED_MARK_COUNT)
            return;
        if (mark != open_mark) {
            close(run);
            atomicMax(&run->inverted_low[mark], ~bits);
            open_mark = mark;
        }
        last_bits = bits;
    }

    __device__ __forceinline__ void close(RunTally *run) const {
        if (open_mark != MARK_COUNT)
            atomicMax(&run->high[open_mark], last_bits);
    }
};

// A block gathers its warps' tallies in shared memory, to spare the run's own from contention.
// After each build's comes one for what they have in common: a digest and the worst errors.
constexpr int BOTH_BUILDS = JUDGE_BUILDS;

PORTABLE RunTally *block_tallies() {
    __shared__ RunTally tallies[JUDGE_BUILDS + 1];
    return tallies;
}

PORTABLE void open_block_tallies() {
    constexpr unsigned WORDS = (JUDGE_BUILDS + 1) * sizeof(RunTally) / sizeof(uint32_t);
    static_assert(WORDS <= JUDGE_BLOCK);
    if (threadIdx.x < WORDS)
        reinterpret_cast<uint32_t *>(block_tallies())[threadIdx.x] = 0;
    __syncthreads();
}

PORTABLE void close_block_tallies(const JudgeTile &tile) {
    __syncthreads();
    unsigned build = threadIdx.x / WARP;
    unsigned lane = lane_index();
    if (build >= tile.builds)
        return;
    const RunTally &from = block_tallies()[build];
    const RunTally &both = block_tallies()[BOTH_BUILDS];
    RunTally *run = &tile.runs[build];
    if (from.counts[lane] > 0)
        atomicAdd(&run->counts[lane], from.counts[lane]);
    if (from.counts[lane] > 0 && lane < LOCATED_MARK_COUNT) {
        atomicMax(&run->inverted_low[lane], from.inverted_low[lane]);
        atomicMax(&run->high[lane], from.high[lane]);
    }
    if (lane == 0)
        atomic_add(&run->digest, from.digest + both.digest);
    if (lane < METRIC_COUNT)
        atomic_raise(&run->worst[lane], max(from.worst[lane], both.worst[lane]));
    if (lane < 2)
        atomic_raise(&run->most_over[lane], from.most_over[lane]);
}
