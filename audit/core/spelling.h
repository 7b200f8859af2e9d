// Suggestions for misspelled names, and words as a shell needs them.
#pragma once

// The one of the NULL-terminated `names` that takes the fewest edits; the earliest among equals.
const char *nearest_name(const char *name, const char *const *names);

// `word`, quoted only if a shell would otherwise change it.
char *shell_word(const char *word);
