// Files as streams whose first bytes can be inspected, so that pipes work too.
#pragma once

#include "core/error.h"

#include <gio/gio.h>

GInputStream *stream_open(const char *path, GError **error);

// Wraps `source`, and reads ahead far enough for stream_starts_with().
GInputStream *stream_peekable(GInputStream *source, GError **error);
bool stream_starts_with(GInputStream *peekable, const char *prefix);
