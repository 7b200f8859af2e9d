// Where this machine keeps its CUDA toolkit, and the headers that mathaudit adds to it.
#pragma once

#include "core/embedded.h"
#include "core/error.h"

// Makes the toolkit of this nvcc the first to be tried. Call it before any other function here.
bool toolkit_prefer_nvcc(const char *path, GError **error);

// The first of `relative_paths` (NULL-terminated) that exists under a toolkit's root, or NULL.
// Roots are tried in this order: the preferred nvcc's, $CUDA_HOME, $CUDA_PATH, that of the nvcc on
// PATH, the one that built this program, /usr/local/cuda.
char *toolkit_find(const char *const *relative_paths);

// An absolute path.
char *toolkit_nvcc(GError **error);

// The folder of cuda_fp16.h with its links resolved, or NULL.
const char *toolkit_include_dir(void);

// A header of kernels/include, which code compiled at run time may include.
typedef struct {
    const char *name; // as it is included
    const Embedded *text;
} PublicHeader;

enum { PUBLIC_HEADER_COUNT = 5 };

extern const PublicHeader public_headers[PUBLIC_HEADER_COUNT];
