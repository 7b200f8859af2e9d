// The buffers that a program has on a GPU, and the types that kernels were seen to store in them.
#pragma once

#include "launch/copies.h"
#include "shadow/layout.h"

typedef enum { MEMORY_DEVICE, MEMORY_MANAGED, MEMORY_PINNED } MemoryKind;

// The tags of one page. Equal ones are one pointer, and last as long as their table.
typedef struct {
    uint8_t tags[PAGE_TAGS];
} TagPage;

typedef struct {
    uint8_t *start; // the device's address
    size_t size;
    MemoryKind kind;
    const void *context; // that owns it, or NULL for any
    uint64_t serial;     // counts allocations from 1

    uint32_t kinds;        // as in BufferPair
    uint8_t declared;      // for the launch in hand, as in EmuAllocation
    const TagPage **pages; // NULL, or for each page its tags or NULL
    uint64_t retypings;    // how often a tag has given way to another
    bool has_untagged_writes;
    bool has_doubtful_tags; // something of another type may have been written over them

    bool is_shared;    // kernels were given its address
    bool is_unseen;    // the device may have written to it since the host last looked
    bool has_end_view; // and no launch has come since
} ShadowBuffer;

typedef struct {
    GPtrArray *buffers; // of ShadowBuffer, by address
    GHashTable *tag_pages;
    uint64_t serials;
} MemoryTable;

MemoryTable *memory_table_new(void);
void memory_table_free(MemoryTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MemoryTable, memory_table_free)

// It takes the place of whatever it overlaps.
ShadowBuffer *memory_table_add(MemoryTable *table, void *start, size_t size, MemoryKind kind,
                               const void *context);

// A buffer that is only partly in the range keeps the rest, without its tags.
void memory_table_remove(MemoryTable *table, const void *start, size_t size);

// The buffer that holds the address, or NULL.
ShadowBuffer *memory_table_find(const MemoryTable *table, const void *address);

static inline size_t page_count(size_t bytes) {
    return (bytes + PAGE_BYTES - 1) / PAGE_BYTES;
}

// NULL once the table holds too many, so that its size has a bound.
const TagPage *tag_page_kept(MemoryTable *table, const TagPage *page);

// Lays the tags that a launch stored over those that a page has. NULL says that they are not known.
void buffer_add_tags(MemoryTable *table, ShadowBuffer *buffer, size_t page, const TagPage *stored);

// Fills in the tags of some bytes, for a comparison. Those that may be out of date say less.
void buffer_read_tags(const ShadowBuffer *buffer, size_t offset, size_t size, uint8_t *tags);

// Types move with the bytes of a copy between two buffers.
void memory_table_copy_tags(MemoryTable *table, const void *to, const void *from, size_t size);

// A CopiedPointer for each aligned word that points into a buffer, or just past it.
GArray *memory_table_pointers(const MemoryTable *table, const uint8_t *bytes, size_t size);
