// Judges a flat strip at once: one whose results are constant, or a linear function of the input.
// The error then lies between its values at four corners, which are the two ends of the exact
// value's enclosure at the two ends of the strip. If the corners have one verdict, so has every
// input; and if they beat no witness of the binade, no input does.
#pragma once

#include "rows.cuh"
#include "sieve.cuh"

PORTABLE bool is_flat(const ma_strip &shape) {
    const uint32_t last = shape.first + LAST_ROW * shape.step;
    const bool stays_in_binade =
        shape.step + (1 << 11) < (2 << 11) && shape.first >> 23 == last >> 23;
    return shape.stored == 0 && stays_in_binade &&
           (is_finite_float(last) || canonical(shape.first) == canonical(last));
}

PORTABLE Enclosure inputs_of(const Strip &strip) {
    return enclosure_of_floats(strip.first_bits, strip.first_bits + LAST_ROW);
}

// Of a flat strip's results.
PORTABLE Enclosure results_of(const Strip &strip, const ma_strip &shape) {
    const uint32_t last = shape.first + LAST_ROW * shape.step;
    if (shape.step == 0 || !is_finite_float(last) || !is_finite_float(strip.first_bits))
        return enclosure_of_floats(shape.first, last);
    auto ratio = [&](uint32_t result, uint32_t input) {
        return enclose_arithmetic(FUNCTION_DIV, enclosure_point(float_of_bits(result)),
                                  enclosure_point(fabsf(float_of_bits(input))));
    };
    Enclosure ratios = enclosure_join(ratio(shape.first, strip.first_bits),
                                      ratio(last, strip.first_bits + LAST_ROW));
    ratios.power = 1;
    return ratios;
}

struct Corner : RowVerdict {
    uint32_t limits_met;
    double ulp;         // 0 unless the result and `want` are finite
    double signed_ulps; // and so is this
};

static __device__ __noinline__ void judge_corner(const Strip &strip, int build, Screen screen,
                                                 uint32_t row, uint32_t bits, Estimate estimate,
                                                 Corner *corner) {
    *corner = {judge_row(strip, build, screen, row, bits, estimate), ~0U};
    const Target target = target_of_estimate(TYPE_F32, estimate);
    const double got = float_of_bits(bits);
    if (is_finite(got) && is_finite(target.want)) {
        double errors[METRIC_COUNT];
        measure(TYPE_F32, &target, got, errors);
        corner->limits_met = limits_met(&strip.tile.criteria[build].limits, errors);
        corner->ulp = target.ulp;
        corner->signed_ulps = in_ulps(TYPE_F32, &target, got - estimate.value);
    }
}

// What several corners have in common, and their extremes.
struct Corners {
    Corner most;
    double least_ulps;
    bool agree = true;
    bool have_one_ulp = true;

    __device__ __forceinline__ explicit Corners(const Corner &first)
        : most(first), least_ulps(first.signed_ulps) {}

    __device__ __forceinline__ void add(const Corner &next) {
        agree &= next.marks == most.marks && next.census == most.census;
        have_one_ulp &= next.ulp == most.ulp;
        most.limits_met &= next.limits_met;
        least_ulps = fmin(least_ulps, next.signed_ulps);
        most.signed_ulps = fmax(most.signed_ulps, next.signed_ulps);
        for (int w = 0; w < WITNESS_KINDS; w++)
            most.ranks[w] = max(most.ranks[w], next.ranks[w]);
    }

    // `spare` is added to each rank, in its last places.
    __device__ __forceinline__ bool may_be_witness(RunTally &run, uint32_t first_bits,
                                                   uint64_t spare) const {
        bool may = false;
        for (int w = 0; w < WITNESS_KINDS; w++)
            may |= most.ranks[w] && rank_in_run(most.ranks[w] + (spare << RANK_SPARE_BITS),
                                                first_bits) > witness_of(run, w);
        return may;
    }
};

PORTABLE bool has_one_rule(const Strip &strip, int build) {
    const Bound &bound = strip.tile.criteria[build].documented;
    auto side = [&](uint32_t row) {
        const double value = strip.argument(bound.argument, row);
        const double at = bound.of_magnitude ? fabs(value) : value;
        return (at > bound.high) - (at < bound.low);
    };
    return side(0) == side(LAST_ROW);
}

// Whether every input has the marks and the census of the corners.
PORTABLE bool have_one_verdict(const Corners &corners, const Criteria &criteria, double got,
                               Enclosure exact, bool is_constant) {
    const uint32_t marks = corners.most.marks;
    if (!corners.agree || marks == MARK_BIT(MARK_UNSETTLED))
        return false;
    // Between errors of both signs lie smaller ones, and none.
    const bool is_unmarked = (marks & ~MARK_BIT(MARK_EXEMPT)) == 0 && corners.most.census == 0;
    const bool has_one_side = corners.most.ulp != 0
                                  ? corners.least_ulps >= 0 || corners.most.signed_ulps <= 0
                                  : !is_finite(got) || has_one_sign(exact);
    if (!(is_unmarked || has_one_side) || !(corners.have_one_ulp || (is_unmarked && is_constant)))
        return false;
    // Along a slope one error may grow as another shrinks, and so may the documented bound.
    const bool grows = criteria.documented.inside.growth || criteria.documented.outside.growth;
    return exact.power == 0 ||
           (!grows && (!limits_are_several(&criteria.limits) || corners.most.limits_met));
}

// Under this spread in ULP the reference's own rounding decides between inputs, not the enclosure.
constexpr double LEVEL_ULPS = 0x1p-18;

// The ranks of errors in one order can be out of it by rounding, but by less than this.
constexpr uint64_t RANK_NOISE = 16;

// `ends` are the reference's estimates at the first and the last input.
PORTABLE bool settle_verdicts(const Strip &strip, int build, const ma_strip &shape, Enclosure exact,
                              const Estimate *ends) {
    const Enclosure size = enclosure_abs(inputs_of(strip));
    if (shape.step == 0 || exact.power != 1)
        exact = enclosure_plain(exact, size);
    if (!enclosure_is_known(exact) || !has_one_rule(strip, build))
        return false;
    const Screen screen = strip.screen(build);
    auto judge_at = [&](bool last, Estimate estimate) {
        Corner corner;
        const uint32_t row = last ? LAST_ROW : 0;
        judge_corner(strip, build, screen, row, shape.first + row * shape.step, estimate, &corner);
        return corner;
    };
    const Corner first = judge_at(false, ends[0]);
    const Corner last = judge_at(true, ends[1]);
    Corners real(first);
    real.add(last);
    Corners all = real;
#pragma unroll 1
    for (int c = 0; c < 4 && all.agree; c++) {
        const Enclosure at = enclosure_plain(exact, enclosure_point(c & 1 ? size.high : size.low));
        all.add(judge_at(c & 1, estimate_exact(c & 2 ? at.high : at.low)));
    }
    if (!have_one_verdict(all, strip.tile.criteria[build], float_of_bits(shape.first), exact,
                          shape.step == 0))
        return false;

    // Ties go to the first input, so a level strip is no witness unless one of its ends is.
    BinadeTally *tally = strip.tally(build);
    // Along a slope each estimate rounds anew, and only an error of one such step stays put.
    const bool is_level = all.most.signed_ulps - all.least_ulps <= LEVEL_ULPS &&
                          first.ranks[METRIC_ABS] == last.ranks[METRIC_ABS] &&
                          (shape.step == 0 || fabs(first.signed_ulps) <= 0x1p-29);
    if (is_level ? real.may_be_witness(tally->judged, strip.first_bits, 0)
                 : all.may_be_witness(tally->judged, strip.first_bits, RANK_NOISE))
        return false;
    for_each_bit(first.marks, [&](int mark) {
        if (mark < LOCATED_MARK_COUNT)
            locate_inputs(&tally->judged, mark, MA_STRIP, strip.first_bits,
                          strip.first_bits + LAST_ROW);
        else
            atomicAdd(&tally->judged.counts[mark], MA_STRIP);
    });
    for_each_bit(first.census, [&](int count) { atomic_add(&tally->census[count], MA_STRIP); });
    return true;
}

// Gives the bits of the strip's `settled`.
template <class Oracle>
PORTABLE uint32_t settle_flat_strip(const Strip &strip, int build) {
    const StripTile &tile = strip.tile;
    const ma_strip shape = strip.shape(build);
    uint32_t settled = 0;
    if (tile.assertion &&
        enclosure_truth(enclose_program(tile.assertion, &tile.assertion_arguments, inputs_of(strip),
                                        results_of(strip, shape))) == TRUTH_TRUE)
        settled |= SETTLED_ASSERTION;
    Enclosure exact = enclosure_unknown();
    if (tile.program)
        exact = enclose_program(tile.program, &tile.arguments, inputs_of(strip), exact);
    else if (has_oracle(tile) && is_flat(strip.shape(YARDSTICK)))
        exact = results_of(strip, strip.shape(YARDSTICK));
    if (enclosure_is_known(exact)) {
        const Estimate ends[] = {strip.estimate<Oracle>(0), strip.estimate<Oracle>(LAST_ROW)};
        settled |= settle_verdicts(strip, build, shape, exact, ends) ? SETTLED_VERDICTS : 0;
    }
    return settled;
}

// A thread takes one strip of one build, and settles it or readies it for the sieve.
template <class Oracle>
static __device__ __noinline__ void settle_strips(const StripTile &tile) {
    const uint32_t blocks_per_build = settling_blocks(&tile) / tile.builds;
    const int build = blockIdx.x / blocks_per_build;
    const Strip strip(tile, blockIdx.x % blocks_per_build * ORACLE_BLOCK + threadIdx.x);
    if (strip.index >= tile.count)
        return;
    // The first strip of a binade may begin with a zero or an infinity.
    const bool may_settle = strip.first_bits << 9 != 0 && is_flat(strip.shape(build));
    const uint32_t settled = may_settle ? settle_flat_strip<Oracle>(strip, build) : 0;
    tile.strips[build][strip.index].settled = settled;
    if (!(settled & SETTLED_VERDICTS))
        tile.bars[build][strip.index] = bars_of(strip, build);
}
