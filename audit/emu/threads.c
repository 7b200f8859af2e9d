// Schedules the threads of a block. They run as one tile while they can. Lanes that must wait for
// others, at a barrier, a shuffle or a lock, are set aside as a strand with a copy of their frames,
// and strands that meet at one place become one again.
#include "emu/block.h"

#include <stdlib.h>

typedef struct {
    Frame *top;
    Lanes lanes;
    bool waits; // at its step, for other threads; otherwise it only gave way
    int group;
} Strand;

static Strand *strand_at(const Block *block, guint index) {
    return &g_array_index(block->strands, Strand, index);
}

static bool has_waiting(const Frame *frame) {
    return frame && (frame->waiting_count || has_waiting(frame->caller));
}

static bool is_alone(const Block *block) {
    return !block->strands->len && !has_waiting(block->tile->top);
}

// All that have not exited.
static Lanes living_lanes(const Block *block) {
    Lanes lanes = block->tile->top ? block->tile->lanes : (Lanes){0};
    for (const Frame *frame = block->tile->top; frame; frame = frame->caller) {
        for (size_t b = (size_t)frame->at, left = frame->waiting_count; left; b++) {
            if (frame->has_waiting[b])
                lanes_add(&lanes, &frame->waiting[b]);
            left -= (size_t)frame->has_waiting[b];
        }
    }
    for (guint s = 0; s < block->strands->len; s++)
        lanes_add(&lanes, &strand_at(block, s)->lanes);
    return lanes;
}

static bool at_same_place(const Frame *a, const Frame *b) {
    if (!a || !b)
        return a == b;
    return a->routine == b->routine && a->at == b->at && a->step == b->step &&
           at_same_place(a->caller, b->caller);
}

static void add_strand(Block *block, Strand strand) {
    for (guint s = 0; s < block->strands->len; s++) {
        Strand *other = strand_at(block, s);
        if (other->waits != strand.waits || other->group != strand.group ||
            !at_same_place(other->top, strand.top))
            continue;
        for (Frame *to = other->top, *from = strand.top; to; to = to->caller, from = from->caller)
            frame_merge(to, from, &strand.lanes);
        lanes_add(&other->lanes, &strand.lanes);
        tile_release(block->tile, strand.top);
        return;
    }
    g_array_append_val(block->strands, strand);
}

static void set_aside(Block *block, bool waits) {
    Tile *tile = block->tile;
    Frame *top =
        has_waiting(tile->top) ? tile_copy_frames(tile, tile->top) : g_steal_pointer(&tile->top);
    add_strand(block, (Strand){top, tile->lanes, waits, block->group});
    tile_drop_lanes(tile);
}

static bool stores_in(const Routine *routine, uint32_t first, uint32_t end) {
    for (uint32_t s = first; s < end; s++) {
        Op op = g_array_index(routine->steps, RoutineStep, s).op;
        if (op == OP_STORE || op == OP_ATOMIC)
            return true;
    }
    return false;
}

// A thread that returns early counts as having arrived. One that goes round the barrier to a store
// that follows it is a fault, unless a loop brings it back.
static void note_bypassing(Block *block, const Frame *frame) {
    enum { FOLLOWS = 1, LEADS_TO_STORE = 2 };
    const CodeBlock *blocks = &g_array_index(frame->routine->blocks, CodeBlock, 0);
    int count = (int)frame->routine->blocks->len;
    g_autofree uint8_t *marks = g_malloc0((size_t)count);
    marks[frame->at] = FOLLOWS;
    for (int b = frame->at; b < count; b++)
        for (int s = 0; s < 2; s++)
            if (blocks[b].successors[s] > b)
                marks[blocks[b].successors[s]] |= marks[b];
    for (int b = count - 1; b > frame->at; b--) {
        if (marks[b] && stores_in(frame->routine, blocks[b].first, blocks[b].end))
            marks[b] |= LEADS_TO_STORE;
        for (int s = 0; s < 2; s++)
            if (blocks[b].successors[s] > b)
                marks[b] |= marks[blocks[b].successors[s]] & LEADS_TO_STORE;
        if (frame->has_waiting[b] && marks[b] & LEADS_TO_STORE) {
            lanes_add(&block->bypassing, &frame->waiting[b]);
            block->bypassed = tile_step(block->tile)->source;
        }
    }
}

static void release_if_complete(Block *block, size_t number, const Lanes *living) {
    Barrier *barrier = &block->barriers[number];
    uint32_t threads = 0;
    bool are_all_here = true;
    for (size_t chunk = living->first; chunk < living->end; chunk++)
        are_all_here &= !(living->chunks[chunk] & ~barrier->arrived.chunks[chunk]);
    for (size_t chunk = barrier->arrived.first; chunk < barrier->arrived.end; chunk++)
        if (barrier->arrived.chunks[chunk] &&
            !(living->chunks[chunk] & ~barrier->arrived.chunks[chunk]))
            threads += CHUNK_LANES;
    if (!are_all_here && !(barrier->expected && threads >= barrier->expected))
        return;
    for (size_t chunk = barrier->arrived.first; chunk < barrier->arrived.end; chunk++)
        if (barrier->arrived.chunks[chunk])
            block->sums[chunk] = barrier->sum;
    lanes_remove(&block->blocked, &barrier->waiting);
    *barrier = (Barrier){0};
    block->open_barriers &= ~(1U << number);
}

static bool arrive(Block *block) {
    Tile *tile = block->tile;
    const RoutineStep *step = tile_step(tile);
    Lanes living = living_lanes(block);
    Lanes counted[2];
    lanes_split(&tile->lanes, frame_operand(tile->top, 2), counted);
    lanes_remove(&block->bypassing, &tile->lanes);
    for (size_t chunk = tile->lanes.first; chunk < tile->lanes.end; chunk++) {
        Lanes warp = {.first = chunk, .end = chunk + 1};
        if (!(warp.chunks[chunk] = tile->lanes.chunks[chunk]))
            continue;
        size_t lane = lanes_lowest(&warp);
        size_t number = row_get(frame_operand(tile->top, 0), lane, false) % BARRIERS;
        Barrier *barrier = &block->barriers[number];
        if (step->bits == BARRIER_ALIGNED && barrier->aligned && barrier->aligned != step->source)
            return tile_fail(tile, LAUNCH_BARRIER, lane, barrier->aligned,
                             "this thread waits at another barrier, and never reaches the one");
        if (step->bits == BARRIER_ALIGNED)
            barrier->aligned = step->source;
        barrier->expected = (uint32_t)row_get(frame_operand(tile->top, 1), lane, false);
        barrier->sum += (uint32_t)__builtin_popcount(counted[0].chunks[chunk]);
        block->open_barriers |= 1U << number;
        lanes_add(&barrier->arrived, &warp);
        if (step->bits != BARRIER_ARRIVE) {
            lanes_add(&barrier->waiting, &warp);
            lanes_add(&block->blocked, &warp);
        }
        if (barrier->expected)
            release_if_complete(block, number, &living);
    }
    for (const Frame *frame = tile->top; frame && step->bits == BARRIER_ALIGNED;
         frame = frame->caller)
        if (frame->waiting_count)
            note_bypassing(block, frame);
    return true;
}

// Those of the lanes at a warp's step whose partners are all among `present`, or have exited.
static Lanes with_all_partners(const Frame *top, const Lanes *lanes, const Lanes *present,
                               const Lanes *living) {
    Lanes ready = *lanes;
    for (size_t chunk = lanes->first; chunk < lanes->end; chunk++) {
        uint32_t absent = living->chunks[chunk] & ~present->chunks[chunk];
        for (size_t lane = 0; lane < CHUNK_LANES && absent; lane++)
            if (row_get(frame_operand(top, 0), chunk * CHUNK_LANES + lane, false) & absent)
                ready.chunks[chunk] &= ~lane_bit(lane);
    }
    lanes_trim(&ready);
    return ready;
}

static bool waits_at(const Strand *strand, Op op) {
    return strand->waits && frame_step(strand->top)->op == op;
}

static Lanes ready_lanes(const Block *block, const Strand *strand, const Lanes *living) {
    Lanes lanes = strand->lanes;
    if (waits_at(strand, OP_BARRIER))
        lanes_remove(&lanes, &block->blocked);
    if (!strand->waits || waits_at(strand, OP_BARRIER))
        return lanes;
    return with_all_partners(strand->top, &lanes, &lanes, living);
}

// Lanes may meet at different instructions of one kind, as in the two arms of an `if`. Those that
// have met finish the step, and stay in their strands.
static void meet_across_strands(Block *block, Op op, const Lanes *living) {
    Lanes present = {0};
    Row operands[NODE_INPUTS];
    for (int i = 0; i < NODE_INPUTS; i++)
        operands[i] = (Row){(const char *)block->answers[i], chunk_bytes(false)};
    for (guint s = 0; s < block->strands->len; s++) {
        const Strand *strand = strand_at(block, s);
        if (!waits_at(strand, op))
            continue;
        lanes_add(&present, &strand->lanes);
        for (int i = 0; i < NODE_INPUTS; i++)
            lanes_merge(&strand->lanes, block->answers[i], frame_operand(strand->top, i), false);
    }
    for (guint s = 0, count = block->strands->len; s < count && present.end; s++) {
        Strand *strand = strand_at(block, s);
        Lanes ready = waits_at(strand, op)
                          ? with_all_partners(strand->top, &strand->lanes, &present, living)
                          : (Lanes){0};
        if (!ready.end)
            continue;
        Strand rest = *strand;
        lanes_remove(&rest.lanes, &ready);
        rest.top = rest.lanes.end ? tile_copy_frames(block->tile, strand->top) : NULL;
        tile_attach(block->tile, strand->top, &ready);
        run_warp_step_among(block, operands, &present);
        *strand = (Strand){g_steal_pointer(&block->tile->top), ready, false, strand->group};
        strand->top->step++;
        if (rest.top)
            g_array_append_val(block->strands, rest);
    }
}

// Goes on with some lanes of a strand, which finish the step that they waited at.
static void take_up(Block *block, guint index, Lanes lanes) {
    Strand strand = *strand_at(block, index);
    lanes_remove(&strand_at(block, index)->lanes, &lanes);
    if (strand_at(block, index)->lanes.end)
        strand.top = tile_copy_frames(block->tile, strand.top);
    else
        g_array_remove_index(block->strands, index);
    block->group = strand.group;
    tile_attach(block->tile, strand.top, &lanes);
    if (strand.waits) {
        run_warp_step(block);
        strand.top->step++;
    }
}

// Every strand waits for another. A GPU lets a warp's step go on without lanes that its mask names
// wrongly.
static bool break_deadlock(Block *block) {
    for (guint s = 0; s < block->strands->len; s++) {
        if (waits_at(strand_at(block, s), OP_BARRIER))
            continue;
        block_caveat(block, frame_step(strand_at(block, s)->top)->source,
                     "a warp-wide operation names threads that do not reach it, which CUDA leaves "
                     "undefined");
        take_up(block, s, strand_at(block, s)->lanes);
        return true;
    }
    const PtxInstruction *barrier = frame_step(strand_at(block, 0)->top)->source;
    size_t lane = lanes_lowest(&strand_at(block, block->strands->len - 1)->lanes);
    take_up(block, 0, strand_at(block, 0)->lanes);
    return tile_fail(block->tile, LAUNCH_BARRIER, lane, barrier,
                     "not all threads reach the barrier");
}

static bool take_next_strand(Block *block) {
    Lanes living = living_lanes(block);
    Lanes gone = block->bypassing;
    if (gone.end)
        lanes_remove(&gone, &living);
    if (gone.end) {
        take_up(block, 0, strand_at(block, 0)->lanes);
        return tile_fail(block->tile, LAUNCH_BARRIER, lanes_lowest(&gone), block->bypassed,
                         "this thread goes on without reaching the barrier");
    }
    for (uint32_t open = block->open_barriers; open; open &= open - 1)
        release_if_complete(block, (size_t)__builtin_ctz(open), &living);
    for (Op op = OP_WARP_SYNC; op <= OP_BALLOT; op++)
        meet_across_strands(block, op, &living);
    for (guint s = 0; s < block->strands->len; s++) {
        Lanes ready = ready_lanes(block, strand_at(block, s), &living);
        if (ready.end) {
            take_up(block, s, ready);
            return true;
        }
    }
    return break_deadlock(block);
}

static bool partners_are_here(const Block *block) {
    const Tile *tile = block->tile;
    if (is_alone(block))
        return true;
    Lanes living = living_lanes(block);
    Lanes ready = with_all_partners(tile->top, &tile->lanes, &tile->lanes, &living);
    return memcmp(ready.chunks, tile->lanes.chunks, sizeof ready.chunks) == 0;
}

static bool touches_global_memory(const Tile *tile) {
    const Row *bases = frame_operand(tile->top, 0);
    if (!bases->stride)
        return !(row_get(bases, 0, true) >> WINDOW_SHIFT);
    FOR_EACH_LANE(lane, &tile->lanes)
    if (!(row_get(bases, lane, true) >> WINDOW_SHIFT))
        return true;
    return false;
}

// Runs the step that the tile has left to us, or sets its lanes aside.
static bool answer(Block *block) {
    Tile *tile = block->tile;
    const RoutineStep *step = tile_step(tile);
    bool waits = false;
    bool reads = false;
    switch (step->op) {
    case OP_EXIT:
        tile_drop_lanes(tile);
        return true;
    case OP_SERVICE:
        if (!run_service(block))
            return false;
        break;
    case OP_VOLATILE:
        if (!block->host->has_turn && touches_global_memory(tile))
            host_take_turn(block->host);
        reads = step->bits && watchdog_sees_spin(block, step);
        break;
    case OP_ATOMIC:
        reads = step->is_wanted && watchdog_sees_spin(block, step);
        if (!run_atomic(block))
            return false;
        reads = reads &&
                (block->watch.stores == tile->memory.stores || block->watch.repeats >= 1 << 16);
        break;
    case OP_BARRIER:
        if (is_alone(block) && !step->is_wanted && !block->open_barriers &&
            step->bits == BARRIER_ALIGNED)
            break;
        if (!arrive(block))
            return false;
        waits = step->bits != BARRIER_ARRIVE;
        break;
    default:
        waits = step->op != OP_ACTIVE && !partners_are_here(block);
        if (!waits)
            run_warp_step(block);
    }
    tile->top->step += !waits;
    if (waits || (reads && !is_alone(block)))
        set_aside(block, waits);
    return true;
}

static void drop_strands(Block *block) {
    for (guint s = 0; s < block->strands->len; s++)
        tile_release(block->tile, strand_at(block, s)->top);
    g_array_set_size(block->strands, 0);
}

Block *block_new(const EmuProgram *program, size_t chunks) {
    Block *block = memset(aligned_alloc(CACHE_LINE, sizeof *block), 0, offsetof(Block, specials));
    block->tile = tile_new(program, chunks);
    block->strands = g_array_new(false, false, sizeof(Strand));
    return block;
}

void block_free(gpointer data) {
    Block *block = data;
    drop_strands(block);
    g_array_unref(block->strands);
    tile_free(block->tile);
    g_free(block->shared);
    free(block);
}

void block_start(Block *block, const Lanes *lanes) {
    Tile *tile = block->tile;
    const Grid *grid = block->host->grid;
    drop_strands(block);
    if (block->open_barriers)
        memset(block->barriers, 0, sizeof block->barriers);
    block->open_barriers = 0;
    block->blocked = block->bypassing = (Lanes){0};
    block->group = 0;
    watchdog_start(block);
    tile_start(tile, lanes);
    // In the other order the upper warps run ahead of the lower, which shows a missing barrier.
    if (grid->launch->reversed && grid->kernel->uses_shared && lanes->end > 1) {
        Lanes lower = lanes_range(0, lanes->end / 2 * CHUNK_LANES);
        add_strand(block, (Strand){tile_copy_frames(tile, tile->top), lower, false, 1});
        lanes_remove(&tile->lanes, &lower);
    }
}

BlockResult block_run(Block *block) {
    enum { REPEATS_BEFORE_GIVING_WAY = 32 };
    Tile *tile = block->tile;
    block->watch.repeats = 0;
    while (tile->top || block->strands->len) {
        if (!tile->top && !take_next_strand(block))
            return BLOCK_STOPPED;
        TileOutcome result = tile_run(tile);
        if (result == RUN_PAUSED)
            result = watchdog_check(block);
        if (result == RUN_STOPPED || (result == RUN_ASKS && !answer(block)))
            return BLOCK_STOPPED;
        if (block->watch.repeats > REPEATS_BEFORE_GIVING_WAY && block->watch.is_global &&
            block->host->grid->kernel->may_wait)
            return BLOCK_WAITS;
    }
    return BLOCK_DONE;
}
