// The back end that runs builds on a real GPU: its state, and the sweeps that it judges there.
#pragma once

#include "gpu/workspace.h"
#include "sweep/gpu_codes.h"
#include "sweep/gpu_doubles.h"
#include "sweep/gpu_guard.h"

#include "abi.h"

typedef struct {
    Backend base;
    Device device;
    int device_index;
    GHashTable *prebuilt; // image to module: loading a whole unit for each function would be slow
    Workspace *workspace; // of the sweeps, made at the first
    Triage *triage;       // of those with double results, likewise
    CodeJudge *codes;     // and of those with integer results
    Guard *guard;         // made when a user's file is first loaded
    int runners_loaded;
} GpuBackend;

typedef struct {
    cudaLibrary_t own_module; // NULL for a prebuilt unit
    cudaKernel_t evaluate;
    cudaKernel_t time;
    int serial;
} GpuCode;

// Starts the runner's kernel on a tile whose arguments, results and count are set.
bool gpu_evaluate_tile(const Runner *runner, struct ma_tile *tile, cudaStream_t stream,
                       GError **error);

// Also loads its code, so that no timing holds that.
bool gpu_find_kernel(cudaLibrary_t module, const char *name, cudaKernel_t *kernel, GError **error);

// Starts a kernel of kernels/judge/oracle.cu, to fill the tile's estimates.
bool gpu_store_estimates(cudaKernel_t oracle, const JudgeTile *tile, cudaStream_t stream,
                         GError **error);

bool gpu_can_judge(const Sweep *sweep);
bool gpu_can_assert(const Sweep *sweep);
bool gpu_prepare(const Sweep *sweep, GError **error);
bool gpu_sweep(const Sweep *sweep, GError **error);

// A sweep of at most JUDGE_BUILDS builds, whose oracle's program is on the device.
typedef struct {
    const Sweep *sweep;
    const Workspace *workspace;
    cudaKernel_t digest;
    cudaKernel_t oracle; // the kernel that takes an OracleTile, or NULL for digests alone
} GpuPass;

// The two ways to make a pass: for every float32 input of some ranges, and for any other domain.
bool gpu_sweep_strips(const GpuPass *pass, GError **error);
bool gpu_sweep_scattered(const GpuPass *pass, GError **error);

// Waits for the GPU, and empties its queue of doubts.
bool gpu_count_doubts(const GpuPass *pass, uint64_t *count, GError **error);

// Has the host judge the queue's first entries. Their results are in the digests already.
bool gpu_settle_doubts(const GpuPass *pass, uint64_t count, GError **error);
