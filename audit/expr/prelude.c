#include "expr/prelude.h"

#include "core/number.h"
#include "core/types.h"

G_GNUC_PRINTF(2, 3) static void add(GString *prelude, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *lines = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!strstr(prelude->str, lines))
        g_string_append(prelude, lines);
}

void prelude_add_type(GString *prelude, Type type) {
    if (type == TYPE_F16 || type == TYPE_BF16)
        add(prelude, "#include <cuda_%s.h>\n", type == TYPE_F16 ? "fp16" : "bf16");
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

// C++ computes such a call in double, where NVRTC finds it ambiguous.
static bool needs_promotion(const Callee *callee, ExprNode *const *operands) {
    bool single = false;
    bool wide = false;
    for (int o = 0; o < (callee->meaning == MEANING_LDEXP ? 1 : callee->arity); o++) {
        single |= operands[o]->type == TYPE_F32;
        wide |= operands[o]->type == TYPE_F64;
        if (operands[o]->type == TYPE_F16 || operands[o]->type == TYPE_BF16)
            return false;
    }
    return callee->typing == TYPING_OVERLOADED && single == wide;
}

static void add_promotion(GString *prelude, const char *name, const Callee *callee,
                          ExprNode *const *operands) {
    g_autoptr(GString) parameters = g_string_new(NULL);
    g_autoptr(GString) values = g_string_new(NULL);
    for (int o = 0; o < callee->arity; o++) {
        const char *comma = o > 0 ? ", " : "";
        bool exponent = callee->meaning == MEANING_LDEXP && o == 1;
        g_string_append_printf(parameters, "%s%s a%d", comma, type_cuda_name(operands[o]->type), o);
        g_string_append_printf(values, "%s(%s)a%d", comma, exponent ? "int" : "double", o);
    }
    // As a template, it yields to any overload that NVRTC does have.
    add(prelude,
        "#ifdef __CUDACC_RTC__\ntemplate <int = 0> __device__ auto %s(%s) { return %s(%s); }\n"
        "#endif\n",
        name, parameters->str, name, values->str);
}

void prelude_add_call(GString *prelude, const char *name, const Callee *callee,
                      ExprNode *const *operands) {
    // The standard library's own are host functions, and treat NaN unlike CUDA's min and max.
    const char *start = "template <class T> __device__ T";
    if (callee->meaning == MEANING_STD_MIN)
        add(prelude, "%s std__min(T a, T b) { return b < a ? b : a; }\n", start);
    else if (callee->meaning == MEANING_STD_MAX)
        add(prelude, "%s std__max(T a, T b) { return a < b ? b : a; }\n", start);
    else if (callee->meaning == MEANING_STD_CLAMP)
        add(prelude, "%s std__clamp(T v, T a, T b) { return v < a ? a : b < v ? b : v; }\n", start);
    else if (needs_promotion(callee, operands))
        add_promotion(prelude, name, callee, operands);
}
