// Reads a whole text file, as Linux or Windows saved it.
#pragma once

#include "core/error.h"

// The text in UTF-8, without a byte order mark. A file past `most_bytes` is refused.
char *text_file_read(const char *path, size_t most_bytes, GError **error);
