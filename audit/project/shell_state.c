// Commands in a log that change what a later nvcc command means: source, eval and alias.
#include "project/internal.h"

#include <string.h>

// These are kept among the variables, so that they end with their shell. No variable has a blank.
#define ALIAS "alias "
#define DOUBT " doubt"

enum { MAX_SCRIPT_DEPTH = 16 };

const char *shell_doubt(char **variables) {
    return g_environ_getenv(variables, DOUBT);
}

static void set(Project *project, const char *name, const char *value) {
    project->variables = value ? g_environ_setenv(project->variables, name, value, true)
                               : g_environ_unsetenv(project->variables, name);
}

static void doubt(Project *project, const char *script, const char *reason) {
    set(project, DOUBT,
        text_format("the log runs %s first, which %s: log the build with `set -x`, or put the "
                    "exports in that line's place",
                    text_take(text_replaced(script, UNEXPANDED, "")), reason));
}

static void follow_script(Project *project, const char *const *folders, const char *name);

// Which branch a script takes is not known, so neither is any variable that it names.
static void follow_branching_script(Project *project, const char *const *folders, const char *name,
                                    const char *text) {
    if (text_matches("NVCC_(APPEND|PREPEND)|\\balias\\b.*nvcc|nvcc\\s+-|nvcc\\s*\\(\\)", text))
        doubt(project, name, "sets nvcc's flags under conditions");
    g_auto(GStrv) before = g_strdupv(project->variables);
    FOR_EACH (variable, before) {
        variable[strcspn(variable, "=")] = '\0';
        if (!strchr(variable, ' ') && text_matches(text_format("\\b%s\\b", variable), text))
            set(project, variable, NULL);
    }
    g_auto(GStrv) parts = g_regex_split_simple(
        "(?:^|[;&|({]|\\b(?:then|else|do)\\s)\\s*\\\\?(?:source|\\.)[ \\t]+([^\\s;&|)]+)", text,
        G_REGEX_RAW | G_REGEX_MULTILINE, 0);
    for (char **part = parts; part[0] && part[1]; part += 2)
        follow_script(project, folders, text_take(text_replaced(part[1], "[\"']", "")));
}

static void follow_script(Project *project, const char *const *folders, const char *name) {
    if (shell_doubt(project->variables))
        return;
    g_autofree char *from_home = text_matches("^(~|" UNEXPANDED "?\\$(HOME|{HOME}))/", name)
                                     ? g_build_filename(g_get_home_dir(), strchr(name, '/'), NULL)
                                     : NULL;
    const char *path = NULL;
    for (const char *const *folder = folders; *folder && !path; folder++) {
        path = text_take(resolved_path(*folder, from_home ?: name));
        path = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? path : NULL;
    }
    g_autofree char *whole = path ? read_build_text(path, NULL) : NULL;
    g_autofree char *text = whole ? text_replaced(whole, "(?m)^\\s*#.*", "") : NULL;
    if (!text) {
        doubt(project, name, "cannot be read here and may set nvcc's flags");
    } else if (project->script_depth++ >= MAX_SCRIPT_DEPTH) {
        doubt(project, name, "runs itself, or scripts more than 16 deep");
    } else if (text_matches("(?m)(^|;)\\s*(if|case|switch|for|foreach|while|function|return)\\b|"
                            "&&|\\|\\||\\(\\)",
                            text)) {
        follow_branching_script(project, folders, name, text);
    } else {
        g_auto(GStrv) lines =
            g_strsplit_set(text_take(text_replaced(text, "\\\\\\r?\\n", "")), "\r\n", -1);
        FOR_EACH (line, lines)
            if (!project_add_shell_line(project, folders, line))
                doubt(project, name, "has a quote that its line does not close");
    }
    project->script_depth -= text != NULL;
}

// bash's `alias a=TEXT b=TEXT`, or csh's `alias a TEXT`.
static void define_aliases(Project *project, const char *const *words) {
    if (words[1] && !strchr(words[0], '=') && words[0][0] != '-') {
        set(project, text_format(ALIAS "%s", words[0]), text_join(" ", (const char **)words + 1));
        return;
    }
    FOR_EACH (word, words)
        if (strchr(word, '='))
            set(project, text_format(ALIAS "%.*s", (int)strcspn(word, "="), word),
                strchr(word, '=') + 1);
}

// Returns the command after `then`, `else` or `do`, whose assignments may not have happened. Flags
// that only `then` or `do` gives to nvcc count as given.
static const char *const *after_condition(Project *project, const char *const *words) {
    if (!*words || !text_matches("^(then|else|do)$", *words))
        return words;
    FOR_EACH (word, words) {
        if (!text_matches("^" NVCC_VARIABLE "\\+?=", word) && text_matches("^\\w+\\+?=", word))
            set(project, text_format("%.*s", (int)strcspn(word, "+="), word), NULL);
        else if (g_str_equal(*words, "else") && text_matches("^" NVCC_VARIABLE "\\+?=", word))
            doubt(project, "an `if`", "sets nvcc's flags under conditions");
    }
    if (words[1] && g_str_equal(words[1], "setenv"))
        doubt(project, "an `if`", "sets variables under conditions");
    return words + 1;
}

bool shell_follow(Project *project, const char *const *folders, const char *const *words) {
    // A trace goes on to show all that such a command does.
    if (*words && text_matches("^\\++$", *words))
        return false;
    words = after_condition(project, after_prompt(words));
    if (!words[0] || !words[1])
        return false;
    if (g_str_equal(*words, "alias")) {
        define_aliases(project, words + 1);
    } else if (g_str_equal(*words, "unalias")) {
        FOR_EACH (name, words + 1)
            set(project, text_format(ALIAS "%.*s", (int)strcspn(name, "="), name), NULL);
    } else if (g_str_equal(*words, "eval") && words[1][0] == UNEXPANDED[0] && !words[2]) {
        doubt(project, words[1], "may set nvcc's flags");
    } else if (g_str_equal(*words, "eval") && !words[2]) {
        project_add_shell_line(project, folders, words[1]);
    } else if ((g_str_equal(*words, "source") || g_str_equal(*words, ".")) &&
               (!words[2] || strpbrk(words[1], "./$")) &&
               !text_matches("\\.(h|hpp|cuh|cu|inl)$|/include/", words[1])) {
        // Prose starts with these words too, and `gcc -H` puts a dot before each header.
        follow_script(project, folders, words[1]);
    } else {
        return false;
    }
    return true;
}

void shell_add_aliased(Project *project, const char *const *folders, const char *const *words) {
    words = after_prompt(words);
    while (*words && text_matches("=|^(then|else|do|time)$", *words))
        words++;
    const char *key = *words ? text_format(ALIAS "%s", *words) : NULL;
    const char *value = key ? text_keep(g_environ_getenv(project->variables, key)) : NULL;
    if (!value)
        return;
    g_autofree char *plain = text_replaced(value, "\\\\?!\\*", ""); // csh's mark for the arguments
    set(project, key, NULL);
    project_add_shell_line(project, folders, text_format("%s %s", plain, shell_words(words + 1)));
    set(project, key, value);
}
