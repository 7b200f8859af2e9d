// The types of what kernels store in memory, which decide how two buffers are compared. Compiled
// for host and device.
#pragma once

#include "core/portable.h"

// What a store held, judged by the instructions that made the value.
typedef enum {
    STORED_NOTHING,
    STORED_BITS, // a constant, or a copy of something that the kernel never computes with
    STORED_INTEGER,
    STORED_F16,
    STORED_BF16,
    STORED_F32,
    STORED_F64,
    STORED_INT8, // STORED_INTEGER has 32 bits
    STORED_INT16,
    STORED_INT64,
    STORED_PRINTED, // no store's: the `real` of an EmuPrintedValue
} Stored;

enum { STORED_UNIT = 2 }; // bytes of memory for each entry of `stored`

// A tag is the Stored of STORED_UNIT bytes. These bits may be added to it.
enum {
    TAG_DECLARED = 0x40, // the store had no type, so this is that of the kernel's pointer
    TAG_OLD = 0x80,      // an earlier launch stored it
};

PORTABLE size_t tag_count(size_t bytes) {
    return (bytes + STORED_UNIT - 1) / STORED_UNIT;
}

// Among a buffer's kinds.
enum {
    KINDS_FLOAT = (2 << STORED_F64) - (1 << STORED_F16),
    KINDS_INTEGER = 1 << STORED_INTEGER | ((2 << STORED_INT64) - (1 << STORED_INT8)),
    // A kernel with no floating-point arithmetic wrote it, so its integers may be the bits of
    // floats, as after a radix sort.
    KINDS_RECAST = 1 << 16,
    // A kernel wrote it whose pointers have other types than their data, as in a copy by words.
    KINDS_PUNNED = 1 << 17,
    KINDS_DECLARED_FLOAT = 1 << 18, // a kernel wrote it through a pointer to floats
};
