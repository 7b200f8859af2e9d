// The judge's shortcut for float32 results: the same verdicts in 32-bit arithmetic without
// branches, for results whose target is sure and that are well inside their criteria. It declines
// the rest, which go to judge(). Compiled for host and device.
#pragma once

#include "core/tally.h"

#define FLOAT_INFINITY 0x7f800000
#define FLOAT_NORMAL 0x00800000

typedef struct {
    uint32_t want;
    uint32_t exponent; // of the exact value, in the place of a float's exponent field
    float offset;
    float per_size; // turns ULP into relative error
    bool is_sure;
} QuickTarget;

// A key orders errors as their ranks do, in 32 bits. It is 0 where the metric leaves the result
// out.
typedef struct {
    uint32_t marks;
    uint32_t keys[METRIC_COUNT];
    uint32_t floats; // between the result and `want`, or more
    bool is_sure;
} QuickVerdict;

// How far from `want` a result can be and still surely meet its criteria, at every input of a span.
typedef struct {
    uint32_t floats;
    uint32_t abs_key;
    uint32_t rel_key;
    bool is_open; // false if the shortcut is not to be taken at all
} Screen;

PORTABLE uint32_t canonical(uint32_t bits) {
    return pick(float_of_bits(bits) != float_of_bits(bits), INT32_MAX, bits);
}

// `got` is canonical().
PORTABLE uint64_t run_digest_term(uint32_t lead_bits, uint32_t got) {
    return mix((uint64_t)lead_bits << 32 | got);
}

PORTABLE bool is_finite_float(uint32_t bits) {
    return fabsf(float_of_bits(bits)) < INFINITY;
}

PORTABLE bool is_normal_float(uint32_t bits) {
    return is_finite_float(bits) & (fabsf(float_of_bits(bits)) >= FLT_MIN);
}

// 2^-22 over the ulp, which unlike its reciprocal is always a normal float.
PORTABLE float scale_of(uint32_t exponent) {
    return float_of_bits(FLOAT_INFINITY - exponent);
}

// To within a unit in the last place, for a number from 2 to 4.
PORTABLE float quick_reciprocal(float value) {
#ifdef __CUDA_ARCH__
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(value));
    return value;
#else
    return 1 / value;
#endif
}

PORTABLE QuickTarget quick_target(Estimate estimate) {
    const int32_t lowest = (1023 - 126) << 20;
    const int32_t highest = (1023 + 127) << 20;
    int32_t field = (int32_t)(double_bits(estimate.value) >> 32) & 0x7ff00000;
    field = field < lowest ? lowest : field > highest ? highest : field;
    double per_ulp = double_of_bits((uint64_t)(((2046U + 23) << 20) - (uint32_t)field) << 32);
    double steps = estimate.value * per_ulp;
    double whole = (steps + 0x1.8p52) - 0x1.8p52;

    QuickTarget target;
    float want = (float)estimate.value;
    target.want = canonical(float_bits(want));
    target.exponent = (uint32_t)(field - lowest + (1 << 20)) << 3;
    target.offset = (float)(steps - whole);
    float size = fabsf(want) * scale_of(target.exponent);
    target.per_size = 0x1p-22F * quick_reciprocal(size > 2 ? size : 2);
    // The radius must leave the sign, and unless the value is far out of range the rounding too.
    double magnitude = fabs(estimate.value);
    bool tight = (estimate.radius * per_ulp <= 0x1p-14) & (fabsf(target.offset) < 0.5F - 0x1p-13F);
    target.is_sure = !(estimate.radius * 2 > magnitude) & (estimate.radius < INFINITY) &
                     (tight | !(magnitude < 0x1p129));
    return target;
}

PORTABLE QuickVerdict verdict_of_error(const QuickTarget *target, float ulps, bool finite,
                                       bool measured) {
    uint32_t bits = float_bits(ulps);
    QuickVerdict verdict = {0, {0, 0, 0}, 0, target->is_sure};
    verdict.keys[METRIC_ULP] = pick(measured, bits + 1, 0);
    verdict.keys[METRIC_ABS] = pick(finite, pick(bits != 0, bits + target->exponent, 0) + 1, 0);
    verdict.keys[METRIC_REL] = pick(measured, float_bits(ulps * target->per_size) + 1, 0);
    return verdict;
}

// For a result that is `want`.
PORTABLE QuickVerdict quick_judge_plain(const QuickTarget *target) {
    bool finite = is_finite_float(target->want);
    return verdict_of_error(target, fabsf(target->offset), finite, finite);
}

// `got` is canonical(), `kind` is its quick_kind(), and `finite` says that it and `want` both are.
PORTABLE QuickVerdict quick_judge(const QuickTarget *target, uint32_t got, uint32_t kind,
                                  bool finite) {
    float difference = float_of_bits(got) - float_of_bits(target->want);
    float ulps = fabsf(difference * scale_of(target->exponent) * 0x1p22F - target->offset);
    bool measured = finite & (kind == 0);
    bool differs = got != target->want;
    uint32_t bits = float_bits(ulps);

    QuickVerdict verdict = verdict_of_error(target, ulps, finite, measured);
    verdict.marks = pick(measured & differs, histogram_bit((int)((bits - 1) >> 23) - 126), kind);
    verdict.floats =
        (got > target->want ? got : target->want) - (got < target->want ? got : target->want);
    bool ulp_in_doubt = differs & (target->offset == 0) & (target->want << 9 == 0) & measured;
    verdict.is_sure = target->is_sure & !ulp_in_doubt & (!finite | (ulps < INFINITY));
    return verdict;
}

PORTABLE bool both_are_finite(const QuickTarget *target, uint32_t got) {
    return is_finite_float(got) & is_finite_float(target->want);
}

PORTABLE uint32_t quick_kind(const QuickTarget *target, uint32_t got) {
    return classify_words(got, target->want, FLOAT_INFINITY, FLOAT_NORMAL);
}

// A key of 0 wraps around to the largest, so a result without that error passes only where the
// screen does not look at it.
PORTABLE bool passes_screen(const Screen *screen, const QuickVerdict *verdict) {
    bool countable = !(verdict->marks & KIND_BITS & ~MARK_BIT(MARK_FLUSHED));
    uint32_t floats = pick(countable, verdict->floats, UINT32_MAX);
    bool inside = (floats <= screen->floats) & (verdict->keys[METRIC_ABS] - 1 <= screen->abs_key) &
                  (verdict->keys[METRIC_REL] - 1 <= screen->rel_key);
    return verdict->is_sure & (inside | (verdict->floats == 0));
}

// The exponent bias of an absolute error's key: that of the error in ULP, and that of the ulp.
#define ABS_KEY_BIAS (127 + 127 + 23)

PORTABLE uint64_t rank_of_key(Metric metric, uint32_t key) {
    uint64_t bias = metric == METRIC_ABS ? 1023 - ABS_KEY_BIAS : 1023 - 127;
    return key <= 1 ? key : (((uint64_t)(key - 1) << RANK_SPARE_BITS) + (bias << 52)) | 1;
}

// Room for the slack of a sure target, which is at most 2^-13 of the error of a result that
// differs, and for the rounding of the shortcut's own arithmetic.
#define SCREEN_MARGIN (1 - 0x1p-10)

PORTABLE uint32_t lower_of(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

PORTABLE void narrow_screen(Screen *screen, const Rule *rule, double smallest_argument) {
    double bound = rule->bound + (rule->growth != 0 ? floor(rule->growth * smallest_argument) : 0);
    uint32_t key = float_bits((float)(bound * SCREEN_MARGIN));
    if (rule->kind == RULE_FLOATS)
        screen->floats = lower_of(screen->floats, (uint32_t)fmin(bound, (double)FLOAT_NORMAL));
    if (rule->kind == RULE_ABS)
        screen->abs_key = lower_of(screen->abs_key, key + ((ABS_KEY_BIAS - 127U) << 23));
    if (rule->kind == RULE_REL)
        screen->rel_key = lower_of(screen->rel_key, key);
}

// For inputs at which the bound's argument lies between `from` and `to`. `subnormal` says that
// each of them has a subnormal argument.
PORTABLE Screen screen_over(const Criteria *criteria, double from, double to, bool subnormal) {
    Screen screen = {UINT32_MAX, UINT32_MAX, UINT32_MAX, !limits_are_set(&criteria->limits)};
    if (criteria->flushes && subnormal)
        return screen;
    const Bound *bound = &criteria->documented;
    bool known = from == from && to == to;
    double smallest = known && (from < 0) == (to < 0) ? fmin(fabs(from), fabs(to)) : 0;
    double low = bound->of_magnitude ? smallest : fmin(from, to);
    double high = bound->of_magnitude ? fmax(fabs(from), fabs(to)) : fmax(from, to);
    if (!known || (low <= bound->high && high >= bound->low))
        narrow_screen(&screen, &bound->inside, smallest);
    if (!known || low < bound->low || high > bound->high)
        narrow_screen(&screen, &bound->outside, smallest);
    return screen;
}

#ifndef __CUDACC__
// For inputs whose arguments lie between those of `a` and of `b`.
Screen screen_between(const Signature *signature, const Criteria *criteria, const Input *a,
                      const Input *b);
#endif
