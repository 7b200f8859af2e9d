// The device memory, streams and kernels that sweeps on one GPU reuse.
#pragma once

#include "gpu/backend.h"
#include "gpu/judge_tile.h"

enum {
    // Two builds' results for a tile this size fit in the L2 cache of an H100.
    TILE_ROWS = 1 << 23,
    // While one stream's kernel drains, the next stream's fills the GPU.
    STREAM_COUNT = 4,
    // Scattered inputs go a tile at a time, and even if all are in doubt the queue holds them.
    SCATTERED_ROWS = DOUBT_CAPACITY / JUDGE_BUILDS / 2,
    MAX_RUNS = (UINT64_C(1) << 32) / (1 << 19) + 512,
};

// All but the module and the streams are device pointers.
struct Workspace {
    cudaLibrary_t judge;
    cudaStream_t streams[STREAM_COUNT];
    uint32_t *results[STREAM_COUNT][JUDGE_BUILDS];
    void *oracle_results[STREAM_COUNT];
    Doubts *doubts;
    Program *program;
    Domain *domain;
    RunTally *runs;
    GPtrArray *allocations;
};

Workspace *workspace_new(GError **error);
void workspace_free(Workspace *workspace);
