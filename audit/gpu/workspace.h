// The device memory, streams and kernels that sweeps on one GPU reuse.
#pragma once

#include "gpu/device.h"
#include "gpu/judge_tile.h"

enum {
    // A launch waits for its slowest strip, and meanwhile those of the other streams fill the GPU.
    STREAM_COUNT = 6,
    // The results that a stream has room for, which its builds share. Few of them are ever stored.
    STREAM_ROWS = 1 << 25,
    SCATTERED_ROWS = 1 << 21,
};

// Scattered inputs go a tile at a time, and even if all are in doubt the queue holds them.
G_STATIC_ASSERT((SCATTERED_ROWS * JUDGE_BUILDS) <= DOUBT_CAPACITY);

// All but the modules and the streams are device pointers.
typedef struct {
    cudaLibrary_t judge;
    cudaLibrary_t oracle;
    cudaStream_t streams[STREAM_COUNT];
    uint32_t *results[STREAM_COUNT];
    struct ma_strip *strips[STREAM_COUNT];
    SieveBars *bars[STREAM_COUNT];
    Doubts *doubts;
    Program *program;
    Program *assertion;
    Domain *domain;
    BinadeTally *binades; // as in StripTile
    uint64_t *censuses;   // as in JudgeTile
    GPtrArray *allocations;
} Workspace;

Workspace *workspace_new(GError **error);
void workspace_free(Workspace *workspace);
