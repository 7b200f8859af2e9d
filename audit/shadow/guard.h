// Rewrites a kernel's PTX so that it checks each access and loop, saves each page before it first
// writes there, and records the type of what it stores. A GPU can neither kill a kernel nor recover
// from a fault, so this copy runs before the real one. The checks can change what ptxas fuses, so
// its results are never compared.
#pragma once

#include "ptx/ptx.h"

// Where a check stands.
typedef struct {
    const PtxFunction *function;
    const PtxInstruction *instruction;
    int length; // of the basic block whose running it records, or 0
} GuardCheck;

typedef struct {
    char *text;        // of the guarded module: see GUARD_STATE and GUARD_CHECKS
    PtxModule *module; // of the original text
    GArray *checks;    // of GuardCheck
    bool prints;
    bool has_tickets; // it uses the result of an atomic, by which blocks may share out work
    bool has_unchecked_stores; // of whole tiles, as by wmma.store: any buffer may change
} GuardedKernel;

// `ptx` must outlive the result. With `max_registers` for each thread, it fits the blocks that the
// original does. Fails, with the reason, if the kernel changes what cannot be saved.
GuardedKernel *guard_kernel(const char *ptx, const char *kernel, int max_registers, GError **error);
void guarded_kernel_free(GuardedKernel *guarded);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GuardedKernel, guarded_kernel_free)

// The kernel with no checks, but that only the blocks of the GridSlice in GUARD_STATE run. Its
// arithmetic is the original's.
char *slice_kernel(const char *ptx, const char *kernel, GError **error);
