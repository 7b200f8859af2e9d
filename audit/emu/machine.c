// Loads a device function, and runs it over a batch of inputs, one to a lane.
#include "emu/tile.h"
#include "ptx/origin.h"

// Operations for one input: about a million times what a math function takes.
enum { STEP_LIMIT = 1 << 25 };

struct EmuFunction {
    char *text;
    PtxModule *module;
    EmuMemory *tables;
    Signature signature;
    EmuProgram program;
    char *caveat;
};

struct EmuWorker {
    const EmuFunction *function;
    Tile *tile;
    int64_t step_limit;
    uint64_t arguments[MAX_ARGUMENTS][USUAL_LANES]; // of a tile that is not full
};

static bool matches(const PtxFunction *function, const Signature *signature) {
    size_t result_bytes = (size_t)((signature->component + 1) * type_bits(signature->result) / 8);
    if (function->is_kernel || function->parameter_count != signature->arity ||
        function->result_count != 1 || variable_bytes(function->results) < result_bytes)
        return false;
    for (int a = 0; a < signature->arity; a++)
        if ((variable_bytes(&function->parameters[a]) + 3) / 4 * 4 !=
            column_width(signature->arguments[a]))
            return false;
    return true;
}

static PtxFunction *find_entry(const PtxModule *module, const char *name,
                               const Signature *signature, GError **error) {
    PtxFunction *function = ptx_find_function(module, name);
    if (!mode_is_available())
        fail_measure(error, "the emulator needs an x86-64 processor; use --backend gpu");
    else if (!function || !function->body_text)
        fail_measure(error, "the PTX does not define the function %s", name);
    else if (!matches(function, signature))
        fail_measure(error, "the parameters of %s in the PTX are not those of its signature", name);
    else
        return function;
    return NULL;
}

EmuFunction *emu_function_load(const char *ptx, const char *name, const Signature *signature,
                               EmuOptions options, GError **error) {
    EmuFunction *loaded = g_new(EmuFunction, 1);
    *loaded =
        (EmuFunction){.signature = *signature, .text = g_strdup(ptx), .tables = emu_memory_new()};
    loaded->module = ptx_module_read(loaded->text, error);
    PtxFunction *entry = loaded->module ? find_entry(loaded->module, name, signature, error) : NULL;
    g_autoptr(GHashTable) addresses = g_hash_table_new(NULL, NULL);
    Linker linker = {loaded->module, options, .device = loaded->tables, .addresses = addresses};
    bool compiled = entry && program_compile(&loaded->program, &linker, entry, signature, error);
    loaded->caveat = linker.caveat;
    if (!compiled)
        g_clear_pointer(&loaded, emu_function_free);
    return loaded;
}

void emu_function_free(EmuFunction *function) {
    if (!function)
        return;
    g_clear_pointer(&function->program.routines, g_ptr_array_unref);
    ptx_module_free(function->module);
    g_free(function->text);
    emu_memory_free(function->tables);
    g_free(function->caveat);
    g_free(function);
}

const char *emu_function_caveat(const EmuFunction *function) {
    return function->caveat;
}

EmuWorker *emu_worker_new(const EmuFunction *function) {
    EmuWorker *worker = g_new0(EmuWorker, 1);
    worker->function = function;
    worker->tile = tile_new(&function->program, USUAL_LANES / CHUNK_LANES);
    worker->step_limit = STEP_LIMIT;
    return worker;
}

void emu_worker_allow(EmuWorker *worker, int64_t operations) {
    worker->step_limit = operations;
}

void emu_worker_free(EmuWorker *worker) {
    if (worker)
        tile_free(worker->tile);
    g_free(worker);
}

// Loops read whole chunks and merges whole rows, so only a full tile is read where it lies.
static Row argument_row(EmuWorker *worker, int index, const Batch *batch, size_t first,
                        size_t count) {
    size_t width = column_width(worker->function->signature.arguments[index]);
    const char *values = (const char *)batch->columns[index] + first * width;
    bool uniform = memcmp(values, values + width, (count - 1) * width) == 0;
    if (count < USUAL_LANES) {
        memcpy(worker->arguments[index], values, count * width);
        values = (const char *)worker->arguments[index];
        if (uniform)
            chunk_fill(worker->arguments[index], worker->arguments[index][0], width == 8);
    }
    return (Row){values, uniform ? 0 : CHUNK_LANES * width};
}

static TileOutcome run_tile(EmuWorker *worker, const Batch *batch, size_t first, size_t count,
                            void *results) {
    const Signature *signature = &worker->function->signature;
    Tile *tile = worker->tile;
    for (int a = 0; a < signature->arity; a++)
        tile->sent[a] = argument_row(worker, a, batch, first, count);
    tile->steps_left = worker->step_limit;
    Lanes lanes = lanes_range(0, count);
    tile_start(tile, &lanes);
    TileOutcome result = tile_run(tile);
    if (result != RUN_ENDED)
        return result;
    size_t width = column_width(signature->result);
    const Row *row = &tile->sent[0];
    char *out = (char *)results + first * width;
    integer_loops[OP_COPY][width == 8 ? TYPE_U64 : TYPE_U32].run(out, row, row, row, 0,
                                                                 count / CHUNK_LANES);
    for (size_t lane = count - count % CHUNK_LANES; lane < count; lane++)
        column_set(signature->result, out, lane, row_get(row, lane, width == 8));
    return RUN_ENDED;
}

static Fault fault_at(const EmuWorker *worker, TileOutcome result, size_t row) {
    const Tile *tile = worker->tile;
    Fault fault = {result == RUN_PAUSED                 ? FAULT_HANG
                   : tile->stop.status == LAUNCH_TRAP   ? FAULT_TRAP
                   : tile->stop.status == LAUNCH_ASSERT ? FAULT_ASSERT
                                                        : FAULT_MEMORY,
                   .row = row};
    g_autofree char *place = describe_place(worker->function->module, tile->pause);
    if (result == RUN_PAUSED)
        g_snprintf(fault.detail, sizeof fault.detail,
                   "the %s at %s had not ended after %.0f operations",
                   tile->top->caller && !tile->top->at ? "calls" : "loop", place,
                   (double)worker->step_limit);
    else
        g_strlcpy(fault.detail, tile->stop.message, sizeof fault.detail);
    return fault;
}

bool emu_worker_run(EmuWorker *worker, const Batch *batch, void *results, Fault *fault) {
    *fault = (Fault){0};
    mode_set(worker->tile->mode = MODE_NEAREST);
    for (size_t first = 0; first < batch->count && !fault->kind; first += USUAL_LANES) {
        size_t count = MIN(batch->count - first, USUAL_LANES);
        if (run_tile(worker, batch, first, count, results) == RUN_ENDED)
            continue;
        // Whether a row faults must not depend on its neighbours, so they are run one by one.
        for (size_t row = first; row < first + count && !fault->kind; row++) {
            TileOutcome result = run_tile(worker, batch, row, 1, results);
            if (result != RUN_ENDED)
                *fault = fault_at(worker, result, row);
        }
    }
    mode_set(MODE_NEAREST);
    return !fault->kind;
}

GArray *emu_function_count(const EmuFunction *function, const Batch *batch) {
    g_autofree Visits *visits = g_new0(Visits, function->program.blocks);
    g_autofree uint64_t *results = g_new(uint64_t, batch->count);
    EmuWorker *worker = emu_worker_new(function);
    worker->tile->visits = visits;
    Fault fault;
    bool returned = emu_worker_run(worker, batch, results, &fault);
    emu_worker_free(worker);
    return returned ? program_counts(&function->program, visits) : NULL;
}
