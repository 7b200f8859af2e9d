// Suggestions for misspelled names.
#pragma once

// The one of the NULL-terminated `names` that takes the fewest edits; the earliest among equals.
const char *nearest_name(const char *name, const char *const *names);
