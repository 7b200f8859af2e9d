// Finds the CUDA files under the folders that `scan` is given.
#pragma once

#include "core/error.h"

// The NULL-terminated `paths`, with each folder replaced by the CUDA sources and headers under it.
// Hidden folders and CMake's own are passed over. A folder without any is bad input.
char **cuda_files_of(const char *const *paths, GError **error);

// Whether the name is one that a build would include, and not compile.
bool is_header_name(const char *path);
