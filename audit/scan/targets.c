// Chooses the targets that a unit is compiled for: one for each version of the user's code.
#include "scan/units.h"

#include "compile/nvcc.h"
#include "compile/toolkit.h"

char **scan_options_of(const UnitBuild *build, const char *const *extra) {
    g_autoptr(GStrvBuilder) options = g_strv_builder_new();
    g_autofree char *target = g_strdup_printf("-arch=compute_%d%s", build->compiled_for.number,
                                              build->compiled_for.suffix);
    g_strv_builder_addv(options, (const char **)build->options);
    // The host's flags only define macros, such as __FAST_MATH__.
    for (char **flag = build->unit->float_flags; *flag; flag++)
        if (g_str_has_prefix(*flag, "-Xcompiler="))
            g_strv_builder_add(options, *flag);
    g_strv_builder_add_many(options, target, "-lineinfo", NULL);
    g_strv_builder_addv(options, (const char **)extra);
    return g_strv_builder_end(options);
}

// Every macro that tells of the target has one of these in its name.
static bool may_ask_for_target(const char *text) {
    return g_regex_match_simple("ARCH|TARGET|NV_|__CUDA|##", text, G_REGEX_RAW, 0);
}

// The host's headers speak of their own kind of target.
static bool file_may_ask_for_target(const char *path) {
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return false;
    return may_ask_for_target(text) &&
           (!path_is_within(path, "/usr") ||
            g_regex_match_simple("__CUDA_ARCH|NV_IF_|NV_DISPATCH|PTX_ARCH", text, G_REGEX_RAW, 0));
}

// A digest of all the code but the toolkit's, or NULL if it cannot be preprocessed. Sets `asks` if
// another target might give another digest.
static char *digest_of(const UnitBuild *build, bool *asks) {
    g_auto(GStrv) options = scan_options_of(build, (const char *[]){"--use_fast_math", NULL});
    g_autofree char *text =
        nvcc_preprocess_file(build->unit->file, (const char *const *)options, NULL);
    g_autofree char *macros = g_strjoinv(" ", build->unit->definitions);
    *asks |= !text || may_ask_for_target(macros);
    if (!text)
        return NULL;
    g_autofree char *include = toolkit_include_dir();
    g_autofree char *toolkit = include ? resolved_path(".", include) : NULL;
    g_autoptr(GArray) passages = passages_of(text, build->unit->folder);
    g_autoptr(GHashTable) read = g_hash_table_new(NULL, NULL);
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA1);
    for (guint p = 0; p < passages->len; p++) {
        const Passage *passage = &g_array_index(passages, Passage, p);
        if (toolkit && path_is_within(passage->file, toolkit) &&
            !path_is_within(build->unit->file, toolkit))
            continue;
        if (!*asks && g_hash_table_add(read, (gpointer)passage->file))
            *asks = file_may_ask_for_target(passage->file);
        g_checksum_update(checksum, (const guchar *)passage->text, (gssize)passage->length);
    }
    return g_strdup(g_checksum_get_string(checksum));
}

// From compute_100 on, the compiler forgets the line of code that it moves out of a loop, so the
// newest target below that is preferred.
guint *representatives_of(const GPtrArray *builds) {
    enum { FIRST_THAT_LOSES_LINES = 100 };
    g_autoptr(GPtrArray) digests = g_ptr_array_new_with_free_func(g_free);
    bool asks = false;
    for (guint b = 0; builds->len > 1 && b < builds->len; b++)
        g_ptr_array_add(digests, b == 0 || asks ? digest_of(builds->pdata[b], &asks)
                                                : g_strdup(digests->pdata[0]));
    guint *chosen = g_new0(guint, builds->len);
    for (guint b = 0; b < digests->len; b++) {
        chosen[b] = b;
        bool is_first = true;
        for (guint other = 0; digests->pdata[b] && other < digests->len; other++) {
            const UnitBuild *build = builds->pdata[other];
            if (g_strcmp0(digests->pdata[b], digests->pdata[other]) != 0)
                continue;
            if (is_first || build->compiled_for.number < FIRST_THAT_LOSES_LINES)
                chosen[b] = other;
            is_first = false;
        }
    }
    return chosen;
}
