#include "core/integer_judge.h"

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

Target target_of_result(Type judged, Type own, uint64_t bits) {
    double value = value_of(own, bits);
    if (type_is_float(judged))
        return target_of_value(judged, value);
    return (Target){value, 1, (double)(int64_t)(integer_of(own, bits) - (__int128)value), 0};
}

uint64_t target_bits(Type type, const Target *target) {
    return type_is_float(type) ? bits_of(type, target->want)
                               : (uint64_t)wanted_integer(target) & type_mask(type);
}

uint32_t kind_of_result(Type type, const Target *target, uint64_t got) {
    if (type_is_float(type))
        return classify(type, value_of(type, got), target->want);
    return got == target_bits(type, target) ? 0 : MARK_BIT(KIND_INTEGER_CHANGE);
}

Verdict judge_result(Type type, const Criteria *criteria, const Target *target, uint64_t got,
                     Circumstances input) {
    if (type_is_float(type))
        return judge(type, criteria, target, value_of(type, got), input);
    const Limits *limits = &criteria->limits;
    double distance = fabs((double)(integer_of(type, got) - wanted_integer(target)));
    uint32_t kind = distance > 0 ? MARK_BIT(KIND_INTEGER_CHANGE) : 0;
    Verdict verdict = {.marks = kind ? MARK_BIT(MARK_INTEGER_CHANGE) : 0,
                       .errors = {NOT_COVERED, NOT_COVERED, NOT_COVERED}};
    verdict.errors[METRIC_ABS] = distance;
    bool is_limited = limits_are_numeric(limits) || limits->denied_kinds;
    bool is_tolerated = distance <= limits->max[METRIC_ABS] && !(kind & limits->denied_kinds);
    if ((kind & limits->allowed_kinds) || (limits->allows_subnormal_input && input.subnormal)) {
        verdict.marks |= MARK_BIT(MARK_EXEMPT);
    } else if (kind && is_limited && !is_tolerated) {
        verdict.marks |= MARK_BIT(MARK_OVER_LIMIT);
        verdict.limit_excess = distance;
    }
    return verdict;
}
