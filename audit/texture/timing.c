// The throughput of both ways of fetching, in fetches a second.

#include "texture/gpu_unit.h"

enum {
    STREAMED_FETCHES = 1 << 24, // their coordinates alone are 128 MiB, beyond any L2 cache
    BLOCKS_PER_MULTIPROCESSOR = 64,
};

typedef struct {
    FetchJob job;
    cudaKernel_t kernel;
} Launch;

static bool launch(const void *context, GError **error) {
    const Launch *work = context;
    return fetch_job_launch(&work->job, work->kernel, error);
}

// Between texel centres, so that every weight counts.
static Coordinate raster_at(const Descriptor *descriptor, int index) {
    float width = descriptor->normalized_coords ? (float)descriptor->width : 1;
    float height = descriptor->normalized_coords ? (float)descriptor_rows(descriptor) : 1;
    int row = index / descriptor->width % descriptor_rows(descriptor);
    return (Coordinate){((float)(index % descriptor->width) + 0.8f) / width,
                        ((float)row + 0.6f) / height};
}

static bool upload_raster(const Descriptor *descriptor, Coordinate *at, GError **error) {
    Coordinate *staging = g_new(Coordinate, MAX_FETCHES);
    bool sound = true;
    for (int first = 0; sound && first < STREAMED_FETCHES; first += MAX_FETCHES) {
        for (int i = 0; i < MAX_FETCHES; i++)
            staging[i] = raster_at(descriptor, first + i);
        sound = CUDA_CALL(error, cudaMemcpy, at + first, staging, MAX_FETCHES * sizeof *at,
                          cudaMemcpyHostToDevice);
    }
    g_free(staging);
    return sound;
}

static bool time_ways(const GpuUnit *gpu, const Coordinate *at, uint32_t *values,
                      Throughput throughputs[WAY_COUNT], GError **error) {
    size_t threads =
        MIN((size_t)gpu->device.multiprocessors * BLOCKS_PER_MULTIPROCESSOR * FETCH_BLOCK_THREADS,
            STREAMED_FETCHES);
    Launch compute[WAY_COUNT];
    Launch memory[WAY_COUNT];
    GpuCase cases[2 * WAY_COUNT];
    for (int way = 0; way < WAY_COUNT; way++) {
        compute[way] =
            (Launch){gpu_unit_job(gpu, (Way)way, NULL, threads, values), gpu->compute_kernel};
        memory[way] =
            (Launch){gpu_unit_job(gpu, (Way)way, at, STREAMED_FETCHES, values), gpu->fetch_kernel};
        cases[way] = (GpuCase){launch, &compute[way], (double)threads * FETCH_CHAIN_LENGTH, {0, 0}};
        cases[WAY_COUNT + way] = (GpuCase){launch, &memory[way], STREAMED_FETCHES, {0, 0}};
    }
    if (!time_on_gpu(cases, G_N_ELEMENTS(cases), error))
        return false;
    for (int way = 0; way < WAY_COUNT; way++)
        throughputs[way] =
            (Throughput){.compute = cases[way].rate, .memory = cases[WAY_COUNT + way].rate};
    return true;
}

bool texture_time(TextureUnit *unit, Throughput throughputs[WAY_COUNT], GError **error) {
    const GpuUnit *gpu = (const GpuUnit *)unit;
    size_t value_count = (size_t)gpu->descriptor.texel.channels * STREAMED_FETCHES;
    Coordinate *at = NULL;
    uint32_t *values = NULL;
    bool timed = CUDA_CALL(error, cudaMalloc, (void **)&at, STREAMED_FETCHES * sizeof *at) &&
                 CUDA_CALL(error, cudaMalloc, (void **)&values, value_count * sizeof *values) &&
                 upload_raster(&gpu->descriptor, at, error) &&
                 time_ways(gpu, at, values, throughputs, error);
    cudaFree(at);
    cudaFree(values);
    return timed;
}
