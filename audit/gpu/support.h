// Decides whether a GPU can run the code that is built into this program, and how. Nothing here
// calls CUDA, so all of it is tested without a GPU.
#pragma once

#include "core/error.h"

typedef enum {
    GPU_CODE_NONE,
    GPU_CODE_MACHINE, // ptxas made it when this program was built
    GPU_CODE_PTX,     // the driver compiles it from PTX
} GpuCodeKind;

// The architectures that this program has machine code for, and then 0.
extern const int built_architectures[];

// `arch` is 86 for sm_86, and `built` is a list as above.
GpuCodeKind gpu_code_kind(int arch, const int *built);

// Whether the built-in catalogue runs there. If not, it is compiled as a user's code is.
bool gpu_has_catalogue(int arch, const int *built);

// Fails, with the way out, for a GPU that has no code, or whose driver is too old to compile it.
// Versions are as CUDA gives them: 13000 for 13.0.
bool check_gpu_supported(int arch, const int *built, int driver_version, int toolkit_version,
                         GError **error);

// What to do about a cudaError_t, as a sentence to append; "" for most.
const char *cuda_error_advice(int status);
