// Finds the nvcc commands in a line of shell, without running any of it.
#include "compile/nvcc_option.h"
#include "project/internal.h"

#include <glob.h>
#include <string.h>

void project_add_foreign(Project *project, Unit *unit) {
    list_add_once(&project->foreign, unit->file);
    APPEND(project->foreign_units, unit);
}

static bool is_nvcc(const char *word) {
    return word[0] != '-' && strstr(word, "nvcc") &&
           g_regex_match_simple("^([^=]*/|/.*/)?nvcc(_wrapper|-[\\d.]+)?$", word, 0, 0);
}

static bool is_one_of(const char *word, const char *const *programs) {
    g_autofree char *name = g_path_get_basename(word);
    return g_strv_contains(programs, name);
}

// The files that the command compiles as CUDA.
static const char **sources_of(const char *const *flags, bool all_are_cuda) {
    const char **files = NULL;
    bool compiles = true;
    FOR_EACH_OPTION (option, flags) {
        if (option.kind == NVCC_FILE)
            APPEND(files, option.name);
        if (option.kind == NVCC_INPUT_TYPE)
            all_are_cuda =
                g_strcmp0(option.value, "cu") == 0 || g_strcmp0(option.value, "cuda") == 0;
        compiles = compiles && option.kind != NVCC_NO_CODE;
    }
    const char *suffixes =
        all_are_cuda ? "\\.(cuh?|cuda|c|cc|cp|cpp|cxx|c\\+\\+|C|hip|h|hpp|inl)$" : "\\.cu$";
    const char **sources = NULL;
    FOR_EACH (file, files)
        if (compiles && g_regex_match_simple(suffixes, file, 0, 0))
            APPEND(sources, file);
    return sources;
}

// The `$f` of `for f in *.cu; do nvcc -c $f; done`, which must not go unmentioned, and likewise
// what xargs or find would put in. A command that names object files only links.
static const char *source_in_variable(const char *const *flags) {
    bool compiles = g_strv_contains(flags, "-c") || g_strv_contains(flags, "-dc");
    bool has_files = false;
    const char *variable = NULL;
    FOR_EACH_OPTION (option, flags) {
        if (option.kind == NVCC_NO_CODE)
            return NULL;
        if (option.kind == NVCC_FILE && text_matches("^(\\$[^.]*$|\\$\\(.*\\)$|`)", option.name))
            variable = option.name;
        else if (option.kind == NVCC_FILE)
            has_files |= strchr(option.name, '.') != NULL;
    }
    if (has_files)
        return NULL;
    return variable || !compiles ? variable : "$SOURCE";
}

static const char *folder_with_source(const char *const *folders, const char *const *arguments) {
    const char **sources = sources_of(arguments, true);
    for (const char *const *folder = folders; *folder && sources; folder++) {
        g_autofree char *path = resolved_path(*folder, sources[0]);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return *folder;
    }
    return folders[0];
}

static const char **without_marks(const char *const *words) {
    const char **plain = EMPTY_LIST;
    FOR_EACH (word, words)
        APPEND(plain,
               strstr(word, UNEXPANDED) ? text_take(text_replaced(word, UNEXPANDED, "")) : word);
    return plain;
}

// `source` may be a pattern, such as *.cu or {a,b}.cu.
static void add_units(Project *project, const char *folder, const char *source,
                      const char *const *flags, const GError *problem) {
    g_autofree char *path = resolved_path(folder, source);
    glob_t found = {0};
    bool is_pattern =
        !g_file_test(path, G_FILE_TEST_EXISTS) && glob(path, GLOB_BRACE, NULL, &found) == 0;
    for (size_t i = 0; i < (is_pattern ? found.gl_pathc : 1); i++) {
        Unit *unit = unit_new(folder, is_pattern ? found.gl_pathv[i] : source, flags);
        unit->problem = problem ? text_keep(problem->message) : NULL;
        Unit *same = FIND(other, project->units, unit_equal(other, unit));
        if (!same)
            APPEND(project->units, unit);
        else if (!text_equal(same->output, unit->output))
            list_add_once(&same->twins, unit->output);
    }
    globfree(&found);
}

static void add_nvcc_command(Project *project, const char *const *folders, const char *const *words,
                             char **variables) {
    const char *folder = folder_with_source(folders, words + 1);
    g_autoptr(GError) problem = NULL;
    const char **expanded =
        expanded_arguments(folder, words + 1, (const char *const *)variables, &problem);
    g_autofree char *unknown = first_unexpanded(expanded);
    const char **flags = without_marks(expanded);
    const char **sources = sources_of(flags, g_str_has_suffix(*words, "_wrapper"));
    const char *variable = sources ? NULL : source_in_variable(flags);
    static const char way_out[] = "log the commands as they run, with `set -x` or Bear";
    if (variable) {
        APPEND(sources, variable);
        g_clear_error(&problem);
        fail_input(&problem, "a shell chooses this source: %s", way_out);
    } else if (shell_doubt(variables) && !problem) {
        fail_input(&problem, "%s", shell_doubt(variables));
    } else if (unknown && !problem) {
        fail_input(&problem, "its command has %s, which only a shell can expand: %s", unknown,
                   way_out);
    }
    FOR_EACH (source, sources)
        add_units(project, folder, source, flags, problem);
}

// Clang, or a script or variable that hides nvcc. `wc -c a.cu` and `cp a.cu b.cu` are neither.
static void add_other_command(Project *project, const char *const *folders,
                              const char *const *words) {
    const char **flags = without_marks(words);
    g_autofree char *line = g_strjoinv(" ", (char **)flags);
    bool says_cuda =
        text_matches(" (-x ?cu(da)?( |$)|--cuda-gpu-arch|--offload-arch=sm_|-nvcc_options)", line);
    bool compiles = text_matches(
        "^(?=.* -d?c( |$))(\\$|.* -o|.*(nvcc\\S*|cc|clang|\\+\\+|\\.sh|\\.py)[-.\\d]* )|^\\$.* -o|"
        " --?(use_fast_math|gencode|arch[= ](sm|compute)_)",
        line);
    if ((!says_cuda && !compiles) || strstr(line, "cicc") || strstr(line, "cudafe"))
        return;
    const char *folder = folder_with_source(folders, flags);
    const char **sources = sources_of(flags, says_cuda);
    FOR_EACH (source, sources)
        project_add_foreign(project, unit_new(folder, source, flags));
}

void project_add_command(Project *project, const char *const *folders, const char *const *words) {
    static const char *const printers[] = {"echo", "printf", "cmake_echo_color", NULL};
    static const char *const shells[] = {"sh", "bash", "dash", "zsh", NULL};
    static const char *const diagnostics[] = {"warning", "error", "fatal", "info", NULL};
    const char *const *whole = words;
    if (variables_follow(&project->variables, words) || shell_follow(project, folders, words))
        return;
    shell_add_aliased(project, folders, words);
    g_auto(GStrv) variables = g_strdupv(project->variables);
    for (; *words && !is_nvcc(*words); words++) {
        if (is_one_of(*words, printers))
            return;
        if (is_one_of(*words, shells) && words[1] && words[2] &&
            text_matches("^-[a-z]*c[a-z]*$", words[1])) {
            char **outer = project->variables;
            project->variables = g_steal_pointer(&variables);
            project_add_shell_line(project, folders, words[2]);
            g_strfreev(project->variables);
            project->variables = outer;
            return;
        }
        if (**words != '-' && strchr(*words, '='))
            variables_follow(&variables, (const char *[]){*words, NULL});
    }
    // What `NVCC_APPEND_FLAGS=... make` or `then export ...` sets holds for the commands that
    // follow.
    for (const char *const *word = whole; !*words && *word; word++)
        if (**word == 'N' && text_matches("^" NVCC_VARIABLE "\\+?=", *word))
            variables_follow(&project->variables, (const char *[]){*word, NULL});
    if (!*words)
        add_other_command(project, folders, whole);
    else if (words[1] && !g_strv_contains(diagnostics, words[1]))
        add_nvcc_command(project, folders, words, variables);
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

// The simple command at `*c`, which moves past it. NULL if a quote is left open. nvcc's flags may
// go on after a redirection; elsewhere a `>` may be a prompt, and so it ends the command.
static char *take_command(const char **c) {
    g_autoptr(GString) typed = g_string_new(NULL);
    for (const char *end; (end = end_of_command(*c));) {
        g_string_append_len(typed, *c, end - *c);
        *c = end;
        g_autoptr(GRegex) redirection =
            *end && strchr("<>&", *end) && text_matches("nvcc\\S*\\s", typed->str)
                ? g_regex_new("^(&>|[<>])[>&|]?\\s*(\"[^\"]*\"|'[^']*'|[^\\s;&|()<>'\"])+",
                              G_REGEX_RAW, 0, NULL)
                : NULL;
        g_autoptr(GMatchInfo) match = NULL;
        int length = 0;
        if (!redirection || !g_regex_match(redirection, end, 0, &match))
            return g_string_free(g_steal_pointer(&typed), FALSE);
        g_match_info_fetch_pos(match, 0, NULL, &length);
        *c += length;
    }
    *c = NULL;
    return NULL;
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
            char **outer = g_strdupv(project->variables);
            c = opens ? add_commands(project, folders, c + 1, depth + 1) : c + 1;
            g_strfreev(project->variables);
            project->variables = outer;
            continue;
        }
        g_autofree char *typed = take_command(&c);
        g_autofree char *command = typed ? variables_expanded(typed, project->variables) : NULL;
        g_auto(GStrv) words = NULL;
        int count = 0;
        if (!command || !g_shell_parse_argv(command, &count, &words, NULL))
            continue;
        // Logs put a step counter or a time in front of a command.
        if (count >= 2 && strcmp(words[count - 2], "cd") == 0)
            follow_cd(folders, without_marks((const char *const *)words)[count - 1]);
        else
            project_add_command(project, (const char *const *)folders, (const char *const *)words);
    }
    return c;
}

bool project_add_shell_line(Project *project, const char *const *folders, const char *line) {
    return add_commands(project, (char **)folders, line, 0) != NULL;
}
