// What a list of nvcc or NVRTC flags does to floating-point code.
#pragma once

#include <stdbool.h>

typedef struct {
    bool intrinsics, ftz, approx_div, approx_sqrt, fma;
} FloatMode;

// `flags` is NULL-terminated, with response files already expanded. As in nvcc, the last value of
// an option counts, and --ftz, --prec-div, --prec-sqrt and --fmad outrank --use_fast_math whether
// they come before it or after.
FloatMode float_mode_of(const char *const *flags);

// Whether ptxas may fuse a product into a sum, which -Xptxas --fmad=false forbids too.
bool ptxas_may_fuse(const char *const *flags);

// `flags` without any floating-point flag, -Xptxas --fmad included.
const char **float_flags_dropped(const char *const *flags);

// One sentence for each flag that another overrides, wholly or in part.
const char **float_flags_overridden(const char *const *flags);
