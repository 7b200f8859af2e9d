#include "project/internal.h"

#include <string.h>

Project *project_read(const char *path, GError **error) {
    bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    g_autofree char *file =
        is_folder ? g_build_filename(path, "compile_commands.json", NULL) : g_strdup(path);
    if (is_folder && !g_file_test(file, G_FILE_TEST_EXISTS))
        return null_input(
            error,
            "%s has no compile_commands.json: configure with "
            "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON, or give -p the saved output of `make -nB`",
            path);
    g_autofree char *text = read_build_text(file, error);
    if (!text)
        return NULL;
    // A log may open with a bracket too, as in "[1/4] nvcc".
    bool is_json = g_str_has_suffix(file, ".json") || text_matches("\\A\\s*\\[\\s*[{\\]]", text);
    Project *project = RECORD(Project, NULL);
    if (!(is_json ? project_add_database : project_add_log)(project, file, text, error))
        return NULL;
    if (project->units)
        return project;
    return null_input(error, "%s has no nvcc command that compiles a CUDA file: %s", file,
                      is_json ? "check that the build enables CUDA and compiles it with nvcc"
                              : "log a full build, as `make -nB` and `ninja -t commands` do");
}

static const char *fault_of_source(const char *path) {
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return "this is a folder; name its files, or give a build folder to -p";
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return "there is no such file";
    if (text_matches("\\.(json|log|txt)$", path))
        return "this is no source; give a compilation database or a log to -p";
    if (text_matches("\\.(o|a|so|cubin|fatbin)$", path))
        return "this is compiled already; name its source or its PTX";
    return NULL;
}

Project *project_of_files(const char *const *files, const char *const *flags, GError **error) {
    g_autofree char *here = resolved_path(".", ".");
    g_autoptr(GError) failure = NULL;
    const char **expanded = expanded_arguments(here, flags, NULL, &failure);
    g_autofree char *unknown = first_unexpanded(expanded);
    if (unknown && !failure)
        fail_input(&failure, "the flags have %s, which only a shell can expand: write its value",
                   unknown);
    if (failure) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
    Project *project = RECORD(Project, NULL);
    if (!*files)
        APPEND(project->units, unit_new(here, "your code", expanded));
    for (; *files; files++) {
        const char *fault = fault_of_source(*files);
        if (fault)
            return null_input(error, "%s: %s", *files, fault);
        APPEND(project->units, unit_new(here, *files, expanded));
    }
    return project;
}

bool project_compiles(const Project *project, const char *path) {
    return FIND(unit, project->units, g_str_equal(unit->file, path)) != NULL;
}

static bool selects(const char *path, const char *file) {
    return g_str_equal(path, file) || path_is_within(file, path);
}

bool project_narrow(Project *project, const char *const *paths, GError **error) {
    const char **wanted = NULL;
    for (; *paths; paths++) {
        const char *path = APPEND(wanted, text_take(resolved_path(".", *paths)));
        if (!FIND(unit, project->units, selects(path, unit->file)) &&
            !FIND(file, project->foreign, selects(path, file)))
            return fail_input(error,
                              "%s: the build has no such nvcc unit; name a source file that it "
                              "compiles, or a folder of them",
                              *paths);
    }
    Unit **units = g_steal_pointer(&project->units);
    const char **foreign = g_steal_pointer(&project->foreign);
    FOR_EACH (unit, units)
        if (FIND(path, wanted, selects(path, unit->file)))
            APPEND(project->units, unit);
    FOR_EACH (file, foreign)
        if (FIND(path, wanted, selects(path, file)))
            APPEND(project->foreign, file);
    return true;
}
