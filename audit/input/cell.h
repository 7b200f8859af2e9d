// Reads the number in a CSV file's cell, with a decimal point or a decimal comma.
#pragma once

#include "core/error.h"
#include "core/floats.h"

// A file keeps to one decimal mark. Where it is not the one that goes with the delimiter, some
// cell has to show that it does not separate thousands, as 0,125 does and 1,125 does not.
typedef struct {
    char customary;
    char mark; // 0 until one is seen
    size_t line;
    char separator; // of thousands, once a cell such as 1,234.5 has shown it
    bool certain;
    char example[16];
} DecimalMark;

DecimalMark decimal_mark_for(char delimiter);

// To be called after the last cell.
bool decimal_mark_check(const DecimalMark *mark, GError **error);

bool cell_parse(const char *cell, size_t line, DecimalMark *mark, Type type, uint64_t *bits,
                GError **error);
bool cell_is_number(const char *cell);
