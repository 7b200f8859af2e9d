// Runs a routine's steps, its jumps and its calls.
#include "emu/tile.h"

#include "ptx/origin.h"

#include <stdlib.h>

Tile *tile_new(const EmuProgram *program, size_t chunks) {
    Tile *tile = memset(aligned_alloc(CACHE_LINE, sizeof *tile), 0, sizeof *tile);
    tile->program = program;
    tile->spare = g_new0(Frame *, program->routines->len);
    tile->memory.device = program->device;
    tile->memory.lanes = chunks * CHUNK_LANES;
    return tile;
}

void tile_free(Tile *tile) {
    frame_free(tile->top);
    for (guint r = 0; r < tile->program->routines->len; r++)
        frame_free(tile->spare[r]);
    for (size_t depth = 0; depth < tile->memory.deepest; depth++)
        g_free(tile->memory.stack[depth].words);
    g_free(tile->spare);
    g_free(tile->stop.message);
    free(tile);
}

bool tile_fail(Tile *tile, EmuStatus status, size_t lane, const PtxInstruction *instruction,
               const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *place = describe_place(tile->program->module, instruction);
    g_free(tile->stop.message);
    tile->stop = (TileStop){status, lane, tile->top->routine->function, instruction,
                            g_strconcat(cause, " at ", place, NULL)};
    return false;
}

bool tile_fail_access(Tile *tile, const Access *access, bool is_store) {
    EmuStatus status;
    g_autofree char *cause = memory_explain(&tile->memory, access, is_store, &status);
    return tile_fail(tile, status, tile->memory.bad_lane, tile_step(tile)->source, "%s,", cause);
}

static Frame *take_frame(Tile *tile, const Routine *routine, Frame *caller) {
    Frame *frame = tile->spare[routine->number];
    if (frame)
        tile->spare[routine->number] = frame->caller;
    else
        frame = frame_new(routine, tile->memory.lanes / CHUNK_LANES);
    frame->caller = caller;
    return frame;
}

// Returns its caller.
static Frame *release_frame(Tile *tile, Frame *frame) {
    Frame *caller = frame->caller;
    if (frame->waiting_count)
        memset(frame->has_waiting, 0, frame->routine->blocks->len);
    frame->waiting_count = 0;
    frame->caller = tile->spare[frame->routine->number];
    tile->spare[frame->routine->number] = frame;
    return caller;
}

void tile_release(Tile *tile, Frame *top) {
    while (top)
        top = release_frame(tile, top);
}

Frame *tile_copy_frames(Tile *tile, const Frame *top) {
    if (!top)
        return NULL;
    Frame *copy = take_frame(tile, top->routine, tile_copy_frames(tile, top->caller));
    frame_copy(copy, top);
    return copy;
}

static size_t open_locals(Memory *memory, const Frame *frame) {
    size_t depth = frame->caller ? open_locals(memory, frame->caller) : 0;
    memory->stack[depth].size = frame->routine->local_bytes;
    return depth + 1;
}

void tile_attach(Tile *tile, Frame *top, const Lanes *lanes) {
    tile->top = top;
    tile->lanes = *lanes;
    tile->memory.depth = open_locals(&tile->memory, top);
}

PORTABLE void go_to(Frame *frame, int block) {
    frame->at = block;
    frame->step = g_array_index(frame->routine->blocks, CodeBlock, block).first;
}

static void enter(Tile *tile, const Routine *routine) {
    Memory *memory = &tile->memory;
    Locals *locals = &memory->stack[memory->depth++];
    memory->deepest = MAX(memory->deepest, memory->depth);
    locals->size = routine->local_bytes;
    if (locals->size > locals->capacity) {
        locals->words = g_realloc(locals->words, locals->size * memory->lanes);
        memset((char *)locals->words + locals->capacity * memory->lanes, 0,
               (locals->size - locals->capacity) * memory->lanes);
        locals->capacity = locals->size;
    }
    tile->top = take_frame(tile, routine, tile->top);
    go_to(tile->top, 0);
}

static void leave(Tile *tile) {
    tile->top = release_frame(tile, tile->top);
    tile->memory.depth--;
}

void tile_start(Tile *tile, const Lanes *lanes) {
    tile_release(tile, g_steal_pointer(&tile->top));
    tile->memory.depth = 0;
    tile->lanes = *lanes;
    enter(tile, tile->program->routines->pdata[0]);
}

void tile_drop_lanes(Tile *tile) {
    while (tile->top && !tile->top->waiting_count)
        leave(tile);
    if (tile->top)
        go_to(tile->top, frame_resume(tile->top, &tile->lanes));
}

PORTABLE bool must_merge(const Frame *frame, const RoutineStep *step) {
    return step->merges && frame->waiting_count;
}

PORTABLE Row scratch_row(const Tile *tile, bool uniform, bool wide) {
    return (Row){(const char *)tile->scratch, uniform ? 0 : chunk_bytes(wide)};
}

// What is the same in every lane, such as a loop's counter, is computed for one chunk only.
PORTABLE void compute(Tile *tile, Frame *frame, const RoutineStep *step, const Row *a, const Row *b,
                      const Row *c) {
    const Lanes *lanes = &tile->lanes;
    Slot *out = &frame->slots[step->out];
    bool uniform = !(a->stride | b->stride | c->stride);
    if (step->mode != tile->mode && step->mode != MODE_ANY)
        mode_set(tile->mode = step->mode);
    if (must_merge(frame, step)) {
        Row row = scratch_row(tile, uniform, step->wide);
        step->loop(tile->scratch, a, b, c, uniform ? 0 : lanes->first, uniform ? 1 : lanes->end);
        slot_merge(frame, out, lanes, &row, step->wide);
    } else if (uniform) {
        step->loop(slot_shared_chunk(out, step->wide), a, b, c, 0, 1);
        out->row = (Row){slot_shared_chunk(out, step->wide), 0};
    } else {
        step->loop(out->memory, a, b, c, lanes->first, lanes->end);
        out->row = (Row){out->memory, chunk_bytes(step->wide)};
    }
}

static void copy(Tile *tile, Frame *frame, const RoutineStep *step, const Row *from) {
    if (must_merge(frame, step))
        slot_merge(frame, &frame->slots[step->out], &tile->lanes, from, step->wide);
    else
        compute(tile, frame, step, from, from, from);
}

void tile_deliver(Tile *tile) {
    Row row = scratch_row(tile, false, tile_step(tile)->wide);
    copy(tile, tile->top, tile_step(tile), &row);
}

static void give_all(Tile *tile, Frame *frame, const RoutineStep *step, uint64_t bits) {
    Row row = scratch_row(tile, true, step->wide);
    chunk_fill(tile->scratch, bits, step->wide);
    copy(tile, frame, step, &row);
}

static void assign(Tile *tile, Frame *frame, const RoutineStep *step) {
    Slot *from = &frame->slots[step->in[0]];
    Slot taken = *from;
    if (step->takes && !must_merge(frame, step)) {
        *from = frame->slots[step->out];
        frame->slots[step->out] = taken;
    } else {
        copy(tile, frame, step, &taken.row);
    }
}

PORTABLE Access access_of(const Frame *frame, const RoutineStep *step) {
    return (Access){&frame->slots[step->in[0]].row, &frame->slots[step->in[1]].row, step->bits,
                    step->access};
}

PORTABLE bool load(Tile *tile, Frame *frame, const RoutineStep *step) {
    Access access = access_of(frame, step);
    Slot *out = &frame->slots[step->out];
    bool merges = must_merge(frame, step);
    char *whole = merges ? (char *)tile->scratch : out->memory;
    char *shared = merges ? whole : slot_shared_chunk(out, step->wide);
    LoadResult result = memory_load(&tile->memory, &access, &tile->lanes, whole, shared);
    if (result == LOAD_FAILED)
        return tile_fail_access(tile, &access, false);
    bool uniform = result == LOAD_UNIFORM;
    if (merges) {
        Row row = scratch_row(tile, uniform, step->wide);
        slot_merge(frame, out, &tile->lanes, &row, step->wide);
    } else {
        out->row.data = uniform ? shared : whole;
        out->row.stride = uniform ? 0 : chunk_bytes(step->wide);
    }
    return true;
}

// Lanes that call through a pointer all have the same one.
static bool call(Tile *tile, const RoutineStep *step, uint64_t pointer) {
    const GPtrArray *routines = tile->program->routines;
    size_t lane = lanes_lowest(&tile->lanes);
    size_t number = step->bits;
    if (!number)
        while (++number < routines->len && ((Routine *)routines->pdata[number])->address != pointer)
            continue;
    if (number == routines->len)
        return tile_fail(tile, LAUNCH_OUT_OF_BOUNDS, lane, step->source,
                         "a call through a pointer to no function of that type,");
    if (tile->memory.depth == MAX_CALL_DEPTH)
        return tile_fail(tile, LAUNCH_OUT_OF_BOUNDS, lane, step->source,
                         "more than %d nested calls,", MAX_CALL_DEPTH);
    tile->top->step++;
    enter(tile, routines->pdata[number]);
    return true;
}

static bool stop(Tile *tile, const RoutineStep *step, uint64_t operand) {
    size_t lane = lanes_lowest(&tile->lanes);
    if (step->op == OP_TRAP)
        return tile_fail(tile, LAUNCH_TRAP, lane, step->source, "a trap");
    if (step->op == OP_ASSERT) {
        g_autofree char *text = memory_string(&tile->memory, operand, lane);
        return tile_fail(tile, LAUNCH_ASSERT, lane, step->source, "assertion `%s` failed", text);
    }
    tile_fail(tile, LAUNCH_NOT_MODELLED, lane, step->source, "-");
    g_free(tile->stop.message);
    tile->stop.message = g_strdup(g_quark_to_string((GQuark)step->bits));
    return false;
}

PORTABLE bool run_special(Tile *tile, Frame *frame, const RoutineStep *step) {
    const Row *operand = &frame->slots[step->in[0]].row;
    switch (step->op) {
    case OP_ASSIGN:
        assign(tile, frame, step);
        return true;
    case OP_ARGUMENT:
    case OP_RESULT:
        // Only a sweep's batch is read where it lies. A callee may send an argument back, and by
        // then the caller may have given that argument's slot to another result.
        if (step->op == OP_ARGUMENT && !frame->caller)
            frame->slots[step->out].row = tile->sent[step->bits];
        else
            copy(tile, frame, step, &tile->sent[step->bits]);
        return true;
    case OP_SEND:
        tile->sent[step->bits] = *operand;
        return true;
    case OP_SPECIAL:
        frame->slots[step->out].row = tile->specials[step->bits];
        return true;
    case OP_FRAME:
        give_all(tile, frame, step, window_address(WINDOW_LOCAL, tile->memory.depth - 1));
        return true;
    case OP_FIRST:
        give_all(tile, frame, step, row_get(operand, lanes_lowest(&tile->lanes), true));
        return true;
    case OP_LOAD:
        return load(tile, frame, step);
    case OP_STORE: {
        Access access = access_of(frame, step);
        if (!memory_store(&tile->memory, &access, &tile->lanes, &frame->slots[step->in[2]].row))
            return tile_fail_access(tile, &access, true);
        if (tile->memory.has_raced && !tile->race)
            tile->race = step->source;
        return true;
    }
    case OP_CALL:
        return call(tile, step,
                    step->bits ? 0 : row_get(operand, lanes_lowest(&tile->lanes), true));
    default:
        return stop(tile, step,
                    row_get(operand, lanes_lowest(&tile->lanes), step->op == OP_ASSERT));
    }
}

// Sends the lanes on from the frame's block, and returns the next to run, with its lanes.
PORTABLE int advance(Tile *tile, Frame *frame, const CodeBlock *block) {
    int side = 0;
    if (block->condition >= 0) {
        const Row *predicate = &frame->slots[block->condition].row;
        Lanes sides[2];
        if (predicate->stride)
            lanes_split(&tile->lanes, predicate, sides);
        side = predicate->stride ? !sides[0].end : !row_get(predicate, 0, false);
        if (predicate->stride && sides[0].end && sides[1].end) {
            for (int s = 0; s < 2; s++) {
                if (tile->visits)
                    routine_visit_skipped(frame->routine, tile->visits, frame->at, s, &sides[s]);
                frame_wait(frame, block->successors[s], &sides[s]);
            }
            return frame_resume(frame, &tile->lanes);
        }
    }
    if (tile->visits)
        routine_visit_skipped(frame->routine, tile->visits, frame->at, side, &tile->lanes);
    int target = block->successors[side];
    if (!frame->waiting_count || target <= frame->at)
        return target;
    frame_wait(frame, target, &tile->lanes);
    return frame_resume(frame, &tile->lanes);
}

// Runs the innermost frame until it returns or calls, which both give RUN_ENDED.
static TileOutcome run_frame(Tile *tile, Frame *frame) {
    const RoutineStep *steps = &g_array_index(frame->routine->steps, RoutineStep, 0);
    const Slot *slots = frame->slots;
    for (;;) {
        const CodeBlock *block = &g_array_index(frame->routine->blocks, CodeBlock, frame->at);
        for (uint32_t s = frame->step, end = block->end; s < end; s++) {
            const RoutineStep *step = &steps[s];
            if (step->op < OP_LOOP_COUNT) {
                compute(tile, frame, step, &slots[step->in[0]].row, &slots[step->in[1]].row,
                        &slots[step->in[2]].row);
                continue;
            }
            frame->step = s;
            if (step->op >= OP_FIRST_OF_THREADS)
                return RUN_ASKS;
            if (!run_special(tile, frame, step))
                return RUN_STOPPED;
            if (step->op == OP_CALL) {
                tile->pause = step->source;
                return tile->steps_left < 0 ? RUN_PAUSED : RUN_ENDED;
            }
        }
        if (tile->visits)
            routine_visit(frame->routine, tile->visits, frame->at, &tile->lanes);
        if (block->successors[0] < 0) {
            leave(tile);
            return RUN_ENDED;
        }
        tile->steps_left -= block->end - block->first + 1;
        go_to(frame, advance(tile, frame, block));
        if (tile->steps_left < 0 && block->loop) {
            tile->pause = block->loop;
            return RUN_PAUSED;
        }
    }
}

TileOutcome tile_run(Tile *tile) {
    TileOutcome result = RUN_ENDED;
    while (tile->top && result == RUN_ENDED) {
        for (size_t s = 0; s < SPREADS; s++)
            tile->memory.spreads[s].is_known = false;
        result = run_frame(tile, tile->top);
    }
    return result;
}
