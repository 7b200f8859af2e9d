// NVRTC, opened when first needed so that the program starts without it.
#pragma once

#include "core/error.h"

// What a compiler made of one source text.
typedef struct {
    char *ptx;
    GBytes *cubin;      // NULL when the target was virtual, such as compute_90
    char *log;          // nvcc's warnings; NULL from NVRTC
    char *preprocessed; // the device code as nvcc's compiler saw it; NULL from NVRTC
} Compiled;

void compiled_clear(Compiled *compiled);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Compiled, compiled_clear)

// Opens the library, or says where it was looked for.
bool nvrtc_open(GError **error);

// These need nvrtc_open() to have succeeded.
const char *nvrtc_version(void);
const char *nvrtc_library_path(void);

// Compiles `source` with the NULL-terminated `options`, which name the target. The toolkit's
// headers are found, and NVRTC's cache is off. A source that does not compile is bad input.
bool nvrtc_compile(const char *source, const char *const *options, Compiled *compiled,
                   GError **error);

// As above, but leaves NVRTC's cache on. It returns stale code, which `doctor` demonstrates.
bool nvrtc_compile_cached(const char *source, const char *const *options, Compiled *compiled,
                          GError **error);
