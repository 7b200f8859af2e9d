// Judges codes, which are results of integer, bool and 8-bit floating type: each is the wanted code
// or a changed one. Compiled for host and device.
#pragma once

#include "core/judge.h"

// No finding of a float can befall an integer, so a tally holds its changes in the first one's
// place. Limits must tell the two apart: there it is a kind of its own, with a name.
#define MARK_INTEGER_CHANGE MARK_SPURIOUS_NAN
#define KIND_INTEGER_CHANGE ((Mark)KIND_COUNT)
enum { NAMED_KIND_COUNT = KIND_COUNT + 1 };

// On the device value_of() leaves out the 8-bit floats, which no other kernel meets.
PORTABLE double code_value(Type type, uint64_t bits) {
#ifdef __CUDACC__
    if (type == TYPE_E5M2)
        return half_value(bits << 8);
    if (type == TYPE_E4M3)
        return (bits & 0x7f) == 0x7f ? NAN
                                     : 256 * half_value((bits & 0x80) << 8 | (bits & 0x7f) << 7);
#endif
    return value_of(type, bits);
}

PORTABLE __int128 integer_of(Type type, uint64_t bits) {
    bool negative = type_is_signed_integer(type) && (bits & type_sign_bit(type));
    return negative ? (__int128)bits - type_mask(type) - 1 : bits;
}

PORTABLE __int128 wanted_integer(const Target *target) {
    return (__int128)target->want + (int64_t)target->offset;
}

// The code of an 8-bit float that has this value, or else of the nearest finite one.
PORTABLE uint64_t fp8_holding(Type type, double value) {
    enum { NAN_CODE = 0x7f, E4M3_LARGEST = 0x7e, E5M2_INFINITY = 0x7c };
    bool is_e4m3 = type == TYPE_E4M3;
    uint64_t sign = signbit(value) ? 0x80 : 0;
    if (isnan(value))
        return NAN_CODE;
    if (isinf(value) && !is_e4m3)
        return sign | E5M2_INFINITY;
    int fraction_bits = is_e4m3 ? 3 : 2;
    int least_exponent = is_e4m3 ? -6 : -14;
    double size = fmin(fabs(value), code_value(type, is_e4m3 ? E4M3_LARGEST : E5M2_INFINITY - 1));
    int exponent = ilogb(fmax(size, power_of_two(least_exponent)));
    uint64_t steps = (uint64_t)rint(size * power_of_two(fraction_bits - exponent));
    return sign | (((uint64_t)(exponent - least_exponent) << fraction_bits) + steps);
}

PORTABLE double value_stored(Type type, double value) {
    if (type_is_fp8(type))
        return code_value(type, fp8_holding(type, isinf(value) ? copysign(DBL_MAX, value) : value));
    bool is_signed = type_is_signed_integer(type);
    double most = (double)(type_mask(type) >> is_signed);
    return isnan(value) ? 0 : trunc(fmax(fmin(value, most), is_signed ? -most - 1 : 0)) + 0.0;
}

// What --out-type stores for a value between `low` and `high`: unsettled if that depends on which.
// An 8-bit float rounds to nearest, and an integer of up to 32 bits toward zero. Both saturate.
PORTABLE Target target_of_stored(Type type, double low, double high) {
    double want = value_stored(type, low);
    bool is_sure = double_bits(want) == double_bits(value_stored(type, high));
    return (Target){want, 1, 0, is_sure ? 0 : INFINITY};
}

PORTABLE Target target_of_stored_estimate(Type type, Estimate estimate) {
    double reach = estimate.radius ? estimate.radius + fabs(estimate.value) * 0x1p-52 : 0;
    double high = reach ? estimate.value + reach : estimate.value; // -0 + 0 is +0
    return reach < INFINITY ? target_of_stored(type, estimate.value - reach, high)
                            : (Target){0, 1, 0, INFINITY};
}

// Another build's result, of the type `own`, taken as exact. An integer is `want + offset`, so that
// none of 64 bits is lost.
PORTABLE Target target_of_code(Type judged, Type own, uint64_t bits) {
    double value = code_value(own, bits);
    if (type_is_float(own))
        return target_of_stored(judged, value, value);
    if (type_is_fp8(judged) || type_bits(own) < 64)
        return (Target){value, 1, 0, 0};
    return (Target){value, 1, (double)(int64_t)(integer_of(own, bits) - (__int128)value), 0};
}

PORTABLE uint64_t code_wanted(Type type, const Target *target) {
    return type_is_fp8(type) ? fp8_holding(type, target->want)
                             : (uint64_t)wanted_integer(target) & type_mask(type);
}

PORTABLE uint32_t kind_of_code(Type type, const Target *target, uint64_t got) {
    bool is_same =
        isnan(target->want) ? isnan(code_value(type, got)) : got == code_wanted(type, target);
    return is_same ? 0 : MARK_BIT(KIND_INTEGER_CHANGE);
}

PORTABLE int fp8_rank(uint64_t bits) {
    return bits & 0x80 ? -(int)(bits & 0x7f) : (int)bits;
}

// Whether a finite result is within one of the limits that only a float has.
PORTABLE bool fp8_is_near(Type type, const Limits *limits, const Target *target, uint64_t got) {
    double min_normal = type == TYPE_E4M3 ? 0x1p-6 : 0x1p-14;
    double relative =
        fabs(code_value(type, got) - target->want) / fmax(fabs(target->want), min_normal);
    int codes = fp8_rank(got) - fp8_rank(code_wanted(type, target));
    return fabs((double)codes) <= limits->max[METRIC_ULP] || relative <= limits->max[METRIC_REL];
}

// A changed integer breaks every limit on accuracy, unless the change is allowed or is within
// --max-abs: ULP, relative errors and a float's findings say nothing of a wrong index.
// An 8-bit float may also be within --max-rel, or within --max-ulp codes.
PORTABLE Verdict judge_code(Type type, const Limits *limits, const Target *target, uint64_t got,
                            bool has_subnormal_input) {
    Verdict verdict = {MARK_BIT(MARK_UNSETTLED), {NOT_COVERED, NOT_COVERED, NOT_COVERED}, 0, 0};
    if (target->slack == INFINITY)
        return verdict;
    double distance =
        fabs(type_is_fp8(type) ? code_value(type, got) - target->want
                               : (double)(integer_of(type, got) - wanted_integer(target)));
    uint32_t kind = kind_of_code(type, target, got);
    verdict.marks = kind ? MARK_BIT(MARK_INTEGER_CHANGE) : 0;
    verdict.errors[METRIC_ABS] = is_finite(distance) ? distance : NOT_COVERED;
    if ((kind & limits->allowed_kinds) || (limits->allows_subnormal_input && has_subnormal_input)) {
        verdict.marks |= MARK_BIT(MARK_EXEMPT);
    } else if (kind && (limits_are_numeric(limits) || limits->denied_kinds)) {
        bool is_near =
            distance <= limits->max[METRIC_ABS] ||
            (type_is_fp8(type) && is_finite(distance) && fp8_is_near(type, limits, target, got));
        if (!is_near || (kind & limits->denied_kinds)) {
            verdict.marks |= MARK_BIT(MARK_OVER_LIMIT);
            verdict.limit_excess = is_finite(distance) ? distance : INFINITY;
        }
    }
    return verdict;
}

#ifndef __CUDACC__
extern const char *const kind_names[NAMED_KIND_COUNT + 1];

// What a finding's mark stands for in the tally of a result of this type.
Mark kind_of_mark(Type result, Mark mark);

// The rest take a floating type too, and hand it to core/judge.h.

// Another build's result, of the type `own`, taken as exact.
Target target_of_result(Type judged, Type own, uint64_t bits);

// The wanted result.
uint64_t target_bits(Type type, const Target *target);

// The bit of a result's finding in the kinds of Limits, or 0.
uint32_t kind_of_result(Type type, const Target *target, uint64_t got);

Verdict judge_result(Type type, const Criteria *criteria, const Target *target, uint64_t got,
                     Circumstances input);
#endif
