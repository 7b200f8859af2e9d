// The coefficients of one GPU generation's special-function unit. tools/sfu/fit.py writes them.
#pragma once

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
