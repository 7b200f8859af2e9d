// Finds and fills the slots of saved pages, for checks.cu and pages.cu.
#pragma once

#include "shadow/layout.h"

PORTABLE PageSlot *slot_numbered(const PagePool &pool, uint32_t number) {
    return pool.segments[number / SEGMENT_SLOTS] + number % SEGMENT_SLOTS;
}

struct DevicePage {
    uint8_t *bytes;
    uint32_t size; // less than PAGE_BYTES at the end of a buffer

    __device__ DevicePage(const WatchedRange &range, uint32_t page) {
        uint64_t offset = (uint64_t)page * PAGE_BYTES;
        bytes = range.start + offset;
        size = range.size - offset < PAGE_BYTES ? (uint32_t)(range.size - offset) : PAGE_BYTES;
    }

    __device__ bool has_word(uint32_t at) const {
        return (uintptr_t)bytes % 8 == 0 && at + 8 <= size;
    }

    // Eight bytes, with zeros past the end.
    __device__ uint64_t word(uint32_t at) const {
        if (has_word(at))
            return *(const uint64_t *)(bytes + at);
        uint64_t bits = 0;
#pragma unroll 1
        for (uint32_t b = 0; b < 8 && at + b < size; b++)
            bits |= (uint64_t)bytes[at + b] << 8 * b;
        return bits;
    }
};

// `count` threads share the work, and this one is number `rank` of them.
PORTABLE void fill_slot(const PagePool &pool, PageSlot *slot, uint32_t range, uint32_t page,
                        uint32_t rank, uint32_t count) {
    DevicePage from(pool.ranges[range], page);
    if (count == 32 && from.size == PAGE_BYTES && (uintptr_t)from.bytes % sizeof(uint4) == 0) {
        // Other warps wait for this, so several loads are under way at once.
        for (uint32_t first = rank; first < PAGE_BYTES / sizeof(uint4); first += 4 * 32) {
            uint4 pieces[4];
            for (uint32_t p = 0; p < 4; p++)
                pieces[p] = ((const uint4 *)from.bytes)[first + 32 * p];
            for (uint32_t p = 0; p < 4; p++) {
                ((uint4 *)slot->before)[first + 32 * p] = pieces[p];
                ((uint64_t *)slot->tags)[first + 32 * p] = 0;
            }
        }
    } else {
#pragma unroll 1
        for (uint32_t at = 8 * rank; at < PAGE_BYTES; at += 8 * count) {
            *(uint64_t *)(slot->before + at) = from.word(at);
            *(uint32_t *)(slot->tags + at / STORED_UNIT) = 0;
        }
    }
    if (rank == 0) {
        slot->range = range;
        slot->page = page;
        slot->is_kept = false;
    }
}
