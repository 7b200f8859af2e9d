#include "support/input_rows.h"

GArray *read_input_rows(const void *data, size_t size, const InputColumns *columns,
                        size_t batch_rows, GError **error) {
    g_autoptr(GInputStream) stream = g_memory_input_stream_new_from_data(data, (gssize)size, NULL);
    g_autoptr(InputFile) file = input_file_from_stream(stream, "sample", columns, error);
    if (!file)
        return NULL;
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(Input));
    Batch batch = batch_new(&columns->signature, batch_rows);
    bool read = false;
    while ((read = input_file_read(file, &batch, batch_rows, error)) && batch.count > 0)
        for (size_t r = 0; r < batch.count; r++) {
            Input input = batch_get(&columns->signature, &batch, r);
            g_array_append_val(rows, input);
        }
    batch_clear(&batch);
    return read ? g_steal_pointer(&rows) : NULL;
}
