// Follows which types each buffer holds. PTX gives no type to a value that a kernel only selects or
// moves, so that comes from the kernel's pointer parameters, and from the buffers that it read.
#pragma once

#include "launch/compare.h"

// What a parameter of a kernel is declared to point to.
typedef struct {
    Stored kind;
    bool is_const;
} Pointee;

// One for each of the kernel's `count` parameters. Free with g_free().
Pointee *kernel_pointees(const char *demangled, size_t count);

// A word of a launch's parameters that points into a buffer.
typedef struct {
    Pointee pointee;
    uint32_t kinds;    // the buffer's, as in BufferPair
    uint8_t *declared; // the buffer's, as in EmuAllocation; 0 at first
} PointerArgument;

typedef struct {
    bool is_punned; // a pointer's type is not that of what earlier kernels stored there
    bool takes_floats;
    bool recasts;  // it ran no floating-point arithmetic
    uint32_t read; // the kinds of the buffers that it read
} LaunchKinds;

// Before a launch: sets `declared` of each PointerArgument.
LaunchKinds kinds_of_arguments(const char *demangled, const GArray *arguments);

// After it: first the counts of its instructions, then each buffer that it read. The last gives the
// kinds to add to a buffer, from the bits of what was stored there and its `declared`.
void kinds_note_run(LaunchKinds *launch, const GArray *counts);
void kinds_note_read(LaunchKinds *launch, uint32_t kinds);
uint32_t kinds_gained(const LaunchKinds *launch, uint32_t stored, uint8_t tag);
