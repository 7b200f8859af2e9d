// A subject in the user's file, with some of the file's lines replaced in memory.
#include "subject/source.h"

#include "core/strings.h"

#include <stdlib.h>

Subject *subject_with_lines(const Subject *original, const char *const *edits, GError **error) {
    g_autofree char *text = NULL;
    if (!g_file_get_contents(original->path, &text, NULL, error))
        return NULL;
    g_auto(GStrv) lines =
        g_strsplit(text + (g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0), "\n", -1);
    g_autoptr(GString) selector = g_string_new(original->selector);
    for (; *edits; edits++) {
        char *rest = NULL;
        unsigned long line = strtoul(*edits, &rest, 10);
        if (*rest != '=' || line < 1 || line > g_strv_length(lines)) {
            fail_input(error,
                       "--edit '%s': give the number of a line of %s and its new text, as in "
                       "'3=return x * x;'",
                       *edits, original->path);
            return NULL;
        }
        g_free(lines[line - 1]);
        lines[line - 1] = g_strdup(rest + 1);
        shell_append_option(selector, "--edit", *edits);
    }
    g_autofree char *edited = g_strjoinv("\n", lines);
    g_autofree char *name = g_strescape(original->path, NULL);
    GString *prelude = g_string_new(original->prelude);
    g_string_replace(prelude, text_format("#include \"%s\"\n", original->path),
                     text_format("#line 1 \"%s\"\n%s\n\n#line 1 \"mathaudit.cu\"\n", name, edited),
                     1);
    Subject *subject = record_copy(original, sizeof *original);
    subject->unedited = original->unedited ?: original;
    subject->selector = text_keep(selector->str);
    subject->prelude = text_take(g_string_free(prelude, false));
    const char *beside = text_format("-I%s", text_take(g_path_get_dirname(original->path)));
    for (Compiler c = 0; c < COMPILER_COUNT; c++)
        subject->options[c] = LIST_JOINED(TEXTS(beside), original->options[c]);
    return subject;
}
