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

PORTABLE uint32_t warp_max(uint32_t value) {
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(WHOLE_WARP, value);
#else
    return warp_reduce(value, [](uint32_t a, uint32_t b) { return max(a, b); });
#endif
}

PORTABLE void atomic_add(uint64_t *sum, uint64_t value) {
    atomicAdd(reinterpret_cast<unsigned long long *>(sum), value);
}

// A stale read is safe, since the maximum only grows.
PORTABLE void atomic_raise(uint64_t *maximum, uint64_t value) {
    if (value > *maximum)
        atomicMax(reinterpret_cast<unsigned long long *>(maximum), value);
}

PORTABLE void warp_add(uint64_t *sum, uint64_t value) {
    value = warp_reduce(value, [](uint64_t a, uint64_t b) { return a + b; });
    if (lane_index() == 0)
        atomic_add(sum, value);
}

PORTABLE void queue_doubt(const JudgeTile &tile, uint32_t row, int build) {
    unsigned long long slot = atomicAdd(&tile.doubts->count, 1);
    if (slot < DOUBT_CAPACITY)
        tile.doubts->entries[slot] = (tile.first_index + row) * JUDGE_BUILDS + build;
}

PORTABLE double argument_in_run(const JudgeTile &tile, int argument, uint32_t lead_bits) {
    return tile.lead_arguments >> argument & 1 ? float_of_bits(lead_bits)
                                               : tile.fixed_arguments[argument];
}

PORTABLE Estimate stored_estimate(const JudgeTile &tile, uint32_t row) {
    double2 pair = __ldcs(reinterpret_cast<const double2 *>(tile.estimates) + row);
    return {pair.x, pair.y};
}
