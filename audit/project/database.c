// Clang's JSON compilation database, which CMake, Ninja and Bear write.
#include "project/internal.h"

#include <jansson.h>

static char **words_of(const json_t *arguments) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (size_t i = 0; i < json_array_size(arguments); i++) {
        const char *word = json_string_value(json_array_get(arguments, i));
        if (!word)
            return NULL;
        g_strv_builder_add(words, word);
    }
    return json_is_array(arguments) ? g_strv_builder_end(words) : NULL;
}

// Returns what is wrong with the entry, or NULL.
static const char *add_entry(Project *project, const char *base, const json_t *entry,
                             GPtrArray *listed) {
    const char *directory = json_string_value(json_object_get(entry, "directory"));
    const char *file = json_string_value(json_object_get(entry, "file"));
    const char *command = json_string_value(json_object_get(entry, "command"));
    g_auto(GStrv) words = words_of(json_object_get(entry, "arguments"));
    if (!directory || !file)
        return "needs a \"directory\" and a \"file\"";
    if (!words && !command)
        return "needs a \"command\", or \"arguments\" that are all strings";

    g_autofree char *folder = resolved_path(base, directory);
    const char *folders[] = {folder, NULL};
    g_clear_pointer(&project->variables, g_strfreev); // each entry has a shell of its own
    if (words)
        project_add_command(project, folders, (const char *const *)words);
    else if (!project_add_shell_line(project, folders, command))
        return "has a \"command\" with an unclosed quote";
    if (g_str_has_suffix(file, ".cu"))
        g_ptr_array_add(listed, resolved_path(folder, file));
    return NULL;
}

// A .cu file whose command was not understood must not go unmentioned.
static void add_files_without_unit(Project *project, const GPtrArray *listed) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < project->units->len; i++)
        g_hash_table_add(seen, ((Unit *)project->units->pdata[i])->file);
    for (guint i = 0; i < project->foreign->len; i++)
        g_hash_table_add(seen, project->foreign->pdata[i]);
    for (guint i = 0; i < listed->len; i++)
        if (g_hash_table_add(seen, listed->pdata[i]))
            project_add_foreign(project, unit_new("/", listed->pdata[i], (const char *[]){NULL}));
}

bool project_add_database(Project *project, const char *path, const char *text, GError **error) {
    json_error_t failure;
    json_auto_t *entries = json_loads(text, 0, &failure);
    if (!entries)
        return fail_input(error, "%s:%d: %s; have the build write the file again", path,
                          failure.line, failure.text);
    if (!json_is_array(entries))
        return fail_input(error, "%s is not a compilation database, which is a list", path);
    g_autofree char *base = g_path_get_dirname(path);
    g_autoptr(GPtrArray) listed = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const char *fault = add_entry(project, base, json_array_get(entries, i), listed);
        if (fault)
            return fail_input(error, "%s: entry %zu %s", path, i + 1, fault);
    }
    add_files_without_unit(project, listed);
    return true;
}
