// Strings that users type and read: paths of files, words for a shell, and misspelled names.
#pragma once

#include <glib.h>
#include <stdbool.h>

// `path` seen from `folder`, with links resolved if it exists.
char *resolved_path(const char *folder, const char *path);

// Whether the absolute `path` lies somewhere under `folder`.
bool path_is_within(const char *path, const char *folder);

// The absolute `path`, made relative to the folder `root` if it is within it or beside it.
char *path_shown(const char *root, const char *path);

// `word`, quoted only if a shell would otherwise change it.
char *shell_word(const char *word);

void shell_append_option(GString *command, const char *option, const char *value);

// The one of the NULL-terminated `names` that takes the fewest edits; the earliest among equals.
const char *nearest_name(const char *name, const char *const *names);
