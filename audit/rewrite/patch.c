// Writes changed lines as a unified diff, byte for byte, whatever their line ends.
#include "rewrite/patch.h"

#include <string.h>

enum { CONTEXT = 3 };

GString *changed_text(const FileChange *change) {
    const SourceFile *file = change->file;
    GString *text = g_string_new(NULL);
    size_t done = 0;
    FOR_EACH (lines, change->changes) {
        g_string_append_len(text, file->text + done, (gssize)(file->lines[lines->line - 1] - done));
        g_string_append(text, lines->text);
        done = file->lines[lines->line - 1 + lines->count];
    }
    return g_string_append_len(text, file->text + done, (gssize)(file->length - done));
}

// Returns how many lines there were.
static int write_lines(GString *out, char mark, const char *text, size_t length) {
    int count = 0;
    for (const char *end = text + length; text < end; count++) {
        const char *newline = memchr(text, '\n', (size_t)(end - text));
        const char *next = newline ? newline + 1 : end;
        g_string_append_len(g_string_append_c(out, mark), text, next - text);
        g_string_append(out, newline ? "" : "\n\\ No newline at end of file\n");
        text = next;
    }
    return count;
}

// The file's own, from `first` to before `beyond`. To patch, a byte order mark is part of line 1.
static int write_old(GString *out, char mark, const SourceFile *file, int first, int beyond) {
    size_t start = first > 1 ? file->lines[first - 1] : 0;
    return first < beyond
               ? write_lines(out, mark, file->text + start, file->lines[beyond - 1] - start)
               : 0;
}

// What goes in before line 1 has to follow the mark, so it takes that line in.
static LineChange **with_mark(const FileChange *change) {
    const SourceFile *file = change->file;
    LineChange **changes = NULL;
    FOR_EACH (lines, change->changes)
        if (lines->line > 1 || !file->lines[0])
            APPEND(changes, lines);
        else if (changes)
            changes[0] = RECORD(LineChange, 1, lines->count,
                                text_format("%.*s%s%s", (int)file->lines[0], file->text,
                                            change->changes[0]->text, lines->text));
        else
            APPEND(changes,
                   RECORD(LineChange, 1, MAX(lines->count, 1),
                          text_format("%.*s%s%.*s", (int)file->lines[0], file->text, lines->text,
                                      lines->count ? 0 : (int)(file->lines[1] - file->lines[0]),
                                      file->text + file->lines[0])));
    return changes;
}

static void write_hunks(GString *out, const FileChange *change, int context) {
    const SourceFile *file = change->file;
    int growth = 0;
    for (LineChange **lines = with_mark(change); *lines;) {
        g_autoptr(GString) body = g_string_new(NULL);
        int first = MAX((*lines)->line - context, 1);
        int done = first;
        int new_count = 0;
        while (*lines && (*lines)->line <= done + 2 * context) {
            int start = (*lines)->line;
            new_count += write_old(body, ' ', file, done, start);
            // Changes that touch are shown as one, as diff shows them.
            g_autoptr(GString) text = g_string_new(NULL);
            for (done = start; *lines && (*lines)->line == done; lines++) {
                done += (*lines)->count;
                g_string_append(text, (*lines)->text);
            }
            write_old(body, '-', file, start, done);
            new_count += write_lines(body, '+', text->str, text->len);
        }
        int beyond = MIN(done + context, (int)list_length(file->lines));
        new_count += write_old(body, ' ', file, done, beyond);
        g_string_append_printf(out, "@@ -%d,%d +%d,%d @@\n", first - (beyond == first),
                               beyond - first, first + growth, new_count);
        g_string_append_len(out, body->str, (gssize)body->len);
        growth += new_count - (beyond - first);
    }
}

static const char *name_in_patch(char side, const char *path) {
    const char *name = text_format("%c/%s", side, path);
    const char *escaped = text_take(g_strescape(name, NULL));
    return strchr(name, ' ') || !text_equal(name, escaped) ? text_format("\"%s\"", escaped) : name;
}

const char *patch_of(FileChange **changes, const char *folder) {
    GString *out = g_string_new(NULL);
    FOR_EACH (change, changes) {
        const char *path = change->file->path + strlen(folder) + 1;
        g_string_append_printf(out, "--- %s\n+++ %s\n",
                               change->file->length ? name_in_patch('a', path) : "/dev/null",
                               name_in_patch('b', path));
        // JSON holds only UTF-8, so the context stops short of a comment in another encoding.
        size_t start = out->len;
        int context = CONTEXT;
        do
            write_hunks(g_string_truncate(out, start), change, context);
        while (context-- && !g_utf8_validate_len(out->str, out->len, NULL));
    }
    return text_take(g_string_free(out, false));
}
