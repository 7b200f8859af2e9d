// Splits one record of a CSV file into cells.
#pragma once

#include "core/error.h"

enum {
    MAX_RECORD_BYTES = 1 << 20,
    NO_DELIMITER = '\n', // for a file of one column
};

typedef struct {
    GString *text;  // the cells, unquoted and trimmed, each followed by a NUL
    GArray *starts; // of guint
    size_t width;   // the cells up to the last that is not empty
    size_t size;    // the bytes that the record takes, its line ending included
    size_t lines;   // more than one if a quoted cell holds line breaks
} Record;

Record record_new(void);
void record_clear(Record *record);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Record, record_clear)

// Splits the record that starts `text`. A space as the delimiter stands for any run of blanks.
bool record_split(Record *record, const char *text, size_t size, char delimiter, GError **error);

// Past the last cell, a record is empty.
const char *record_cell(const Record *record, size_t index);

// The length of the first line with its ending, which is LF, CRLF or CR.
size_t line_size(const char *text, size_t size);

// A comment starts with a # that stands alone. "#N/A" and "#ff0000" are cells.
bool line_is_comment(const char *text, size_t size);

// Enough of a user's text to recognise it, safe to print.
char *text_excerpt(const char *text, size_t size);
