// Lets the host's shortcut serve under the user's limits: it judges as if there were none, and the
// rows that are not surely within them, or that may be exempt, are then handed back.
#include "sweep/vector_judge.h"

// Room for a sure target's slack, in ULP, and for the rounding of the shortcut's own arithmetic.
#define SLACK 0x1p-12F
#define MARGIN (1 - 0x1p-10)

Screen screen_before_limits(const Signature *signature, const Criteria *criteria, const Input *a,
                            const Input *b, bool is_run) {
    Screen screen = screen_between(signature, criteria, a, b);
    screen.is_open = !criteria->limits.allows_subnormal_input ||
                     (is_run && !circumstances_of(signature, criteria, a).subnormal &&
                      !circumstances_of(signature, criteria, b).subnormal);
    return screen;
}

// 0, which no error is under, for a limit that is not set or is too small for a normal float.
static float threshold(const Limits *limits, Metric metric) {
    double most = limits->max[metric] * MARGIN;
    return most >= FLT_MIN ? (float)fmin(most, FLT_MAX) : 0;
}

static uint32_t abs_key_of(float error) {
    return error > 0 ? float_bits(error) + ((ABS_KEY_BIAS - 127U) << 23) : 0;
}

// Declines the row unless it is kept, and gives its marks.
PORTABLE uint32_t keep_row(VectorJudge *judge, size_t row, bool is_kept) {
    uint32_t kept = -(uint32_t)is_kept;
    judge->marks[row] = (judge->marks[row] & kept) | (DECLINED & ~kept);
    judge->keys[METRIC_ULP][row] &= kept;
    judge->keys[METRIC_ABS][row] &= kept;
    judge->keys[METRIC_REL][row] &= kept;
    return judge->marks[row];
}

VECTORIZED void decline_near_limits(VectorJudge *judge, const Limits *limits) {
    if (!limits_are_set(limits))
        return;
    const bool has_none = !limits_are_numeric(limits);
    const uint32_t named_kinds = limits->allowed_kinds | limits->denied_kinds;
    const float most_ulps = threshold(limits, METRIC_ULP);
    const float most_rel = threshold(limits, METRIC_REL);
    const uint32_t most_abs_key = abs_key_of(threshold(limits, METRIC_ABS));
    const size_t count = judge->count;
    uint32_t present = 0;
#pragma omp simd reduction(| : present)
    for (size_t row = 0; row < count; row++) {
        uint32_t marks = judge->marks[row];
        uint32_t key = judge->keys[METRIC_ABS][row];
        uint32_t exponent = judge->exponent[row];
        float ulps = float_of_bits(pick(key > 1, key - 1 - exponent, 0)) + SLACK;
        bool within = (ulps < most_ulps) | (float_bits(ulps) + exponent < most_abs_key) |
                      (ulps * judge->per_size[row] < most_rel);
        // Without an absolute error, the result or `want` is not finite, and they must be equal.
        bool passes = has_none | (within & (key != 0)) | ((key == 0) & (marks == 0));
        present |= keep_row(judge, row, passes & !(marks & named_kinds));
    }
    judge->marks_present = present;
}

// Any error above this is surely over the limit. It is negative for a limit that is not set.
static float ceiling(const Limits *limits, Metric metric) {
    double least = limits->max[metric] / MARGIN;
    return least < 0 ? -1 : least > FLT_MAX ? INFINITY : (float)fmax(least, FLT_MIN);
}

VECTORIZED void count_excused_rows(VectorJudge *judge, const Limits *limits, uint64_t *excused) {
    const float most_ulps = threshold(limits, METRIC_ULP);
    const float most_rel = threshold(limits, METRIC_REL);
    const float least_ulps = ceiling(limits, METRIC_ULP);
    const float least_rel = ceiling(limits, METRIC_REL);
    const uint32_t most_abs_key = abs_key_of(threshold(limits, METRIC_ABS));
    const uint32_t least_abs_key = abs_key_of(ceiling(limits, METRIC_ABS));
    const size_t count = judge->count;
    uint32_t present = 0;
    uint32_t by_ulp = 0;
    uint32_t by_abs = 0;
    uint32_t by_rel = 0;
#pragma omp simd reduction(| : present) reduction(+ : by_ulp, by_abs, by_rel)
    for (size_t row = 0; row < count; row++) {
        uint32_t key = judge->keys[METRIC_ABS][row];
        uint32_t exponent = judge->exponent[row];
        float ulps = float_of_bits(pick(key > 1, key - 1 - exponent, 0));
        float high = ulps + SLACK;
        float low = float_of_bits(pick(ulps > SLACK, float_bits(ulps - SLACK), 0));
        uint32_t in_ulp = high < most_ulps;
        uint32_t in_abs = float_bits(high) + exponent < most_abs_key;
        uint32_t in_rel = high * judge->per_size[row] < most_rel;
        uint32_t over =
            (uint32_t)(low > least_ulps) + (low * judge->per_size[row] > least_rel) +
            ((least_abs_key == 0) | ((low > 0) & (float_bits(low) + exponent > least_abs_key)));
        uint32_t is_alone = (ulps > SLACK) & (over == 2);
        by_ulp += is_alone & in_ulp;
        by_abs += is_alone & in_abs;
        by_rel += is_alone & in_rel;
        present |=
            keep_row(judge, row, (ulps <= SLACK) | is_alone | (in_ulp + in_abs + in_rel > 1));
    }
    judge->marks_present = present;
    excused[METRIC_ULP] += by_ulp;
    excused[METRIC_ABS] += by_abs;
    excused[METRIC_REL] += by_rel;
}
