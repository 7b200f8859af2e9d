#include "expr/prelude.h"

#include "core/number.h"

G_GNUC_PRINTF(2, 3) static void add(GString *prelude, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *lines = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!strstr(prelude->str, lines))
        g_string_append(prelude, lines);
}

// For a definition, so that the preludes of several expressions can share a unit.
static void add_once(GString *prelude, const char *mark, const char *lines) {
    add(prelude, "#ifndef MATHAUDIT_HAS_%s\n#define MATHAUDIT_HAS_%s\n%s\n#endif\n", mark, mark,
        lines);
}

void prelude_add_type(GString *prelude, Type type) {
    if (type_is_narrow_float(type))
        add(prelude, "#include <cuda_%s.h>\n", type == TYPE_F16 ? "fp16" : "bf16");
    if (type_is_fp8(type))
        add(prelude, "#include <cuda_fp8.h>\n");
}

void prelude_add_typedef(GString *prelude, const char *name, Type type) {
    add(prelude, "#ifdef __CUDACC_RTC__\ntypedef %s %s;\n#else\n#include <stdint.h>\n#endif\n",
        type_cuda_name(type), name);
}

static char *constant_text(const Constant *constant) {
    if (!type_is_float(constant->type))
        return g_strdup_printf("((%s)%.0f)", type_cuda_name(constant->type), constant->value);
    bool single = constant->type == TYPE_F32;
    uint64_t bits = bits_of(constant->type, constant->value);
    if (isfinite(constant->value))
        return g_strdup_printf("(%s%s)", number_hex(constant->type, bits).text, single ? "f" : "");
    return g_strdup_printf("%s(0x%" G_GINT64_MODIFIER "x)",
                           single ? "__int_as_float" : "__longlong_as_double", bits);
}

void prelude_add_constant(GString *prelude, const Constant *constant) {
    g_autofree char *text = constant_text(constant);
    add(prelude, "#ifndef %s\n#define %s %s\n#endif\n", constant->name, constant->name, text);
}

// C++ computes a call with mixed or integer operands in double. nvcc has that overload only for
// the host, except of pow, and NVRTC finds the call ambiguous unless it mixes in only integers.
// Returns the condition under which the prelude supplies it, or NULL.
static const char *promotion_guard(const Callee *callee, ExprNode *const *operands) {
    bool single = false;
    bool wide = false;
    bool whole = false;
    for (int o = 0; o < (callee->meaning == MEANING_LDEXP ? 1 : callee->arity); o++) {
        Type type = operands[o]->type;
        if (type_is_narrow_float(type))
            return NULL;
        single |= type == TYPE_F32;
        wide |= type == TYPE_F64;
        whole |= !type_is_float(type);
    }
    if (callee->typing != TYPING_OVERLOADED || (!whole && single != wide))
        return NULL;
    if (callee->function == FUNCTION_POW)
        return single == wide ? "defined(__CUDACC_RTC__)" : NULL;
    return single == wide || callee->function == FUNCTION_COPYSIGN ? "1"
                                                                   : "!defined(__CUDACC_RTC__)";
}

static void add_promotion(GString *prelude, const char *name, const Callee *callee,
                          ExprNode *const *operands) {
    const char *guard = promotion_guard(callee, operands);
    if (!guard)
        return;
    g_autoptr(GString) parameters = g_string_new(NULL);
    g_autoptr(GString) values = g_string_new(NULL);
    g_autoptr(GString) mark = g_string_new(name);
    for (int o = 0; o < callee->arity; o++) {
        const char *comma = o > 0 ? ", " : "";
        bool exponent = callee->meaning == MEANING_LDEXP && o == 1;
        g_string_append_printf(parameters, "%s%s a%d", comma, type_cuda_name(operands[o]->type), o);
        g_string_append_printf(values, "%s(%s)a%d", comma, exponent ? "int" : "double", o);
        g_string_append_printf(mark, "_%s", type_name(operands[o]->type));
    }
    // As a template, it yields to any overload that the compiler does have.
    g_autofree char *overload = g_strdup_printf(
        "#if %s\ntemplate <int = 0> __device__ auto %s(%s) { return %s(%s); }\n#endif", guard, name,
        parameters->str, name, values->str);
    add_once(prelude, mark->str, overload);
}

void prelude_add_call(GString *prelude, const char *name, const Callee *callee,
                      ExprNode *const *operands) {
    // The standard library's own are host functions, and treat NaN unlike CUDA's min and max.
#define TEMPLATE "template <class T> __device__ T "
    if (callee->meaning == MEANING_STD_MIN)
        add_once(prelude, name, TEMPLATE "std__min(T a, T b) { return b < a ? b : a; }");
    else if (callee->meaning == MEANING_STD_MAX)
        add_once(prelude, name, TEMPLATE "std__max(T a, T b) { return a < b ? b : a; }");
    else if (callee->meaning == MEANING_STD_CLAMP)
        add_once(prelude, name,
                 TEMPLATE "std__clamp(T v, T a, T b) { return v < a ? a : b < v ? b : v; }");
    else if (callee->header)
        add(prelude, "#include <%s>\nusing mathaudit::%s;\n", callee->header, name);
    else
        add_promotion(prelude, name, callee, operands);
}
