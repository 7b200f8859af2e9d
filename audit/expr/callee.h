// What the functions and operators of an expression mean over the reals.
#pragma once

#include "core/floats.h"
#include "core/function.h"

typedef enum {
    MEANING_FUNCTION, // `function` of the operands
    MEANING_NEGATE,
    MEANING_LESS,
    MEANING_LESS_EQUAL,
    MEANING_GREATER,
    MEANING_GREATER_EQUAL,
    MEANING_EQUAL,
    MEANING_NOT_EQUAL,
    MEANING_NOT,
    MEANING_AND,
    MEANING_OR,
    MEANING_SELECT,
    MEANING_IS_NAN,
    MEANING_IS_INF,
    MEANING_IS_FINITE,
    MEANING_SIGNBIT,
    MEANING_LDEXP,
    MEANING_STD_MIN,
    MEANING_STD_MAX,
    MEANING_STD_CLAMP,
    MEANING_FROM_BITS, // of constants only
} Meaning;

typedef enum {
    TYPING_FIXED,      // `parameters` and `result` say it
    TYPING_OVERLOADED, // float if every operand is, and otherwise double
    TYPING_COMMON,     // the operands' common type, which may be an integer type
    TYPING_NARROW,     // half or bfloat16 if an operand is, and otherwise the common type
} Typing;

static inline bool type_is_narrow_float(Type type) {
    return type == TYPE_F16 || type == TYPE_BF16;
}

typedef struct {
    Meaning meaning;
    FunctionId function;
    FunctionId then; // applied to the value, as by __hadd_sat; or FUNCTION_NONE
    int arity;
    Typing typing;
    Type parameters;
    Type result;      // TYPE_COUNT for that of the parameters. An integer type truncates.
    bool approximate; // an intrinsic, such as __expf, that stands for `function`
    bool directed;    // its name asks for a rounding other than to nearest
    bool integer_exponent;
    const char *header; // of this project's, where it is declared in the namespace mathaudit
} Callee;

// `name` has no qualifier. Those of std::min, std::max and std::clamp begin with "std__".
bool callee_find(const char *name, Callee *callee);
