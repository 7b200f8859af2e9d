// Opens the user's files: as streams whose first bytes can be inspected, so that pipes work too, or
// as whole texts.
#pragma once

#include "core/error.h"

#include <gio/gio.h>

GInputStream *stream_open(const char *path, GError **error);

// Wraps `source`, and reads ahead far enough for stream_starts_with().
GInputStream *stream_peekable(GInputStream *source, GError **error);
bool stream_starts_with(GInputStream *peekable, const char *prefix);

// A text file as Linux or Windows saved it, in UTF-8, without a byte order mark. A file past
// `most_bytes` is refused.
char *text_file_read(const char *path, size_t most_bytes, GError **error);
