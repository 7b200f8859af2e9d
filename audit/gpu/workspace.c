#include "gpu/workspace.h"

#include "core/embedded.h"

extern const Embedded judge_image;
extern const Embedded oracle_image;

// What each stream takes of the tiles' memory. The padding is the judge's room to read ahead.
enum {
    PADDING = 1 << 16,
    RESULT_BYTES = TILE_ROWS * sizeof(uint32_t) + PADDING,
    ORACLE_BYTES = SHORT_TILE_ROWS * sizeof(uint64_t),
    STREAM_BYTES = JUDGE_BUILDS * RESULT_BYTES + ORACLE_BYTES + SHORT_TILE_ROWS * sizeof(Estimate),
    TILE_BYTES = STREAM_COUNT * STREAM_BYTES,
};

G_STATIC_ASSERT(READ_AHEAD * sizeof(uint32_t) <= PADDING);

static void free_on_device(gpointer memory) {
    cudaFree(memory);
}

static bool allocate(Workspace *workspace, void *pointer, size_t bytes, GError **error) {
    if (!CUDA_CALL(error, cudaMalloc, pointer, bytes))
        return false;
    g_ptr_array_add(workspace->allocations, *(void **)pointer);
    return CUDA_CALL(error, cudaMemset, *(void **)pointer, 0, bytes);
}

static bool open_stream(Workspace *workspace, int s, GError **error) {
    char *next = workspace->tiles.bytes + (size_t)s * STREAM_BYTES;
    for (int b = 0; b < JUDGE_BUILDS; b++, next += RESULT_BYTES)
        workspace->results[s][b] = (uint32_t *)next;
    workspace->oracle_results[s] = next;
    workspace->estimates[s] = (Estimate *)(next + ORACLE_BYTES);
    return CUDA_CALL(error, cudaStreamCreate, &workspace->streams[s]);
}

Workspace *workspace_new(GError **error) {
    Workspace *workspace = g_new0(Workspace, 1);
    workspace->allocations = g_ptr_array_new_with_free_func(free_on_device);
    bool ready =
        device_load(judge_image.data, &workspace->judge, error) &&
        device_load(oracle_image.data, &workspace->oracle, error) &&
        compressible_allocate(&workspace->tiles, TILE_BYTES, error) &&
        CUDA_CALL(error, cudaMemset, workspace->tiles.bytes, 0, TILE_BYTES) &&
        allocate(workspace, &workspace->doubts, sizeof(Doubts), error) &&
        allocate(workspace, &workspace->program, sizeof(Program), error) &&
        allocate(workspace, &workspace->domain, sizeof(Domain), error) &&
        allocate(workspace, &workspace->runs, sizeof(RunTally) * MAX_RUNS * JUDGE_BUILDS, error);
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
    compressible_clear(&workspace->tiles);
    g_ptr_array_unref(workspace->allocations);
    g_free(workspace);
}
