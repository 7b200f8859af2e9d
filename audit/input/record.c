#include "input/record.h"

#define NO_BREAK_SPACE "\u00a0"

enum { EXCERPT_BYTES = 60 };

typedef struct {
    const char *at;
    const char *end;
    char delimiter;
} Cursor;

Record record_new(void) {
    return (Record){.text = g_string_new(NULL), .starts = g_array_new(FALSE, FALSE, sizeof(guint))};
}

void record_clear(Record *record) {
    if (record->text) {
        g_string_free(record->text, TRUE);
        g_array_unref(record->starts);
    }
    *record = (Record){0};
}

static bool is_line_break(char c) {
    return c == '\n' || c == '\r';
}

static bool next_is(const Cursor *cursor, char c) {
    return cursor->at < cursor->end && *cursor->at == c;
}

static bool at_line_end(const Cursor *cursor) {
    return cursor->at == cursor->end || is_line_break(*cursor->at);
}

static bool at_cell_end(const Cursor *cursor) {
    return at_line_end(cursor) || *cursor->at == cursor->delimiter ||
           (cursor->delimiter == ' ' && *cursor->at == '\t');
}

// The size of the blank at the cursor, or 0.
static size_t blank_size(const Cursor *cursor) {
    if (next_is(cursor, ' ') || (next_is(cursor, '\t') && cursor->delimiter != '\t'))
        return 1;
    return cursor->end - cursor->at >= 2 && memcmp(cursor->at, NO_BREAK_SPACE, 2) == 0 ? 2 : 0;
}

static void skip_blanks(Cursor *cursor) {
    for (size_t size; (size = blank_size(cursor)) > 0;)
        cursor->at += size;
}

static bool read_quoted(Record *record, Cursor *cursor) {
    for (cursor->at++; cursor->at < cursor->end;) {
        char c = *cursor->at++;
        if (c == '"' && !next_is(cursor, '"'))
            return true;
        cursor->at += c == '"';
        record->lines += c == '\n' || (c == '\r' && !next_is(cursor, '\n'));
        g_string_append_c(record->text, c);
    }
    return false;
}

// Drops the blanks around the last cell, inside its quotes too.
static void trim(GString *text, size_t start) {
    Cursor cursor = {text->str + start, text->str + text->len, NO_DELIMITER};
    skip_blanks(&cursor);
    if (cursor.at > text->str + start)
        g_string_erase(text, (gssize)start, cursor.at - (text->str + start));
    while (text->len > start) {
        if (g_ascii_isspace(text->str[text->len - 1]))
            g_string_truncate(text, text->len - 1);
        else if (text->len >= start + 2 &&
                 memcmp(text->str + text->len - 2, NO_BREAK_SPACE, 2) == 0)
            g_string_truncate(text, text->len - 2);
        else
            break;
    }
}

static bool read_cell(Record *record, Cursor *cursor) {
    guint start = (guint)record->text->len;
    g_array_append_val(record->starts, start);
    skip_blanks(cursor);
    if (next_is(cursor, '"') && !read_quoted(record, cursor))
        return false;
    while (!at_cell_end(cursor))
        g_string_append_c(record->text, *cursor->at++);
    trim(record->text, start);
    if (record->text->len > start)
        record->width = record->starts->len;
    g_string_append_c(record->text, '\0');
    return true;
}

bool record_split(Record *record, const char *text, size_t size, char delimiter, GError **error) {
    g_string_truncate(record->text, 0);
    g_array_set_size(record->starts, 0);
    record->width = 0;
    record->lines = 1;
    Cursor cursor = {text, text + MIN(size, MAX_RECORD_BYTES), delimiter};
    for (;; cursor.at++) {
        if (!read_cell(record, &cursor))
            return fail_input(error,
                              "a quote opens a cell and is never closed: close or remove it");
        if (at_line_end(&cursor))
            break;
    }
    size_t length = (size_t)(cursor.at - text);
    if (length == MAX_RECORD_BYTES)
        return fail_input(error, "the line reaches the limit of 1 MiB: put each input on a line");
    if (memchr(text, '\0', length))
        return fail_input(error, "the line holds binary data: save the file as CSV in UTF-8");
    record->size = length + line_size(cursor.at, size - length);
    return true;
}

const char *record_cell(const Record *record, size_t index) {
    return index < record->width ? record->text->str + g_array_index(record->starts, guint, index)
                                 : "";
}

size_t line_size(const char *text, size_t size) {
    for (size_t i = 0; i < size; i++)
        if (is_line_break(text[i]))
            return text[i] == '\r' && i + 1 < size && text[i + 1] == '\n' ? i + 2 : i + 1;
    return size;
}

bool line_is_comment(const char *text, size_t size) {
    return size > 0 && text[0] == '#' && (size == 1 || text[1] == ' ' || is_line_break(text[1]));
}

char *text_excerpt(const char *text, size_t size) {
    g_autofree char *valid = g_utf8_make_valid(text, (gssize)MIN(size, EXCERPT_BYTES));
    for (char *c = valid; *c; c++)
        if (g_ascii_iscntrl(*c))
            *c = ' ';
    return g_strconcat(g_strstrip(valid), size > EXCERPT_BYTES ? "..." : "", NULL);
}
