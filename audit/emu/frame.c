// Makes, copies and merges the frames of calls.
#include "emu/frame.h"

static size_t slot_bytes(const SlotPlan *plan, size_t chunks) {
    return plan->constant ? 0 : (chunks + 1) * chunk_bytes(plan->wide);
}

Frame *frame_new(const Routine *routine, size_t chunks) {
    const SlotPlan *plans = &g_array_index(routine->slots, SlotPlan, 0);
    size_t bytes = 0;
    for (guint s = 0; s < routine->slots->len; s++)
        bytes += slot_bytes(&plans[s], chunks);
    Frame *frame = g_new(Frame, 1);
    *frame = (Frame){
        .routine = routine,
        .chunks = chunks,
        .slots = g_new(Slot, routine->slots->len),
        .waiting = g_new(Lanes, routine->blocks->len),
        .has_waiting = g_malloc0(routine->blocks->len),
        .memory = g_malloc0(bytes + CACHE_LINE),
    };
    char *memory = frame->memory + (-(uintptr_t)frame->memory % CACHE_LINE);
    for (guint s = 0; s < routine->slots->len; s++) {
        size_t stride = chunk_bytes(plans[s].wide);
        frame->slots[s] = plans[s].constant ? (Slot){{plans[s].constant, 0}, NULL}
                                            : (Slot){{memory + stride, stride}, memory + stride};
        memory += slot_bytes(&plans[s], chunks);
    }
    return frame;
}

void frame_free(Frame *frame) {
    if (!frame)
        return;
    frame_free(frame->caller);
    g_free(frame->slots);
    g_free(frame->waiting);
    g_free(frame->has_waiting);
    g_free(frame->memory);
    g_free(frame);
}

void frame_wait(Frame *frame, int block, const Lanes *lanes) {
    if (frame->has_waiting[block]) {
        lanes_add(&frame->waiting[block], lanes);
    } else if (block != frame->routine->exit) {
        frame->waiting[block] = *lanes;
        frame->has_waiting[block] = 1;
        frame->waiting_count++;
    }
}

int frame_resume(Frame *frame, Lanes *lanes) {
    if (!frame->waiting_count)
        return frame->routine->exit;
    int block = frame->at + 1;
    while (!frame->has_waiting[block])
        block++;
    frame->has_waiting[block] = 0;
    frame->waiting_count--;
    *lanes = frame->waiting[block];
    return block;
}

void frame_copy(Frame *frame, const Frame *from) {
    frame->at = from->at;
    frame->step = from->step;
    for (guint s = 0; s < frame->routine->slots->len; s++) {
        Slot *slot = &frame->slots[s];
        const Row *row = &from->slots[s].row;
        bool wide = g_array_index(frame->routine->slots, SlotPlan, s).wide;
        if (slot->memory && row->stride)
            slot->row =
                (Row){memcpy(slot->memory, row->data, frame->chunks * row->stride), row->stride};
        else if (slot->memory)
            slot_fill(slot, row_get(row, 0, wide), wide);
    }
}

void frame_merge(Frame *frame, const Frame *from, const Lanes *lanes) {
    for (guint s = 0; s < frame->routine->slots->len; s++) {
        Slot *slot = &frame->slots[s];
        const Row *row = &from->slots[s].row;
        bool wide = g_array_index(frame->routine->slots, SlotPlan, s).wide;
        if (row->stride || slot->row.stride ||
            row_get(row, 0, wide) != row_get(&slot->row, 0, wide))
            slot_merge(frame, slot, lanes, row, wide);
    }
}

void slot_merge(const Frame *frame, Slot *slot, const Lanes *lanes, const Row *from, bool wide) {
    if (slot->row.data != slot->memory) {
        integer_loops[OP_COPY][wide ? TYPE_U64 : TYPE_U32].run(slot->memory, &slot->row, &slot->row,
                                                               &slot->row, 0, frame->chunks);
        slot->row = (Row){slot->memory, chunk_bytes(wide)};
    }
    lanes_merge(lanes, slot->memory, from, wide);
}
