#include "input/npy.h"
#include "fuzz/rows.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(GString) file = g_string_new(NPY_MAGIC);
    g_string_append_len(file, (const char *)data, (gssize)size);
    check_rows(file->str, file->len);
    return 0;
}
