// Reads a strip, as a build's kernel left it: 4096 consecutive float32 inputs of one binade.
#pragma once

#include "common.cuh"

// Bits of a strip's `settled`.
enum { SETTLED_VERDICTS = 1, SETTLED_ASSERTION = 2 };

// Where the oracle's build is among the tile's results.
constexpr int YARDSTICK = JUDGE_BUILDS;

constexpr uint32_t LAST_ROW = MA_STRIP - 1;

PORTABLE bool has_oracle(const StripTile &tile) {
    return tile.program || tile.strips[YARDSTICK];
}

struct Pack {
    uint32_t rows[MA_PACK];
};

struct Strip {
    const StripTile &tile;
    uint32_t index;
    uint32_t first_bits;

    __device__ __forceinline__ Strip(const StripTile &tile, uint32_t index)
        : tile(tile), index(index), first_bits(tile.first_bits + index * tile.pitch) {}

    __device__ __forceinline__ ma_strip shape(int build) const {
        const uint4 words = reinterpret_cast<const uint4 *>(tile.strips[build])[index];
        return {words.x, words.y, words.z, words.w};
    }

    __device__ __forceinline__ const uint32_t *stored(int build) const {
        return tile.results[build] + index * MA_STRIP;
    }

    __device__ __forceinline__ uint32_t result(int build, uint32_t row) const {
        return result(build, shape(build), row);
    }

    __device__ __forceinline__ uint32_t result(int build, ma_strip own, uint32_t row) const {
        return own.stored >> row / MA_LINE & 1 ? stored(build)[row] : own.first + row * own.step;
    }

    __device__ __forceinline__ BinadeTally *tally(int build) const {
        return &tile.tallies[(first_bits >> 23) * JUDGE_BUILDS + build];
    }

    __device__ __forceinline__ double argument(int a, uint32_t row) const {
        return tile.arguments.inputs >> a & 1 ? float_of_bits(first_bits + row)
                                              : tile.arguments.fixed[a];
    }

    __device__ __forceinline__ Circumstances circumstances(int build, uint32_t row) const {
        return {argument(tile.criteria[build].documented.argument, row),
                tile.fixed_subnormal || bits_are_subnormal(TYPE_F32, first_bits + row)};
    }

    __device__ __forceinline__ Screen screen(int build) const {
        const Circumstances first = circumstances(build, 0);
        return screen_over(&tile.criteria[build], first.bound_argument,
                           circumstances(build, LAST_ROW).bound_argument, first.subnormal);
    }

    __device__ __forceinline__ Estimate yardstick(uint32_t row) const {
        return estimate_exact(float_of_bits(result(YARDSTICK, row)));
    }

    template <class Oracle>
    __device__ __forceinline__ Estimate estimate(uint32_t row) const {
        if (!tile.program)
            return yardstick(row);
        return Oracle::at(tile.program, tile.function, [&](int a) { return argument(a, row); });
    }

    __device__ __forceinline__ void doubt(int kind, uint32_t row) const {
        queue_doubt(tile.doubts, tile.bits_to_index + (first_bits + row), kind);
    }
};

// A block takes a strip, and each of its warps some whole lines. A lane has a pack of each.
constexpr uint32_t LINES_PER_WARP = JUDGE_ROWS_PER_THREAD / MA_PACK;

// Bit n stands for a lane's nth row.
using RowSet = uint32_t;
static_assert(JUDGE_ROWS_PER_THREAD == 32);

PORTABLE uint32_t nth_row_of_lane(uint32_t n) {
    return (threadIdx.x / WARP * LINES_PER_WARP + n / MA_PACK) * MA_LINE + lane_index() * MA_PACK +
           n % MA_PACK;
}

// Reads a lane's packs of one build, in order from `row` on.
struct Lines {
    const uint4 *memory;
    uint32_t stored;
    uint32_t expected;
    uint32_t step;

    __device__ __forceinline__ Lines(const Strip &strip, int build, ma_strip shape, uint32_t row)
        : memory(reinterpret_cast<const uint4 *>(strip.stored(build) + row)),
          stored(shape.stored >> row / MA_LINE), expected(shape.first + row * shape.step),
          step(shape.step) {}

    __device__ __forceinline__ Pack next() {
        uint4 words = {expected, expected + step, expected + 2 * step, expected + 3 * step};
        if (stored & 1)
            words = __ldg(memory);
        memory += WARP;
        stored >>= 1;
        expected += MA_LINE * step;
        return {words.x, words.y, words.z, words.w};
    }
};

// Counts rows that bear a located mark, and widens its hull to hold them.
PORTABLE void locate_inputs(RunTally *run, int mark, uint32_t count, uint32_t low, uint32_t high) {
    atomicAdd(&run->counts[mark], count);
    atomicMax(&run->inverted_low[mark], ~low);
    atomicMax(&run->high[mark], high);
}

// The whole warp calls this, each lane with its own rows.
PORTABLE void locate_rows(const Strip &strip, RunTally *run, int mark, RowSet rows) {
    if (!__any_sync(WHOLE_WARP, rows))
        return;
    const uint32_t count = warp_count(__popc(rows));
    const uint32_t low = warp_min(rows ? nth_row_of_lane(__ffs(rows) - 1) : LAST_ROW);
    const uint32_t high = warp_max(rows ? nth_row_of_lane(31 - __clz(rows)) : 0);
    if (lane_index() == 0)
        locate_inputs(run, mark, count, strip.first_bits + low, strip.first_bits + high);
}
