// NumPy's .npy files, versions 1 to 3, holding floats, integers or booleans.
#pragma once

#include "core/floats.h"
#include "input/layout.h"
#include "input/npy.h"
#include "input/stream.h"

#define NPY_MAGIC "\x93NUMPY"

enum { NPY_MAX_RANK = 64 }; // NumPy's own limit

typedef struct {
    GInputStream *stream; // borrowed
    Type type;
    bool big_endian;
    bool fortran_order;
    int rank;
    uint64_t shape[NPY_MAX_RANK];
    uint64_t count;
    uint64_t next; // the element that the stream stands at
} NpyArray;

// Reads the header of a stream that starts with NPY_MAGIC.
bool npy_open(GInputStream *stream, NpyArray *array, GError **error);

// Reads elements as they are stored. Reading them out of order needs a stream that can seek.
bool npy_read(NpyArray *array, uint64_t first, size_t count, uint64_t *bits, GError **error);

// "(100, 2)"
char *npy_shape_text(const NpyArray *array);

// Rounds an element once to a floating type. An integer type must hold it exactly.
bool npy_convert(Type from, Type to, uint64_t *bits, GError **error);

typedef struct {
    NpyArray array;
    ColumnLayout layout;
    uint64_t rows_read;
} NpyRows;

bool npy_rows_open(NpyRows *rows, GInputStream *stream, const InputColumns *columns,
                   GError **error);
bool npy_rows_read(NpyRows *rows, const InputColumns *columns, Batch *batch, size_t capacity,
                   GError **error);
