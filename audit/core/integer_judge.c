#include "core/integer_judge.h"

Mark kind_of_mark(Type result, Mark mark) {
    return !type_is_float(result) && mark == MARK_INTEGER_CHANGE ? KIND_INTEGER_CHANGE : mark;
}

Target target_of_result(Type judged, Type own, uint64_t bits) {
    return type_is_float(judged) ? target_of_value(judged, value_of(own, bits))
                                 : target_of_code(judged, own, bits);
}

uint64_t target_bits(Type type, const Target *target) {
    return type_is_float(type) ? bits_of(type, target->want) : code_wanted(type, target);
}

uint32_t kind_of_result(Type type, const Target *target, uint64_t got) {
    return type_is_float(type) ? classify(type, value_of(type, got), target->want)
                               : kind_of_code(type, target, got);
}

Verdict judge_result(Type type, const Criteria *criteria, const Target *target, uint64_t got,
                     Circumstances input) {
    return type_is_float(type) ? judge(type, criteria, target, value_of(type, got), input)
                               : judge_code(type, &criteria->limits, target, got, input.subnormal);
}
