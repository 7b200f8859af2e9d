// Finds the nvcc commands in a line of shell, without running or expanding any of it.
#include "compile/nvcc_option.h"
#include "project/internal.h"

#include <string.h>

static bool is_nvcc(const char *word) {
    return word[0] != '-' && strstr(word, "nvcc") &&
           g_regex_match_simple("^([^=]*/|/.*/)?nvcc(_wrapper|-[\\d.]+)?$", word, 0, 0);
}

static bool is_one_of(const char *word, const char *const *programs) {
    g_autofree char *name = g_path_get_basename(word);
    return g_strv_contains(programs, name);
}

// The files that the command compiles as CUDA.
static GPtrArray *sources_of(const char *const *flags, bool all_are_cuda) {
    GPtrArray *files = g_ptr_array_new();
    bool compiles = true;
    for (NvccOption option; *flags; flags += option.words) {
        option = nvcc_option_at(flags);
        if (option.kind == NVCC_FILE)
            g_ptr_array_add(files, (char *)option.name);
        if (option.kind == NVCC_INPUT_TYPE)
            all_are_cuda = g_strcmp0(option.value, "cu") == 0;
        compiles = compiles && option.kind != NVCC_NO_CODE;
    }
    const char *suffixes =
        all_are_cuda ? "\\.(cuh?|cuda|c|cc|cp|cpp|cxx|c\\+\\+|C|hip)$" : "\\.cu$";
    for (guint i = files->len; i-- > 0;) {
        if (!compiles || !g_regex_match_simple(suffixes, files->pdata[i], 0, 0))
            g_ptr_array_remove_index(files, i);
    }
    return files;
}

// The `$f` of `for f in *.cu; do nvcc -c $f; done`, which must not go unmentioned.
static const char *source_in_variable(const char *const *flags) {
    bool compiles = g_strv_contains(flags, "-c") || g_strv_contains(flags, "-dc");
    for (NvccOption option; *flags && compiles; flags += option.words) {
        option = nvcc_option_at(flags);
        if (option.kind == NVCC_FILE && option.name[0] == '$' && !strchr(option.name, '.'))
            return option.name;
    }
    return NULL;
}

static const char *folder_with_source(const char *const *folders, const char *const *arguments) {
    g_autoptr(GPtrArray) sources = sources_of(arguments, true);
    for (const char *const *folder = folders; *folder && sources->len; folder++) {
        g_autofree char *path = resolved_path(*folder, sources->pdata[0]);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return *folder;
    }
    return folders[0];
}

static void add_unit(Project *project, Unit *unit) {
    for (guint i = 0; i < project->units->len; i++) {
        if (unit_equal(project->units->pdata[i], unit)) {
            unit_free(unit);
            return;
        }
    }
    g_ptr_array_add(project->units, unit);
}

void project_add_command(Project *project, const char *const *folders, const char *const *words) {
    static const char *const printers[] = {"echo", "printf", "cmake_echo_color", NULL};
    static const char *const diagnostics[] = {"warning", "error", "fatal", "info", NULL};
    g_autoptr(GStrvBuilder) in_front = g_strv_builder_new();
    for (; *words && !is_nvcc(*words); words++) {
        if (is_one_of(*words, printers))
            return;
        if (is_one_of(*words, (const char *[]){"sh", "bash", NULL}) &&
            g_strcmp0(words[1], "-c") == 0 && words[2]) {
            project_add_shell_line(project, folders, words[2]);
            return;
        }
        g_strv_builder_add(in_front, *words);
    }
    if (!*words || !words[1] || g_strv_contains(diagnostics, words[1]))
        return;

    g_auto(GStrv) assignments = g_strv_builder_end(in_front);
    const char *folder = folder_with_source(folders, words + 1);
    g_autoptr(GError) problem = NULL;
    g_auto(GStrv) expanded =
        expanded_arguments(folder, words + 1, (const char *const *)assignments, &problem);
    const char *const *flags = (const char *const *)expanded;
    g_autoptr(GPtrArray) sources = sources_of(flags, g_str_has_suffix(*words, "_wrapper"));
    const char *variable = sources->len ? NULL : source_in_variable(flags);
    if (variable) {
        g_ptr_array_add(sources, (char *)variable);
        g_clear_error(&problem);
        fail_input(
            &problem,
            "a shell chooses this source: log the commands as they run, with `set -x` or Bear");
    }
    for (guint i = 0; i < sources->len; i++) {
        Unit *unit = unit_new(folder, sources->pdata[i], flags);
        unit->problem = problem ? g_strdup(problem->message) : NULL;
        add_unit(project, unit);
    }
}

// Where the simple command that starts at `c` ends, or NULL if a quote is left open.
static const char *end_of_command(const char *start) {
    char quote = 0;
    int depth = 0;
    const char *c = start;
    for (; *c; c++) {
        if (*c == '\\' && quote != '\'' && c[1])
            c++;
        else if (quote)
            quote = *c == quote ? 0 : quote;
        else if (strchr("'\"`", *c))
            quote = *c;
        else if (*c == '(')
            depth++;
        else if (*c == ')' && depth > 0)
            depth--;
        else if ((depth == 0 && strchr(";&|)<>", *c)) ||
                 (*c == '#' && c > start && g_ascii_isspace(c[-1])))
            return c;
    }
    return quote ? NULL : c;
}

static void follow_cd(char **folders, const char *target) {
    for (; *folders; folders++) {
        g_autofree char *before = *folders;
        *folders = resolved_path(before, target);
    }
}

// Reads up to the end of the line or of the subshell, and returns that place.
static const char *add_commands(Project *project, char **outer_folders, const char *c, int depth) {
    enum { MAX_SUBSHELLS = 32 };
    g_auto(GStrv) folders = g_strdupv(outer_folders);
    while (c && *(c += strspn(c, " \t;&|<>")) && *c != '#') {
        if (*c == ')' && depth > 0)
            return c + 1;
        if (*c == '(' || *c == ')') {
            bool opens = *c == '(' && depth < MAX_SUBSHELLS;
            c = opens ? add_commands(project, folders, c + 1, depth + 1) : c + 1;
            continue;
        }
        const char *end = end_of_command(c);
        g_autofree char *command = end ? g_strndup(c, (gsize)(end - c)) : NULL;
        g_auto(GStrv) words = NULL;
        int count = 0;
        c = end;
        if (!command || !g_shell_parse_argv(command, &count, &words, NULL))
            continue;
        // Logs put a step counter or a time in front of a command.
        if (count >= 2 && strcmp(words[count - 2], "cd") == 0) {
            follow_cd(folders, words[count - 1]);
        } else {
            project_add_command(project, (const char *const *)folders, (const char *const *)words);
        }
    }
    return c;
}

bool project_add_shell_line(Project *project, const char *const *folders, const char *line) {
    return add_commands(project, (char **)folders, line, 0) != NULL;
}
