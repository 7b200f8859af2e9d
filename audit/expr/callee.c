#include "expr/callee.h"

#include <glib.h>

#define CALL(id, count) .function = FUNCTION_##id, .arity = (count)
#define MEANS(what, count) .meaning = MEANING_##what, .arity = (count)
#define OF(type) .parameters = TYPE_##type, .result = TYPE_COUNT
#define FROM_TO(from, to) .parameters = TYPE_##from, .result = TYPE_##to
#define OVERLOADED_TO(to) .typing = TYPING_OVERLOADED, .result = TYPE_##to
#define COMMON_TO(to) .typing = TYPING_COMMON, .result = TYPE_##to
#define NARROW_TO(to) .typing = TYPING_NARROW, .result = TYPE_##to
#define WRAPPED OF(F32), .header = "mathaudit/precise.cuh"
#define SAFE OF(F32), .header = "mathaudit/safe.cuh"

typedef struct {
    const char *name;
    Callee callee;
} CalleeRow;

// Each of these also has a float form, with an `f` after its name.
static const CalleeRow overloaded[] = {
    {"ilogb", {CALL(LOGB, 1), OVERLOADED_TO(I32)}},
    {"ldexp", {MEANS(LDEXP, 2), OVERLOADED_TO(COUNT)}},
    {"llrint", {CALL(RINT, 1), OVERLOADED_TO(I64)}},
    {"llround", {CALL(ROUND, 1), OVERLOADED_TO(I64)}},
    {"lrint", {CALL(RINT, 1), OVERLOADED_TO(I64)}},
    {"lround", {CALL(ROUND, 1), OVERLOADED_TO(I64)}},
    {"scalbn", {MEANS(LDEXP, 2), OVERLOADED_TO(COUNT)}},
};

// Each of these may end in _rn, _rz, _ru or _rd.
static const CalleeRow rounded[] = {
    {"__dadd", {CALL(ADD, 2), OF(F64)}},          {"__ddiv", {CALL(DIV, 2), OF(F64)}},
    {"__dmul", {CALL(MUL, 2), OF(F64)}},          {"__drcp", {CALL(RCP, 1), OF(F64)}},
    {"__dsqrt", {CALL(SQRT, 1), OF(F64)}},        {"__dsub", {CALL(SUB, 2), OF(F64)}},
    {"__fadd", {CALL(ADD, 2), OF(F32)}},          {"__fdiv", {CALL(DIV, 2), OF(F32)}},
    {"__fma", {CALL(FMA, 3), OF(F64)}},           {"__fmaf", {CALL(FMA, 3), OF(F32)}},
    {"__fmaf_ieee", {CALL(FMA, 3), OF(F32)}},     {"__fmul", {CALL(MUL, 2), OF(F32)}},
    {"__frcp", {CALL(RCP, 1), OF(F32)}},          {"__frsqrt", {CALL(RSQRT, 1), OF(F32)}},
    {"__fsqrt", {CALL(SQRT, 1), OF(F32)}},        {"__fsub", {CALL(SUB, 2), OF(F32)}},
    {"__hadd", {CALL(ADD, 2), NARROW_TO(COUNT)}}, {"__hmul", {CALL(MUL, 2), NARROW_TO(COUNT)}},
    {"__hsub", {CALL(SUB, 2), NARROW_TO(COUNT)}},
};

static const CalleeRow others[] = {
    {"__cosf", {CALL(COS, 1), OF(F32), .approximate = true}},
    {"__exp10f", {CALL(EXP10, 1), OF(F32), .approximate = true}},
    {"__expf", {CALL(EXP, 1), OF(F32), .approximate = true}},
    {"__fdividef", {CALL(DIV, 2), OF(F32), .approximate = true}},
    {"__habs", {CALL(FABS, 1), NARROW_TO(COUNT)}},
    {"__hadd_sat", {CALL(ADD, 2), NARROW_TO(COUNT), .then = FUNCTION_SATURATE}},
    {"__hdiv", {CALL(DIV, 2), NARROW_TO(COUNT)}},
    {"__heq", {MEANS(EQUAL, 2), NARROW_TO(BOOL)}},
    {"__hfma", {CALL(FMA, 3), NARROW_TO(COUNT)}},
    {"__hfma_sat", {CALL(FMA, 3), NARROW_TO(COUNT), .then = FUNCTION_SATURATE}},
    {"__hge", {MEANS(GREATER_EQUAL, 2), NARROW_TO(BOOL)}},
    {"__hgt", {MEANS(GREATER, 2), NARROW_TO(BOOL)}},
    {"__hisnan", {MEANS(IS_NAN, 1), NARROW_TO(BOOL)}},
    {"__hle", {MEANS(LESS_EQUAL, 2), NARROW_TO(BOOL)}},
    {"__hlt", {MEANS(LESS, 2), NARROW_TO(BOOL)}},
    {"__hmax", {CALL(FMAX, 2), NARROW_TO(COUNT)}},
    {"__hmin", {CALL(FMIN, 2), NARROW_TO(COUNT)}},
    {"__hmul_sat", {CALL(MUL, 2), NARROW_TO(COUNT), .then = FUNCTION_SATURATE}},
    {"__hneg", {MEANS(NEGATE, 1), NARROW_TO(COUNT)}},
    {"__hneu", {MEANS(NOT_EQUAL, 2), NARROW_TO(BOOL)}},
    {"__hsub_sat", {CALL(SUB, 2), NARROW_TO(COUNT), .then = FUNCTION_SATURATE}},
    {"__int_as_float", {MEANS(FROM_BITS, 1), FROM_TO(I32, F32)}},
    {"__log10f", {CALL(LOG10, 1), OF(F32), .approximate = true}},
    {"__log2f", {CALL(LOG2, 1), OF(F32), .approximate = true}},
    {"__logf", {CALL(LOG, 1), OF(F32), .approximate = true}},
    {"__longlong_as_double", {MEANS(FROM_BITS, 1), FROM_TO(I64, F64)}},
    {"__powf", {CALL(POW, 2), OF(F32), .approximate = true}},
    {"__saturatef", {CALL(SATURATE, 1), OF(F32)}},
    {"__sinf", {CALL(SIN, 1), OF(F32), .approximate = true}},
    {"__tanf", {CALL(TAN, 1), OF(F32), .approximate = true}},
    {"__tanhf", {CALL(TANH, 1), OF(F32), .approximate = true}},
    {"__uint_as_float", {MEANS(FROM_BITS, 1), FROM_TO(U32, F32)}},
    {"__ushort_as_bfloat16", {MEANS(FROM_BITS, 1), FROM_TO(U16, BF16)}},
    {"__ushort_as_half", {MEANS(FROM_BITS, 1), FROM_TO(U16, F16)}},
    {"abs", {CALL(FABS, 1), COMMON_TO(COUNT)}},
    {"fdivide", {CALL(DIV, 2), OF(F64)}},
    {"fdividef", {CALL(DIV, 2), OF(F32)}},
    {"htanh_approx", {CALL(TANH, 1), NARROW_TO(COUNT), .approximate = true}},
    {"isfinite", {MEANS(IS_FINITE, 1), COMMON_TO(BOOL)}},
    {"isinf", {MEANS(IS_INF, 1), COMMON_TO(BOOL)}},
    {"isnan", {MEANS(IS_NAN, 1), COMMON_TO(BOOL)}},
    {"max", {CALL(FMAX, 2), COMMON_TO(COUNT)}},
    {"min", {CALL(FMIN, 2), COMMON_TO(COUNT)}},
    {"precise_cosf", {CALL(COS, 1), WRAPPED}},
    {"precise_exp10f", {CALL(EXP10, 1), WRAPPED}},
    {"precise_expf", {CALL(EXP, 1), WRAPPED}},
    {"precise_log10f", {CALL(LOG10, 1), WRAPPED}},
    {"precise_log2f", {CALL(LOG2, 1), WRAPPED}},
    {"precise_logf", {CALL(LOG, 1), WRAPPED}},
    {"precise_powf", {CALL(POW, 2), WRAPPED}},
    {"precise_sinf", {CALL(SIN, 1), WRAPPED}},
    {"precise_tanf", {CALL(TAN, 1), WRAPPED}},
    {"precise_tanhf", {CALL(TANH, 1), WRAPPED}},
    {"safe_cosf", {CALL(COS, 1), SAFE}},
    {"safe_divf", {CALL(DIV, 2), SAFE}},
    {"safe_log10f", {CALL(LOG10, 1), SAFE}},
    {"safe_log2f", {CALL(LOG2, 1), SAFE}},
    {"safe_logf", {CALL(LOG, 1), SAFE}},
    {"safe_powf", {CALL(POW, 2), SAFE}},
    {"safe_powif", {CALL(POW, 2), SAFE, .integer_exponent = true}},
    {"safe_sinf", {CALL(SIN, 1), SAFE}},
    {"safe_sqrtf", {CALL(SQRT, 1), SAFE}},
    {"signbit", {MEANS(SIGNBIT, 1), COMMON_TO(BOOL)}},
    {"std__clamp", {MEANS(STD_CLAMP, 3), COMMON_TO(COUNT)}},
    {"std__max", {MEANS(STD_MAX, 2), COMMON_TO(COUNT)}},
    {"std__min", {MEANS(STD_MIN, 2), COMMON_TO(COUNT)}},
};

// Functions of the reference's table that CUDA does not call by that name.
static const char *const unnamed[] = {"add",      "div", "identity", "modf_fraction", "mul", "rcp",
                                      "saturate", "sub", NULL};

// Those that have a form for half and bfloat16, with an `h` before the name.
static const char *const halved[] = {"ceil", "cos",   "exp",  "exp10", "exp2", "floor",
                                     "log",  "log10", "log2", "rcp",   "rint", "rsqrt",
                                     "sin",  "sqrt",  "tanh", "trunc", NULL};

// The types as the names of conversions spell them: __float2half, __ll2double_rn.
static const char *const conversion_types[TYPE_COUNT] = {
    [TYPE_F16] = "half", [TYPE_BF16] = "bfloat16", [TYPE_F32] = "float", [TYPE_F64] = "double",
    [TYPE_U8] = "uchar", [TYPE_U16] = "ushort",    [TYPE_U32] = "uint",  [TYPE_U64] = "ull",
    [TYPE_I8] = "char",  [TYPE_I16] = "short",     [TYPE_I32] = "int",   [TYPE_I64] = "ll"};

static const struct {
    const char *suffix;
    FunctionId to_integer;
} roundings[] = {{"_rn", FUNCTION_RINT},
                 {"_rz", FUNCTION_TRUNC},
                 {"_ru", FUNCTION_CEIL},
                 {"_rd", FUNCTION_FLOOR}};

static bool find_row(const CalleeRow *rows, size_t count, const char *name, Callee *callee) {
    for (size_t r = 0; r < count; r++) {
        if (strcmp(rows[r].name, name) == 0) {
            *callee = rows[r].callee;
            return true;
        }
    }
    return false;
}

static bool find_function(const char *name, Typing typing, Callee *callee) {
    FunctionId function = function_named(name);
    *callee = (Callee){.function = function,
                       .arity = function_arity(function),
                       .typing = typing,
                       .result = TYPE_COUNT};
    return function != FUNCTION_NONE;
}

static bool find_overloaded(const char *name, Callee *callee) {
    return find_row(overloaded, G_N_ELEMENTS(overloaded), name, callee) ||
           (!g_strv_contains(unnamed, name) && find_function(name, TYPING_OVERLOADED, callee));
}

static bool find_float_form(const char *name, Callee *callee) {
    if (!g_str_has_suffix(name, "f"))
        return false;
    g_autofree char *stem = g_strndup(name, strlen(name) - 1);
    bool found = find_overloaded(stem, callee);
    callee->typing = TYPING_FIXED;
    callee->parameters = TYPE_F32;
    return found;
}

static bool find_conversion(const char *stem, FunctionId to_integer, Callee *callee) {
    for (Type from = 0; from < TYPE_COUNT; from++) {
        for (Type to = 0; to < TYPE_COUNT; to++) {
            if (!conversion_types[from] || !conversion_types[to] || from == to)
                continue;
            char name[32];
            g_snprintf(name, sizeof name, "__%s2%s", conversion_types[from], conversion_types[to]);
            if (strcmp(name, stem) != 0)
                continue;
            *callee = (Callee){.function = type_is_float(to) ? FUNCTION_IDENTITY : to_integer,
                               .arity = 1,
                               .parameters = from,
                               .result = to};
            return true;
        }
    }
    return false;
}

static bool find_rounded(const char *name, Callee *callee) {
    for (size_t r = 0; r < G_N_ELEMENTS(roundings); r++) {
        if (!g_str_has_suffix(name, roundings[r].suffix))
            continue;
        g_autofree char *stem = g_strndup(name, strlen(name) - strlen(roundings[r].suffix));
        bool found = find_row(rounded, G_N_ELEMENTS(rounded), stem, callee) ||
                     find_conversion(stem, roundings[r].to_integer, callee);
        callee->directed = r > 0;
        return found;
    }
    return find_row(rounded, G_N_ELEMENTS(rounded), name, callee) ||
           find_conversion(name, FUNCTION_TRUNC, callee);
}

bool callee_find(const char *name, Callee *callee) {
    if (name[0] == 'h' && g_strv_contains(halved, name + 1))
        return find_function(name + 1, TYPING_NARROW, callee);
    return find_row(others, G_N_ELEMENTS(others), name, callee) || find_overloaded(name, callee) ||
           find_float_form(name, callee) || find_rounded(name, callee);
}
