#include "subject/glue.h"

#include "core/types.h"
#include "expr/prelude.h"

void glue_add_headers(GString *text, const Signature *signature) {
    prelude_add_type(text, signature->result);
    for (int a = 0; a < signature->arity; a++)
        prelude_add_type(text, signature->arguments[a]);
}

void glue_add_function(GString *text, const Subject *subject, const char *origin,
                       const char *code) {
    const Signature *signature = &subject->signature;
    bool is_body = code[strspn(code, " \t\r\n")] == '{';
    // An argument may well be called `linux` or `EOF`, which nvcc's headers define.
    for (int a = 0; a < signature->arity; a++)
        if (!g_str_equal(subject->argument_names[a], "defined"))
            g_string_append_printf(text, "#undef %s\n", subject->argument_names[a]);
    g_string_append(text, "#line 1 \"the arguments\"\n"
                          "static __device__ __forceinline__ auto " GLUE_FUNCTION "(");
    for (int a = 0; a < signature->arity; a++)
        g_string_append_printf(text, "%s%s %s", a > 0 ? ", " : "",
                               type_cuda_name(signature->arguments[a]), subject->argument_names[a]);
    g_string_append_printf(text, ")%s\n#line 1 \"%s\"\n%s\n%s\n", is_body ? "" : " { return (",
                           origin, code, is_body ? "" : "); }");
}

static void add_parameters(GString *text, const Signature *signature, bool typed) {
    g_string_append_c(text, '(');
    for (int a = 0; a < signature->arity; a++)
        g_string_append_printf(text, "%s%s ma_%d", a > 0 ? ", " : "",
                               typed ? type_cuda_name(signature->arguments[a]) : "", a);
    g_string_append_c(text, ')');
}

char *glue_call(const Signature *signature) {
    GString *text = g_string_new("::" GLUE_FUNCTION);
    add_parameters(text, signature, false);
    return g_string_free(text, FALSE);
}

char *glue_definition(const Subject *subject, Type computed, const char *statements,
                      const char *const *values) {
    const char *stored = type_cuda_name(subject->signature.result);
    GString *text = g_string_new(NULL);
    g_string_append_printf(text, "MA_SUBJECT(%s, %s, %u, ", subject->id, stored,
                           g_strv_length((char **)values));
    add_parameters(text, &subject->signature, true);
    g_string_append_printf(text, ", %s return {{", statements);
    for (; *values; values++)
        g_string_append_printf(text, "static_cast<%s>(static_cast<%s>(%s)),", stored,
                               type_cuda_name(computed), *values);
    g_string_append(text, "}};)");
    return g_string_free(text, FALSE);
}

void glue_add_undefinitions(GString *text, const char *code) {
    static const char letters[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_";
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t length = 0; *code; code += MAX(length, 1)) {
        length = g_str_has_prefix(code, "//") ? strcspn(code, "\n") : strspn(code, letters);
        // Names that start with an underscore are the compiler's own.
        if (g_ascii_isalpha(*code) && g_hash_table_add(seen, g_strndup(code, length)) &&
            !g_str_has_prefix(code, "MATHAUDIT_"))
            g_string_append_printf(text, "#undef %.*s\n", (int)length, code);
    }
}
