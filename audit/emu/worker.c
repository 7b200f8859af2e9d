// The interpreter. It runs each step over a tile of lanes, one input to a lane.
#include "emu/frame.h"
#include "ptx/origin.h"

#include <stdlib.h>

// Operations for one input: about a million times what a math function takes.
enum { STEP_LIMIT = 1 << 25 };

struct EmuWorker {
    const EmuFunction *function;
    Frame **frames;  // by routine
    Visits **visits; // likewise, or NULL
    Memory memory;
    Mode mode;
    int64_t step_limit;
    int64_t steps_left;
    Fault *fault;
    Row sent[MAX_CALL_WORDS];
    _Alignas(CACHE_LINE) uint64_t scratch[TILE_LANES];
    uint64_t arguments[MAX_ARGUMENTS][TILE_LANES]; // of a tile that is not full
};

EmuWorker *emu_worker_new(const EmuFunction *function) {
    EmuWorker *worker = aligned_alloc(CACHE_LINE, sizeof *worker);
    *worker = (EmuWorker){.function = function,
                          .frames = g_new0(Frame *, function->routines->len),
                          .memory.tables = function->tables};
    worker->step_limit = STEP_LIMIT;
    return worker;
}

void emu_worker_allow(EmuWorker *worker, int64_t operations) {
    worker->step_limit = operations;
}

void emu_worker_free(EmuWorker *worker) {
    if (!worker)
        return;
    for (guint r = 0; r < worker->function->routines->len; r++)
        frame_free(worker->frames[r]);
    g_free(worker->frames);
    free(worker);
}

static const char *place_of(const EmuWorker *worker, const PtxInstruction *instruction) {
    g_autofree char *place = describe_place(worker->function->module, instruction);
    return g_intern_string(place);
}

G_GNUC_PRINTF(3, 4) static bool fail(EmuWorker *worker, FaultKind kind, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(worker->fault->detail, sizeof worker->fault->detail, format, arguments);
    va_end(arguments);
    worker->fault->kind = kind;
    return false;
}

static bool must_merge(const Frame *frame, const Step *step) {
    return step->merges && frame->waiting_count;
}

static Row scratch_row(const EmuWorker *worker, bool uniform, bool wide) {
    return (Row){(const char *)worker->scratch, uniform ? 0 : chunk_bytes(wide)};
}

// What is the same in every lane, such as a loop's counter, is computed for one chunk only.
PORTABLE void compute(EmuWorker *worker, Frame *frame, const Step *step, const Lanes *lanes,
                      const Row *a) {
    const Row *b = &frame->slots[step->in[1]].row;
    const Row *c = &frame->slots[step->in[2]].row;
    Slot *out = &frame->slots[step->out];
    bool uniform = !(a->stride | b->stride | c->stride);
    if (step->mode != worker->mode && step->mode != MODE_ANY)
        mode_set(worker->mode = step->mode);
    if (must_merge(frame, step)) {
        Row row = scratch_row(worker, uniform, step->wide);
        step->loop(worker->scratch, a, b, c, uniform ? 0 : lanes->first, uniform ? 1 : lanes->end);
        slot_merge(out, lanes, &row, step->wide);
    } else if (uniform) {
        step->loop(slot_shared_chunk(out, step->wide), a, b, c, 0, 1);
        out->row = (Row){slot_shared_chunk(out, step->wide), 0};
    } else {
        step->loop(out->memory, a, b, c, lanes->first, lanes->end);
        out->row = (Row){out->memory, chunk_bytes(step->wide)};
    }
}

static void assign(EmuWorker *worker, Frame *frame, const Step *step, const Lanes *lanes) {
    Slot *from = &frame->slots[step->in[0]];
    Slot *to = &frame->slots[step->out];
    if (must_merge(frame, step)) {
        slot_merge(to, lanes, &from->row, step->wide);
    } else if (step->takes) {
        Slot taken = *from;
        *from = *to;
        *to = taken;
    } else {
        compute(worker, frame, step, lanes, &from->row);
    }
}

// Only the batch is read where it lies. A callee may send an argument back, and by then the
// caller may have given that argument's slot to another result.
static void receive(EmuWorker *worker, Frame *frame, const Step *step, const Lanes *lanes) {
    const Row *sent = &worker->sent[step->bits];
    if (step->op == OP_ARGUMENT && worker->memory.depth == 1)
        frame->slots[step->out].row = *sent;
    else
        compute(worker, frame, step, lanes, sent);
}

static bool load(EmuWorker *worker, Frame *frame, const Step *step, const Lanes *lanes,
                 Access access) {
    Slot *out = &frame->slots[step->out];
    bool uniform = false;
    uint64_t bits = 0;
    void *target = must_merge(frame, step) ? worker->scratch : (void *)out->memory;
    if (!memory_load(&worker->memory, access, lanes, target, &uniform, &bits))
        return false;
    if (must_merge(frame, step)) {
        Row row = scratch_row(worker, uniform, step->wide);
        if (uniform)
            chunk_fill(worker->scratch, bits, step->wide);
        slot_merge(out, lanes, &row, step->wide);
    } else if (uniform) {
        slot_fill(out, bits, step->wide);
    } else {
        out->row = (Row){out->memory, chunk_bytes(step->wide)};
    }
    return true;
}

// A fault is reported from a run of one lane, so the lowest lane is the one to describe.
static bool access_memory(EmuWorker *worker, Frame *frame, const Step *step, const Lanes *lanes) {
    Access access = {&frame->slots[step->in[0]].row, step->bits, step->bytes};
    if (step->op == OP_LOAD
            ? load(worker, frame, step, lanes, access)
            : memory_store(&worker->memory, access, lanes, &frame->slots[step->in[1]].row))
        return true;
    uint64_t address = row_get(access.base, lanes_lowest(lanes), true) + access.offset;
    g_autofree char *cause =
        memory_explain(&worker->memory, address, access.bytes, step->op == OP_STORE);
    return fail(worker, FAULT_MEMORY, "%s, at %s", cause, place_of(worker, step->source));
}

static bool call(EmuWorker *worker, size_t routine, const Lanes *lanes,
                 const PtxInstruction *source);

static bool run_special(EmuWorker *worker, Frame *frame, const Step *step, const Lanes *lanes) {
    const Row *operand = &frame->slots[step->in[0]].row;
    switch (step->op) {
    case OP_ASSIGN:
        assign(worker, frame, step, lanes);
        return true;
    case OP_ARGUMENT:
    case OP_RESULT:
        receive(worker, frame, step, lanes);
        return true;
    case OP_SEND:
        worker->sent[step->bits] = *operand;
        return true;
    case OP_FRAME:
        slot_fill(&frame->slots[step->out], locals_address(worker->memory.depth - 1), true);
        return true;
    case OP_CALL:
        return call(worker, step->bits, lanes, step->source);
    case OP_TRAP:
        return fail(worker, FAULT_TRAP, "a trap at %s", place_of(worker, step->source));
    case OP_ASSERT:
        return fail(worker, FAULT_ASSERT, "assertion `%s` failed at %s",
                    memory_string(&worker->memory, row_get(operand, lanes_lowest(lanes), true)),
                    place_of(worker, step->source));
    default:
        return access_memory(worker, frame, step, lanes);
    }
}

// Sends the lanes on from block `at`, and returns the next to run, with its lanes.
static int advance(Frame *frame, const CodeBlock *block, int at, Lanes *lanes) {
    int target = block->successors[0];
    if (block->condition >= 0) {
        const Row *predicate = &frame->slots[block->condition].row;
        Mask sides[2];
        int taken = predicate->stride              ? lanes_split(lanes, predicate, sides)
                    : row_get(predicate, 0, false) ? 1
                                                   : 2;
        if (taken == 3) {
            frame_wait(frame, block->successors[0], &sides[0]);
            frame_wait(frame, block->successors[1], &sides[1]);
            return frame_resume(frame, at + 1, lanes);
        }
        target = block->successors[taken - 1];
    }
    if (!frame->waiting_count || target <= at)
        return target;
    frame_wait(frame, target, &lanes->mask);
    return frame_resume(frame, at + 1, lanes);
}

static void count(const Routine *routine, Visits *visits, const Frame *frame, int at,
                  const Lanes *lanes) {
    const CodeBlock *block = &g_array_index(routine->blocks, CodeBlock, at);
    routine_visit(routine, visits, at, lanes);
    Mask sides[2] = {lanes->mask};
    int taken =
        block->condition < 0 ? 1 : lanes_split(lanes, &frame->slots[block->condition].row, sides);
    for (int s = 0; s < 2; s++) {
        Lanes side = taken >> s & 1 ? lanes_of(&sides[s]) : (Lanes){0};
        routine_visit_skipped(routine, visits, at, s, &side);
    }
}

static bool run(EmuWorker *worker, const Routine *routine, Visits *visits, Frame *frame,
                Lanes lanes) {
    for (int at = 0;;) {
        const CodeBlock *block = &g_array_index(routine->blocks, CodeBlock, at);
        for (uint32_t s = block->first; s < block->end; s++) {
            const Step *step = &g_array_index(routine->steps, Step, s);
            if (step->op < OP_LOOP_COUNT)
                compute(worker, frame, step, &lanes, &frame->slots[step->in[0]].row);
            else if (!run_special(worker, frame, step, &lanes))
                return false;
        }
        if (visits)
            count(routine, visits, frame, at, &lanes);
        if (block->successors[0] < 0)
            return true;
        worker->steps_left -= block->end - block->first + 1;
        if (worker->steps_left < 0 && block->loop)
            return fail(worker, FAULT_HANG, "the loop at %s had not ended after %.0f operations",
                        place_of(worker, block->loop), (double)worker->step_limit);
        at = advance(frame, block, at, &lanes);
    }
}

static bool call(EmuWorker *worker, size_t routine, const Lanes *lanes,
                 const PtxInstruction *source) {
    if (worker->memory.depth == MAX_CALL_DEPTH)
        return fail(worker, FAULT_MEMORY, "more than %d nested calls, at %s", MAX_CALL_DEPTH,
                    place_of(worker, source));
    if (worker->steps_left < 0)
        return fail(worker, FAULT_HANG, "the calls at %s had not ended after %.0f operations",
                    place_of(worker, source), (double)worker->step_limit);
    const Routine *code = worker->function->routines->pdata[routine];
    Frame **link = &worker->frames[routine];
    while (*link && (*link)->in_use)
        link = &(*link)->deeper;
    Frame *frame = *link ? *link : (*link = frame_new(code));
    frame->in_use = true;
    worker->memory.stack[worker->memory.depth++] = frame->locals;
    bool returned =
        run(worker, code, worker->visits ? worker->visits[routine] : NULL, frame, *lanes);
    worker->memory.depth--;
    frame->in_use = false;
    if (!returned) {
        memset(frame->has_waiting, 0, code->blocks->len);
        frame->waiting_count = 0;
    }
    return returned;
}

// Loops read whole chunks and merges whole rows, so only a full tile is read where it lies.
static Row argument_row(EmuWorker *worker, int index, const Batch *batch, size_t first,
                        size_t count) {
    size_t width = column_width(worker->function->signature.arguments[index]);
    const char *values = (const char *)batch->columns[index] + first * width;
    bool uniform = memcmp(values, values + width, (count - 1) * width) == 0;
    if (count < TILE_LANES) {
        memcpy(worker->arguments[index], values, count * width);
        values = (const char *)worker->arguments[index];
        if (uniform)
            chunk_fill(worker->arguments[index], worker->arguments[index][0], width == 8);
    }
    return (Row){values, uniform ? 0 : CHUNK_LANES * width};
}

static bool run_tile(EmuWorker *worker, const Batch *batch, size_t first, size_t count,
                     void *results) {
    const Signature *signature = &worker->function->signature;
    for (int a = 0; a < signature->arity; a++)
        worker->sent[a] = argument_row(worker, a, batch, first, count);
    worker->steps_left = worker->step_limit;
    Lanes lanes = lanes_first(count);
    if (!call(worker, 0, &lanes, NULL))
        return false;
    size_t width = column_width(signature->result);
    const Row *row = &worker->sent[0];
    char *out = (char *)results + first * width;
    integer_loops[OP_COPY][width == 8 ? TYPE_U64 : TYPE_U32].run(out, row, row, row, 0,
                                                                 count / CHUNK_LANES);
    for (size_t lane = count - count % CHUNK_LANES; lane < count; lane++)
        column_set(signature->result, out, lane, row_get(row, lane, width == 8));
    return true;
}

// Whether a row faults must not depend on its neighbours, so a tile that does is run row by row.
static bool run_rows(EmuWorker *worker, const Batch *batch, size_t first, size_t count,
                     void *results) {
    for (size_t row = first; row < first + count; row++) {
        worker->fault->row = row;
        if (!run_tile(worker, batch, row, 1, results))
            return false;
    }
    *worker->fault = (Fault){0};
    return true;
}

bool emu_worker_run(EmuWorker *worker, const Batch *batch, void *results, Fault *fault) {
    worker->fault = fault;
    fault->kind = FAULT_NONE;
    mode_set(worker->mode = MODE_NEAREST);
    bool done = true;
    for (size_t first = 0; first < batch->count && done; first += TILE_LANES) {
        size_t count = MIN(batch->count - first, TILE_LANES);
        done = run_tile(worker, batch, first, count, results) ||
               run_rows(worker, batch, first, count, results);
    }
    mode_set(MODE_NEAREST);
    return done;
}

GArray *emu_function_count(const EmuFunction *function, const Batch *batch) {
    g_autoptr(GPtrArray) visits = g_ptr_array_new_with_free_func(g_free);
    PTR_ARRAY_FOR_EACH (Routine, routine, function->routines)
        g_ptr_array_add(visits, g_new0(Visits, routine->blocks->len));
    g_autofree uint64_t *results = g_new(uint64_t, batch->count);
    EmuWorker *worker = emu_worker_new(function);
    worker->visits = (Visits **)visits->pdata;
    Fault fault;
    GArray *counts = emu_worker_run(worker, batch, results, &fault)
                         ? g_array_new(false, false, sizeof(EmuCount))
                         : NULL;
    for (guint r = 0; counts && r < visits->len; r++)
        routine_list_counts(function->routines->pdata[r], visits->pdata[r], counts);
    emu_worker_free(worker);
    return counts;
}
