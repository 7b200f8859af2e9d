#include "emu/frame.h"

#include <stdlib.h>

static size_t slot_bytes(const SlotPlan *plan) {
    return plan->constant ? 0 : (TILE_CHUNKS + 1) * chunk_bytes(plan->wide);
}

Frame *frame_new(const Routine *routine) {
    const SlotPlan *plans = &g_array_index(routine->slots, SlotPlan, 0);
    size_t bytes = 0;
    for (guint s = 0; s < routine->slots->len; s++)
        bytes += slot_bytes(&plans[s]);
    Frame *frame = g_new(Frame, 1);
    *frame = (Frame){
        .slots = g_new(Slot, routine->slots->len),
        .locals = {g_malloc0(routine->local_bytes * TILE_LANES), routine->local_bytes},
        .waiting = g_new(Mask, routine->blocks->len),
        .has_waiting = g_malloc0(routine->blocks->len),
        .memory = g_malloc0(bytes + CACHE_LINE),
    };
    char *memory = frame->memory + (-(uintptr_t)frame->memory % CACHE_LINE);
    for (guint s = 0; s < routine->slots->len; s++) {
        frame->slots[s] = (Slot){{plans[s].constant ? plans[s].constant : memory, 0}, memory};
        if (!plans[s].constant)
            frame->slots[s].row.stride = chunk_bytes(plans[s].wide);
        memory += slot_bytes(&plans[s]);
    }
    return frame;
}

void frame_free(Frame *frame) {
    if (!frame)
        return;
    frame_free(frame->deeper);
    g_free(frame->slots);
    g_free(frame->locals.words);
    g_free(frame->waiting);
    g_free(frame->has_waiting);
    g_free(frame->memory);
    g_free(frame);
}

void frame_wait(Frame *frame, int block, const Mask *mask) {
    Mask *waiting = &frame->waiting[block];
    if (frame->has_waiting[block]) {
        for (size_t chunk = 0; chunk < TILE_CHUNKS; chunk++)
            waiting->chunks[chunk] |= mask->chunks[chunk];
        return;
    }
    *waiting = *mask;
    frame->has_waiting[block] = 1;
    frame->waiting_count++;
}

int frame_resume(Frame *frame, int from, Lanes *lanes) {
    while (!frame->has_waiting[from])
        from++;
    frame->has_waiting[from] = 0;
    frame->waiting_count--;
    *lanes = lanes_of(&frame->waiting[from]);
    return from;
}

void slot_fill(Slot *slot, uint64_t bits, bool wide) {
    chunk_fill(slot_shared_chunk(slot, wide), bits, wide);
    slot->row = (Row){slot_shared_chunk(slot, wide), 0};
}

void slot_merge(Slot *slot, const Lanes *lanes, const Row *from, bool wide) {
    if (slot->row.data != slot->memory) {
        integer_loops[OP_COPY][wide ? TYPE_U64 : TYPE_U32].run(slot->memory, &slot->row, &slot->row,
                                                               &slot->row, 0, TILE_CHUNKS);
        slot->row = (Row){slot->memory, chunk_bytes(wide)};
    }
    lanes_merge(lanes, slot->memory, from, wide);
}
