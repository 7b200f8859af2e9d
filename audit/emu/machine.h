// Runs one PTX device function on the CPU, with the bits that a Hopper GPU gives.
#pragma once

#include "core/batch.h"
#include "core/error.h"

// Immutable once loaded, so threads share it. Each thread runs it through a worker of its own.
typedef struct EmuFunction EmuFunction;
typedef struct EmuWorker EmuWorker;

// `name` is a .func that takes the signature's arguments by value and returns an array of the
// result type. Fails with the instruction and the source line on anything unsupported.
// `fmad` is the build's --fmad, which also reaches ptxas and which the PTX does not record.
EmuFunction *emu_function_load(const char *ptx, const char *name, const Signature *signature,
                               bool fmad, GError **error);
void emu_function_free(EmuFunction *function);

// Why the GPU's bits may differ from the model's for this function, or NULL if they are certain.
const char *emu_function_caveat(const EmuFunction *function);

typedef enum { FAULT_NONE, FAULT_TRAP, FAULT_ASSERT, FAULT_MEMORY, FAULT_HANG } FaultKind;

// An input on which the code did not return.
typedef struct {
    FaultKind kind;
    size_t row;
    char detail[256]; // the assertion or the access, with its source line
} Fault;

EmuWorker *emu_worker_new(const EmuFunction *function);
void emu_worker_free(EmuWorker *worker);

// Sets how many operations a row may take before it counts as a hang.
void emu_worker_allow(EmuWorker *worker, int64_t operations);

// Fills the column `results`. On a fault it returns false and names the first row at fault; the
// rows before that one are filled.
bool emu_worker_run(EmuWorker *worker, const Batch *batch, void *results, Fault *fault);
