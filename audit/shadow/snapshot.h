// Saves device memory before a launch, restores it between replays, and compares what they leave,
// all on the device. Small buffers are saved whole. Of the rest, a guarded run of the kernel saves
// each page that it writes, and a checksum shows that no other has changed.
#pragma once

#include "shadow/table.h"

// What that takes of a GPU. Calls take effect in order, and a copy to the host has finished when it
// returns.
typedef struct {
    void *(*allocate)(size_t size); // NULL if there is no room
    void (*release)(void *address);
    size_t (*room)(void); // bytes that may be allocated
    bool (*copy)(void *to, const void *from, size_t size, GError **error); // in any direction
    bool (*clear)(void *address, size_t size, GError **error);
    // Launches a kernel of `ptx`, which is always the same text, in blocks of PAGE_THREADS.
    bool (*run)(const char *ptx, const char *kernel, unsigned blocks, const PageJob *job,
                GError **error);
    // Whether the address is in memory that the table should hold, and does not.
    bool (*is_unlisted)(uint64_t address);
} ShadowDevice;

typedef struct {
    void *address;
    size_t size;
} DeviceBlock;

typedef struct {
    const ShadowDevice *device;
    size_t whole_bytes; // a buffer that a kernel may write is saved whole up to this size
    size_t most_bytes;  // of the program's that may be saved at once
    GError *error;      // the first since snapshot_save(); after it, memory is only restored

    GPtrArray *buffers; // of ShadowBuffer, by address
    GArray *ranges;     // a WatchedRange for each
    PagePool pool;
    uint32_t used; // slots
    uint64_t checksum;
    bool is_in_slices;
    bool writes_anywhere; // a real run may well write where its guarded one did not

    DeviceBlock index;   // what `pool` points to
    DeviceBlock results; // of a kernel
    GArray *blocks;      // of DeviceBlock, which hold the slots
} Snapshot;

Snapshot *snapshot_new(const ShadowDevice *device);
void snapshot_free(Snapshot *snapshot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Snapshot, snapshot_free)

// Those below that give false have set the snapshot's `error`.

// Watches the buffers that are the context's or any's. They must last until snapshot_end().
bool snapshot_save(Snapshot *snapshot, const MemoryTable *table, const void *context);

// Notes what the precise build left.
bool snapshot_keep(Snapshot *snapshot);
void snapshot_restore(Snapshot *snapshot);

// Fails if a page has changed that was not saved.
bool snapshot_verify(Snapshot *snapshot);

// Adds how memory differs from what was kept to a BufferTally for each buffer. The array must clear
// what it grows by.
bool snapshot_compare(Snapshot *snapshot, const Tolerance *tolerance, GArray *tallies);

// Gives the buffers the tags of what guarded runs have stored.
bool snapshot_hand_over_tags(Snapshot *snapshot, MemoryTable *table);

// Restores memory, and gives back all but a little of what was allocated.
void snapshot_end(Snapshot *snapshot);

// For the other files of shadow/.

// Restores memory, and frees the slots for another slice of the grid.
bool snapshot_start_over(Snapshot *snapshot);

// After a guarded run: reads what it noted in `ranges`, and restores memory.
bool snapshot_undo_guarded_run(Snapshot *snapshot);

// Saves the rest of the smaller buffers that were written, or with `all` of every buffer.
bool snapshot_widen(Snapshot *snapshot, bool all);

// Makes room for more pages. False, with no error, if there is none.
bool snapshot_grow(Snapshot *snapshot);

// Device memory for results, which lasts until the next call of any of these.
void *snapshot_scratch(Snapshot *snapshot, size_t size);
bool snapshot_copy(Snapshot *snapshot, void *to, const void *from, size_t size);
