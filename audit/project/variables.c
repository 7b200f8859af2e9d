// A shell's variables in a log of commands. Only those that the log itself sets have known values.
#include "compile/nvcc_option.h"
#include "project/internal.h"

#include <string.h>

#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

// The length of the expansion that starts at `c`, or 0 if none does.
static size_t expansion_length(const char *c) {
    if (*c == '`')
        return strchr(c + 1, '`') ? (size_t)(strchr(c + 1, '`') - c) + 1 : strlen(c);
    if (*c != '$' || !c[1])
        return 0;
    if (strchr("@*<^?", c[1]))
        return 2;
    size_t length = 1;
    if (!strchr("({", c[1]))
        return strspn(c + 1, NAME_CHARACTERS) ? 1 + strspn(c + 1, NAME_CHARACTERS) : 0;
    int depth = 0;
    do
        depth += (strchr("({", c[length]) != NULL) - (strchr(")}", c[length]) != NULL);
    while (c[++length] && depth > 0);
    return length;
}

static const char *value_of_expansion(const char *c, size_t length, char **variables) {
    bool has_braces = c[1] == '{' && length > 2;
    g_autofree char *name = g_strndup(c + 1 + has_braces, length - 1 - 2 * (size_t)has_braces);
    bool is_plain = *c == '$' && *name && !name[strspn(name, NAME_CHARACTERS)];
    const char *value = is_plain ? g_environ_getenv(variables, name) : NULL;
    if (value || !is_plain || !text_matches("^" NVCC_VARIABLE "$", name))
        return value;
    return g_getenv(name) ? g_getenv(name) : ""; // as expanded_arguments() takes them
}

static void append_escaped(GString *text, const char *c, size_t length, const char *special) {
    for (const char *end = c + length; c < end; c++) {
        if (strchr(special, *c))
            g_string_append_c(text, '\\');
        g_string_append_c(text, *c);
    }
}

char *variables_expanded(const char *command, char **variables) {
    GString *text = g_string_new(NULL);
    char quote = 0;
    for (const char *c = command; *c;) {
        size_t length = quote == '\'' ? 0 : expansion_length(c);
        const char *value = length ? value_of_expansion(c, length, variables) : NULL;
        if (value) {
            append_escaped(text, value, strlen(value), quote ? "\"\\" : "\"\\'#");
        } else if (length) {
            append_escaped(g_string_append(text, UNEXPANDED), c, length,
                           quote ? "\"\\" : "\"\\'# \t");
        } else {
            length = *c == '\\' && quote != '\'' && c[1] ? 2 : 1;
            if (*c == quote || (!quote && strchr("'\"", *c)))
                quote = (char)(quote ? 0 : *c);
            g_string_append_len(text, c, (gssize)length);
        }
        c += length;
    }
    return g_string_free(text, FALSE);
}

// The length of the name in NAME=VALUE or NAME+=VALUE, or 0.
static size_t assigned_name_length(const char *word) {
    size_t length = strspn(word, NAME_CHARACTERS);
    return word[length + (word[length] == '+')] == '=' ? length : 0;
}

static void assign(char ***variables, const char *word) {
    size_t length = assigned_name_length(word);
    g_autofree char *name = g_strndup(word, length);
    const char *before = word[length] == '+' ? g_environ_getenv(*variables, name) : NULL;
    g_autofree char *value = g_strconcat(before ? before : "", strchr(word, '=') + 1, NULL);
    *variables = g_environ_setenv(*variables, name, value, true);
}

const char *const *after_prompt(const char *const *words) {
    while (*words && text_matches("^(\\++|\\[[^=]*|[^=]*[]$%#]|\\d[\\d:.TZ-]+|RUN|{)$", *words))
        words++;
    return words;
}

// csh's `setenv NAME VALUE`; and for nvcc's own variables, fish's `set -x` and Docker's `ENV`.
static bool follow_without_equals(char ***variables, const char *const *words) {
    bool is_csh = *words && text_matches("^(un)?setenv$", *words);
    if (!is_csh && !(*words && text_matches("^(set|ENV)$", *words)))
        return false;
    for (words++; *words && **words == '-';)
        words++;
    if (!*words || !text_matches(is_csh ? "^\\w+$" : "^" NVCC_VARIABLE "$", *words))
        return false;
    *variables =
        g_environ_setenv(*variables, *words, text_join(" ", (const char **)words + 1), true);
    return true;
}

// An assignment counts as exported, since `set -x` prints one that stands in front of a command
// on a line of its own.
bool variables_follow(char ***variables, const char *const *words) {
    static const char *const exporters[] = {"export", "declare", "typeset", "readonly", NULL};
    words = after_prompt(words);
    if (follow_without_equals(variables, words))
        return true;
    bool unsets = g_strcmp0(*words, "unset") == 0;
    bool has_verb = unsets || (*words && g_strv_contains(exporters, *words));
    for (const char *const *word = words; *word && !has_verb; word++)
        if (!assigned_name_length(*word))
            return false;
    for (words += has_verb; *words; words++) {
        if (unsets && !strchr(*words, '='))
            *variables = g_environ_setenv(*variables, *words, "", true);
        else if (assigned_name_length(*words))
            assign(variables, *words);
    }
    return true;
}

char *first_unexpanded(const char *const *flags) {
    FOR_EACH_OPTION (option, flags) {
        const char *word = flags[option.words - 1];
        // A list of arguments has passed through no shell, and so has no marks.
        bool is_bare = option.kind == NVCC_FILE && expansion_length(word) > 0;
        bool matters = option.kind != NVCC_OTHER || g_str_equal(option.name, "-O");
        if (is_bare || (matters && strstr(word, UNEXPANDED)))
            return text_replaced(word, UNEXPANDED, "");
    }
    return NULL;
}
