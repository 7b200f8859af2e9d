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
