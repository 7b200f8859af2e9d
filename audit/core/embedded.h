// Files that the build puts into the binary with mathaudit_embed().
#pragma once

#include <stddef.h>

typedef struct {
    const char *data; // followed by a NUL
    size_t size;
} Embedded;
