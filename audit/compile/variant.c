#include "compile/variant.h"

#include "core/strings.h"

static const struct {
    const char *name;
    const char *flags;
} built_in[] = {
    {"precise", ""},
    {"fast", "--use_fast_math"},
    {"no-fma", "--fmad=false"},
    {"ftz", "--ftz=true"},
    {"approx-div", "--prec-div=false"},
    {"approx-sqrt", "--prec-sqrt=false"},
    {"intrinsics", "--use_fast_math --ftz=false --prec-div=true --prec-sqrt=true"},
};

const char *variant_name_at(size_t index) {
    return index < G_N_ELEMENTS(built_in) ? built_in[index].name : NULL;
}

static const char *flags_of(const char *name) {
    for (size_t v = 0; v < G_N_ELEMENTS(built_in); v++)
        if (g_str_equal(name, built_in[v].name))
            return built_in[v].flags;
    return NULL;
}

Variant *variant_named(const char *name, GError **error) {
    if (flags_of(name))
        return RECORD(Variant, text_keep(name), list_take(g_strsplit(flags_of(name), " ", -1)),
                      false);
    g_autoptr(GString) known = g_string_new(NULL);
    for (size_t v = 0; v < G_N_ELEMENTS(built_in); v++)
        g_string_append_printf(known, "%s, ", built_in[v].name);
    return null_input(error, "unknown variant '%s': use %sas-built, or define it with --flags",
                      name, known->str);
}

Variant *variant_as_built(const char **flags) {
    return RECORD(Variant, "as-built", LIST_JOINED(flags), false);
}

static bool split_definition(char **sides, char ***flags, GError **error) {
    static const char allowed[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+.";
    const char *name = sides[0];
    if (!name || !sides[1] || !g_ascii_isalnum(*name) || name[strspn(name, allowed)] != '\0')
        return fail_input(error, "write a name and then the flags, as in 'mine=--ftz=true'");
    if (flags_of(name) || g_str_equal(name, "as-built") || g_str_equal(name, "exact") ||
        g_str_equal(name, "user"))
        return fail_input(error, "the name %s is taken: choose another", name);
    return !*g_strstrip(sides[1]) || g_shell_parse_argv(sides[1], NULL, flags, error);
}

Variant *variant_of_definition(const char *definition, GError **error) {
    g_auto(GStrv) sides = g_strsplit(definition, "=", 2);
    char **flags = NULL;
    if (split_definition(sides, &flags, error))
        return RECORD(Variant, text_keep(sides[0]), list_take(flags), true);
    return null_within(error, "--flags '%s': ", definition);
}

Variant *variant_among(Variant **variants, const char *name) {
    return FIND(variant, variants, g_str_equal(variant->name, name));
}

FloatMode variant_mode(const Variant *variant) {
    return float_mode_of(variant->flags);
}

const char *variant_flags_text(const Variant *variant) {
    return shell_words(variant->flags);
}
