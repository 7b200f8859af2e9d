// What the functions of one call tree share while they are compiled: their routines' numbers, and
// the addresses of the variables that they use.
#pragma once

#include "emu/graph.h"

// The GPU keeps the first bytes of shared memory for itself.
enum { RESERVED_SHARED_BYTES = 1024 };

typedef struct {
    PtxModule *module;
    EmuOptions options;
    GPtrArray *functions; // each becomes the routine of the same number; calls append to it
    EmuMemory *device;
    GHashTable *addresses; // by variable
    EmuBinder bind;
    void *context;
    bool for_kernels; // and not for a swept function, whose inputs must not affect each other

    GHashTable *offsets; // by variable: 1 + its place in shared memory, or among the parameters
    size_t shared_bytes;
    bool uses_shared;
    bool uses_reserved_shared;
    char *caveat; // the first
} Linker;

// Fails with the reason why an instruction, or for NULL the function, cannot be run.
bool linker_refuse(const Linker *linker, const PtxFunction *function,
                   const PtxInstruction *instruction, const char *reason, GError **error);

// The address of a constant or global variable, whose contents are read on first use.
bool linker_address(Linker *linker, const PtxVariable *variable, uint64_t *address, GError **error);

// A static variable's address within shared memory.
uint32_t linker_shared_offset(Linker *linker, const PtxVariable *variable);

// The number of the function's routine, which is never 0.
guint linker_routine(Linker *linker, PtxFunction *function);

// Lists the functions whose addresses the module takes.
GPtrArray *linker_pointed_functions(Linker *linker, GError **error);

uint64_t function_address(const PtxFunction *function);

// Where the variable goes if `*end` bytes come before it. Moves `*end` past it.
size_t variable_place(const PtxVariable *variable, size_t *end);
size_t variable_bytes(const PtxVariable *variable);
bool type_named(const char *name, Type *type, bool *paired);
uint64_t immediate_bits(const PtxOperand *operand, Type type);
