#include "core/batch.h"

#include <glib.h>

Batch batch_new(const Signature *signature, size_t count) {
    Batch batch = {.count = count};
    for (int a = 0; a < signature->arity; a++)
        batch.columns[a] = g_malloc0_n(count, column_width(signature->arguments[a]));
    return batch;
}

void batch_clear(Batch *batch) {
    for (int a = 0; a < MAX_ARGUMENTS; a++)
        g_free(batch->columns[a]);
    *batch = (Batch){0};
}

void *column_from(Type type, void *column, size_t first) {
    return (char *)column + first * column_width(type);
}

Batch batch_part(const Signature *signature, const Batch *batch, size_t first, size_t count) {
    Batch part = {.count = count};
    for (int a = 0; a < signature->arity; a++)
        part.columns[a] = column_from(signature->arguments[a], batch->columns[a], first);
    return part;
}
