// Sets of lanes, and the loops that work under one.
#pragma once

#include "emu/ops.h"

typedef struct {
    uint32_t chunks[TILE_CHUNKS]; // a bit for each lane
} Mask;

// The lanes that are running. There is at least one.
typedef struct {
    Mask mask;
    size_t first; // chunks outside first to end have none
    size_t end;
} Lanes;

Lanes lanes_first(size_t count);
Lanes lanes_of(const Mask *mask);
size_t lanes_lowest(const Lanes *lanes);

PORTABLE bool lanes_hold(const Lanes *lanes, size_t lane) {
    return lanes->mask.chunks[lane / CHUNK_LANES] >> lane % CHUNK_LANES & 1;
}

// Returns 1 if any lane went to `sides[0]`, where the predicate holds, plus 2 if any to `sides[1]`.
int lanes_split(const Lanes *lanes, const Row *predicate, Mask sides[2]);

// Copies the running lanes of `from` into a whole row.
void lanes_merge(const Lanes *lanes, void *to, const Row *from, bool wide);

uint64_t row_get(const Row *row, size_t lane, bool wide);
void chunk_fill(void *chunk, uint64_t bits, bool wide);

PORTABLE size_t chunk_bytes(bool wide) {
    return CHUNK_LANES * (wide ? sizeof(uint64_t) : sizeof(uint32_t));
}

// Tests a lane of a chunk's mask in a way that compilers vectorise.
#define LANE_BITS(from)                                                                            \
    1u << (from), 2u << (from), 4u << (from), 8u << (from), 16u << (from), 32u << (from),          \
        64u << (from), 128u << (from)
PORTABLE uint32_t lane_bit(size_t lane) {
    static const uint32_t bits[] = {LANE_BITS(0), LANE_BITS(8), LANE_BITS(16), LANE_BITS(24)};
    return bits[lane];
}
