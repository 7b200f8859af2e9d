// Every catalogue row, for the units that nvcc builds ahead of time.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mathaudit/safe.cuh>

#include "harness.cuh"

// The emulator runs the functions alone, and their kernels take ten times as long to compile.
#ifdef MA_WITHOUT_KERNELS
#undef MA_SUBJECT
#define MA_SUBJECT(id, R, N, parameters, ...)                                                      \
    extern "C" __device__ __noinline__ __attribute__((used)) ma_results<R, N> ma_subject_##id      \
        parameters {                                                                               \
        __VA_ARGS__                                                                                \
    }
#endif

#define MA_CUDA_TYPE_F16 __half
#define MA_CUDA_TYPE_BF16 __nv_bfloat16
#define MA_CUDA_TYPE_F32 float
#define MA_CUDA_TYPE_F64 double

#define ROW(type, id, name, arity, expression, ...)                                                \
    MA_FUNCTION(type##_##id, MA_CUDA_TYPE_##type, arity, expression)
#include "catalogue/rows.def"
