// Finds a CSV file's header, its delimiter, and the column of each argument.
#pragma once

#include "input/layout.h"

typedef struct {
    char delimiter;
    Layout layout;
    size_t line;        // of the header, or of the first row if there is none
    size_t data_offset; // where the rows start
    size_t data_line;
} CsvHeader;

// `text` is the start of the file.
bool csv_header_find(const char *text, size_t size, const InputColumns *columns, CsvHeader *header,
                     GError **error);
