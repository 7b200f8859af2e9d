// The inside of the GPU's texture unit, which timing needs too.
#pragma once

#include "texture/resource.h"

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
