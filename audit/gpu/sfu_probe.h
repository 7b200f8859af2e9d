// What the host asks of the kernel in sfu_probe.cu. tools/sfu/gpu.py repeats the layout.
#pragma once

#include "core/portable.h"

// Input number n is first + n * step, modulo 2^32. Each block of threads takes `block_size` in a
// row.
typedef struct {
    uint32_t op; // an SfuOp
    uint32_t first;
    uint32_t step;
    uint32_t block_size;
    uint32_t *results;           // one for each input, or NULL
    unsigned long long *digests; // one for each block, zero at the start
} SfuProbe;

// One input's share of a digest. Unlike a sweep's digest it tells NaNs apart, and it needs only
// 32-bit products. Each step can be undone, so a single wrong result always changes the sum.
PORTABLE uint32_t sfu_digest_term(uint32_t input, uint32_t result) {
    uint32_t z = (input * 0x9e3779b1U) ^ result;
    z = (z ^ (z >> 16)) * 0x85ebca6bU;
    return z ^ (z >> 13);
}
