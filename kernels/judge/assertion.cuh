// Judges the user's assertion over a strip: for a warp's rows at once where the hull of their
// results decides it, and otherwise row by row.
#pragma once

#include "strip.cuh"

PORTABLE Truth assertion_over(const StripTile &tile, Enclosure inputs, Enclosure results) {
    return enclosure_truth(
        enclose_program(tile.assertion, &tile.assertion_arguments, inputs, results));
}

PORTABLE Truth assertion_over_warp(const Strip &strip, int build) {
    Lines lines(strip, build, strip.shape(build), nth_row_of_lane(0));
    uint32_t low = UINT32_MAX;
    uint32_t high = 0;
    for (uint32_t n = 0; n < JUDGE_ROWS_PER_THREAD; n += MA_PACK)
        for (uint32_t got : lines.next().rows) {
            const uint32_t ordinal = got ^ (static_cast<int32_t>(got) >> 31 | 1U << 31);
            low = min(low, ordinal);
            high = max(high, ordinal);
        }
    const uint32_t least = bits_at_ordinal(TYPE_F32, warp_min(low));
    const uint32_t most = bits_at_ordinal(TYPE_F32, warp_max(high));
    // Between NaNs of both signs lies every number.
    const bool spans_all = (least ^ most) >> 31 && canonical(least) == canonical(most);
    const uint32_t first = strip.first_bits + threadIdx.x / WARP * LINES_PER_WARP * MA_LINE;
    return assertion_over(strip.tile,
                          enclosure_of_floats(first, first + LINES_PER_WARP * MA_LINE - 1),
                          spans_all ? enclosure_unknown() : enclosure_of_floats(least, most));
}

// Whether the limits exempt a row from the assertion.
template <class Oracle>
PORTABLE Truth exemption_at(const Strip &strip, int build, uint32_t row) {
    const Limits &limits = strip.tile.criteria[build].limits;
    if (limits.allows_subnormal_input && strip.circumstances(build, row).subnormal)
        return TRUTH_TRUE;
    if (!limits.allowed_kinds || !has_oracle(strip.tile))
        return TRUTH_FALSE;
    const Target target = target_of_estimate(TYPE_F32, strip.estimate<Oracle>(row));
    const uint32_t kind = classify(TYPE_F32, float_of_bits(strip.result(build, row)), target.want);
    return target.slack == INFINITY      ? TRUTH_UNKNOWN
           : kind & limits.allowed_kinds ? TRUTH_TRUE
                                         : TRUTH_FALSE;
}

template <class Oracle>
PORTABLE void assert_of_rows(const Strip &strip, int build, Truth common) {
    RowSet refuted = 0;
    RowSet undecided = 0;
#pragma unroll 1
    for (uint32_t n = 0; n < JUDGE_ROWS_PER_THREAD; n++) {
        const uint32_t row = nth_row_of_lane(n);
        const Truth truth =
            common != TRUTH_UNKNOWN
                ? common
                : assertion_over(strip.tile, enclosure_point(float_of_bits(strip.first_bits + row)),
                                 enclosure_point(float_of_bits(strip.result(build, row))));
        const Truth exempt = truth == TRUTH_TRUE ? truth : exemption_at<Oracle>(strip, build, row);
        if (exempt == TRUTH_TRUE)
            continue;
        (truth == TRUTH_FALSE && exempt == TRUTH_FALSE ? refuted : undecided) |= RowSet{1} << n;
        if (undecided >> n)
            strip.doubt(JUDGE_BUILDS + build, row);
    }
    RunTally *run = &strip.tally(build)->asserted;
    locate_rows(strip, run, MARK_OVER_LIMIT, refuted);
    locate_rows(strip, run, MARK_UNSETTLED, undecided);
    warp_raise(&run->most_over[0],
               refuted ? run_rank(INFINITY, strip.first_bits + nth_row_of_lane(__ffs(refuted) - 1))
                       : 0);
}

template <class Oracle>
PORTABLE void assert_of_strip(const Strip &strip) {
#pragma unroll 1
    for (int build = 0; build < strip.tile.builds; build++) {
        if (strip.shape(build).settled & SETTLED_ASSERTION)
            continue;
        const Truth common = assertion_over_warp(strip, build);
        if (common != TRUTH_TRUE)
            assert_of_rows<Oracle>(strip, build, common);
    }
}
