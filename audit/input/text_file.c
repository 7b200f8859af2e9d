// Reads a whole text file, as Linux or Windows saved it.

#include "input/stream.h"

static GString *read_bytes(const char *path, size_t most_bytes, GError **error) {
    g_autoptr(GInputStream) stream = stream_open(path, error);
    g_autoptr(GString) bytes = g_string_new(NULL);
    char block[1 << 16];
    gssize size = stream ? 1 : -1;
    while (size > 0 && bytes->len <= most_bytes)
        if ((size = g_input_stream_read(stream, block, sizeof block, NULL, error)) > 0)
            g_string_append_len(bytes, block, size);
    if (size > 0)
        fail_input(error, "%s is too large: the most is %zu MiB", path, most_bytes >> 20);
    return size == 0 ? g_steal_pointer(&bytes) : NULL;
}

char *text_file_read(const char *path, size_t most_bytes, GError **error) {
    g_autoptr(GString) bytes = read_bytes(path, most_bytes, error);
    if (!bytes)
        return NULL;
    char *text = NULL;
    if (g_str_has_prefix(bytes->str, "\xff\xfe") || g_str_has_prefix(bytes->str, "\xfe\xff"))
        text = g_convert(bytes->str, (gssize)bytes->len, "UTF-8", "UTF-16", NULL, NULL, NULL);
    else if (strlen(bytes->str) == bytes->len)
        text = g_utf8_make_valid(
            bytes->str + (g_str_has_prefix(bytes->str, "\xef\xbb\xbf") ? 3 : 0), -1);
    if (!text)
        fail_input(error, "%s is not text: save it as UTF-8", path);
    return text;
}
