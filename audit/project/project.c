#include "input/text_file.h"
#include "project/internal.h"

#include <string.h>

char *read_build_text(const char *path, GError **error) {
    enum { MAX_BYTES = 1 << 30 };
    return text_file_read(strcmp(path, "-") == 0 ? "/dev/stdin" : path, MAX_BYTES, error);
}

static Project *project_new(void) {
    Project *project = g_new(Project, 1);
    project->units = g_ptr_array_new_with_free_func((GDestroyNotify)unit_free);
    project->foreign = g_ptr_array_new_with_free_func(g_free);
    return project;
}

void project_free(Project *project) {
    g_ptr_array_unref(project->units);
    g_ptr_array_unref(project->foreign);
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

static int shared_folders(const char *a, const char *b) {
    int count = 0;
    for (; *a && *a == *b; a++, b++)
        count += *a == '/';
    return count;
}

static int closeness(const Unit *unit, const char *path, const GRegex *inclusion) {
    enum { INCLUDES_IT = 1 << 20, COULD_INCLUDE_IT = 1 << 10 };
    g_autofree char *text = NULL;
    int score = shared_folders(unit->file, path);
    if (g_file_get_contents(unit->file, &text, NULL, NULL) &&
        g_regex_match(inclusion, text, 0, NULL))
        score |= INCLUDES_IT;
    for (char **include = unit->includes; *include; include++) {
        const char *folder = strchr(*include, '/');
        if (folder && path_is_within(path, folder))
            score |= COULD_INCLUDE_IT;
    }
    return score;
}

static const Unit *closest_unit(const Project *project, const char *path) {
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    g_autofree char *pattern = g_strdup_printf("#\\s*include\\s*[\"<](.*/)?%s[\">]", escaped);
    g_autoptr(GRegex) inclusion = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    const Unit *best = NULL;
    int best_score = -1;
    for (guint i = 0; i < project->units->len; i++) {
        int score = closeness(project->units->pdata[i], path, inclusion);
        if (score > best_score) {
            best = project->units->pdata[i];
            best_score = score;
        }
    }
    return best;
}

const Unit *project_unit_for(const Project *project, const char *file, GError **error) {
    g_autofree char *path = resolved_path(".", file);
    const Unit *found = NULL;
    for (guint i = 0; i < project->units->len && !found; i++) {
        const Unit *unit = project->units->pdata[i];
        found = strcmp(unit->file, path) == 0 ? unit : NULL;
    }
    found = found ? found : closest_unit(project, path);
    if (found && !found->problem)
        return found;
    fail_input(error, "the flags of %s are not known: %s", file,
               found ? found->problem : "the project has no units");
    return NULL;
}
