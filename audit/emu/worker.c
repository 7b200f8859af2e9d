// The interpreter. It runs each step over a tile of lanes, one input to a lane.
#include "emu/frame.h"

#include <stdlib.h>

// Operations for one input: about a million times what a math function takes.
enum { STEP_LIMIT = 1 << 25 };

struct EmuWorker {
    const EmuFunction *function;
    Frame **frames; // by routine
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
        step->kernel(worker->scratch, a, b, c, uniform ? 0 : lanes->first,
                     uniform ? 1 : lanes->end);
        slot_merge(out, lanes, &row, step->wide);
    } else if (uniform) {
        step->kernel(slot_shared_chunk(out, step->wide), a, b, c, 0, 1);
        out->row = (Row){slot_shared_chunk(out, step->wide), 0};
    } else {
        step->kernel(out->memory, a, b, c, lanes->first, lanes->end);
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
    return fail(worker, FAULT_MEMORY, "%s, at %s", cause, step->place);
}

static bool call(EmuWorker *worker, size_t routine, const Lanes *lanes, const char *place);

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
        return call(worker, step->bits, lanes, step->place);
    case OP_TRAP:
        return fail(worker, FAULT_TRAP, "a trap at %s", step->place);
    case OP_ASSERT:
        return fail(worker, FAULT_ASSERT, "assertion `%s` failed at %s",
                    memory_string(&worker->memory, row_get(operand, lanes_lowest(lanes), true)),
                    step->place);
    default:
        return access_memory(worker, frame, step, lanes);
    }
}

// Sends the lanes on from stretch `at`, and returns the next to run, with its lanes.
static int advance(Frame *frame, const Stretch *stretch, int at, Lanes *lanes) {
    int target = stretch->successors[0];
    if (stretch->condition >= 0) {
        const Row *predicate = &frame->slots[stretch->condition].row;
        Mask sides[2];
        int taken = predicate->stride              ? lanes_split(lanes, predicate, sides)
                    : row_get(predicate, 0, false) ? 1
                                                   : 2;
        if (taken == 3) {
            frame_wait(frame, stretch->successors[0], &sides[0]);
            frame_wait(frame, stretch->successors[1], &sides[1]);
            return frame_resume(frame, at + 1, lanes);
        }
        target = stretch->successors[taken - 1];
    }
    if (!frame->waiting_count || target <= at)
        return target;
    frame_wait(frame, target, &lanes->mask);
    return frame_resume(frame, at + 1, lanes);
}

static bool run(EmuWorker *worker, const Routine *routine, Frame *frame, Lanes lanes) {
    for (int at = 0;;) {
        const Stretch *stretch = &g_array_index(routine->stretches, Stretch, at);
        for (uint32_t s = stretch->first; s < stretch->end; s++) {
            const Step *step = &g_array_index(routine->steps, Step, s);
            if (step->op < OP_KERNEL_COUNT)
                compute(worker, frame, step, &lanes, &frame->slots[step->in[0]].row);
            else if (!run_special(worker, frame, step, &lanes))
                return false;
        }
        if (stretch->successors[0] < 0)
            return true;
        worker->steps_left -= stretch->end - stretch->first + 1;
        if (worker->steps_left < 0 && stretch->place)
            return fail(worker, FAULT_HANG, "the loop at %s had not ended after %.0f operations",
                        stretch->place, (double)worker->step_limit);
        at = advance(frame, stretch, at, &lanes);
    }
}

static bool call(EmuWorker *worker, size_t routine, const Lanes *lanes, const char *place) {
    if (worker->memory.depth == MAX_CALL_DEPTH)
        return fail(worker, FAULT_MEMORY, "more than %d nested calls, at %s", MAX_CALL_DEPTH,
                    place);
    if (worker->steps_left < 0)
        return fail(worker, FAULT_HANG, "the calls at %s had not ended after %.0f operations",
                    place, (double)worker->step_limit);
    const Routine *code = worker->function->routines->pdata[routine];
    Frame **link = &worker->frames[routine];
    while (*link && (*link)->in_use)
        link = &(*link)->deeper;
    Frame *frame = *link ? *link : (*link = frame_new(code));
    frame->in_use = true;
    worker->memory.stack[worker->memory.depth++] = frame->locals;
    bool returned = run(worker, code, frame, *lanes);
    worker->memory.depth--;
    frame->in_use = false;
    if (!returned) {
        memset(frame->has_waiting, 0, code->stretches->len);
        frame->waiting_count = 0;
    }
    return returned;
}

// Kernels read whole chunks and merges whole rows, so only a full tile is read where it lies.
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
    if (!call(worker, 0, &lanes, ""))
        return false;
    size_t width = column_width(signature->result);
    const Row *row = &worker->sent[0];
    char *out = (char *)results + first * width;
    integer_kernels[OP_COPY][width == 8 ? TYPE_U64 : TYPE_U32].run(out, row, row, row, 0,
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
