#include "compile/linkage.h"

#include "compile/nvcc_option.h"

static void link_unit_free(gpointer pointer) {
    LinkUnit *unit = pointer;
    g_free(unit->file);
    for (int c = 0; c < COMPILER_COUNT; c++)
        g_strfreev(unit->options[c]);
    g_strfreev(unit->float_flags);
    g_clear_pointer(&unit->exports, g_hash_table_unref);
    g_free(unit->problem);
    g_free(unit);
}

static void compiled_free(gpointer compiled) {
    compiled_clear(compiled);
    g_free(compiled);
}

Linkage *linkage_new(GPtrArray *settings, bool has_project) {
    Linkage *linkage = g_atomic_rc_box_new(Linkage);
    *linkage = (Linkage){.settings = settings,
                         .units = g_ptr_array_new_with_free_func(link_unit_free),
                         .has_project = has_project,
                         .variables = g_ptr_array_new_with_free_func(g_free),
                         .compiled =
                             g_hash_table_new_full(g_str_hash, g_str_equal, g_free, compiled_free)};
    return linkage;
}

Linkage *linkage_ref(Linkage *linkage) {
    return g_atomic_rc_box_acquire(linkage);
}

static void linkage_clear(gpointer pointer) {
    Linkage *linkage = pointer;
    g_ptr_array_unref(linkage->settings);
    g_ptr_array_unref(linkage->units);
    g_ptr_array_unref(linkage->variables);
    g_hash_table_unref(linkage->compiled);
}

void linkage_unref(Linkage *linkage) {
    g_atomic_rc_box_release_full(linkage, linkage_clear);
}

void linkage_add_unit(Linkage *linkage, LinkUnit unit) {
    g_ptr_array_add(linkage->units, g_memdup2(&unit, sizeof unit));
}

bool options_are_relocatable(char **options) {
    bool is_relocatable = false;
    for (NvccOption option; options && *options; options += option.words) {
        option = nvcc_option_at((const char *const *)options);
        if (g_str_equal(option.name, "-rdc"))
            is_relocatable = g_strcmp0(option.value, "true") == 0;
        is_relocatable |= g_str_equal(option.name, "-dc");
    }
    return is_relocatable;
}

char *unit_text(const UnitPtx *piece, const char *tail) {
    return g_strdup_printf("#include \"%s\"\n%s", piece->file, tail);
}

bool compile_unit_text(const LinkJob *job, const UnitPtx *piece, const char *tail, char **flags,
                       Compiled *compiled, GError **error) {
    g_autofree char *text = unit_text(piece, tail);
    return compile_text(job->compiler, text, &job->target, piece->options,
                        flags ? &(Variant){.name = "linked", .flags = flags} : NULL, compiled,
                        error);
}

const Compiled *compile_once(const LinkJob *job, const UnitPtx *piece, const char *tail,
                             char **flags, GError **error) {
    g_autofree char *words = g_strjoinv("\n", (char **)piece->options);
    g_autofree char *more = flags ? g_strjoinv("\n", flags) : g_strdup("");
    g_autofree char *key = g_strdup_printf("%d %d %s\n%s\n%s\n%s", job->compiler, job->target.arch,
                                           piece->file, words, more, tail);
    Compiled *compiled = g_hash_table_lookup(job->linkage->compiled, key);
    Compiled fresh = {0};
    if (!compiled && compile_unit_text(job, piece, tail, flags, &fresh, error)) {
        compiled = g_memdup2(&fresh, sizeof fresh);
        g_hash_table_insert(job->linkage->compiled, g_steal_pointer(&key), compiled);
    }
    return compiled;
}
