// Device memory that the GPU compresses, without loss, on its way out of the L2 cache. Results of
// neighbouring inputs are nearly or wholly equal, so moving them then costs a fraction.
#pragma once

#include "gpu/device.h"

typedef struct {
    char *bytes;
    size_t size;
} CompressibleMemory;

// On the current GPU. One that cannot compress gives ordinary memory.
bool compressible_allocate(CompressibleMemory *memory, size_t size, GError **error);
void compressible_clear(CompressibleMemory *memory);
