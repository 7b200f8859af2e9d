// The device memory, streams and kernels that sweeps on one GPU reuse.
#pragma once

#include "gpu/device.h"
#include "gpu/judge_tile.h"

enum {
    // While one stream's kernel drains, the next stream's fills the GPU.
    STREAM_COUNT = 3,
    // Longer tiles mean fewer launches, and measure faster than ones that fit the L2 cache.
    TILE_ROWS = 1 << 23,
    // For tiles whose estimates are stored, at 16 bytes a row, or whose inputs are.
    SHORT_TILE_ROWS = 1 << 21,
    MAX_RUNS = (UINT64_C(1) << 32) / SHORT_TILE_ROWS + 512,
};

// Scattered inputs go a tile at a time, and even if all are in doubt the queue holds them.
G_STATIC_ASSERT((SHORT_TILE_ROWS * JUDGE_BUILDS) <= DOUBT_CAPACITY);

// All but the modules and the streams are device pointers.
typedef struct {
    cudaLibrary_t judge;
    cudaLibrary_t oracle;
    cudaStream_t streams[STREAM_COUNT];
    uint32_t *results[STREAM_COUNT][JUDGE_BUILDS];
    void *oracle_results[STREAM_COUNT];
    Estimate *estimates[STREAM_COUNT];
    Doubts *doubts;
    Program *program;
    Domain *domain;
    RunTally *runs;
    CompressibleMemory tiles; // holds the results and the estimates
    GPtrArray *allocations;
} Workspace;

Workspace *workspace_new(GError **error);
void workspace_free(Workspace *workspace);
