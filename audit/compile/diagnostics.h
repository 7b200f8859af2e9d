// What the user must hear of a compilation: why it failed, or that nvcc left device code out.
#pragma once

#include "compile/nvrtc.h"

// Drops the warnings and notes from the message of a failed compilation.
void diagnostics_trim(GError *failure);

// Where a __host__ __device__ function calls a host function, nvcc only warns, calls a null pointer
// instead, and optimises away whatever depends on the call. This tells whether that may be so:
// nvcc gave the warning, or the options, a pragma or a system header would have silenced it.
bool diagnostics_suspect_dropped_code(const Compiled *compiled, const char *const *options);

// Settles it from `unoptimised`, the same source built with -G, where such calls are still to be
// seen. Fails if the function `root` reaches one, or for NULL if any function does.
bool diagnostics_check_dropped_code(const Compiled *unoptimised, const char *root, GError **error);
