// Strings that users type and read: paths of files, words for a shell, and misspelled names.
#pragma once

#include "core/record.h"

// `path` seen from `folder`, with links resolved if it exists.
char *resolved_path(const char *folder, const char *path);

// Whether the absolute `path` lies somewhere under `folder`.
bool path_is_within(const char *path, const char *folder);

// The absolute `path`, made relative to the folder `root` if it is within it or beside it.
char *path_shown(const char *root, const char *path);

// `word`, quoted only if a shell would otherwise change it.
char *shell_word(const char *word);

// Several such words, with spaces between.
const char *shell_words(const char *const *words);

void shell_append_option(GString *command, const char *option, const char *value);

// `text` with a backslash before each of the `special` characters.
const char *text_escaped(const char *text, const char *special);

// Whether a regular expression matches some bytes of `text`, which need not be UTF-8.
#define text_matches(pattern, text) g_regex_match_simple(pattern, text, G_REGEX_RAW, 0)

// A copy with every match replaced, or NULL if the search fails.
char *text_replaced(const char *text, const char *pattern, const char *replacement);

// The one of the NULL-terminated `names` that takes the fewest edits; the earliest among equals.
const char *nearest_name(const char *name, const char *const *names);
