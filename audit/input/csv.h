// Delimited text as rows of arguments.
#pragma once

#include "input/layout.h"

typedef struct CsvRows CsvRows;

// `stream` comes from stream_peekable().
CsvRows *csv_rows_open(GInputStream *stream, const InputColumns *columns, GError **error);
const Layout *csv_rows_layout(const CsvRows *rows);
bool csv_rows_read(CsvRows *rows, const InputColumns *columns, Batch *batch, size_t capacity,
                   GError **error);
void csv_rows_close(CsvRows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CsvRows, csv_rows_close)
