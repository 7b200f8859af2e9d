// The first judge of a strip that is not flat. Nearly every result is far from any limit and beats
// no witness, and then a dozen float operations can count it. The others are left to rows.cuh.
#pragma once

#include "strip.cuh"

PORTABLE double error_of_rank(uint64_t rank) {
    return double_of_bits(rank >> RANK_SPARE_BITS << RANK_SPARE_BITS);
}

// The sieve's own range ends at 2^-104, so a strip that begins with a tiny result is lifted.
constexpr float LIFT = 0x1p64F;

PORTABLE float lift_of(const Strip &strip) {
    const float first = fabsf(float_of_bits(strip.shape(0).first));
    return first >= FLT_MIN && first < 0x1p-90F ? LIFT : 1;
}

PORTABLE void lift_pack(double *values, Pack *got) {
    for (int i = 0; i < MA_PACK; i++) {
        values[i] = fabs(values[i]) >= FLT_MIN && fabs(values[i]) < 1 / LIFT ? values[i] * LIFT : 0;
        for (int b = 0; b < JUDGE_BUILDS; b++)
            got[b].rows[i] = float_bits(float_of_bits(got[b].rows[i]) * LIFT);
    }
}

// A stale witness is safe: it only sets a lower bar.
PORTABLE SieveBars bars_of(const Strip &strip, int build) {
    const RunTally &binade = strip.tally(build)->judged;
    const Limits &limits = strip.tile.criteria[build].limits;
    const Screen screen = strip.screen(build);
    const uint32_t screened[METRIC_COUNT] = {UINT32_MAX, screen.abs_key, screen.rel_key};
    const bool is_shut = !strip.tile.limits.fit || (limits.allows_subnormal_input &&
                                                    strip.circumstances(build, LAST_ROW).subnormal);
    SieveBars bars;
    bars.lift = lift_of(strip);
    bars.excess = error_of_rank(binade.most_over[0]) * SCREEN_MARGIN;
    for (int m = 0; m < METRIC_COUNT; m++) {
        const uint64_t best = binade.worst[m];
        const uint64_t rank = best >> RANK_SPARE_BITS << RANK_SPARE_BITS | 1;
        const bool wins_tie = rank_in_run(rank, strip.first_bits) > best;
        double most = error_of_rank(best);
        if (screened[m] != UINT32_MAX)
            most = fmin(most, error_of_rank(rank_of_key(Metric(m), screened[m] + 1)));
        // A relative error is rounded in other ways, and so is any that is over the limits.
        if (m == METRIC_REL || wins_tie || (strip.tile.limits.are_numeric && strip.tile.program))
            most *= m == METRIC_REL ? 1 - 0x1p-20 : 1 - 0x1p-22;
        most *= m == METRIC_ABS ? bars.lift : 1;
        bars.most[m] = is_shut || (most == 0 && wins_tie) ? -INFINITY : __double2float_rd(most);
        bars.excess = limits.max[m] == 0 ? 0 : bars.excess; // which has no ratio
    }
    const bool counts_floats = screen.floats != UINT32_MAX;
    if (counts_floats)
        bars.most[METRIC_ULP] = fminf(bars.most[METRIC_ULP],
                                      __fadd_rd(screen.floats, 0.5F - 0x1p-22F - strip.tile.slack));
    // In the binade below, an ULP holds two floats.
    bars.least_result = counts_floats ? 0x1p23F - 0.5F : 0;
    const uint32_t kinds = MARK_BIT(MARK_SPURIOUS_ZERO) | MARK_BIT(MARK_WRONG_SIGN);
    bars.takes_findings = !counts_floats && screen.rel_key == UINT32_MAX &&
                          !((limits.allowed_kinds | limits.denied_kinds) & kinds);
    const ma_strip shape = strip.shape(build);
    bars.are_zeros = bars.takes_findings && !strip.tile.limits.are_numeric &&
                     (shape.stored | shape.step | shape.first << 1) == 0;
    return bars;
}

// A truth in the sign bit. Comparing by subtraction keeps the work on the float units, which are
// twice as fast, and three such truths combine in one instruction. NaN is less than nothing.
using SignBit = uint32_t;

PORTABLE SignBit is_less(float a, float b) {
    return float_bits(a - b);
}

PORTABLE SignBit is_less(float a, float b, float factor) {
    return float_bits(fmaf(-b, factor, a));
}

// The truths of a lane's rows, which are appended in order.
struct Truths {
    uint32_t reversed = 0;

    __device__ __forceinline__ void append(SignBit truth) {
        reversed = __funnelshift_l(truth, reversed, 1);
    }

    __device__ __forceinline__ RowSet rows() const {
        return __brev(reversed);
    }
};

// An exact value of size `whole` + `offset` / 2^32 once it is multiplied by `scale`, which makes
// its ULP 1 and its sign plus. The errors that follow are quick_judge()'s, to the bit.
struct ScaledTarget {
    float scale;
    float whole;
    float offset;
    float factor;
    SignBit is_plain; // above 2^-104, and clear of ties and powers of two

    PORTABLE ScaledTarget at(double value) {
        const uint32_t binade = float_bits(__double2float_rz(value)) & 0xff800000;
        const float scale = float_of_bits((277U << 23) - binade);
        const float whole = static_cast<float>(value) * scale;
        const float offset = static_cast<int32_t>(double_bits(value) << 3);
        // Near a tie the whole judge would rank the error, and may round it up.
        const float factor = fabsf(offset) < 0x1p31F - 0x1p20F ? 1 - 0x1p-24F : 1 + 0x1p-22F;
        return {scale, whole, offset, factor,
                is_less(0x1p23F, whole) & is_less(fabsf(offset), 0x1p31F - 0x1p12F)};
    }

    // The float below the error of a result of this size, so that "less" means "at most".
    __device__ __forceinline__ float ulps_of(float size) const {
        return fmaf(fabsf(fmaf(offset, -0x1p-32F, size - whole)), factor, -0x1p-100F);
    }

    __device__ __forceinline__ SignBit is_within(float ulps, float most_abs) const {
        return is_plain & is_less(ulps, most_abs, fabsf(scale));
    }
};

// Adds 1 to the bin of an error that is just above `ulps`. To spare a branch, one that has no bin
// or is not counted goes to the place before the first.
PORTABLE void count_in_histogram(uint32_t *bins, float ulps, SignBit is_counted) {
    const float counted = float_of_bits(float_bits(ulps) | (~is_counted & 1U << 31));
    const float held = fminf(fmaxf(counted, 0.25F), 1 << (BIN_COUNT - 2));
    atomicAdd(&bins[static_cast<int>(float_bits(held) >> 23) - 126], 1);
}

// One lane's part in sifting one build's results.
struct LaneSieve {
    Truths plain;
    Truths zeros;
    Truths wrong_signs;
    Truths sure_of_limits;
    Truths over_limits;
    uint32_t excused = 0; // a byte for each metric

    // Whether the limits' verdict on an error is sure, and it is no witness.
    __device__ __forceinline__ SignBit apply_limits(const StripTile &tile, const SieveBars &bars,
                                                    const ScaledTarget &target, float ulps,
                                                    SignBit is_taken) {
        const SieveLimits &limits = tile.limits;
        const float by_ulp = limits.max[METRIC_ULP];
        const float by_abs = limits.max[METRIC_ABS] * bars.lift * (fabsf(target.scale) * 0x1p-23F);
        const float by_rel = limits.max[METRIC_REL] * target.whole;
        const float widest = fmaxf(fmaxf(by_ulp, by_abs), by_rel);
        const float second = fmaxf(fminf(by_ulp, by_abs), fminf(fmaxf(by_ulp, by_abs), by_rel));
        const float low = fmaf(ulps, 1 - 0x1p-18F, -tile.slack);
        const float high = fmaf(ulps, 1 + 0x1p-18F, tile.slack);
        const SignBit is_over = is_less(widest, low) & is_less(high, widest, bars.excess);
        const SignBit is_counted = ~is_less(ulps, limits.least_excused);
        const SignBit is_excused = is_counted & is_less(second, low);
        const SignBit passes =
            is_less(high, widest) & (is_excused | ~is_counted | is_less(high, second));
        const uint32_t unit = widest == by_ulp ? 1 : widest == by_abs ? 1 << 8 : 1 << 16;
        excused += unit * ((is_taken & passes & is_excused) >> 31);
        over_limits.append(is_taken & is_over);
        sure_of_limits.append(is_over | passes);
        return is_over | passes;
    }

    __device__ __forceinline__ void sift_zeros(const SieveBars &bars, const ScaledTarget *targets) {
        for (int i = 0; i < MA_PACK; i++)
            zeros.append(targets[i].is_within(targets[i].ulps_of(0), bars.most[METRIC_ABS]));
    }

    // `bins` are the histogram's counts.
    __device__ __forceinline__ void sift(const StripTile &tile, bool is_limited,
                                         const SieveBars &bars, const ScaledTarget *targets,
                                         const Pack &got, uint32_t *bins) {
        float sizes[MA_PACK];
        float ulps[MA_PACK];
        SignBit is_small[MA_PACK];
        SignBit is_plain[MA_PACK];
        SignBit is_taken[MA_PACK];
        for (int i = 0; i < MA_PACK; i++) {
            const ScaledTarget &target = targets[i];
            sizes[i] = float_of_bits(got.rows[i]) * target.scale;
            ulps[i] = target.ulps_of(sizes[i]);
            is_small[i] = target.is_within(ulps[i], bars.most[METRIC_ABS]);
            is_plain[i] = is_small[i] & is_less(bars.least_result, sizes[i]) &
                          is_less(ulps[i], bars.most[METRIC_ULP]) &
                          is_less(ulps[i], bars.most[METRIC_REL], target.whole);
            plain.append(is_plain[i]);
            is_taken[i] = is_plain[i];
        }
        if (bars.takes_findings) {
            for (int i = 0; i < MA_PACK; i++) {
                const SignBit is_zero = is_less(fabsf(float_of_bits(got.rows[i])), FLT_TRUE_MIN);
                zeros.append(is_small[i] & is_zero);
                wrong_signs.append(is_small[i] & ~is_zero & float_bits(sizes[i]));
                is_taken[i] |= is_small[i] & (is_zero | float_bits(sizes[i]));
            }
        }
        if (is_limited)
            for (int i = 0; i < MA_PACK; i++)
                is_plain[i] &= apply_limits(tile, bars, targets[i], ulps[i], is_taken[i]);
        for (int i = 0; i < MA_PACK; i++)
            count_in_histogram(bins, ulps[i], is_plain[i]);
    }

    // The whole warp calls this after its last line. It gives the rows that are left.
    __device__ __forceinline__ RowSet close(const Strip &strip, bool is_limited,
                                            BinadeTally *tally) const {
        const RowSet sure = is_limited ? sure_of_limits.rows() : ~RowSet{};
        const RowSet left = ~((plain.rows() | zeros.rows() | wrong_signs.rows()) & sure);
        if (!__any_sync(WHOLE_WARP,
                        zeros.reversed | wrong_signs.reversed | over_limits.reversed | excused))
            return left;
        locate_rows(strip, &tally->judged, MARK_SPURIOUS_ZERO, zeros.rows() & sure);
        locate_rows(strip, &tally->judged, MARK_WRONG_SIGN, wrong_signs.rows() & sure);
        locate_rows(strip, &tally->judged, MARK_OVER_LIMIT, over_limits.rows());
        for (int m = 0; m < METRIC_COUNT && __any_sync(WHOLE_WARP, excused >> 8 * m); m++)
            if (const uint32_t count = warp_count(excused >> 8 * m & 0xff); lane_index() == 0)
                atomic_add(&tally->census[m], count);
        return left;
    }
};
