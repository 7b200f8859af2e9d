// A .npy array as rows of arguments.
#pragma once

#include "input/layout.h"
#include "input/npy.h"

typedef struct {
    NpyArray array;
    Layout layout;
    uint64_t rows_read;
} NpyRows;

bool npy_rows_open(NpyRows *rows, GInputStream *stream, const InputColumns *columns,
                   GError **error);
bool npy_rows_read(NpyRows *rows, const InputColumns *columns, Batch *batch, size_t capacity,
                   GError **error);
