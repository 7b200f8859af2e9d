// The parameters of an expression in the scope of the user's file.
#include "subject/prototype.h"

#include "expr/expr.h"
#include "subject/words.h"

#include <stdlib.h>

static bool has_parameter(const Prototype *prototype, const char *name) {
    for (int p = 0; p < prototype->count; p++)
        if (g_str_equal(prototype->names[p], name))
            return true;
    return false;
}

static void add_parameter(Prototype *prototype, const Shape *shape, const char *name) {
    prototype->parameters[prototype->count] = shape;
    prototype->names[prototype->count++] = text_keep(name);
}

static bool declare(Prototype *prototype, const char *text, GError **error) {
    g_auto(GStrv) sides = g_strsplit(text, ":", -1);
    if (g_strv_length(sides) != 2)
        return fail_input(error, "write TYPE:NAME, such as float:x or int:n");
    const Shape *shape = shape_named(g_strstrip(sides[0]));
    const char *name = g_strstrip(sides[1]);
    if (!shape)
        return fail_input(error,
                          "unknown type '%s': use float, double, half, bfloat16, bool, an integer "
                          "type or a vector such as float3",
                          sides[0]);
    if (!*name || g_ascii_isdigit(*name) || name[strspn(name, NAME_CHARACTERS)])
        return fail_input(error, "'%s' is not a name in C", name);
    if (has_parameter(prototype, name))
        return fail_input(error, "%s is declared twice", name);
    if (prototype->count == MAX_ARGUMENTS)
        return fail_input(error, "the most is %d arguments", MAX_ARGUMENTS);
    add_parameter(prototype, shape, name);
    return true;
}

bool parameters_declare(Prototype *prototype, const char *const *texts, GError **error) {
    for (; *texts; texts++)
        if (!declare(prototype, *texts, error))
            return fail_within(error, "--arg '%s': ", *texts);
    return true;
}

bool parameters_infer(Prototype *prototype, const char *code, const char *log, Type type) {
    int declared = prototype->count;
    g_autoptr(GArray) words = words_of(code);
    for (const Word *word = (const Word *)words->data; word->length > 0; word++) {
        g_autofree char *name = words_text(word, word + 1);
        g_autofree char *complaint = g_strdup_printf("identifier \"%s\" is undefined", name);
        // A name before a parenthesis or another name is a function or a type.
        if (strstr(log, complaint) && !word_is(word + 1, "(") && !word_is_name(word + 1) &&
            !has_parameter(prototype, name) && prototype->count < MAX_ARGUMENTS)
            add_parameter(prototype, shape_of_type(type), name);
    }
    qsort(prototype->names + declared, (size_t)(prototype->count - declared), sizeof(char *),
          expr_compare_names);
    return prototype->count > declared;
}

const char **parameters_flatten(const Prototype *prototype, Signature *signature, GError **error) {
    if (prototype_arity(prototype) > MAX_ARGUMENTS)
        return null_input(
            error,
            "its parameters hold %d numbers, and the most is %d. Fix some of them in a "
            "call, with --expr and --arg",
            prototype_arity(prototype), MAX_ARGUMENTS);
    for (int p = 0; p < prototype->count; p++)
        if (type_is_fp8(prototype->parameters[p]->type))
            return null_input(
                error,
                "%s is an 8-bit float, which only a result may be. Convert it from a float "
                "in a call, as in --expr 'f(%s(x))' --arg float:x",
                prototype->names[p], prototype->parameters[p]->spelling);
    const char **names = EMPTY_LIST;
    for (int p = 0; p < prototype->count; p++) {
        const Shape *shape = prototype->parameters[p];
        for (int c = 0; c < shape->width; c++) {
            g_autoptr(GString) name = g_string_new(prototype->names[p]);
            if (shape->width > 1)
                g_string_append_printf(name, "_%c", "xyzw"[c]);
            while (g_strv_contains(names, name->str))
                g_string_append_c(name, '_');
            APPEND(names, text_keep(name->str));
            signature->arguments[signature->arity++] = shape->type;
        }
    }
    return names;
}
