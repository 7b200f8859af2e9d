#include "compile/linkage.h"

#include "compile/nvcc_option.h"

bool options_are_relocatable(const char *const *options) {
    bool is_relocatable = false;
    if (!options)
        return false;
    FOR_EACH_OPTION (option, options) {
        if (g_str_equal(option.name, "-rdc"))
            is_relocatable = g_strcmp0(option.value, "true") == 0;
        is_relocatable |= g_str_equal(option.name, "-dc");
    }
    return is_relocatable;
}

char *unit_text(const UnitPtx *piece, const char *tail) {
    return g_strdup_printf("#include \"%s\"\n%s", piece->file, tail);
}

bool compile_unit_text(const LinkJob *job, const UnitPtx *piece, const char *tail,
                       const char **flags, Compiled *compiled, GError **error) {
    g_autofree char *text = unit_text(piece, tail);
    return compile_text(job->compiler, text, &job->target, piece->options,
                        flags ? &(Variant){.name = "linked", .flags = flags} : NULL, compiled,
                        error);
}

const Compiled *compile_once(const LinkJob *job, const UnitPtx *piece, const char *tail,
                             const char **flags, GError **error) {
    static GHashTable *known;
    known = known ? known : g_hash_table_new(g_str_hash, g_str_equal);
    const char *key = text_format(
        "%d %d%s %s\n%s\n%s\n%s", job->compiler, job->target.arch, job->target.suffix, piece->file,
        text_join("\n", LIST_JOINED(piece->options)), text_join("\n", flags), tail);
    Compiled fresh = {0};
    if (!g_hash_table_contains(known, key) &&
        compile_unit_text(job, piece, tail, flags, &fresh, error))
        g_hash_table_insert(known, (char *)key, record_copy(&fresh, sizeof fresh));
    return g_hash_table_lookup(known, key);
}
