#include "input/stream.h"

enum { LONGEST_PREFIX = 8 };

GInputStream *stream_open(const char *path, GError **error) {
    g_autoptr(GFile) file = g_vfs_get_file_for_path(g_vfs_get_local(), path);
    return G_INPUT_STREAM(g_file_read(file, NULL, error));
}

GInputStream *stream_peekable(GInputStream *source, GError **error) {
    g_autoptr(GInputStream) stream = g_buffered_input_stream_new(source);
    GBufferedInputStream *buffered = G_BUFFERED_INPUT_STREAM(stream);
    gssize added = 1;
    while (added > 0 && g_buffered_input_stream_get_available(buffered) < LONGEST_PREFIX)
        added = g_buffered_input_stream_fill(buffered, -1, NULL, error);
    return added < 0 ? NULL : g_steal_pointer(&stream);
}

bool stream_starts_with(GInputStream *peekable, const char *prefix) {
    gsize size = 0;
    const void *head =
        g_buffered_input_stream_peek_buffer(G_BUFFERED_INPUT_STREAM(peekable), &size);
    return size >= strlen(prefix) && memcmp(head, prefix, strlen(prefix)) == 0;
}
