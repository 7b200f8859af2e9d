// Flags that reach nvcc from elsewhere than its command line.
#include "compile/nvcc_option.h"
#include "input/stream.h"
#include "project/internal.h"

#include <string.h>

enum { MAX_RESPONSE_FILES = 64 };

char *read_build_text(const char *path, GError **error) {
    enum { MAX_BYTES = 1 << 30 };
    return text_file_read(strcmp(path, "-") == 0 ? "/dev/stdin" : path, MAX_BYTES, error);
}

typedef struct {
    const char *folder;
    const char **words;
    int files_read;
    GError *failure;
} Expansion;

// nvcc's own splitting knows double quotes and backslashes, but not single quotes.
static const char **split_words(const char *text) {
    const char **words = EMPTY_LIST;
    g_autoptr(GString) word = g_string_new(NULL);
    bool quoted = false;
    for (const char *c = text;; c++) {
        if (*c == '\\' && c[1]) {
            g_string_append_c(word, *++c);
        } else if (*c == '"') {
            quoted = !quoted;
        } else if (*c && (quoted || !g_ascii_isspace(*c))) {
            g_string_append_c(word, *c);
        } else {
            if (word->len)
                APPEND(words, text_keep(word->str));
            g_string_truncate(word, 0);
            if (!*c)
                return words;
        }
    }
}

static void expand_text(Expansion *expansion, const char *text);

// Every response file is looked for from the command's working folder, nested ones too.
static char *read_response_file(Expansion *expansion, const char *name) {
    if (expansion->failure)
        return NULL;
    g_autofree char *path = resolved_path(expansion->folder, name);
    if (++expansion->files_read > MAX_RESPONSE_FILES) {
        fail_input(&expansion->failure, "%s: more than %d response files; does one name itself?",
                   path, MAX_RESPONSE_FILES);
    } else if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        fail_input(&expansion->failure,
                   "the response file %s is missing: configure the build again", path);
    } else {
        return read_build_text(path, &expansion->failure);
    }
    return NULL;
}

static void expand_file(Expansion *expansion, const char *name) {
    g_autofree char *text = read_response_file(expansion, name);
    expand_text(expansion, text);
}

// Gives each word of `text` its own -Xcompiler, with the host compiler's response files put in.
static void expand_for_host(Expansion *expansion, const char *text) {
    g_auto(GStrv) words = NULL;
    if (!text || !text[strspn(text, " \t\r\n")])
        return;
    if (!g_shell_parse_argv(text, NULL, &words, NULL) && !expansion->failure)
        fail_input(&expansion->failure, "the flags for the host compiler have an unclosed quote");
    for (char **word = words; word && *word; word++) {
        if (**word == '@') {
            g_autofree char *inner = read_response_file(expansion, *word + 1);
            expand_for_host(expansion, inner);
            continue;
        }
        APPEND(expansion->words, "-Xcompiler");
        APPEND(expansion->words, text_escaped(text_take(g_shell_quote(*word)), "\\,\""));
    }
}

static void expand_words(Expansion *expansion, const char *const *words) {
    FOR_EACH_OPTION (option, words) {
        if (option.kind == NVCC_OPTIONS_FILE && option.value) {
            const char **names = nvcc_split_list(option.value);
            FOR_EACH (name, names)
                expand_file(expansion, name);
        } else if (option.kind == NVCC_FOR_HOST && option.value && strchr(option.value, '@')) {
            const char **items = nvcc_split_list(option.value);
            FOR_EACH (item, items)
                expand_for_host(expansion, item);
        } else if (words[0][0] == '@') { // as launchers and nvcc_wrapper take them
            expand_file(expansion, words[0] + 1);
        } else {
            for (int i = 0; i < option.words; i++)
                APPEND(expansion->words, text_keep(words[i]));
        }
    }
}

static void expand_text(Expansion *expansion, const char *text) {
    expand_words(expansion, split_words(text ? text : ""));
}

static const char *variable(const char *const *assignments, const char *name) {
    const char *value = g_environ_getenv((char **)assignments, name);
    return value ? value : g_getenv(name);
}

const char **expanded_arguments(const char *folder, const char *const *arguments,
                                const char *const *assignments, GError **error) {
    Expansion expansion = {.folder = folder, .words = EMPTY_LIST};
    expand_text(&expansion, variable(assignments, "NVCC_PREPEND_FLAGS"));
    expand_words(&expansion, arguments);
    expand_text(&expansion, variable(assignments, "NVCC_APPEND_FLAGS"));
    if (expansion.failure)
        g_propagate_error(error, expansion.failure);
    return expansion.words;
}
