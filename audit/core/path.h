// Paths of files, in a form that can be compared.
#pragma once

#include <stdbool.h>

// `path` seen from `folder`, with links resolved if it exists.
char *resolved_path(const char *folder, const char *path);

// Whether the absolute `path` lies somewhere under `folder`.
bool path_is_within(const char *path, const char *folder);
