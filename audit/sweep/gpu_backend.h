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

bool gpu_can_judge(const Sweep *sweep);
bool gpu_prepare(const Sweep *sweep, GError **error);
bool gpu_sweep(const Sweep *sweep, GError **error);
