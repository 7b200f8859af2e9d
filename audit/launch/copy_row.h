// The log of copies on disk. Process N of a program writes copies.N, a row for each copy, and
// bytes.N, which the rows point into.
#pragma once

#include "launch/copies.h"

#include <string.h>

typedef struct {
    uint64_t buffer_size;
    uint64_t offset;
    uint64_t size;
    uint32_t is_view;
    uint8_t has_tags;
    uint8_t lacks_tags;
    uint16_t how;    // a ReadKind, or SECOND_LAUNCHER
    uint64_t start;  // of its bytes, which its tags follow
    uint32_t source; // the process and thread that made it
    uint32_t kinds;
    uint64_t pointers; // how many CopiedPointer follow its tags
} CopyRow;

enum { SECOND_LAUNCHER = READ_AT_END + 1, RECENT_COPIES = 61 };

static inline guint hash_row(const void *key) {
    const CopyRow *row = key;
    return (guint)((row->buffer_size * 1000003 + row->offset) * 1000003 + row->size);
}

static inline gboolean rows_pair(const void *a, const void *b) {
    return memcmp(a, b, offsetof(CopyRow, has_tags)) == 0;
}
