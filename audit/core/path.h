// Paths of files, in a form that can be compared.
#pragma once

#include <stdbool.h>

// `path` seen from `folder`, with links resolved if it exists.
char *resolved_path(const char *folder, const char *path);

// Whether the absolute `path` lies somewhere under `folder`.
bool path_is_within(const char *path, const char *folder);

// The absolute `path`, made relative to the folder `root` if it is within it or beside it.
char *path_shown(const char *root, const char *path);
