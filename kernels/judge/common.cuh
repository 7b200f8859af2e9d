// What both forms of the GPU's judge use.
#pragma once

#include "gpu/judge_tile.h"

constexpr unsigned WHOLE_WARP = 0xffffffff;
constexpr unsigned WARP = 32;

// The fewer blocks a multiprocessor must hold at once, the more registers each thread gets.
#define JUDGE_KERNEL(name, resident_blocks, ...)                                                   \
    extern "C" __global__ __launch_bounds__(JUDGE_BLOCK, resident_blocks) void name(               \
        const __grid_constant__ JudgeTile tile) {                                                  \
        __VA_ARGS__(tile);                                                                         \
    }

PORTABLE unsigned lane_index() {
    return threadIdx.x % WARP;
}

// A warp takes consecutive rows, one for each lane at a time.
PORTABLE uint32_t first_row_of_warp() {
    return (blockIdx.x * JUDGE_BLOCK + threadIdx.x - lane_index()) * JUDGE_ROWS_PER_THREAD;
}

PORTABLE uint32_t end_row_of_warp(const JudgeTile &tile) {
    return min(first_row_of_warp() + WARP * JUDGE_ROWS_PER_THREAD, tile.count);
}

template <class T, class Combine>
PORTABLE T warp_reduce(T value, Combine combine) {
    for (unsigned distance = WARP / 2; distance > 0; distance /= 2)
        value = combine(value, __shfl_xor_sync(WHOLE_WARP, value, distance));
    return value;
}

#if __CUDA_ARCH__ >= 800
#define WARP_REDUCTION(name, instruction, combined)                                                \
    PORTABLE uint32_t name(uint32_t value) {                                                       \
        return instruction(WHOLE_WARP, value);                                                     \
    }
#else
#define WARP_REDUCTION(name, instruction, combined)                                                \
    PORTABLE uint32_t name(uint32_t value) {                                                       \
        return warp_reduce(value, [](uint32_t a, uint32_t b) { return combined; });                \
    }
#endif

WARP_REDUCTION(warp_max, __reduce_max_sync, max(a, b))
WARP_REDUCTION(warp_or, __reduce_or_sync, a | b)
WARP_REDUCTION(warp_count, __reduce_add_sync, a + b)

PORTABLE uint32_t warp_min(uint32_t value) {
    return ~warp_max(~value);
}

PORTABLE void atomic_add(uint64_t *sum, uint64_t value) {
    atomicAdd(reinterpret_cast<unsigned long long *>(sum), value);
}

// A stale read is safe, since the maximum only grows.
PORTABLE void atomic_raise(uint64_t *maximum, uint64_t value) {
    if (value > *maximum)
        atomicMax(reinterpret_cast<unsigned long long *>(maximum), value);
}

// In parts whose sums fit 32 bits.
PORTABLE uint64_t warp_sum(uint64_t value) {
    const uint32_t low = static_cast<uint32_t>(value);
    return warp_count(low & 0xffff) + (uint64_t{warp_count(low >> 16)} << 16) +
           (uint64_t{warp_count(value >> 32)} << 32);
}

PORTABLE void warp_add(uint64_t *sum, uint64_t value) {
    value = warp_sum(value);
    if (lane_index() == 0)
        atomic_add(sum, value);
}

PORTABLE void warp_raise(uint64_t *maximum, uint64_t value) {
    uint32_t high = warp_max(value >> 32);
    uint32_t low = warp_max(value >> 32 == high ? static_cast<uint32_t>(value) : 0);
    if (lane_index() == 0 && (high | low))
        atomicMax(reinterpret_cast<unsigned long long *>(maximum), uint64_t{high} << 32 | low);
}

// Calls `act` with the place of each bit that is set.
template <class Action>
PORTABLE void for_each_bit(uint32_t bits, Action act) {
    for (; bits; bits &= bits - 1)
        act(__ffs(bits) - 1);
}

PORTABLE void queue_doubt(Doubts *doubts, uint64_t index, int kind) {
    unsigned long long slot = atomicAdd(&doubts->count, 1);
    if (slot < DOUBT_CAPACITY)
        doubts->entries[slot] = index * DOUBT_KINDS + kind;
}

PORTABLE Estimate stored_estimate(const JudgeTile &tile, uint32_t row) {
    double2 pair = __ldcs(reinterpret_cast<const double2 *>(tile.estimates) + row);
    return {pair.x, pair.y};
}
