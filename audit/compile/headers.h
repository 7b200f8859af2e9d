// The headers of kernels/include, which code compiled at run time may include wherever the program
// is installed.
#pragma once

#include "core/embedded.h"

typedef struct {
    const char *name; // as it is included
    const Embedded *text;
} PublicHeader;

enum { PUBLIC_HEADER_COUNT = 5 };

extern const PublicHeader public_headers[PUBLIC_HEADER_COUNT];
