// What one call of a routine works in: its values, its place, and the lanes that wait in it.
#pragma once

#include "emu/routine.h"

typedef struct {
    Row row;      // where the value is: in this memory, in a constant or in the batch
    char *memory; // a whole row; the chunk before it is for a value that all lanes share
} Slot;

typedef struct Frame {
    const Routine *routine;
    struct Frame *caller;
    Slot *slots;
    size_t chunks; // of a row
    int at;        // the block, and in it the step, that runs next
    uint32_t step;
    Lanes *waiting;    // at each block
    char *has_waiting; // 1 where there are any
    size_t waiting_count;
    char *memory;
} Frame;

Frame *frame_new(const Routine *routine, size_t chunks);
void frame_free(Frame *frame); // and its callers

// Threads that reach the end of a kernel are gone, and do not wait there.
void frame_wait(Frame *frame, int block, const Lanes *lanes);

// Takes the lanes of the first block after the present one that has any.
int frame_resume(Frame *frame, Lanes *lanes);

// Gives `frame` the values and the place of another of the same routine, or only some lanes'
// values.
void frame_copy(Frame *frame, const Frame *from);
void frame_merge(Frame *frame, const Frame *from, const Lanes *lanes);

PORTABLE char *slot_shared_chunk(const Slot *slot, bool wide) {
    return slot->memory - chunk_bytes(wide);
}

PORTABLE void slot_fill(Slot *slot, uint64_t bits, bool wide) {
    chunk_fill(slot_shared_chunk(slot, wide), bits, wide);
    slot->row = (Row){slot_shared_chunk(slot, wide), 0};
}

// Sets the running lanes, and keeps the others.
void slot_merge(const Frame *frame, Slot *slot, const Lanes *lanes, const Row *from, bool wide);
