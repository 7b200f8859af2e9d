// The quadratic interpolator that all special-function instructions share.
#pragma once

#include "emu/sfu_tables.h"

#include <stddef.h>

enum { SFU_CHUNK = 256 };

typedef struct {
    _Alignas(64) uint32_t position[SFU_CHUNK];
    uint32_t high[SFU_CHUNK]; // the sum at each position is (high << 17) + low
    uint32_t low[SFU_CHUNK];
} SfuChunk;

// Fills in the sums at the first `count` positions.
void sfu_interpolate(const SfuSegment *table, SfuChunk *chunk, size_t count);
