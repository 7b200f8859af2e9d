#include "gpu/workspace.h"

#include "core/embedded.h"

extern const Embedded judge_image;
extern const Embedded oracle_image;

static void free_on_device(gpointer memory) {
    cudaFree(memory);
}

static bool allocate(Workspace *workspace, void *pointer, size_t bytes, GError **error) {
    if (!CUDA_CALL(error, cudaMalloc, pointer, bytes))
        return false;
    g_ptr_array_add(workspace->allocations, *(void **)pointer);
    return true;
}

static bool open_stream(Workspace *workspace, int s, GError **error) {
    return allocate(workspace, &workspace->results[s], STREAM_ROWS * sizeof(uint32_t), error) &&
           allocate(workspace, &workspace->strips[s],
                    STREAM_ROWS / MA_STRIP * sizeof(struct ma_strip), error) &&
           allocate(workspace, &workspace->bars[s], STREAM_ROWS / MA_STRIP * sizeof(SieveBars),
                    error) &&
           CUDA_CALL(error, cudaStreamCreate, &workspace->streams[s]);
}

Workspace *workspace_new(GError **error) {
    Workspace *workspace = g_new0(Workspace, 1);
    workspace->allocations = g_ptr_array_new_with_free_func(free_on_device);
    bool ready = device_load(judge_image.data, &workspace->judge, error) &&
                 device_load(oracle_image.data, &workspace->oracle, error) &&
                 allocate(workspace, &workspace->doubts, sizeof(Doubts), error) &&
                 allocate(workspace, &workspace->program, sizeof(Program), error) &&
                 allocate(workspace, &workspace->assertion, sizeof(Program), error) &&
                 allocate(workspace, &workspace->domain, sizeof(Domain), error) &&
                 allocate(workspace, &workspace->binades,
                          sizeof(BinadeTally[FLOAT_BINADES][JUDGE_BUILDS]), error) &&
                 allocate(workspace, &workspace->censuses,
                          sizeof(uint64_t[JUDGE_BUILDS][CENSUS_COUNTS]), error);
    for (int s = 0; ready && s < STREAM_COUNT; s++)
        ready = open_stream(workspace, s, error);
    if (!ready)
        g_clear_pointer(&workspace, workspace_free);
    return workspace;
}

void workspace_free(Workspace *workspace) {
    for (int s = 0; s < STREAM_COUNT && workspace->streams[s]; s++)
        cudaStreamDestroy(workspace->streams[s]);
    if (workspace->judge)
        cudaLibraryUnload(workspace->judge);
    if (workspace->oracle)
        cudaLibraryUnload(workspace->oracle);
    g_ptr_array_unref(workspace->allocations);
    g_free(workspace);
}
