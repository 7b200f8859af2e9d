// Textures on a real GPU: their memory and objects, the kernels that fetch them, and their timing.
#pragma once

#include "bench/throughput.h"
#include "texture/unit.h"

typedef struct {
    struct cudaResourceDesc memory;
    cudaTextureObject_t objects[WAY_COUNT]; // the precise way's is unfiltered
} Resource;

// Sets `status` to CUDA's answer to the descriptor. Clear the resource even after a failure.
bool resource_create(Resource *resource, const Texture *texture, const TextureLimits *limits,
                     cudaError_t *status, GError **error);
void resource_clear(Resource *resource);

typedef struct {
    TextureUnit unit;
    Device device;
    cudaLibrary_t module;
    cudaKernel_t fetch_kernel;
    cudaKernel_t compute_kernel;
    Descriptor descriptor;
    Resource resource;
    Coordinate *at; // on the device, for MAX_FETCHES
    uint32_t *values;
} GpuUnit;

// A job on the bound texture.
FetchJob gpu_unit_job(const GpuUnit *gpu, Way way, const Coordinate *at, size_t count,
                      uint32_t *values);

// Launches one thread for each of the job's `count`.
bool fetch_job_launch(const FetchJob *job, cudaKernel_t kernel, GError **error);

// Times the texture bound to a unit from texture_gpu_new(). `compute` fetches from a corner that
// stays in cache. `memory` streams coordinates in and values out, in the order of an image's
// pixels.
bool texture_time(TextureUnit *unit, Throughput throughputs[WAY_COUNT], GError **error);
