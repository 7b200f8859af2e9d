// Fetches from textures on a real GPU.
#include "texture/gpu_unit.h"

#include "core/embedded.h"

extern const Embedded texture_image;

// NOLINTNEXTLINE(readability-non-const-parameter): the kernel writes the values
FetchJob gpu_unit_job(const GpuUnit *gpu, Way way, const Coordinate *at, size_t count,
                      uint32_t *values) {
    const Descriptor *descriptor = &gpu->descriptor;
    return (FetchJob){
        .texture = gpu->resource.objects[way],
        .at = at,
        .values = values,
        .count = (uint32_t)count,
        .method = way_method(way, descriptor),
        .channels = descriptor->texel.channels,
        .width = descriptor->width,
        .height = descriptor->height,
        .normalized_coords = descriptor->normalized_coords,
        .integers = descriptor_result_type(descriptor) != TYPE_F32,
    };
}

bool fetch_job_launch(const FetchJob *job, cudaKernel_t kernel, GError **error) {
    unsigned blocks = (job->count + FETCH_BLOCK_THREADS - 1) / FETCH_BLOCK_THREADS;
    return device_launch(kernel, blocks, FETCH_BLOCK_THREADS, job, NULL, error);
}

static bool gpu_bind(TextureUnit *unit, const Texture *texture, cudaError_t *status,
                     GError **error) {
    GpuUnit *gpu = (GpuUnit *)unit;
    resource_clear(&gpu->resource);
    gpu->descriptor = texture->descriptor;
    return resource_create(&gpu->resource, texture, &unit->limits, status, error);
}

static bool gpu_fetch(TextureUnit *unit, Way way, const Coordinate *at, size_t count,
                      uint32_t *values, GError **error) {
    GpuUnit *gpu = (GpuUnit *)unit;
    FetchJob job = gpu_unit_job(gpu, way, gpu->at, count, gpu->values);
    size_t bytes = count * (size_t)job.channels * sizeof *values;
    // Poisoned, so that a kernel that wrote nothing cannot pass on the last one's results.
    return CUDA_CALL(error, cudaMemset, gpu->values, 0xa5, bytes) &&
           CUDA_CALL(error, cudaMemcpy, gpu->at, at, count * sizeof *at, cudaMemcpyHostToDevice) &&
           fetch_job_launch(&job, gpu->fetch_kernel, error) &&
           CUDA_CALL(error, cudaMemcpy, values, gpu->values, bytes, cudaMemcpyDeviceToHost);
}

static void gpu_free(TextureUnit *unit) {
    GpuUnit *gpu = (GpuUnit *)unit;
    resource_clear(&gpu->resource);
    cudaFree(gpu->at);
    cudaFree(gpu->values);
    if (gpu->module)
        cudaLibraryUnload(gpu->module);
    g_free(gpu);
}

static bool read_limits(TextureLimits *limits, GError **error) {
    int index = 0;
    struct cudaDeviceProp device;
    if (!CUDA_CALL(error, cudaGetDevice, &index) ||
        !CUDA_CALL(error, cudaGetDeviceProperties, &device, index))
        return false;
    *limits = (TextureLimits){device.maxTexture1D,
                              {device.maxTexture2D[0], device.maxTexture2D[1]},
                              {device.maxTexture2DLinear[0], device.maxTexture2DLinear[1]},
                              (size_t)device.maxTexture2DLinear[2],
                              device.texturePitchAlignment};
    return true;
}

TextureUnit *texture_gpu_new(const Device *device, GError **error) {
    GpuUnit *gpu = g_new0(GpuUnit, 1);
    gpu->unit =
        (TextureUnit){.arch = device->arch, .bind = gpu_bind, .fetch = gpu_fetch, .free = gpu_free};
    gpu->device = *device;
    if (read_limits(&gpu->unit.limits, error) &&
        device_load(texture_image.data, &gpu->module, error) &&
        device_kernel(gpu->module, "texture_fetch", &gpu->fetch_kernel, error) &&
        device_kernel(gpu->module, "texture_compute", &gpu->compute_kernel, error) &&
        CUDA_CALL(error, cudaMalloc, (void **)&gpu->at, MAX_FETCHES * sizeof *gpu->at) &&
        CUDA_CALL(error, cudaMalloc, (void **)&gpu->values,
                  MAX_FETCHES * MAX_CHANNELS * sizeof *gpu->values))
        return &gpu->unit;
    gpu_free(&gpu->unit);
    return NULL;
}
