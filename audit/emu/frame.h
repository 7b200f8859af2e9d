// What one call of a routine works in.
#pragma once

#include "emu/memory.h"
#include "emu/routine.h"

typedef struct {
    Row row;      // where the value is: in this memory, in a constant or in the batch
    char *memory; // a whole row, then one chunk for a value that all lanes share
} Slot;

typedef struct Frame {
    Slot *slots;
    Locals locals;
    Mask *waiting;     // the lanes at each block
    char *has_waiting; // 1 where there are any
    size_t waiting_count;
    bool in_use;
    struct Frame *deeper; // for recursion
    char *memory;
} Frame;

Frame *frame_new(const Routine *routine);
void frame_free(Frame *frame);

void frame_wait(Frame *frame, int block, const Mask *mask);

// Takes the lanes of the first block that has any. None is before `from`.
int frame_resume(Frame *frame, int from, Lanes *lanes);

PORTABLE char *slot_shared_chunk(const Slot *slot, bool wide) {
    return slot->memory + TILE_CHUNKS * chunk_bytes(wide);
}

void slot_fill(Slot *slot, uint64_t bits, bool wide);

// Sets the running lanes, and keeps the others.
void slot_merge(Slot *slot, const Lanes *lanes, const Row *from, bool wide);
