#include "bench/throughput.h"

#include "sweep/gpu_backend.h"

enum {
    // The streamed arrays together are this much larger than the L2 cache, which so holds none.
    CACHES_STREAMED = 8,
};

typedef struct {
    cudaKernel_t kernel;
    unsigned blocks;
    struct ma_timing timing;
} Launch;

typedef struct {
    char *memory;
    size_t streamed_rows;
    struct ma_timing timing;
} Arrays;

static uint64_t draw(const Axis *axis, Interval typical, uint64_t random) {
    Interval range = axis_ends(axis);
    if (axis->given && !(isfinite(range.low) && isfinite(range.high)))
        return draw_by_bits(axis, random);
    return draw_by_value(axis, axis->given ? range : typical, random);
}

Batch timing_inputs_draw(const Domain *domain, const Subject *subject) {
    const Signature *signature = &domain->signature;
    Batch batch = batch_new(signature, TIMING_INPUTS);
    for (size_t row = 0; row < TIMING_INPUTS; row++) {
        Input input = {{0}};
        for (int a = 0; a < signature->arity; a++)
            input.bits[a] = draw(&domain->axes[a], subject->typical[a],
                                 random_at(domain->seed, row * MAX_ARGUMENTS + (size_t)a));
        complete_input(domain, &input);
        batch_set(signature, &batch, row, &input);
    }
    return batch;
}

// Fills `rows` of a device array, a multiple of TIMING_INPUTS, by repeating a column.
static bool upload(Type type, const void *column, size_t count, char *array, size_t rows,
                   GError **error) {
    size_t width = bytes_of(type);
    size_t filled = TIMING_INPUTS * width;
    g_autofree char *packed = g_malloc(filled);
    for (size_t row = 0; row < TIMING_INPUTS; row++) {
        uint64_t bits = GUINT64_TO_LE(column_get(type, column, row % count));
        memcpy(packed + row * width, &bits, width);
    }
    bool sound = CUDA_CALL(error, cudaMemcpy, array, packed, filled, cudaMemcpyHostToDevice);
    for (; sound && filled < rows * width; filled *= 2)
        sound = CUDA_CALL(error, cudaMemcpy, array + filled, array,
                          MIN(filled, rows * width - filled), cudaMemcpyDeviceToDevice);
    return sound;
}

static bool arrays_fill(Arrays *arrays, const Device *device, const Signature *signature,
                        const Batch *inputs, GError **error) {
    size_t pair = bytes_of(signature->arguments[0]) + bytes_of(signature->result);
    size_t rows = MAX(device->l2_bytes * CACHES_STREAMED / pair, (size_t)1 << 24);
    rows = arrays->streamed_rows = rows / TIMING_INPUTS * TIMING_INPUTS;
    size_t small_array = TIMING_INPUTS * sizeof(uint64_t);
    if (!CUDA_CALL(error, cudaMalloc, (void **)&arrays->memory,
                   rows * pair + MAX_ARGUMENTS * small_array))
        return false;
    arrays->timing.results = arrays->memory;
    char *array = arrays->memory + rows * bytes_of(signature->result);
    for (int a = 0; a < signature->arity; a++) {
        Type type = signature->arguments[a];
        if (!upload(type, inputs->columns[a], inputs->count, array, a == 0 ? rows : TIMING_INPUTS,
                    error))
            return false;
        arrays->timing.arguments[a] = array;
        arrays->timing.masks[a] = TIMING_INPUTS / MA_PACK - 1;
        array += a == 0 ? rows * bytes_of(type) : small_array;
    }
    return true;
}

static bool launch(const void *context, GError **error) {
    const Launch *work = context;
    return device_launch(work->kernel, work->blocks, MA_BLOCK, &work->timing, NULL, error);
}

static GpuCase case_of(const Launch *work) {
    double evaluations = (double)work->blocks * MA_BLOCK * MA_PACK * work->timing.rounds;
    return (GpuCase){.launch = launch, .context = work, .evaluations = evaluations};
}

static bool time_runners(const Runner *runners, size_t count, const Device *device,
                         const Arrays *arrays, Throughput *throughputs, GError **error) {
    g_autofree Launch *launches = g_new(Launch, 2 * count);
    g_autofree GpuCase *cases = g_new(GpuCase, 2 * count);
    for (size_t r = 0; r < count; r++) {
        Launch *compute = &launches[2 * r];
        Launch *memory = &launches[2 * r + 1];
        *memory = (Launch){((const GpuCode *)runners[r].code)->time,
                           (unsigned)(arrays->streamed_rows / MA_BLOCK / MA_PACK), arrays->timing};
        *compute = *memory;
        compute->blocks = MIN(memory->blocks, (unsigned)device->multiprocessors *
                                                  COMPUTE_BLOCKS_PER_MULTIPROCESSOR);
        compute->timing.rounds = COMPUTE_ROUNDS;
        memory->timing.rounds = 1;
        memory->timing.masks[0] = UINT32_MAX;
        cases[2 * r] = case_of(compute);
        cases[2 * r + 1] = case_of(memory);
    }
    if (!time_on_gpu(cases, 2 * count, error))
        return false;
    for (size_t r = 0; r < count; r++)
        throughputs[r] =
            (Throughput){.compute = cases[2 * r].rate, .memory = cases[2 * r + 1].rate};
    return true;
}

bool throughput_measure(const Runner *runners, size_t count, const Batch *inputs,
                        Throughput *throughputs, GError **error) {
    const Device *device = &((const GpuBackend *)runners[0].backend)->device;
    Arrays arrays = {0};
    bool done =
        arrays_fill(&arrays, device, &runners[0].build->subject->signature, inputs, error) &&
        time_runners(runners, count, device, &arrays, throughputs, error);
    cudaFree(arrays.memory);
    return done;
}
