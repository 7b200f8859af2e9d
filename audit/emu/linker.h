// What the functions of one call tree share while they are compiled: their routines' numbers, and
// the addresses of the variables that they use.
#pragma once

#include "emu/graph.h"
#include "emu/machine.h"
#include "emu/memory.h"

typedef struct {
    PtxModule *module;
    EmuOptions options;
    GPtrArray *functions; // each becomes the routine of the same number; calls append to it
    GPtrArray *tables;    // of Table
    GHashTable *addresses;
    char *caveat; // the first
} Linker;

// Fails with the reason why an instruction, or for NULL the function, cannot be run.
bool linker_refuse(const Linker *linker, const PtxFunction *function,
                   const PtxInstruction *instruction, const char *reason, GError **error);

// The address of a constant or global variable, whose contents are read on first use.
bool linker_address(Linker *linker, const PtxVariable *variable, uint64_t *address, GError **error);

size_t variable_bytes(const PtxVariable *variable);
bool type_named(const char *name, Type *type, bool *paired);
uint64_t immediate_bits(const PtxOperand *operand, Type type);
