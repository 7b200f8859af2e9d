// A .npy array as rows of arguments.
#include "input/npy.h"

#include <inttypes.h>

enum { CHUNK_ROWS = 4096 };

bool npy_rows_open(NpyRows *rows, GInputStream *stream, const InputColumns *columns,
                   GError **error) {
    NpyArray *array = &rows->array;
    if (!npy_open(stream, array, error))
        return false;
    size_t width = array->rank == 2 ? array->shape[1] : 1;
    if (array->rank <= 2 && layout_by_position(columns, width, &rows->layout))
        return true;
    g_autofree char *shape = npy_shape_text(array);
    g_autofree char *names = layout_wanted_names(columns);
    ColumnLayout other;
    const char *advice = "stack the arguments with numpy.column_stack";
    if (layout_by_position(columns, 1, &other))
        advice = "save one column, or every element with a.reshape(-1)";
    else if (array->rank == 2 && layout_by_position(columns, array->shape[0], &other))
        advice = "save its transpose, a.T";
    return fail_input(error,
                      "the array's shape is %s, but a row for each input is needed, with a column "
                      "for each of %s: %s",
                      shape, names, advice);
}

// Leaves the chunk in the file's own order, by rows or by columns.
static bool read_chunk(NpyRows *rows, size_t count, uint64_t *chunk, GError **error) {
    NpyArray *array = &rows->array;
    size_t width = rows->layout.width;
    if (!array->fortran_order)
        return npy_read(array, rows->rows_read * width, count * width, chunk, error);
    for (size_t c = 0; c < width; c++)
        if (!npy_read(array, c * (array->count / width) + rows->rows_read, count, chunk + c * count,
                      error))
            return false;
    return true;
}

static bool append_chunk(const NpyRows *rows, const InputColumns *columns, const uint64_t *chunk,
                         size_t count, Batch *batch, GError **error) {
    size_t row_step = rows->array.fortran_order ? 1 : rows->layout.width;
    size_t column_step = rows->array.fortran_order ? count : 1;
    for (int a = 0; a < columns->signature.arity; a++) {
        Type type = columns->signature.arguments[a];
        int column = rows->layout.column[a];
        for (size_t r = 0; column != NO_COLUMN && r < count; r++) {
            uint64_t bits = chunk[r * row_step + (size_t)column * column_step];
            if (!npy_convert(rows->array.type, type, &bits, error))
                return fail_within(error, "index %" PRIu64 ", column %s: ", rows->rows_read + r,
                                   columns->names[a]);
            column_set(type, batch->columns[a], batch->count + r, bits);
        }
    }
    batch->count += count;
    return true;
}

bool npy_rows_read(NpyRows *rows, const InputColumns *columns, Batch *batch, size_t capacity,
                   GError **error) {
    uint64_t left = rows->array.count / rows->layout.width - rows->rows_read;
    size_t wanted = MIN(capacity, left);
    g_autofree uint64_t *chunk = g_new(uint64_t, MIN(wanted, CHUNK_ROWS) * rows->layout.width);
    while (batch->count < wanted) {
        size_t count = MIN(wanted - batch->count, CHUNK_ROWS);
        if (!read_chunk(rows, count, chunk, error) ||
            !append_chunk(rows, columns, chunk, count, batch, error))
            return false;
        rows->rows_read += count;
    }
    return true;
}
