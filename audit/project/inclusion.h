// A quick look at #include lines, which spares the preprocessor the units that cannot hold a file.
#pragma once

#include "project/project.h"

typedef enum {
    INCLUSION_NONE,
    INCLUSION_UNSEEN,   // not as far as it goes, but some header of the project was not found
    INCLUSION_POSSIBLE, // some #include, under whatever condition, may name the file
} Inclusion;

// Holds the #include lines of the files read so far.
GHashTable *inclusion_cache_new(void);

// `path` is resolved.
Inclusion unit_inclusion(const Unit *unit, const char *path, GHashTable *cache);
