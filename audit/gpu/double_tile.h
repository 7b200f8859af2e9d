// What the GPU decides of double results, and the parameters of its kernels for them.
// Compiled for host and device.
//
// The GPU does triage. It counts a result if the host's verdict, whatever the noise of long
// double, would bear the same marks and be no witness. The host judges all the others, so a tally
// is the same as if it had judged everything.
#pragma once

#include "core/tally.h"
#include "reference/pair_target.h"

enum {
    TRIAGE_BLOCK = 256,
    TRIAGE_ROWS_PER_THREAD = 16,
    TRIAGE_BUILDS = 16,
    // A binade has a contest for the witness of each metric, and one for that of the limits.
    CONTEST_LIMITS = METRIC_COUNT,
    CONTEST_COUNT,
};

// What is counted of a result: its marks, and then these for the census.
enum {
    COUNT_EXCUSED = MARK_COUNT, // one for each metric
    COUNT_YARDSTICK_NAN = COUNT_EXCUSED + METRIC_COUNT,
    COUNT_UNJUDGED,
    COUNT_KINDS,
};

// What the host would make of a result. Keys order the entrants of a contest as outranks() does,
// but may tie. Each is 0 for no entry.
typedef struct {
    bool is_sure;
    uint64_t counted; // a bit for each kind of count
    uint64_t least[CONTEST_COUNT];
    uint64_t most[CONTEST_COUNT];
} Prognosis;

typedef struct {
    uint64_t count;
    uint64_t inverted_low[MAX_ARGUMENTS];
    uint64_t high[MAX_ARGUMENTS];
} OverLimit;

// What the GPU has counted of one build.
typedef struct {
    uint64_t digest;
    uint64_t counts[COUNT_KINDS];
    uint64_t floors[MAX_BINADES][CONTEST_COUNT]; // keys that some entrant surely reaches
    OverLimit over_limit[MAX_BINADES];
} TriagedBuild;

typedef struct {
    uint64_t inputs[MAX_BINADES];
    TriagedBuild builds[TRIAGE_BUILDS]; // memory ends after those that are swept
} Triaged;

typedef struct {
    const Domain *domain;
    uint64_t first_index;
    Batch inputs;
    int builds;
    const uint64_t *results[TRIAGE_BUILDS + 1]; // the last is the oracle's, if that is a build
    Criteria criteria[TRIAGE_BUILDS];
    bool has_yardstick; // whether it is
    const PairTables *tables;
    PairCall call; // of no function, and with no yardstick, for digests alone

    // The first pass raises the floors, and leaves a bit in `open` for each row that reaches one.
    // The second looks at those rows again.
    bool is_second;
    uint32_t *open;
    Triaged *triaged;

    // Rows for the host: of each, its index and then its results.
    uint32_t *doubt_count;
    uint64_t *doubts;
} DoubleTile;

// The census's bits for a verdict, which may be off by `noise` ulps. Clears `is_sure` if that could
// change them.
PORTABLE uint64_t census_bits(const Limits *limits, const Target *target, const Verdict *verdict,
                              double noise, bool *is_sure) {
    const double *errors = verdict->errors;
    const Target noisy = {target->want, target->ulp, target->offset, noise};
    int given = 0;
    int within = 0;
    uint64_t bits = 0;
    bool is_close = false;
    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        double max = limits->max[metric];
        given += max >= 0;
        within += errors[metric] <= max;
        bits |= (uint64_t)(errors[metric] <= max) << (COUNT_EXCUSED + metric);
        is_close |= max >= 0 && is_too_close_to_call(errors[metric], max,
                                                     error_slack(TYPE_F64, &noisy, (Metric)metric));
    }
    uint32_t uncounted =
        MARK_BIT(MARK_OVER_LIMIT) | MARK_BIT(MARK_UNSETTLED) | MARK_BIT(MARK_EXEMPT);
    if (given < 2 || (verdict->marks & uncounted) || errors[METRIC_ULP] < 0)
        return 0;
    is_close |= within == 1 && is_too_close_to_call(errors[METRIC_ULP], 0x1p-12, noise);
    *is_sure &= !is_close;
    return within == 1 && errors[METRIC_ULP] > 0x1p-12 ? bits : 0;
}

PORTABLE uint64_t yardstick_bits(const Target *target, uint64_t marks) {
    uint64_t unjudged = marks & MARK_BIT(MARK_EXEMPT) ? 0 : UINT64_C(1) << COUNT_UNJUDGED;
    return target->want != target->want ? UINT64_C(1) << COUNT_YARDSTICK_NAN | unjudged : 0;
}

// `lead` is the bits of the lead argument, a double.
PORTABLE uint64_t contest_key(double error, uint64_t lead) {
    return (error_rank(error > 0 ? error : 0) - 1 + (UINT64_C(1) << RANK_SPARE_BITS)) |
           (~lead << 12 >> (64 - RANK_SPARE_BITS));
}

// Whether the host would go on to MPFR if its noise made it round the exact value the other way.
// It does where that could decide the documented bound, and then the noise changes no mark.
PORTABLE bool settles_wrong_rounding(const Criteria *criteria, const Target *target, double got,
                                     Circumstances input) {
    Target other = {target->want + copysign(target->ulp, target->offset), target->ulp, 0.5,
                    DBL_MIN};
    Verdict verdict = {0, {0, 0, 0}, 0, 0};
    apply_documented(TYPE_F64, criteria, &other, got, input, &verdict);
    return bound_rule_at(&criteria->documented, input.bound_argument).kind == RULE_FLOATS &&
           (verdict.marks & MARK_BIT(MARK_UNSETTLED));
}

// The host makes sure of findings and limits, so those marks are the true ones whatever its noise.
// Bins and ranks are as the noise leaves them.
PORTABLE Prognosis predict(const Criteria *criteria, const PairTarget *exact, double got,
                           Circumstances input, uint64_t lead) {
    const Target *target = &exact->target;
    const Verdict verdict = judge(TYPE_F64, criteria, target, got, input);
    const double *errors = verdict.errors;
    const uint32_t located = (MARK_BIT(LOCATED_MARK_COUNT) - 1) & ~MARK_BIT(MARK_OVER_LIMIT);
    Prognosis prognosis = {!(verdict.marks & located), verdict.marks, {0}, {0}};
    bool is_over = verdict.marks & MARK_BIT(MARK_OVER_LIMIT);
    double ulps = errors[METRIC_ULP];
    double noise = exact->noise > 0 && ulps >= 0 ? exact->noise + ulps * 0x1p-40 : 0;
    if (noise > 0 && ulps + noise >= 0.5) {
        bool settles = ulps - noise <= 0.5 && settles_wrong_rounding(criteria, target, got, input);
        double reach = (settles ? target->slack : noise) + ulps * 0x1p-22;
        bool is_in_one_bin = (double_bits(ulps - reach) ^ double_bits(ulps + reach)) >> 52 == 0;
        prognosis.is_sure &= is_in_one_bin && ulps < 0x1p500;
    }
    // A subnormal error moves in steps, and so does its excess over a limit.
    prognosis.is_sure &= !(noise > 0 && is_over && (ulps <= noise || ulps * target->ulp < DBL_MIN));
    prognosis.counted |=
        census_bits(&criteria->limits, target, &verdict, noise, &prognosis.is_sure);
    for (int side = -1; side <= 1; side += 2) {
        uint64_t *keys = side < 0 ? prognosis.least : prognosis.most;
        double shift = side * noise;
        if (ulps >= 0) {
            keys[METRIC_ULP] = contest_key(ulps + shift, lead);
            keys[METRIC_ABS] =
                contest_key(noise > 0 ? (ulps + shift) * target->ulp : errors[METRIC_ABS], lead);
            keys[METRIC_REL] = contest_key(errors[METRIC_REL] + shift * 0x1p-52, lead);
        }
        if (is_over)
            keys[CONTEST_LIMITS] =
                contest_key(verdict.limit_excess * (noise > 0 ? 1 + shift / ulps : 1), lead);
    }
    return prognosis;
}
