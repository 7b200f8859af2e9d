// The GPU in use, and checked calls to the CUDA runtime.
#pragma once

#include "core/error.h"
#include "gpu/device.h"

#include <cuda_runtime_api.h>

typedef struct {
    char name[256];
    int arch; // 90 for sm_90
    int multiprocessors;
    int driver_version; // 13000 for CUDA 13.0
    size_t memory_bytes;
    size_t l2_bytes;
} Device;

// Of GPU number `index`, with no context made there. Without one, the error says why.
bool device_describe(int index, Device *device, GError **error);

// Also makes it current for this thread.
bool device_open(int index, Device *device, GError **error);

// Turns a CUDA status into an error that names the call.
bool cuda_succeeded(cudaError_t status, const char *call, GError **error);
#define CUDA_CALL(error, function, ...) cuda_succeeded(function(__VA_ARGS__), #function, error)

// `image` is a fatbin, a cubin or PTX text, and must outlive the module.
bool device_load(const void *image, cudaLibrary_t *module, GError **error);
bool device_kernel(cudaLibrary_t module, const char *name, cudaKernel_t *kernel, GError **error);

// Every kernel of the project takes one struct, by value.
bool device_launch(cudaKernel_t kernel, unsigned blocks, unsigned threads, const void *parameters,
                   cudaStream_t stream, GError **error);

// CUDA loads a kernel's code at its first launch. This does it now, so that no timing holds it.
bool device_prepare(cudaKernel_t kernel, GError **error);
