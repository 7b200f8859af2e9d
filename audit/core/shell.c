// Words as a shell needs them.
#include "core/strings.h"

#include <string.h>

char *shell_word(const char *word) {
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+=.,:/@";
    return *word && word[strspn(word, plain)] == '\0' ? g_strdup(word) : g_shell_quote(word);
}

const char *text_escaped(const char *text, const char *special) {
    GString *escaped = g_string_new(NULL);
    for (; *text; text++)
        g_string_append_printf(escaped, "%s%c", strchr(special, *text) ? "\\" : "", *text);
    return text_take(g_string_free(escaped, FALSE));
}

const char *shell_words(const char *const *words) {
    const char **quoted = NULL;
    FOR_EACH (word, words)
        APPEND(quoted, text_take(shell_word(word)));
    return text_join(" ", quoted);
}

void shell_append_option(GString *command, const char *option, const char *value) {
    g_autofree char *word = shell_word(value);
    g_string_append_printf(command, " %s %s", option, word);
}
