// A quick look at #include lines, which spares the preprocessor the units that cannot hold a file.
#include "project/builds.h"

#include <string.h>

typedef struct {
    const Unit *unit;
    const char *path;
    GHashTable *cache;
    GPtrArray *reached; // of char: the files to read, each once
    GHashTable *seen;
    Inclusion inclusion;
} IncludeWalk;

// Each is `"name` or `<name`, or empty where a macro or a comment hides the name.
static const char **included_by(const char *file, GHashTable *cache) {
    const char **names = g_hash_table_lookup(cache, file);
    if (names)
        return names;
    g_autofree char *text = NULL;
    names = EMPTY_LIST;
    g_autoptr(GRegex) line =
        g_regex_new("(?:^|\\*/|\\A\\xef\\xbb\\xbf)[ "
                    "\\t]*#[\\s\\\\]*(?:/\\*.*?\\*/\\s*)?(?:include(?:_next)?|import)\\b"
                    "[ \\t]*([\"<][^\">\\n]*|)",
                    G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_NEWLINE_ANYCRLF, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_file_get_contents(file, &text, NULL, NULL);
    for (g_regex_match(line, text ? text : "", 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        APPEND(names, text_take(g_match_info_fetch(match, 1)));
    g_hash_table_insert(cache, g_strdup(file), names);
    return names;
}

static bool reach(IncludeWalk *walk, const char *folder, const char *name) {
    g_autofree char *file = resolved_path(folder, name);
    if (!g_file_test(file, G_FILE_TEST_IS_REGULAR))
        return false;
    if (g_str_equal(file, walk->path))
        walk->inclusion = INCLUSION_POSSIBLE;
    if (g_hash_table_add(walk->seen, g_strdup(file)))
        g_ptr_array_add(walk->reached, g_steal_pointer(&file));
    return true;
}

// Every folder that has the name is followed, whichever the preprocessor would take.
static void follow(IncludeWalk *walk, const char *folder, const char *name, bool is_quoted) {
    bool found = reach(walk, folder, name);
    for (const char **option = walk->unit->includes; *option; option++)
        if (!g_str_has_prefix(*option, "-include="))
            found |= reach(walk, strchr(*option, '/'), name);
    g_autofree char *base = g_path_get_basename(name);
    if (!*name || (!found && g_str_equal(base, strrchr(walk->path, '/') + 1)))
        walk->inclusion = INCLUSION_POSSIBLE;
    else if (!found && is_quoted)
        walk->inclusion = MAX(walk->inclusion, INCLUSION_UNSEEN);
}

Inclusion unit_inclusion(const Unit *unit, const char *path, GHashTable *cache) {
    g_autoptr(GPtrArray) reached = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    IncludeWalk walk = {unit, path, cache, reached, seen, INCLUSION_NONE};
    follow(&walk, unit->folder, unit->file, true);
    for (const char **option = unit->includes; *option; option++)
        if (g_str_has_prefix(*option, "-include="))
            follow(&walk, unit->folder, strchr(*option, '=') + 1, true);
    for (guint i = 0; i < reached->len && walk.inclusion != INCLUSION_POSSIBLE; i++) {
        g_autofree char *folder = g_path_get_dirname(reached->pdata[i]);
        for (const char **name = included_by(reached->pdata[i], cache); *name; name++)
            follow(&walk, folder, **name ? *name + 1 : "", **name == '"');
    }
    return walk.inclusion;
}
