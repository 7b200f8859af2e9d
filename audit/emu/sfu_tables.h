// The coefficients of one GPU generation's special-function unit. tools/sfu/fit.py writes them.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A position in a table is a segment's number followed by this many bits of offset.
enum { SFU_OFFSET_BITS = 17 };

// The sum at offset t is (high << 17) + low + linear * t + quadratic * square(t).
typedef struct {
    _Alignas(16) int32_t high;
    int32_t low;
    int32_t linear;
    int32_t quadratic;
} SfuSegment;

typedef struct {
    SfuSegment rcp[128];   // [1, 2), with sums in units of 2^-41
    SfuSegment rsqrt[128]; // [1, 2), then [2, 4); 2^-41
    SfuSegment sqrt[128];  // likewise; 2^-40
    SfuSegment ex2[64];    // [0, 1); 2^-39
    SfuSegment lg2[64];    // [1, 2); 2^-40
    SfuSegment sin[64];    // the first quadrant; 2^-40
    SfuSegment tanh[51];   // [2^-8, 8); 2^(e-38), where e is the input's exponent, -1 at most
} SfuTables;

extern const SfuTables sfu_hopper;

// The quadratic interpolator that all special-function instructions share.
enum { SFU_CHUNK = 256 };

typedef struct {
    _Alignas(64) uint32_t position[SFU_CHUNK];
    uint32_t high[SFU_CHUNK]; // the sum at each position is (high << 17) + low
    uint32_t low[SFU_CHUNK];
} SfuChunk;

// Fills in the sums at the first `count` positions.
void sfu_interpolate(const SfuSegment *table, SfuChunk *chunk, size_t count);

// Positions that lie so close in one segment that 32 bits hold the differences of their sums, as
// those of most chunks of a sweep do. With p a position, which may have any bits above the table's,
// the sum is (high << 17) + (int32_t)(start + linear * p + quadratic * square).
typedef struct {
    int32_t high;
    uint32_t start;
    uint32_t linear;
    uint32_t quadratic;
} SfuStretch;

// Fails unless the positions between these two are such. `segment` is that of the first.
bool sfu_stretch(SfuSegment segment, uint32_t first, uint32_t last, SfuStretch *stretch);

// The squarer ignores an offset's lowest bit, so two fit in a word: that of position i in the low
// half, and that of position i + SFU_CHUNK / 2 in the high half.
typedef union {
    _Alignas(64) uint32_t pairs[SFU_CHUNK / 2];
    uint16_t halves[SFU_CHUNK];
} SfuSquares;

static inline uint32_t sfu_pair(uint32_t low, uint32_t high) {
    return (low >> 1 & 0xffff) | (high << 15 & 0xffff0000);
}

// Turns sfu_pair()s into their squares.
void sfu_square(SfuSquares *squares);

static inline int32_t sfu_stretch_sum(SfuStretch stretch, uint32_t position, uint32_t square) {
    return (int32_t)(stretch.start + stretch.linear * position + stretch.quadratic * square);
}
