#include "sweep/limit_screen.h"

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

VECTORIZED void decline_near_limits(VectorJudge *judge, const Limits *limits) {
    if (!limits_are_set(limits))
        return;
    const bool has_none = !limits_are_numeric(limits);
    const uint32_t named_kinds = limits->allowed_kinds | limits->denied_kinds;
    const float most_ulps = threshold(limits, METRIC_ULP);
    const float most_rel = threshold(limits, METRIC_REL);
    const uint32_t abs_bits = float_bits(threshold(limits, METRIC_ABS));
    const uint32_t most_abs_key = abs_bits ? abs_bits + ((ABS_KEY_BIAS - 127U) << 23) : 0;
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
        uint32_t kept = -(uint32_t)(passes & !(marks & named_kinds));
        judge->marks[row] = (marks & kept) | (DECLINED & ~kept);
        judge->keys[METRIC_ULP][row] &= kept;
        judge->keys[METRIC_ABS][row] &= kept;
        judge->keys[METRIC_REL][row] &= kept;
        present |= judge->marks[row];
    }
    judge->marks_present = present;
}
