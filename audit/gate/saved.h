// Opens a saved result, and refuses one that is truncated, malformed or of a newer format.
#pragma once

#include "result/document.h"

json_t *saved_load(const char *path, GError **error);
