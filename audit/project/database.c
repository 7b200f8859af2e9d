// Clang's JSON compilation database, which CMake, Ninja and Bear write.
#include "project/internal.h"

#include <jansson.h>

static const char **words_of(const json_t *arguments) {
    const char **words = EMPTY_LIST;
    for (size_t i = 0; i < json_array_size(arguments); i++) {
        const char *word = json_string_value(json_array_get(arguments, i));
        if (!word)
            return NULL;
        APPEND(words, word);
    }
    return json_is_array(arguments) ? words : NULL;
}

// Returns what is wrong with the entry, or NULL.
static const char *add_entry(Project *project, const char *base, const json_t *entry,
                             const char ***listed) {
    const char *directory = json_string_value(json_object_get(entry, "directory"));
    const char *file = json_string_value(json_object_get(entry, "file"));
    const char *command = json_string_value(json_object_get(entry, "command"));
    const char **words = words_of(json_object_get(entry, "arguments"));
    if (!directory || !file)
        return "needs a \"directory\" and a \"file\"";
    if (!words && !command)
        return "needs a \"command\", or \"arguments\" that are all strings";

    g_autofree char *folder = resolved_path(base, directory);
    const char *folders[] = {folder, NULL};
    g_clear_pointer(&project->variables, g_strfreev); // each entry has a shell of its own
    if (words)
        project_add_command(project, folders, words);
    else if (!project_add_shell_line(project, folders, command))
        return "has a \"command\" with an unclosed quote";
    if (g_str_has_suffix(file, ".cu"))
        APPEND(*listed, text_take(resolved_path(folder, file)));
    return NULL;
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
    const char **listed = NULL;
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const char *fault = add_entry(project, base, json_array_get(entries, i), &listed);
        if (fault)
            return fail_input(error, "%s: entry %zu %s", path, i + 1, fault);
    }
    // A .cu file whose command was not understood must not go unmentioned.
    FOR_EACH (file, listed)
        if (!project_compiles(project, file) &&
            !FIND(known, project->foreign, g_str_equal(known, file)))
            project_add_foreign(project, unit_new("/", file, (const char *[]){NULL}));
    return true;
}
