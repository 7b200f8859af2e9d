// Runs one PTX device function on the CPU, with the bits that a Hopper GPU gives. For whole
// kernels, see emu/launch.h.
#pragma once

#include "core/batch.h"
#include "ptx/ptx.h"

enum { READING_BITS = 3 };

typedef struct {
    bool fmad; // the build's --fmad, which also reaches ptxas and which the PTX does not record
    // Which caveats to take the way that the model does not: 0 for none, and 1 for all. Of up to
    // READING_BITS caveats, the readings below 2^count are all the mixtures.
    int reading;
    int *caveat_count; // adds one for each caveat. It may be NULL for reading 0.
    // For tests: verifies the IR after each pass, and appends it here under the pass's name.
    GString *trace;
} EmuOptions;

// How often an instruction ran. One that a guard switches off counts too, unless it jumps or
// touches memory.
typedef struct {
    const PtxFunction *function;
    const PtxInstruction *instruction;
    uint64_t threads;
    uint64_t warps; // of 32 neighbouring threads, with at least one of them active
} EmuCount;

// Immutable once loaded, so threads share it. Each thread runs it through a worker of its own.
typedef struct EmuFunction EmuFunction;
typedef struct EmuWorker EmuWorker;

// `name` is a .func that takes the signature's arguments by value and returns an array of the
// result type. Fails with the instruction and the source line on anything unsupported.
EmuFunction *emu_function_load(const char *ptx, const char *name, const Signature *signature,
                               EmuOptions options, GError **error);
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

// Runs a batch, a row to a thread, and returns an EmuCount for each instruction of the function and
// of those it calls. They point into `function`. NULL if a row faults.
GArray *emu_function_count(const EmuFunction *function, const Batch *batch);
