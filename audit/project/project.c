#include "project/internal.h"

#include <string.h>

static Project *project_new(void) {
    Project *project = g_new0(Project, 1);
    project->units = g_ptr_array_new_with_free_func((GDestroyNotify)unit_free);
    project->foreign = g_ptr_array_new_with_free_func(g_free);
    project->foreign_units = g_ptr_array_new_with_free_func((GDestroyNotify)unit_free);
    return project;
}

void project_free(Project *project) {
    g_ptr_array_unref(project->units);
    g_ptr_array_unref(project->foreign);
    g_ptr_array_unref(project->foreign_units);
    g_strfreev(project->variables);
    g_free(project);
}

Project *project_read(const char *path, GError **error) {
    bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    g_autofree char *file =
        is_folder ? g_build_filename(path, "compile_commands.json", NULL) : g_strdup(path);
    if (is_folder && !g_file_test(file, G_FILE_TEST_EXISTS)) {
        fail_input(error,
                   "%s has no compile_commands.json: configure with "
                   "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON, or give -p the saved output of `make -nB`",
                   path);
        return NULL;
    }
    g_autofree char *text = read_build_text(file, error);
    if (!text)
        return NULL;
    // A log may open with a bracket too, as in "[1/4] nvcc".
    bool is_json = g_str_has_suffix(file, ".json") ||
                   g_regex_match_simple("\\A\\s*\\[\\s*[{\\]]", text, G_REGEX_RAW, 0);
    g_autoptr(Project) project = project_new();
    if (!(is_json ? project_add_database : project_add_log)(project, file, text, error))
        return NULL;
    if (project->units->len > 0)
        return g_steal_pointer(&project);
    fail_input(error, "%s has no nvcc command that compiles a CUDA file: %s", file,
               is_json ? "check that the build enables CUDA and compiles it with nvcc"
                       : "log a full build, as `make -nB` and `ninja -t commands` do");
    return NULL;
}

static const char *fault_of_source(const char *path) {
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return "this is a folder; name its files, or give a build folder to -p";
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return "there is no such file";
    if (g_regex_match_simple("\\.(json|log|txt)$", path, G_REGEX_RAW, 0))
        return "this is no source; give a compilation database or a log to -p";
    if (g_regex_match_simple("\\.(o|a|so|cubin|fatbin)$", path, G_REGEX_RAW, 0))
        return "this is compiled already; name its source or its PTX";
    return NULL;
}

Project *project_of_files(const char *const *files, const char *const *flags, GError **error) {
    g_autofree char *here = resolved_path(".", ".");
    g_autoptr(GError) failure = NULL;
    g_auto(GStrv) expanded = expanded_arguments(here, flags, NULL, &failure);
    g_autofree char *unknown = first_unexpanded((const char *const *)expanded);
    if (unknown && !failure)
        fail_input(&failure, "the flags have %s, which only a shell can expand: write its value",
                   unknown);
    if (failure) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
    Project *project = project_new();
    for (; *files; files++) {
        const char *fault = fault_of_source(*files);
        if (fault) {
            fail_input(error, "%s: %s", *files, fault);
            project_free(project);
            return NULL;
        }
        g_ptr_array_add(project->units, unit_new(here, *files, (const char *const *)expanded));
    }
    return project;
}

static gboolean selects(gconstpointer path, gconstpointer file) {
    return g_str_equal(path, file) || path_is_within(file, path);
}

bool project_narrow(Project *project, const char *const *paths, GError **error) {
    g_autoptr(GPtrArray) wanted = g_ptr_array_new_with_free_func(g_free);
    for (; *paths; paths++) {
        char *path = resolved_path(".", *paths);
        g_ptr_array_add(wanted, path);
        bool is_known = false;
        for (guint i = 0; i < project->units->len; i++)
            is_known |= selects(path, ((Unit *)project->units->pdata[i])->file);
        for (guint i = 0; i < project->foreign->len; i++)
            is_known |= selects(path, project->foreign->pdata[i]);
        if (!is_known)
            return fail_input(error,
                              "%s: the build has no such nvcc unit; name a source file that it "
                              "compiles, or a folder of them",
                              *paths);
    }
    for (guint i = project->units->len; i-- > 0;) {
        const Unit *unit = project->units->pdata[i];
        if (!g_ptr_array_find_with_equal_func(wanted, unit->file, selects, NULL))
            g_ptr_array_remove_index(project->units, i);
    }
    for (guint i = project->foreign->len; i-- > 0;) {
        if (!g_ptr_array_find_with_equal_func(wanted, project->foreign->pdata[i], selects, NULL))
            g_ptr_array_remove_index(project->foreign, i);
    }
    return true;
}
