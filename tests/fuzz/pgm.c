// Any bytes give a whole image within its header's range, or an error that blames the input.
#include "texture/texels.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(GInputStream) bytes =
        g_memory_input_stream_new_from_data(size ? (const void *)data : "", (gssize)size, NULL);
    g_autoptr(GInputStream) stream = stream_peekable(bytes, NULL);
    g_autoptr(GError) error = NULL;
    PgmHeader header;
    g_autoptr(GArray) samples = pgm_read(stream, 1 << 16, &header, &error);
    if (!samples) {
        g_assert_cmpint(status_of_error(error), ==, STATUS_BAD_INPUT);
        return 0;
    }
    g_assert_cmpint(samples->len, ==, header.width * header.height);
    for (guint i = 0; i < samples->len; i++)
        g_assert_cmpint(g_array_index(samples, uint32_t, i), <=, header.max_value);
    return 0;
}
