// The one judge: classification, error, limits and digest of a single result.
// Compiled for host and device.
#pragma once

#include "core/criteria.h"
#include "core/target.h"

#include <float.h>

#define NOT_COVERED (-1.0)

typedef struct {
    uint32_t marks;              // MARK_UNSETTLED, alone, if the target is too vague to decide
    double errors[METRIC_COUNT]; // NOT_COVERED where the metric leaves this result out
    double limit_excess;         // error over bound, where the mark is set
    double documented_excess;
} Verdict;

// What the criteria need to know of the input.
typedef struct {
    double bound_argument;
    bool subnormal;
} Circumstances;

PORTABLE uint64_t mix(uint64_t z) {
    z ^= z >> 30;
    z *= UINT64_C(0xbf58476d1ce4e5b9);
    z ^= z >> 27;
    z *= UINT64_C(0x94d049bb133111eb);
    return z ^ z >> 31;
}

PORTABLE uint64_t digest_term(uint64_t input_key, Type type, uint64_t result) {
    return mix(input_key ^ (bits_are_nan(type, result) ? type_nan_bits(type) : result));
}

PORTABLE bool is_finite(double value) {
    return fabs(value) < INFINITY;
}

PORTABLE bool is_same_value(double a, double b) {
    return double_bits(a) == double_bits(b) || (a != a && b != b);
}

// GCC turns a chain of ?: into branches, and then does not vectorise the loop around it.
PORTABLE uint32_t pick(bool condition, uint32_t then, uint32_t otherwise) {
#ifdef __CUDACC__
    return condition ? then : otherwise;
#else
    return otherwise ^ ((then ^ otherwise) & (0 - (uint32_t)condition));
#endif
}

// The bit of the finding, or 0. Each value is a sign bit over 31 bits that order its magnitude, and
// `infinity` and `normal` are those bits for infinity and for the smallest normal number.
PORTABLE uint32_t classify_words(uint32_t got, uint32_t want, int32_t infinity, int32_t normal) {
    int32_t got_size = (int32_t)(got & INT32_MAX);
    int32_t want_size = (int32_t)(want & INT32_MAX);
    // From the last kind to the first, each overriding the ones before, so that there is no branch.
    uint32_t kind = pick(want_size != 0, MARK_BIT(MARK_WRONG_SIGN), 0);
    kind = pick(got_size == 0, MARK_BIT(MARK_ZERO_SIGN), kind);
    kind = pick((int32_t)(got ^ want) < 0, kind, 0);
    kind = pick((got_size == 0) & (want_size != 0), MARK_BIT(MARK_FLUSHED), kind);
    kind = pick((got_size == 0) & (want_size >= normal), MARK_BIT(MARK_SPURIOUS_ZERO), kind);
    kind = pick((got_size < infinity) & (want_size == infinity), MARK_BIT(MARK_MISSED_INF), kind);
    kind = pick((got_size == infinity) & (want_size < infinity), MARK_BIT(MARK_SPURIOUS_INF), kind);
    kind = pick(want_size > infinity, MARK_BIT(MARK_MISSED_NAN), kind);
    return pick(got_size > infinity, pick(want_size > infinity, 0, MARK_BIT(MARK_SPURIOUS_NAN)),
                kind);
}

PORTABLE uint32_t word_of(double value) {
    return (uint32_t)(double_bits(value) >> 32) | ((uint32_t)double_bits(value) != 0);
}

PORTABLE uint32_t classify(Type type, double got, double want) {
    return classify_words(word_of(got), word_of(want), (int32_t)word_of(INFINITY),
                          (int32_t)word_of(power_of_two(type_min_exponent(type))));
}

PORTABLE double in_ulps(Type type, const Target *target, double value) {
    if (type == TYPE_F64) // the smallest ulps of double have no reciprocal
        return value / target->ulp;
    return value * double_of_bits((UINT64_C(0x7fe) << 52) - double_bits(target->ulp));
}

// Every metric of a finite result against a finite `want`.
PORTABLE void measure(Type type, const Target *target, double got, double errors[METRIC_COUNT]) {
    double ulps = fabs(in_ulps(type, target, got - target->want) - target->offset);
    double size = fabs(in_ulps(type, target, target->want) + target->offset);
    double smallest_normal = power_of_two(type_precision(type) - 1);
    errors[METRIC_ULP] = ulps;
    errors[METRIC_ABS] = ulps * target->ulp;
    errors[METRIC_REL] = ulps * (1 / (size > smallest_normal ? size : smallest_normal));
    if (type == TYPE_F64 && ulps > DBL_MAX) {
        errors[METRIC_ULP] = DBL_MAX;
        errors[METRIC_ABS] = fmin(fabs(got - target->want), DBL_MAX);
        errors[METRIC_REL] = fmin(errors[METRIC_ABS] / fmax(fabs(target->want), DBL_MIN), DBL_MAX);
    }
}

// The share of an error that the target's slack may be, for the error to count as measured.
PORTABLE double slack_tolerance(Type type) {
    return type == TYPE_F64 ? 0x1p-7 : 0x1p-12;
}

PORTABLE bool want_is_in_doubt(const Target *target) {
    return (target->slack > 0) & (fabs(target->offset) + target->slack >= 0.5);
}

// Whether the exact value may lie just under a power of two, where errors count double.
PORTABLE bool ulp_is_in_doubt(const Target *target) {
    return target->slack > 0 && target->offset == 0 && double_bits(target->want) << 12 == 0;
}

// For an error above 2^(bin-1) ULP, up to 2^bin.
PORTABLE uint32_t histogram_bit(int bin) {
    bin = bin > 0 ? bin : 0;
    bin = bin < BIN_COUNT - 1 ? bin : BIN_COUNT - 1;
    return MARK_BIT(MARK_FIRST_BIN) << bin;
}

PORTABLE double floats_between(Type type, double a, double b) {
    uint64_t from = bits_of(type, fabs(a));
    uint64_t to = bits_of(type, fabs(b));
    return (double)((a < 0) != (b < 0) ? from + to : from > to ? from - to : to - from);
}

// How far an error may be off, in its own metric.
PORTABLE double error_slack(Type type, const Target *target, Metric metric) {
    return target->slack * (metric == METRIC_ULP   ? 1
                            : metric == METRIC_ABS ? target->ulp
                                                   : power_of_two(1 - type_precision(type)));
}

PORTABLE bool is_too_close_to_call(double error, double bound, double slack) {
    return slack > 0 && fabs(error - bound) <= slack;
}

// `errors` are infinite where the result or `want` is not finite.
PORTABLE void apply_documented(Type type, const Criteria *criteria, const Target *target,
                               double got, Circumstances input, Verdict *verdict) {
    Rule rule = bound_rule_at(&criteria->documented, input.bound_argument);
    bool tiny = fabs(target->want) <= power_of_two(type_min_exponent(type));
    if (rule.kind == RULE_NONE || (criteria->flushes && (input.subnormal || (tiny && got == 0))))
        return;
    double allowed =
        rule.bound + (rule.growth != 0 ? floor(rule.growth * fabs(input.bound_argument)) : 0);
    double error = 0;
    bool doubt = false;
    if (got != got || target->want != target->want) {
        error = is_same_value(got, target->want) ? 0 : INFINITY;
    } else if (rule.kind == RULE_FLOATS) {
        // A flushed result may have been as large as the largest subnormal.
        double least_normal = copysign(power_of_two(type_min_exponent(type)), got);
        error = criteria->flushes && got == 0 ? floats_between(type, least_normal, target->want) + 1
                                              : floats_between(type, got, target->want);
        doubt = want_is_in_doubt(target) && fabs(error - allowed) <= 1 + target->slack;
    } else if (got != target->want) {
        Metric metric = rule.kind == RULE_ABS ? METRIC_ABS : METRIC_REL;
        error = metric == METRIC_ABS ? verdict->errors[METRIC_ABS] : verdict->errors[METRIC_REL];
        doubt = is_too_close_to_call(error, allowed, error_slack(type, target, metric));
    }
    if (doubt) {
        verdict->marks |= MARK_BIT(MARK_UNSETTLED);
    } else if (error > allowed || error == INFINITY) {
        verdict->marks |= MARK_BIT(MARK_OVER_DOCUMENTED);
        verdict->documented_excess = allowed > 0 && error < INFINITY ? error / allowed : error;
    }
}

// The smallest ratio of error to limit: at most 1 for a result within one of them.
PORTABLE double excess_over_numeric(Type type, const Limits *limits, const Target *target,
                                    Verdict *verdict) {
    double excess = INFINITY;
    bool doubt = false;
    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        double error = verdict->errors[metric];
        double max = limits->max[metric];
        if (max < 0)
            continue;
        if (is_too_close_to_call(error, max, error_slack(type, target, (Metric)metric)))
            doubt = true;
        else if (error <= max)
            return 0;
        else // beside a limit of 0 there is no ratio, and the error itself ranks the inputs
            excess = fmin(excess, max > 0 ? error / max : error);
    }
    verdict->marks |= doubt ? MARK_BIT(MARK_UNSETTLED) : 0;
    return excess;
}

PORTABLE void apply_limits(Type type, const Limits *limits, const Target *target, double got,
                           Circumstances input, Verdict *verdict) {
    uint32_t marks = verdict->marks;
    bool exempt =
        (marks & limits->allowed_kinds) || (limits->allows_subnormal_input && input.subnormal);
    double excess = 0;
    if (exempt) {
        verdict->marks |= MARK_BIT(MARK_EXEMPT);
    } else if (marks & limits->denied_kinds) {
        excess = INFINITY;
    } else {
        if (limits_are_numeric(limits) && (is_finite(got) || !is_same_value(got, target->want)))
            excess = excess_over_numeric(type, limits, target, verdict);
        if (limits->within_documented)
            excess = fmax(excess, verdict->documented_excess);
    }
    verdict->marks |= excess > 0 ? MARK_BIT(MARK_OVER_LIMIT) : 0;
    verdict->limit_excess = excess;
}

PORTABLE Verdict judge(Type type, const Criteria *criteria, const Target *target, double got,
                       Circumstances input) {
    Verdict verdict = {classify(type, got, target->want), {INFINITY, INFINITY, INFINITY}, 0, 0};
    bool finite = is_finite(got) && is_finite(target->want);
    bool measured = finite && verdict.marks == 0;
    bool vague = target->slack == INFINITY;
    if (finite) {
        measure(type, target, got, verdict.errors);
        double ulps = verdict.errors[METRIC_ULP];
        vague |= !(target->slack <= slack_tolerance(type) * (ulps > 1 ? ulps : 1));
        vague |= measured && got != target->want && ulp_is_in_doubt(target);
        // Binned at 24 bits, as it is ranked: an estimate's noise must not carry it over an edge.
        if (measured && got != target->want && ulps > 0.5)
            verdict.marks |= histogram_bit((int)((double_bits(ulps) - (1 << 28) - 1) >> 52) - 1022);
    }
    apply_documented(type, criteria, target, got, input, &verdict);
    if (limits_are_set(&criteria->limits))
        apply_limits(type, &criteria->limits, target, got, input, &verdict);

    vague |= (verdict.marks & MARK_BIT(MARK_UNSETTLED)) != 0;
    verdict.marks = vague ? MARK_BIT(MARK_UNSETTLED) : verdict.marks;
    if (vague || !measured)
        verdict.errors[METRIC_ULP] = verdict.errors[METRIC_REL] = NOT_COVERED;
    if (vague || !finite)
        verdict.errors[METRIC_ABS] = NOT_COVERED;
    return verdict;
}
