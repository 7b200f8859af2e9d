// The functions that --use_fast_math replaces, as a unit built with default flags has them.
// Compile with -rdc=true and link the CMake target mathaudit::precise, which defines them.
#ifndef MATHAUDIT_PRECISE_CUH
#define MATHAUDIT_PRECISE_CUH

namespace mathaudit {

__device__ float precise_cosf(float x);
__device__ float precise_exp10f(float x);
__device__ float precise_expf(float x);
__device__ float precise_log10f(float x);
__device__ float precise_log2f(float x);
__device__ float precise_logf(float x);
__device__ float precise_powf(float x, float y);
__device__ float precise_sinf(float x);
__device__ float precise_tanf(float x);
__device__ float precise_tanhf(float x);

// Whether fast-math flags were kept from the wrappers. They cannot reach the installed library, but
// they do reach a copy of its source that is compiled for link-time optimisation.
__device__ bool precise_is_intact();

} // namespace mathaudit

#endif
