// Compiles a text with either nvcc or NVRTC, and makes sense of what they report.
#pragma once

#include "compile/nvrtc.h"
#include "compile/variant.h"

typedef enum { COMPILER_NVCC, COMPILER_NVRTC, COMPILER_COUNT } Compiler;

const char *compiler_name(Compiler compiler);

typedef struct {
    int arch;            // 90 for sm_90
    char suffix[2];      // "a" for sm_90a
    bool needs_cubin;    // otherwise PTX is enough: for the emulator, or for the driver to compile
    bool takes_prebuilt; // whether the units linked into the program may serve
} BuildTarget;

// Compiles with line information. `options` and `variant` may be NULL.
bool compile_text(Compiler compiler, const char *text, const BuildTarget *target,
                  const char *const *options, const Variant *variant, Compiled *compiled,
                  GError **error);

// Drops the warnings and notes from the message of a failed compilation.
void diagnostics_trim(GError *failure);

// Where a __host__ __device__ function calls a host function, nvcc only warns, calls a null pointer
// instead, and optimises away whatever depends on the call. This tells whether that may be so:
// nvcc gave the warning, or the options, a pragma or a system header would have silenced it.
bool diagnostics_suspect_dropped_code(const Compiled *compiled, const char *const *options);

// Settles it from `unoptimised`, the same source built with -G, where such calls are still to be
// seen. Fails if the function `root` reaches one, or for NULL if any function does.
bool diagnostics_check_dropped_code(const Compiled *unoptimised, const char *root, GError **error);

// Fails if nvcc left out code that the function `root` reaches, or for NULL any code, when it made
// `compiled` of `source`.
bool check_nothing_dropped(const Compiled *compiled, const char *source, const char *const *options,
                           const char *const *flags, int arch, const char *root, GError **error);

// The precise wrappers reach run-time code that calls them as a second unit, with no fast-math
// flag.
bool is_wrapper(const char *symbol);

// Whether PTX, or a compiler's complaint about it, names a wrapper that it does not define.
bool lacks_wrapper(const char *text);

char *wrappers_ptx(Compiler compiler, int arch, GError **error);

// Replaces `compiled` by PTX that holds the wrappers too.
bool link_wrappers(Compiled *compiled, Compiler compiler, int arch, GError **error);
