// Sets of lanes, and the loops that work under one. A lane is a thread, and a chunk is a warp.
#pragma once

#include "emu/ops.h"

typedef struct {
    uint32_t chunks[TILE_CHUNKS]; // a bit for each lane
    size_t first;                 // chunks outside first to end have none
    size_t end;                   // 0 if the set is empty
} Lanes;

// NOLINTBEGIN(bugprone-macro-parentheses): a name that is declared takes none
#define FOR_EACH_LANE(lane, lanes)                                                                 \
    for (size_t lane = (lanes)->first * CHUNK_LANES; lane < (lanes)->end * CHUNK_LANES; lane++)    \
        if (lanes_hold(lanes, lane))
// NOLINTEND(bugprone-macro-parentheses)

Lanes lanes_range(size_t first, size_t end);
void lanes_add(Lanes *lanes, const Lanes *more);
void lanes_remove(Lanes *lanes, const Lanes *others);

// Sets `first` and `end` after a change to `chunks`.
void lanes_trim(Lanes *lanes);

PORTABLE size_t lanes_lowest(const Lanes *lanes) {
    return lanes->first * CHUNK_LANES + (size_t)__builtin_ctz(lanes->chunks[lanes->first]);
}

PORTABLE bool lanes_hold(const Lanes *lanes, size_t lane) {
    return lanes->chunks[lane / CHUNK_LANES] >> lane % CHUNK_LANES & 1;
}

// `sides[0]` gets the lanes where the predicate holds, and `sides[1]` the others.
void lanes_split(const Lanes *lanes, const Row *predicate, Lanes sides[2]);

// Copies the running lanes of `from` into a whole row.
void lanes_merge(const Lanes *lanes, void *to, const Row *from, bool wide);

PORTABLE uint64_t row_get(const Row *row, size_t lane, bool wide) {
    const void *chunk = row->data + lane / CHUNK_LANES * row->stride;
    return wide ? ((const uint64_t *)chunk)[lane % CHUNK_LANES]
                : ((const uint32_t *)chunk)[lane % CHUNK_LANES];
}

PORTABLE void row_set(void *row, size_t lane, bool wide, uint64_t bits) {
    if (wide)
        ((uint64_t *)row)[lane] = bits;
    else
        ((uint32_t *)row)[lane] = (uint32_t)bits;
}

PORTABLE void chunk_fill(void *chunk, uint64_t bits, bool wide) {
    bits = wide ? bits : (uint32_t)bits * UINT64_C(0x100000001);
    typedef uint64_t Words __attribute__((vector_size(32), aligned(4), may_alias));
    for (size_t at = 0; at < CHUNK_LANES / 8; at++)
        ((Words *)chunk)[at] = (Words){bits, bits, bits, bits};
    for (size_t at = CHUNK_LANES / 8; wide && at < CHUNK_LANES / 4; at++)
        ((Words *)chunk)[at] = (Words){bits, bits, bits, bits};
}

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
