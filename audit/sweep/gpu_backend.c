#include "sweep/gpu_backend.h"

#include "sweep/fault.h"

G_STATIC_ASSERT((int)MA_ARGUMENTS == (int)MAX_ARGUMENTS);

typedef struct {
    const Runner *runner;
    cudaStream_t stream;
    char *memory; // the results, then each argument, `stride` bytes apart
    size_t stride;
} GpuLane;

static bool module_of(GpuBackend *gpu, const Build *build, GpuCode *code, cudaLibrary_t *module,
                      GError **error) {
    *module = build->is_prebuilt ? g_hash_table_lookup(gpu->prebuilt, build->image) : NULL;
    if (*module)
        return true;
    if (!device_load(build->image, module, error))
        return false;
    if (build->is_prebuilt)
        g_hash_table_insert(gpu->prebuilt, (gpointer)build->image, *module);
    else
        code->own_module = *module;
    return true;
}

static bool load(Runner *runner, GError **error) {
    GpuCode *code = runner->code = g_new0(GpuCode, 1);
    GpuBackend *gpu = (GpuBackend *)runner->backend;
    code->serial = ++gpu->runners_loaded;
    if (runner->build->subject->path && !gpu->guard)
        gpu->guard = guard_new(gpu->device_index);
    const char *evaluate = build_symbol(runner->build, "evaluate");
    const char *time = build_symbol(runner->build, "time");
    cudaLibrary_t module = NULL;
    return module_of(gpu, runner->build, code, &module, error) &&
           device_kernel(module, evaluate, &code->evaluate, error) &&
           device_kernel(module, time, &code->time, error) && device_prepare(code->evaluate, error);
}

static void unload_module(gpointer module) {
    cudaLibraryUnload(module);
}

static void unload(Runner *runner) {
    GpuCode *code = runner->code;
    g_clear_pointer(&code->own_module, unload_module);
    g_free(code);
}

static void close_lane(void *opened) {
    GpuLane *lane = opened;
    if (lane->memory)
        cudaFreeAsync(lane->memory, lane->stream);
    g_free(lane);
}

static void *open_lane(const Runner *runner, size_t rows, GError **error) {
    GpuLane *lane = g_new(GpuLane, 1);
    *lane = (GpuLane){runner, cudaStreamPerThread, NULL,
                      (rows / MA_PACK + 1) * MA_PACK * sizeof(uint64_t)};
    size_t columns = (size_t)runner->build->subject->signature.arity + 1;
    if (CUDA_CALL(error, cudaSetDevice, ((GpuBackend *)runner->backend)->device_index) &&
        CUDA_CALL(error, cudaMallocAsync, (void **)&lane->memory, columns * lane->stride,
                  lane->stream))
        return lane;
    close_lane(lane);
    return NULL;
}

static bool attempt(const Runner *runner, const Batch *batch, void *results, Fault *fault,
                    GError **error) {
    return guard_attempt(((GpuBackend *)runner->backend)->guard, runner, batch, results, fault,
                         error);
}

static bool evaluate(void *opened, const Batch *batch, void *results, GError **error) {
    const GpuLane *lane = opened;
    Fault fault;
    if (lane->runner->build->subject->path && !lane->runner->is_rehearsed)
        return attempt(lane->runner, batch, results, &fault, error) &&
               (!fault.kind || fail_fault(lane->runner, batch, &fault, error));
    const Signature *signature = &lane->runner->build->subject->signature;
    struct ma_tile tile = {.results = lane->memory, .count = (unsigned)batch->count};
    for (int a = 0; a < signature->arity; a++) {
        char *column = lane->memory + (size_t)(a + 1) * lane->stride;
        tile.arguments[a].values = column;
        if (!CUDA_CALL(error, cudaMemcpyAsync, column, batch->columns[a],
                       batch->count * column_width(signature->arguments[a]), cudaMemcpyHostToDevice,
                       lane->stream))
            return false;
    }
    return gpu_evaluate_tile(lane->runner, &tile, lane->stream, error) &&
           CUDA_CALL(error, cudaMemcpyAsync, results, lane->memory,
                     batch->count * column_width(signature->result), cudaMemcpyDeviceToHost,
                     lane->stream) &&
           CUDA_CALL(error, cudaStreamSynchronize, lane->stream);
}

static bool rehearse(const Sweep *sweep, GError **error) {
    const Runner *runner = sweep->swept[0].runner;
    return !runner->build->subject->path ||
           guard_rehearse(((GpuBackend *)runner->backend)->guard, sweep, error);
}

static bool can_judge(const Sweep *sweep) {
    return triage_can_judge(sweep) || codes_can_judge(sweep) || gpu_can_judge(sweep);
}

static bool can_assert(const Sweep *sweep) {
    return codes_can_assert(sweep) || gpu_can_assert(sweep);
}

static bool prepare(const Sweep *sweep, GError **error) {
    GpuBackend *gpu = (GpuBackend *)sweep->swept[0].runner->backend;
    return rehearse(sweep, error) &&
           (triage_can_judge(sweep)  ? triage_prepare(&gpu->triage, sweep, error)
            : codes_can_judge(sweep) ? codes_prepare(&gpu->codes, sweep, error)
                                     : gpu_prepare(sweep, error));
}

static bool sweep_on_gpu(const Sweep *sweep, GError **error) {
    const GpuBackend *gpu = (GpuBackend *)sweep->swept[0].runner->backend;
    return triage_can_judge(sweep)  ? triage_sweep(gpu->triage, sweep, error)
           : codes_can_judge(sweep) ? codes_sweep(gpu->codes, sweep, error)
                                    : gpu_sweep(sweep, error);
}

static void free_backend(Backend *backend) {
    GpuBackend *gpu = (GpuBackend *)backend;
    g_clear_pointer(&gpu->guard, guard_free);
    g_clear_pointer(&gpu->workspace, workspace_free);
    g_clear_pointer(&gpu->triage, triage_free);
    g_clear_pointer(&gpu->codes, codes_free);
    g_hash_table_unref(gpu->prebuilt);
    g_free(gpu);
}

// Lanes come and go, and by default their memory would go back to the driver each time.
static bool keep_lane_memory(int device_index, GError **error) {
    cudaMemPool_t pool = NULL;
    uint64_t bytes = 64 << 20;
    return CUDA_CALL(error, cudaDeviceGetDefaultMemPool, &pool, device_index) &&
           CUDA_CALL(error, cudaMemPoolSetAttribute, pool, cudaMemPoolAttrReleaseThreshold, &bytes);
}

Backend *gpu_backend_new(int device_index, GError **error) {
    g_autofree GpuBackend *gpu = g_new0(GpuBackend, 1);
    if (!device_open(device_index, &gpu->device, error) || !keep_lane_memory(device_index, error))
        return NULL;
    gpu->device_index = device_index;
    gpu->prebuilt = g_hash_table_new_full(NULL, NULL, NULL, unload_module);
    gpu->base = (Backend){.name = "gpu",
                          .device = gpu->device.name,
                          .arch = gpu->device.arch,
                          .is_hardware = true,
                          .batch_rows = 1 << 15,
                          .timeout = DEFAULT_TIMEOUT,
                          .load = load,
                          .unload = unload,
                          .open_lane = open_lane,
                          .evaluate = evaluate,
                          .close_lane = close_lane,
                          .attempt = attempt,
                          .can_judge = can_judge,
                          .can_assert = can_assert,
                          .prepare = prepare,
                          .rehearse = rehearse,
                          .sweep = sweep_on_gpu,
                          .free = free_backend};
    return (Backend *)g_steal_pointer(&gpu);
}
