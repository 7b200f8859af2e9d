// Splits the C preprocessor's output at its line markers, to tell which file each part came from.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    const char *file; // absolute and interned
    int line;         // of its start
    bool is_quiet;    // compilers give no warning here, as in a system header
    const char *text; // whole lines
    size_t length;
} Passage;

// An array of Passage, which point into `text`. Relative names start from `folder`.
GArray *passages_of(const char *text, const char *folder);
