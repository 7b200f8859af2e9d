// Reads a CSV file of the user's inputs as rows of arguments.
#pragma once

#include "input/layout.h"

typedef struct CsvRows CsvRows;

// `stream` comes from stream_peekable().
CsvRows *csv_rows_open(GInputStream *stream, const InputColumns *columns, GError **error);
const ColumnLayout *csv_rows_layout(const CsvRows *rows);
bool csv_rows_read(CsvRows *rows, const InputColumns *columns, Batch *batch, size_t capacity,
                   GError **error);
void csv_rows_close(CsvRows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CsvRows, csv_rows_close)

typedef struct {
    char delimiter;
    ColumnLayout layout;
    size_t line;        // of the header, or of the first row if there is none
    size_t data_offset; // where the rows start
    size_t data_line;
} CsvHeader;

// `text` is the start of the file.
bool csv_header_find(const char *text, size_t size, const InputColumns *columns, CsvHeader *header,
                     GError **error);
