// The runtime's entry points that only the code which nvcc generates calls. Its own declarations of
// them, in crt/host_runtime.h and crt/device_functions.h, are C++.
#pragma once

#include <cuda_runtime_api.h>

// NOLINTBEGIN(bugprone-reserved-identifier)
void **__cudaRegisterFatBinary(void *image);
void __cudaRegisterFatBinaryEnd(void **handle);
void __cudaUnregisterFatBinary(void **handle);
char __cudaInitModule(void **handle);

// Each of these three has more arguments, which the stand-in does not read.
void __cudaRegisterFunction(void **handle, const char *stub, char *unused, const char *name);
void __cudaRegisterVar(void **handle, char *shadow, char *unused, const char *name);
void __cudaRegisterManagedVar(void **handle, void **pointer, char *unused, const char *name);

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, cudaStream_t stream);
cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared, void *stream);
cudaError_t __cudaGetKernel(cudaKernel_t *kernel, const void *stub);
cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void **arguments,
                               size_t shared, cudaStream_t stream);
// NOLINTEND(bugprone-reserved-identifier)
