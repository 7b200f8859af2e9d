// The device functions that a unit's own files define. nvcc compiles only those that a kernel
// uses, so this is how a scan knows what it has not seen.
#pragma once

#include "ptx/inventory.h"

typedef struct {
    Place place; // where it starts
    int last_line;
    const char *name; // interned
    const char *code; // its preprocessed body, interned; NULL if it was compiled
} Definition;

// An array of Definition. `passages` are the preprocessed unit, and `inventory` is of its PTX.
GArray *definitions_of(const GArray *passages, const Provenance *provenance,
                       const Inventory *inventory);
