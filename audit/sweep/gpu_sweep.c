// Sweeps on the GPU: builds fill tiles of results, the judge reads them, and tallies come back.
#include "sweep/gpu_backend.h"

// Consecutive inputs of one piece, judged by one launch.
typedef struct {
    uint64_t first_index;
    uint32_t count;
} Run;

typedef struct {
    cudaKernel_t oracle; // NULL where the judge needs no stored estimates
    cudaKernel_t judge;
} Kernels;

// A sweep of at most JUDGE_BUILDS swept builds.
typedef struct {
    const Sweep *sweep;
    const Workspace *workspace;
    Kernels kernels;
    JudgeTile tile;
} Pass;

static GpuBackend *gpu_of(const Sweep *sweep) {
    return (GpuBackend *)sweep->swept[0].runner->backend;
}

bool gpu_evaluate_tile(const Runner *runner, struct ma_tile *tile, cudaStream_t stream,
                       GError **error) {
    const GpuCode *code = runner->code;
    unsigned rows_per_block = MA_BLOCK * MA_PACKS_PER_THREAD * MA_PACK;
    tile->component = (unsigned)runner->build->subject->signature.component;
    return device_launch(code->evaluate, (tile->count + rows_per_block - 1) / rows_per_block,
                         MA_BLOCK, tile, stream, error);
}

bool gpu_can_judge(const Sweep *sweep) {
    Type result = sweep->domain->signature.result;
    return type_is_float(result) && result != TYPE_F64 &&
           (!sweep->oracle.exact || reference_program(sweep->oracle.exact));
}

static bool is_made_of_runs(const Domain *domain) {
    return domain_has_runs(domain) && domain->exhaustive;
}

static const char *inlining_judge_name(const Sweep *sweep) {
    if (!sweep->oracle.exact || !is_made_of_runs(sweep->domain) || sweep->domain->lead != 0)
        return NULL;
    switch (reference_program(sweep->oracle.exact)->function) {
#define INLINED_NAME(function)                                                                     \
    case FUNCTION_##function:                                                                      \
        return "judge_run_" #function;
        INLINED_REFERENCES(INLINED_NAME)
    default:
        return NULL;
    }
}

static const char *judge_name(const Sweep *sweep) {
    if (!is_made_of_runs(sweep->domain))
        return "judge_scattered";
    if (!oracle_is_set(&sweep->oracle))
        return "digest_run";
    return inlining_judge_name(sweep) ? inlining_judge_name(sweep) : "judge_run_stored";
}

static const char *oracle_name(const Sweep *sweep) {
    if (!oracle_is_set(&sweep->oracle) || inlining_judge_name(sweep))
        return NULL;
    if (sweep->oracle.build)
        return "estimate_by_build";
    bool is_call = reference_program(sweep->oracle.exact)->function != FUNCTION_NONE;
    return is_call ? "estimate_by_function" : "estimate_by_program";
}

static bool find_kernel(cudaLibrary_t module, const char *name, cudaKernel_t *kernel,
                        GError **error) {
    *kernel = NULL;
    return !name || (device_kernel(module, name, kernel, error) && device_prepare(*kernel, error));
}

static bool find_kernels(const Sweep *sweep, Kernels *kernels, GError **error) {
    const Workspace *workspace = gpu_of(sweep)->workspace;
    return find_kernel(workspace->judge, judge_name(sweep), &kernels->judge, error) &&
           find_kernel(workspace->oracle, oracle_name(sweep), &kernels->oracle, error);
}

static bool launch_over_tile(const Pass *pass, cudaKernel_t kernel, int stream, GError **error) {
    unsigned rows_per_block =
        JUDGE_BLOCK *
        (kernel == pass->kernels.oracle ? ESTIMATE_ROWS_PER_THREAD : JUDGE_ROWS_PER_THREAD);
    return device_launch(kernel, (pass->tile.count + rows_per_block - 1) / rows_per_block,
                         JUDGE_BLOCK, &pass->tile, pass->workspace->streams[stream], error);
}

static bool evaluate_and_judge(Pass *pass, struct ma_tile *inputs, int stream, GError **error) {
    const Sweep *sweep = pass->sweep;
    const Workspace *workspace = pass->workspace;
    inputs->count = pass->tile.count;
    for (int b = 0; b < JUDGE_BUILDS; b++) {
        inputs->results = workspace->results[stream][MIN(b, sweep->swept_count - 1)];
        pass->tile.results[b] = inputs->results;
        if (b < sweep->swept_count &&
            !gpu_evaluate_tile(sweep->swept[b].runner, inputs, workspace->streams[stream], error))
            return false;
    }
    if (sweep->oracle.build) {
        pass->tile.oracle_results = inputs->results = workspace->oracle_results[stream];
        if (!gpu_evaluate_tile(sweep->oracle.build, inputs, workspace->streams[stream], error))
            return false;
    }
    pass->tile.estimates = pass->kernels.oracle ? workspace->estimates[stream] : NULL;
    return (!pass->kernels.oracle || launch_over_tile(pass, pass->kernels.oracle, stream, error)) &&
           launch_over_tile(pass, pass->kernels.judge, stream, error);
}

// Waits for the GPU, and empties its queue.
static bool count_doubts(const Pass *pass, uint64_t *count, GError **error) {
    return CUDA_CALL(error, cudaDeviceSynchronize, ) &&
           CUDA_CALL(error, cudaMemcpy, count, &pass->workspace->doubts->count, sizeof *count,
                     cudaMemcpyDeviceToHost) &&
           CUDA_CALL(error, cudaMemset, &pass->workspace->doubts->count, 0, sizeof *count);
}

// Feeds the host one build's entries of the queue.
typedef struct {
    const Domain *domain;
    const uint64_t *entries;
    const uint64_t *end;
    uint64_t build;
} DoubtReader;

static bool next_doubts(void *context, size_t rows, Batch *batch, GError **error G_GNUC_UNUSED) {
    DoubtReader *reader = context;
    for (batch->count = 0; batch->count < rows && reader->entries < reader->end;
         reader->entries++) {
        if (*reader->entries % JUDGE_BUILDS != reader->build)
            continue;
        Input input = domain_input(reader->domain, *reader->entries / JUDGE_BUILDS);
        batch_set(&reader->domain->signature, batch, batch->count++, &input);
    }
    return true;
}

static bool settle_doubts(const Pass *pass, uint64_t count, GError **error) {
    g_autofree uint64_t *entries = g_new(uint64_t, count);
    if (count > 0 && !CUDA_CALL(error, cudaMemcpy, entries, pass->workspace->doubts->entries,
                                count * sizeof *entries, cudaMemcpyDeviceToHost))
        return false;
    for (int b = 0; count > 0 && b < pass->sweep->swept_count; b++) {
        Sweep single = {.domain = pass->sweep->domain,
                        .oracle = pass->sweep->oracle,
                        .swept_count = 1,
                        .swept = {pass->sweep->swept[b]}};
        DoubtReader reader = {single.domain, entries, entries + count, (uint64_t)b};
        Tally *tally = pass->sweep->swept[b].tally;
        uint64_t digest = tally->digest; // it has these results already
        if (!sweep_feed(&single, (Feed){next_doubts, &reader, count}, error))
            return false;
        tally->digest = digest;
    }
    return true;
}

static GArray *cut_runs(const Sweep *sweep, uint64_t longest) {
    GArray *runs = g_array_new(FALSE, FALSE, sizeof(Run));
    for (uint64_t index = sweep->first, end = sweep->first + sweep->count; index < end;) {
        const Piece *piece = &sweep->domain->pieces[piece_at(sweep->domain, index)];
        uint64_t stop = MIN(MIN(end, piece->first_index + piece->count), index + longest);
        Run run = {index, (uint32_t)(stop - index)};
        g_array_append_val(runs, run);
        index = stop;
    }
    return runs;
}

static bool launch_run(Pass *pass, const Run *run, guint number, GError **error) {
    const Domain *domain = pass->sweep->domain;
    Input first = domain_input(domain, run->first_index);
    JudgeTile *tile = &pass->tile;
    tile->first_index = run->first_index;
    tile->count = run->count;
    tile->first_bits = (uint32_t)first.bits[domain->lead];
    tile->runs = pass->workspace->runs + number * JUDGE_BUILDS;
    struct ma_tile inputs = {0};
    for (int a = 0; a < domain->signature.arity; a++) {
        const Axis *axis = &domain->axes[a];
        unsigned varies = axis_root(domain->axes, a) == domain->lead;
        inputs.arguments[a] = (struct ma_column){NULL, first.bits[a], varies};
        tile->fixed_subnormal |= !varies && bits_are_subnormal(axis->type, first.bits[a]);
        tile->lead_arguments |= varies << a;
        tile->fixed_arguments[a] = value_of(axis->type, first.bits[a]);
    }
    Input last = domain_input(domain, run->first_index + run->count - 1);
    for (int b = 0; b < JUDGE_BUILDS; b++)
        tile->screens[b] = screen_between(&domain->signature, &tile->criteria[b], &first, &last);
    return evaluate_and_judge(pass, &inputs, (int)(number % STREAM_COUNT), error);
}

// If the queue overflowed, a run with doubts cannot tell which inputs they were: the host redoes
// it.
static bool add_run(const Sweep *sweep, const Run *run, const RunTally *tallies, bool overflowed,
                    GError **error) {
    if (overflowed && (tallies[0].counts[MARK_UNSETTLED] || tallies[1].counts[MARK_UNSETTLED])) {
        Sweep again = *sweep;
        again.first = run->first_index;
        again.count = run->count;
        return sweep_on_host(&again, error);
    }
    Input member = domain_input(sweep->domain, run->first_index);
    for (int b = 0; b < sweep->swept_count; b++)
        tally_add_run(sweep->swept[b].tally, sweep->domain, &member,
                      run->count - tallies[b].counts[MARK_UNSETTLED], &tallies[b]);
    progress_advance(&sweep->progress, run->count);
    return true;
}

static bool sweep_runs(Pass *pass, GError **error) {
    g_autoptr(GArray) runs =
        cut_runs(pass->sweep, pass->kernels.oracle ? SHORT_TILE_ROWS : TILE_ROWS);
    size_t bytes = sizeof(RunTally) * runs->len * JUDGE_BUILDS;
    g_autofree RunTally *tallies = g_malloc(bytes);
    bool sound = CUDA_CALL(error, cudaMemset, pass->workspace->runs, 0, bytes);
    for (guint r = 0; sound && r < runs->len; r++)
        sound = launch_run(pass, &g_array_index(runs, Run, r), r, error);
    uint64_t doubts = 0;
    sound =
        sound && count_doubts(pass, &doubts, error) &&
        CUDA_CALL(error, cudaMemcpy, tallies, pass->workspace->runs, bytes, cudaMemcpyDeviceToHost);
    bool overflowed = doubts > DOUBT_CAPACITY;
    for (guint r = 0; sound && r < runs->len; r++)
        sound = add_run(pass->sweep, &g_array_index(runs, Run, r), &tallies[r * JUDGE_BUILDS],
                        overflowed, error);
    return sound && (overflowed || settle_doubts(pass, doubts, error));
}

static bool judge_scattered_tiles(Pass *pass, GError **error) {
    const Sweep *sweep = pass->sweep;
    struct ma_tile inputs = {0};
    for (int a = 0; a < sweep->domain->signature.arity; a++)
        inputs.arguments[a].values = pass->tile.inputs.columns[a];
    cudaKernel_t make_inputs = NULL;
    bool sound = device_kernel(pass->workspace->judge, "make_inputs", &make_inputs, error);
    for (uint64_t done = 0; sound && done < sweep->count; done += SHORT_TILE_ROWS) {
        pass->tile.first_index = sweep->first + done;
        pass->tile.count = (uint32_t)MIN(SHORT_TILE_ROWS, sweep->count - done);
        uint64_t doubts = 0;
        sound = launch_over_tile(pass, make_inputs, 0, error) &&
                evaluate_and_judge(pass, &inputs, 0, error) && count_doubts(pass, &doubts, error) &&
                settle_doubts(pass, doubts, error);
        progress_advance(&sweep->progress, pass->tile.count);
    }
    return sound;
}

static bool sweep_scattered(Pass *pass, GError **error) {
    const Sweep *sweep = pass->sweep;
    const Domain *domain = sweep->domain;
    g_autofree Tally *copy = tally_new(&domain->signature, domain->lead);
    size_t size = tally_size(copy);
    size_t column = SHORT_TILE_ROWS * sizeof(uint64_t);
    size_t columns = column * (size_t)domain->signature.arity;
    char *memory = NULL;
    bool sound = CUDA_CALL(error, cudaMalloc, (void **)&memory, columns + size * JUDGE_BUILDS) &&
                 CUDA_CALL(error, cudaMemcpy, pass->workspace->domain, domain, sizeof *domain,
                           cudaMemcpyHostToDevice);
    for (int a = 0; sound && a < domain->signature.arity; a++)
        pass->tile.inputs.columns[a] = memory + column * (size_t)a;
    for (int b = 0; sound && b < sweep->swept_count; b++) {
        pass->tile.tallies[b] = (Tally *)(memory + columns + size * (size_t)b);
        sound =
            CUDA_CALL(error, cudaMemcpy, pass->tile.tallies[b], copy, size, cudaMemcpyHostToDevice);
    }
    sound = sound && judge_scattered_tiles(pass, error);
    for (int b = 0; sound && b < sweep->swept_count; b++) {
        sound =
            CUDA_CALL(error, cudaMemcpy, copy, pass->tile.tallies[b], size, cudaMemcpyDeviceToHost);
        tally_merge(sweep->swept[b].tally, copy);
    }
    cudaFree(memory);
    return sound;
}

static bool sweep_pass(const Sweep *sweep, GError **error) {
    const Workspace *workspace = gpu_of(sweep)->workspace;
    Pass pass = {.sweep = sweep,
                 .workspace = workspace,
                 .tile = {.builds = sweep->swept_count,
                          .doubts = workspace->doubts,
                          .domain = workspace->domain}};
    for (int b = 0; b < JUDGE_BUILDS; b++)
        pass.tile.criteria[b] = sweep->swept[MIN(b, sweep->swept_count - 1)].criteria;
    if (sweep->oracle.build)
        pass.tile.oracle_type = runner_result_type(sweep->oracle.build);
    if (sweep->oracle.exact) {
        pass.tile.program = workspace->program;
        if (!CUDA_CALL(error, cudaMemcpy, workspace->program,
                       reference_program(sweep->oracle.exact), sizeof(Program),
                       cudaMemcpyHostToDevice))
            return false;
    }
    uint64_t stale = 0;
    return find_kernels(sweep, &pass.kernels, error) && count_doubts(&pass, &stale, error) &&
           (is_made_of_runs(sweep->domain) ? sweep_runs : sweep_scattered)(&pass, error);
}

bool gpu_sweep(const Sweep *sweep, GError **error) {
    for (int first = 0; first < sweep->swept_count; first += JUDGE_BUILDS) {
        Sweep part = *sweep;
        part.swept_count = MIN(JUDGE_BUILDS, sweep->swept_count - first);
        memcpy(part.swept, &sweep->swept[first], sizeof(SweptBuild) * (size_t)part.swept_count);
        if (first > 0) // progress counts each input once
            part.progress = (Progress){0};
        if (!sweep_pass(&part, error))
            return false;
    }
    return true;
}

// The first launch and the first lane each cost milliseconds of start-up. One input pays for that.
static bool warm_up(const Sweep *sweep, GError **error) {
    const Domain *domain = sweep->domain;
    Sweep brief = {
        .domain = domain, .count = 1, .oracle = sweep->oracle, .swept_count = sweep->swept_count};
    g_autofree Tally *scratch = tally_new(&domain->signature, domain->lead);
    for (int b = 0; b < sweep->swept_count; b++)
        brief.swept[b] = (SweptBuild){.runner = sweep->swept[b].runner,
                                      .criteria = sweep->swept[b].criteria,
                                      .tally = scratch};
    brief.first = sweep->first;
    return sweep->count == 0 || (gpu_sweep(&brief, error) && sweep_on_host(&brief, error));
}

bool gpu_prepare(const Sweep *sweep, GError **error) {
    GpuBackend *gpu = gpu_of(sweep);
    if (gpu->workspace)
        return find_kernels(sweep, &(Kernels){0}, error);
    gpu->workspace = workspace_new(error);
    return gpu->workspace && warm_up(sweep, error);
}
