// Takes a warp's lines of a strip through the reference, the sieve and the judge.
#pragma once

#include "reference/estimate.h"
#include "rows.cuh"
#include "sieve.cuh"

// Functions whose reference is compiled into the loop, beside sine and cosine. Where the sieve
// takes their value, it is within the tile's slack.
#define INLINED_REFERENCES(X) X(EXP) X(EXP2) X(LOG) X(LOG2) X(TAN) X(TANH) X(SQRT) X(RCP)

// Gives the values of a pack without calling the oracle, where the strip allows that.
struct InlinedReference {
    FunctionId function = FUNCTION_NONE;
    double phase;
    double inverse_pi[2];

    __device__ __forceinline__ explicit InlinedReference(const Strip &strip) {
        const double first = float_of_bits(strip.first_bits);
        if (!is_finite(first) || is_trivial(strip.tile.function, first) ||
            is_trivial(strip.tile.function, float_of_bits(strip.first_bits + LAST_ROW)))
            return;
        switch (strip.tile.function) {
#define INLINED_LABEL(name) case FUNCTION_##name:
            INLINED_REFERENCES(INLINED_LABEL)
            function = strip.tile.function;
            break;
        case FUNCTION_SIN:
        case FUNCTION_COS:
            // From here on the estimates hold no value back but 1, which the sieve leaves.
            function = fabs(first) >= 0x1p-20 ? FUNCTION_SIN : FUNCTION_NONE;
            phase = strip.tile.function == FUNCTION_COS ? 0.5 : 0;
            inverse_pi[0] = inverse_pi_high[inverse_pi_row(first)];
            inverse_pi[1] = inverse_pi_low[inverse_pi_row(first)];
            break;
        default:
            break;
        }
    }

    __device__ __forceinline__ void give_sines(uint32_t bits, double *values) const {
        for (int i = 0; i < MA_PACK; i++)
            values[i] = sin_by_row(float_of_bits(bits + i), phase, inverse_pi[0], inverse_pi[1]);
    }

    // Returns whether it has given them.
    __device__ __forceinline__ bool give(uint32_t bits, double *values) const {
        if (function == FUNCTION_NONE)
            return false;
        if (function == FUNCTION_SIN) {
            give_sines(bits, values);
            return true;
        }
#define INLINED_CASE(name)                                                                         \
    if (function == FUNCTION_##name) {                                                             \
        for (int i = 0; i < MA_PACK; i++) {                                                        \
            const double arguments[MAX_FUNCTION_ARITY] = {float_of_bits(bits + i)};                \
            values[i] = kernel_estimate(FUNCTION_##name, arguments).value;                         \
        }                                                                                          \
        return true;                                                                               \
    }
        INLINED_REFERENCES(INLINED_CASE)
        return false;
    }
};

PORTABLE WarpCounts *warp_counts(int build) {
    __shared__ WarpCounts counts[ORACLE_BLOCK / WARP][JUDGE_BUILDS];
    return &counts[threadIdx.x / WARP][build];
}

PORTABLE void store_counts(const Strip &strip, int build) {
    __syncwarp();
    const unsigned lane = lane_index();
    if (const uint32_t count = warp_counts(build)->marks[lane])
        atomicAdd(&strip.tally(build)->judged.counts[lane], count);
    if (lane < CENSUS_COUNTS && warp_counts(build)->census[lane])
        atomic_add(&strip.tally(build)->census[lane], warp_counts(build)->census[lane]);
}

// Sifts the builds that are open, and gives the rows that each has left. `give(n, row, values)`
// gives the exact values of the pack that begins with the lane's nth row, or 0 for those that are
// vague. If `IsBare`, there are no numeric limits and nothing is lifted.
template <bool IsBare, class Values>
PORTABLE void sift_lines(const Strip &strip, const ma_strip *shapes, const bool *is_open,
                         RowSet *left, Values give) {
    LaneSieve sieves[JUDGE_BUILDS];
    SieveBars bars[JUDGE_BUILDS];
    for (int b = 0; b < JUDGE_BUILDS; b++)
        if (is_open[b])
            bars[b] = strip.tile.bars[b][strip.index];
    const bool lifts = !IsBare && lift_of(strip) != 1;
    const bool is_limited = !IsBare && strip.tile.limits.are_numeric;
    uint32_t row = nth_row_of_lane(0);
    Lines lines[] = {Lines(strip, 0, shapes[0], row), Lines(strip, 1, shapes[1], row)};
#pragma unroll 1
    for (uint32_t n = 0; n < JUDGE_ROWS_PER_THREAD; n += MA_PACK, row += MA_LINE) {
        Pack got[] = {lines[0].next(), lines[1].next()};
        double values[MA_PACK];
        give(n, row, values);
        if (lifts)
            lift_pack(values, got);
        ScaledTarget targets[MA_PACK];
        for (int i = 0; i < MA_PACK; i++)
            targets[i] = ScaledTarget::at(values[i]);
#pragma unroll
        for (int b = 0; b < JUDGE_BUILDS; b++)
            if (is_open[b] && bars[b].are_zeros)
                sieves[b].sift_zeros(bars[b], targets);
            else if (is_open[b])
                sieves[b].sift(strip.tile, is_limited, bars[b], targets, got[b],
                               warp_counts(b)->marks + MARK_FIRST_BIN);
    }
    __syncwarp();
    for (int b = 0; b < JUDGE_BUILDS; b++) {
        warp_counts(b)->marks[MARK_FIRST_BIN - 1] = 0;
        left[b] = is_open[b] ? sieves[b].close(strip, is_limited, strip.tally(b)) : 0;
    }
    __syncwarp();
}

template <class Oracle>
PORTABLE void judge_lines(const Strip &strip, const ma_strip *shapes, const bool *is_open) {
    for (int b = 0; b < JUDGE_BUILDS; b++) {
        warp_counts(b)->marks[lane_index()] = 0;
        warp_counts(b)->census[lane_index() % CENSUS_COUNTS] = 0;
    }
    __syncwarp();
    const InlinedReference inlined(strip);
    const bool asks_oracle = !Oracle::INLINES || (strip.tile.program && !inlined.function);
    // The oracle is asked first, so that it does not compete with the sieve for registers.
    Estimate estimates[JUDGE_ROWS_PER_THREAD];
    RowSet estimated = asks_oracle ? ~RowSet{} : 0;
#pragma unroll 1
    for (uint32_t n = 0; asks_oracle && n < JUDGE_ROWS_PER_THREAD; n++)
        estimates[n] = strip.estimate<Oracle>(nth_row_of_lane(n));
    RowSet left[JUDGE_BUILDS];
    auto give_sines = [&](uint32_t, uint32_t row, double *values) {
        inlined.give_sines(strip.first_bits + row, values);
    };
    auto give_any = [&](uint32_t n, uint32_t row, double *values) {
        if (Oracle::INLINES && inlined.give(strip.first_bits + row, values))
            return;
        for (int i = 0; i < MA_PACK; i++) {
            const Estimate at = asks_oracle ? estimates[n + i] : strip.yardstick(row + i);
            values[i] = at.radius <= fabs(at.value) * 0x1p-25 * strip.tile.slack ? at.value : 0;
        }
    };
    // Sines alone are nowhere flat over most floats, which earns them a loop with fewer registers.
    if (Oracle::INLINES && inlined.function == FUNCTION_SIN && !strip.tile.limits.are_numeric &&
        lift_of(strip) == 1)
        sift_lines<true>(strip, shapes, is_open, left, give_sines);
    else
        sift_lines<false>(strip, shapes, is_open, left, give_any);
#pragma unroll 1
    for (int b = 0; b < strip.tile.builds; b++) {
        const RowSet own = b ? left[1] : left[0];
        if (__any_sync(WHOLE_WARP, own)) {
            for_each_bit(own & ~estimated,
                         [&](int n) { estimates[n] = strip.estimate<Oracle>(nth_row_of_lane(n)); });
            estimated |= own;
            judge_rows_left(strip, b, own, estimates, warp_counts(b));
        }
        store_counts(strip, b);
    }
}

template <class Oracle>
PORTABLE void judge_strip(const Strip &strip) {
    const StripTile &tile = strip.tile;
    const ma_strip none = {0, 0, 0, SETTLED_VERDICTS};
    const ma_strip shapes[] = {strip.shape(0), tile.builds > 1 ? strip.shape(1) : none};
    const bool is_open[] = {!(shapes[0].settled & SETTLED_VERDICTS),
                            !(shapes[1].settled & SETTLED_VERDICTS)};
    if (has_oracle(tile) && (is_open[0] || is_open[1]))
        judge_lines<Oracle>(strip, shapes, is_open);
}
