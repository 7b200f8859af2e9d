#include "subject/glue.h"

#include "core/number.h"
#include "core/record.h"
#include "expr/prelude.h"
#include "subject/words.h"

static void undefine(GString *text, const char *name) {
    if (!g_str_equal(name, "defined"))
        g_string_append_printf(text, "#undef %s\n", name);
}

char *glue_text(const Glue *glue) {
    const Prototype *prototype = glue->prototype;
    GString *text = g_string_new(glue->prelude);
    for (int p = 0; p < prototype->count; p++)
        prelude_add_type(text, prototype->parameters[p]->type);
    // An argument may well be called `linux` or `EOF`, which nvcc's headers define.
    for (int p = 0; p < prototype->count; p++)
        undefine(text, prototype->names[p]);
    g_string_append(text, "#line 1 \"arguments\"\n"
                          "static __device__ __forceinline__ auto " GLUE_FUNCTION "(");
    for (int p = 0; p < prototype->count; p++)
        g_string_append_printf(text, "%s%s %s", p > 0 ? ", " : "",
                               prototype->parameters[p]->spelling, prototype->names[p]);
    bool is_body = glue->code[strspn(glue->code, " \t\r\n")] == '{';
    g_string_append_printf(text, ")%s\n#line 1 \"%s\"\n%s\n%s\n", is_body ? "" : " { return (",
                           glue->origin, glue->code, is_body ? "" : "); }");
    return g_string_free(text, FALSE);
}

// The 16-bit types convert to so many others that only float is never ambiguous.
static void add_argument(GString *text, const Shape *shape, const Signature *signature, int a) {
    Type type = signature->arguments[a];
    bool widens = type != shape->type && type_is_narrow_float(type);
    g_string_append_printf(text, "static_cast<%s>(%s(ma_%d))",
                           shape->width == 1 ? shape->spelling : type_cuda_name(shape->type),
                           widens ? "float" : "", a);
}

static void add_call(GString *text, const Prototype *prototype, const Signature *signature) {
    g_string_append(text, "::" GLUE_FUNCTION "(");
    for (int p = 0, a = 0; p < prototype->count; p++) {
        const Shape *shape = prototype->parameters[p];
        g_string_append(text, p > 0 ? ", " : "");
        if (shape->width > 1)
            g_string_append_printf(text, "%s{", shape->spelling);
        for (int c = 0; c < shape->width; c++) {
            g_string_append(text, c > 0 ? ", " : "");
            add_argument(text, shape, signature, a++);
        }
        g_string_append(text, shape->width > 1 ? "}" : "");
    }
    g_string_append_c(text, ')');
}

// A cast of a float to an integer that cannot hold it is undefined, so this one saturates.
static const char *stored_value(const char *value, Type computed, Type stored) {
    if (stored == computed || type_is_float(stored) || type_is_fp8(stored))
        return value;
    const char *whole = stored == TYPE_U32 ? "uint" : "int";
    value = type_is_float(computed) && computed != TYPE_F64
                ? text_format("__float2%s_rz(float(%s))", whole, value)
                : text_format("(%s != %s ? 0 : __double2%s_rz(double(%s)))", value, value, whole,
                              value);
    bool is_signed = type_is_signed_integer(stored);
    int most = (int)(type_mask(stored) >> is_signed);
    return type_bits(stored) == 32
               ? value
               : text_format("::min(::max(%s, %d), %d)", value, is_signed ? -most - 1 : 0, most);
}

static char *definition_of(const Prototype *prototype, const Subject *subject) {
    static const char *const members[] = {".x", ".y", ".z", ".w"};
    const Signature *signature = &subject->signature;
    const Shape *result = prototype->result;
    const char *stored = type_cuda_name(signature->result);
    GString *text = g_string_new(NULL);
    g_string_append_printf(text, "MA_SUBJECT(%s, %s, %d, (", subject->id, stored, result->width);
    for (int a = 0; a < signature->arity; a++)
        g_string_append_printf(text, "%s%s ma_%d", a > 0 ? ", " : "",
                               type_cuda_name(signature->arguments[a]), a);
    g_string_append(text, "), auto ma_value = ");
    add_call(text, prototype, signature);
    g_string_append(text, "; return {{");
    for (int c = 0; c < result->width; c++) {
        const char *value = text_format("static_cast<%s>(ma_value%s)", type_cuda_name(result->type),
                                        result->width > 1 ? members[c] : "");
        g_string_append_printf(text, "static_cast<%s>(%s),", stored,
                               stored_value(value, result->type, signature->result));
    }
    g_string_append(text, "}};)");
    return g_string_free(text, FALSE);
}

void glue_attach(const Glue *glue, Subject *subject) {
    const Signature *signature = &subject->signature;
    g_autoptr(GString) prelude = g_string_new(glue->prelude);
    prelude_add_type(prelude, signature->result);
    prelude_add_type(prelude, glue->prototype->result->type);
    for (int a = 0; a < signature->arity; a++)
        prelude_add_type(prelude, signature->arguments[a]);
    Glue complete = *glue;
    complete.prelude = prelude->str;
    subject->prelude = text_take(glue_text(&complete));
    subject->definition = text_take(definition_of(glue->prototype, subject));
}

void glue_attach_scalar(Glue glue, Type computed, Subject *subject) {
    Prototype prototype = prototype_of_signature(&subject->signature, subject->argument_names);
    prototype.result = shape_of_type(computed);
    for (int p = 0; subject->expr && p < prototype.count; p++)
        prototype.parameters[p] = shape_of_type(subject->expr->type);
    glue.prototype = &prototype;
    glue_attach(&glue, subject);
}

void glue_add_undefinitions(GString *text, const char *code) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t length = 0; *code; code += MAX(length, 1)) {
        length = g_str_has_prefix(code, "//") ? strcspn(code, "\n") : strspn(code, NAME_CHARACTERS);
        // Names that start with an underscore are the compiler's own.
        char *name = g_ascii_isalpha(*code) ? g_strndup(code, length) : NULL;
        if (name && g_hash_table_add(seen, name))
            undefine(text, name);
    }
}
