#include "core/integer_judge.h"

#include <float.h>

static __int128 integer_of(Type type, uint64_t bits) {
    bool negative = type_is_signed_integer(type) && (bits & type_sign_bit(type));
    return negative ? (__int128)bits - type_mask(type) - 1 : bits;
}

static __int128 wanted_integer(const Target *target) {
    return (__int128)target->want + (int64_t)target->offset;
}

Mark kind_of_mark(Type result, Mark mark) {
    return !type_is_float(result) && mark == MARK_INTEGER_CHANGE ? KIND_INTEGER_CHANGE : mark;
}

uint64_t fp8_holding(Type type, double value) {
    enum { NAN_CODE = 0x7f, E4M3_LARGEST = 0x7e, E5M2_INFINITY = 0x7c };
    bool is_e4m3 = type == TYPE_E4M3;
    uint64_t sign = signbit(value) ? 0x80 : 0;
    if (isnan(value))
        return NAN_CODE;
    if (isinf(value) && !is_e4m3)
        return sign | E5M2_INFINITY;
    int fraction_bits = is_e4m3 ? 3 : 2;
    int least_exponent = is_e4m3 ? -6 : -14;
    double size = fmin(fabs(value), value_of(type, is_e4m3 ? E4M3_LARGEST : E5M2_INFINITY - 1));
    int exponent = ilogb(fmax(size, power_of_two(least_exponent)));
    uint64_t steps = (uint64_t)rint(size * power_of_two(fraction_bits - exponent));
    return sign | (((uint64_t)(exponent - least_exponent) << fraction_bits) + steps);
}

static double value_stored(Type type, double value) {
    if (type_is_fp8(type))
        return value_of(type, fp8_holding(type, isinf(value) ? copysign(DBL_MAX, value) : value));
    bool is_signed = type_is_signed_integer(type);
    double most = (double)(type_mask(type) >> is_signed);
    return isnan(value) ? 0 : trunc(fmax(fmin(value, most), is_signed ? -most - 1 : 0)) + 0.0;
}

Target target_of_stored(Type type, double low, double high) {
    double want = value_stored(type, low);
    bool is_sure = double_bits(want) == double_bits(value_stored(type, high));
    return (Target){want, 1, 0, is_sure ? 0 : INFINITY};
}

Target target_of_result(Type judged, Type own, uint64_t bits) {
    double value = value_of(own, bits);
    if (type_is_float(judged))
        return target_of_value(judged, value);
    if (type_is_float(own))
        return target_of_stored(judged, value, value);
    if (type_is_fp8(judged))
        return (Target){value, 1, 0, 0};
    return (Target){value, 1, (double)(int64_t)(integer_of(own, bits) - (__int128)value), 0};
}

uint64_t target_bits(Type type, const Target *target) {
    if (type_is_fp8(type))
        return fp8_holding(type, target->want);
    return type_is_float(type) ? bits_of(type, target->want)
                               : (uint64_t)wanted_integer(target) & type_mask(type);
}

uint32_t kind_of_result(Type type, const Target *target, uint64_t got) {
    if (type_is_float(type))
        return classify(type, value_of(type, got), target->want);
    bool is_same =
        isnan(target->want) ? isnan(value_of(type, got)) : got == target_bits(type, target);
    return is_same ? 0 : MARK_BIT(KIND_INTEGER_CHANGE);
}

static int fp8_rank(uint64_t bits) {
    return bits & 0x80 ? -(int)(bits & 0x7f) : (int)bits;
}

// Whether a finite result is within one of the limits that only a float has.
static bool fp8_is_near(Type type, const Limits *limits, const Target *target, uint64_t got) {
    double min_normal = type == TYPE_E4M3 ? 0x1p-6 : 0x1p-14;
    double relative =
        fabs(value_of(type, got) - target->want) / fmax(fabs(target->want), min_normal);
    int codes = fp8_rank(got) - fp8_rank(target_bits(type, target));
    return fabs((double)codes) <= limits->max[METRIC_ULP] || relative <= limits->max[METRIC_REL];
}

Verdict judge_result(Type type, const Criteria *criteria, const Target *target, uint64_t got,
                     Circumstances input) {
    if (type_is_float(type))
        return judge(type, criteria, target, value_of(type, got), input);
    const Limits *limits = &criteria->limits;
    if (target->slack == INFINITY)
        return (Verdict){.marks = MARK_BIT(MARK_UNSETTLED),
                         .errors = {NOT_COVERED, NOT_COVERED, NOT_COVERED}};
    double distance =
        fabs(type_is_fp8(type) ? value_of(type, got) - target->want
                               : (double)(integer_of(type, got) - wanted_integer(target)));
    uint32_t kind = kind_of_result(type, target, got);
    Verdict verdict = {.marks = kind ? MARK_BIT(MARK_INTEGER_CHANGE) : 0,
                       .errors = {NOT_COVERED, NOT_COVERED, NOT_COVERED}};
    verdict.errors[METRIC_ABS] = isfinite(distance) ? distance : NOT_COVERED;
    bool is_limited = limits_are_numeric(limits) || limits->denied_kinds;
    bool is_near =
        distance <= limits->max[METRIC_ABS] ||
        (type_is_fp8(type) && isfinite(distance) && fp8_is_near(type, limits, target, got));
    bool is_tolerated = is_near && !(kind & limits->denied_kinds);
    if ((kind & limits->allowed_kinds) || (limits->allows_subnormal_input && input.subnormal)) {
        verdict.marks |= MARK_BIT(MARK_EXEMPT);
    } else if (kind && is_limited && !is_tolerated) {
        verdict.marks |= MARK_BIT(MARK_OVER_LIMIT);
        verdict.limit_excess = isfinite(distance) ? distance : INFINITY;
    }
    return verdict;
}
