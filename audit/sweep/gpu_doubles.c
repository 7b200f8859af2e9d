#include "sweep/gpu_doubles.h"

#include "core/embedded.h"
#include "reference/pair_tier.h"
#include "sweep/gpu_backend.h"
#include "sweep/triage_host.h"

extern const Embedded doubles_image;

G_STATIC_ASSERT((int)TRIAGE_BUILDS == (int)MAX_BUILDS);

enum {
    SLOTS = 3, // the GPU works on two tiles while the host takes the doubts of a third
    MOST_ROWS = 1 << 22,
    ROWS_PER_BLOCK = TRIAGE_BLOCK * TRIAGE_ROWS_PER_THREAD,
    STAGING_BYTES = 4 << 20,
    FEW_DOUBTS = 1024,
};

// What one tile in flight has to itself.
typedef struct {
    cudaStream_t stream;
    DoubleTile tile;
} TileSlot;

struct Triage {
    cudaLibrary_t module;
    cudaKernel_t make_inputs;
    cudaKernel_t sum_digests;
    cudaKernel_t triage;
    TileSlot slots[SLOTS];
    char *memory;
    size_t size;
    uint64_t *staging; // pinned, for what comes back
    size_t staged_rows;
    TriageHost *host;
};

static PairCall call_of(const Sweep *sweep) {
    return sweep->oracle.exact ? reference_pair_call(sweep->oracle.exact) : (PairCall){0};
}

bool triage_can_judge(const Sweep *sweep) {
    const Domain *domain = sweep->domain;
    const Oracle *oracle = &sweep->oracle;
    // Ties go to the lowest bits of the first argument that varies, which has to be the lead.
    for (int a = 0; a < domain->lead; a++)
        if (axis_is_free(&domain->axes[axis_root(domain->axes, a)]))
            return false;
    return domain->signature.result == TYPE_F64 &&
           domain->signature.arguments[domain->lead] == TYPE_F64 && oracle->budget.one_in == 0 &&
           (oracle->build ? runner_result_type(oracle->build) == TYPE_F64
                          : !oracle->exact || call_of(sweep).function != FUNCTION_NONE);
}

static size_t tile_rows(const Sweep *sweep) {
    size_t most = MOST_ROWS >> (sweep->domain->signature.arity + 2 * sweep_runner_count(sweep)) / 8;
    return (MIN(sweep->count, most) / ROWS_PER_BLOCK + (sweep->count < most)) * ROWS_PER_BLOCK;
}

static size_t triaged_size(int builds) {
    return offsetof(Triaged, builds) + sizeof(TriagedBuild) * (size_t)builds;
}

static void *take(const Triage *triage, size_t *used, size_t bytes) {
    void *start = *used < triage->size ? triage->memory + *used : NULL;
    *used += (bytes / 256 + 1) * 256;
    return start;
}

// Sets each slot's tile for the sweep, and gives the memory that this takes.
static size_t lay_out(Triage *triage, const Sweep *sweep) {
    size_t used = 0;
    size_t column = tile_rows(sweep) * sizeof(uint64_t);
    DoubleTile tile = {.builds = sweep->swept_count,
                       .has_yardstick = sweep->oracle.build != NULL,
                       .call = call_of(sweep)};
    tile.tables = take(triage, &used, sizeof(PairTables));
    tile.domain = take(triage, &used, sizeof(Domain));
    tile.triaged = take(triage, &used, triaged_size(tile.builds));
    for (int b = 0; b < tile.builds; b++)
        tile.criteria[b] = sweep->swept[b].criteria;
    for (int s = 0; s < SLOTS; s++) {
        for (int a = 0; a < sweep->domain->signature.arity; a++)
            tile.inputs.columns[a] = take(triage, &used, column);
        for (int b = 0; b < sweep_runner_count(sweep); b++)
            tile.results[b] = take(triage, &used, column);
        tile.open = take(triage, &used, tile_rows(sweep) / CHAR_BIT);
        tile.doubt_count = take(triage, &used, sizeof *tile.doubt_count);
        tile.doubts = take(triage, &used, column * (size_t)(1 + sweep_runner_count(sweep)));
        triage->slots[s].tile = tile;
    }
    return used;
}

static bool launch_tile(const Triage *triage, const Sweep *sweep, TileSlot *slot, GError **error) {
    DoubleTile *tile = &slot->tile;
    unsigned blocks = (unsigned)(tile->inputs.count + ROWS_PER_BLOCK - 1) / ROWS_PER_BLOCK;
    struct ma_tile columns = {.count = (unsigned)tile->inputs.count};
    for (int a = 0; a < MAX_ARGUMENTS; a++)
        columns.arguments[a].values = tile->inputs.columns[a];
    bool sound =
        CUDA_CALL(error, cudaMemsetAsync, tile->doubt_count, 0, sizeof *tile->doubt_count,
                  slot->stream) &&
        device_launch(triage->make_inputs, blocks, TRIAGE_BLOCK, tile, slot->stream, error);
    for (int b = 0; sound && b < sweep_runner_count(sweep); b++) {
        columns.results = (void *)tile->results[b];
        sound = gpu_evaluate_tile(sweep_runner(sweep, b), &columns, slot->stream, error);
    }
    sound = sound && device_launch(triage->sum_digests, blocks * (unsigned)tile->builds,
                                   TRIAGE_BLOCK, tile, slot->stream, error);
    for (int pass = 0; sound && oracle_is_set(&sweep->oracle) && pass < 2; pass++) {
        tile->is_second = pass;
        sound = device_launch(triage->triage, blocks, TRIAGE_BLOCK, tile, slot->stream, error);
    }
    return sound;
}

static bool fetch(void *to, const void *from, size_t bytes, cudaStream_t stream, GError **error) {
    return CUDA_CALL(error, cudaMemcpyAsync, to, from, bytes, cudaMemcpyDeviceToHost, stream) &&
           CUDA_CALL(error, cudaStreamSynchronize, stream);
}

// Judges the staged rows from `first` on.
static void judge_staged(Triage *triage, const Sweep *sweep, size_t first) {
    size_t words = 1 + (size_t)sweep_runner_count(sweep);
    triage_host_judge(triage->host, sweep, triage->staging + first * words,
                      triage->staged_rows - first);
    triage->staged_rows = first;
}

// This thread judges a few doubts while the GPU works. More of them gather over many tiles, since
// waking the host's other threads can take longer than a tile.
static bool finish_tile(Triage *triage, const Sweep *sweep, const TileSlot *slot, GError **error) {
    uint32_t count = 0;
    if (!fetch(&count, slot->tile.doubt_count, sizeof count, slot->stream, error))
        return false;
    size_t words = 1 + (size_t)sweep_runner_count(sweep);
    size_t room = STAGING_BYTES / (words * sizeof(uint64_t));
    for (size_t done = 0, part; done < count; done += part) {
        part = MIN(room - triage->staged_rows, count - done);
        if (!fetch(triage->staging + triage->staged_rows * words, slot->tile.doubts + done * words,
                   part * words * sizeof(uint64_t), slot->stream, error))
            return false;
        triage->staged_rows += part;
        if (triage->staged_rows == room)
            judge_staged(triage, sweep, 0);
        else if (count <= FEW_DOUBTS)
            judge_staged(triage, sweep, triage->staged_rows - part);
    }
    progress_advance(&sweep->progress, slot->tile.inputs.count);
    return true;
}

G_STATIC_ASSERT(sizeof(TriagedBuild) <= STAGING_BYTES);

static bool add_counts(const Triage *triage, const Sweep *sweep, GError **error) {
    const TileSlot *slot = &triage->slots[0];
    const Triaged *triaged = slot->tile.triaged;
    if (!fetch(triage->staging, triaged->inputs, sizeof triaged->inputs, slot->stream, error))
        return false;
    g_autofree uint64_t *inputs = g_memdup2(triage->staging, sizeof triaged->inputs);
    for (int b = 0; b < sweep->swept_count; b++) {
        if (!fetch(triage->staging, &triaged->builds[b], sizeof(TriagedBuild), slot->stream, error))
            return false;
        triage_host_add_counts(sweep, b, inputs, (const TriagedBuild *)triage->staging);
    }
    return true;
}

bool triage_sweep(Triage *triage, const Sweep *sweep, GError **error) {
    lay_out(triage, sweep);
    triage->staged_rows = 0;
    const DoubleTile *common = &triage->slots[0].tile;
    bool sound = CUDA_CALL(error, cudaMemcpy, (void *)common->domain, sweep->domain, sizeof(Domain),
                           cudaMemcpyHostToDevice) &&
                 CUDA_CALL(error, cudaMemset, common->triaged, 0, triaged_size(common->builds));
    uint64_t rows = tile_rows(sweep);
    uint64_t tiles = (sweep->count + rows - 1) / rows;
    for (uint64_t t = 0; sound && t < tiles + SLOTS; t++) {
        TileSlot *slot = &triage->slots[t % SLOTS];
        sound = t < SLOTS || finish_tile(triage, sweep, slot, error);
        slot->tile.first_index = sweep->first + t * rows;
        slot->tile.inputs.count = t < tiles ? MIN(rows, sweep->count - t * rows) : 0;
        sound = sound && (t >= tiles || launch_tile(triage, sweep, slot, error));
    }
    judge_staged(triage, sweep, 0);
    return sound && add_counts(triage, sweep, error);
}

static bool open_triage(Triage *triage, GError **error) {
    triage->host = triage_host_new();
    bool sound = device_load(doubles_image.data, &triage->module, error) &&
                 device_kernel(triage->module, "make_inputs", &triage->make_inputs, error) &&
                 device_kernel(triage->module, "sum_digests", &triage->sum_digests, error) &&
                 device_kernel(triage->module, "triage", &triage->triage, error) &&
                 CUDA_CALL(error, cudaMallocHost, (void **)&triage->staging, STAGING_BYTES);
    for (int s = 0; sound && s < SLOTS; s++)
        sound = CUDA_CALL(error, cudaStreamCreate, &triage->slots[s].stream);
    return sound;
}

// The first launches and the host's first threads cost milliseconds. A few inputs pay for that.
static bool warm_up(Triage *triage, const Sweep *sweep, GError **error) {
    Sweep brief = *sweep;
    g_autofree Tally *scratch = tally_new(&sweep->domain->signature, sweep->domain->lead);
    for (int b = 0; b < brief.swept_count; b++)
        brief.swept[b].tally = scratch;
    brief.count = MIN(brief.count, ROWS_PER_BLOCK);
    brief.progress = (Progress){0};
    brief.censuses = NULL;
    return triage_sweep(triage, &brief, error);
}

bool triage_prepare(Triage **kept, const Sweep *sweep, GError **error) {
    if (!*kept && !open_triage(*kept = g_new0(Triage, 1), error)) {
        g_clear_pointer(kept, triage_free);
        return false;
    }
    Triage *triage = *kept;
    size_t size = lay_out(triage, sweep);
    if (size <= triage->size)
        return true;
    cudaFree(g_steal_pointer(&triage->memory));
    triage->size = 0;
    if (!CUDA_CALL(error, cudaMalloc, (void **)&triage->memory, size))
        return false;
    triage->size = size;
    // The tables come first in every layout.
    return CUDA_CALL(error, cudaMemcpy, triage->memory, pair_tables(), sizeof(PairTables),
                     cudaMemcpyHostToDevice) &&
           warm_up(triage, sweep, error);
}

void triage_free(Triage *triage) {
    for (int s = 0; s < SLOTS && triage->slots[s].stream; s++)
        cudaStreamDestroy(triage->slots[s].stream);
    cudaFree(triage->memory);
    cudaFreeHost(triage->staging);
    if (triage->module)
        cudaLibraryUnload(triage->module);
    g_free(triage->host);
    g_free(triage);
}
