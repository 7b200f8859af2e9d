// Sweeps on the GPU: chooses the judge, and hands what it leaves in doubt to the host.
#include "sweep/assertion.h"
#include "sweep/gpu_backend.h"

static GpuBackend *gpu_of(const Sweep *sweep) {
    return (GpuBackend *)sweep->swept[0].runner->backend;
}

bool gpu_evaluate_tile(const Runner *runner, struct ma_tile *tile, cudaStream_t stream,
                       GError **error) {
    const GpuCode *code = runner->code;
    unsigned rows_per_block =
        tile->strips ? MA_BLOCK / MA_WARP * MA_STRIP : MA_BLOCK * MA_PACKS_PER_THREAD * MA_PACK;
    tile->component = (unsigned)runner->build->subject->signature.component;
    return device_launch(code->evaluate, (tile->count + rows_per_block - 1) / rows_per_block,
                         MA_BLOCK, tile, stream, error);
}

bool gpu_can_judge(const Sweep *sweep) {
    Type result = sweep->domain->signature.result;
    return type_is_float(result) && result != TYPE_F64 &&
           (!sweep->oracle.exact || reference_program(sweep->oracle.exact));
}

static bool is_made_of_strips(const Sweep *sweep) {
    return domain_has_runs(sweep->domain) && sweep->domain->exhaustive &&
           (!sweep->oracle.build || runner_result_type(sweep->oracle.build) == TYPE_F32);
}

bool gpu_can_assert(const Sweep *sweep) {
    return is_made_of_strips(sweep) && assertion_program(sweep->assertion);
}

bool gpu_count_doubts(const GpuPass *pass, uint64_t *count, GError **error) {
    return CUDA_CALL(error, cudaDeviceSynchronize, ) &&
           CUDA_CALL(error, cudaMemcpy, count, &pass->workspace->doubts->count, sizeof *count,
                     cudaMemcpyDeviceToHost) &&
           CUDA_CALL(error, cudaMemset, &pass->workspace->doubts->count, 0, sizeof *count);
}

// Feeds the host the queue's entries of one kind.
typedef struct {
    const Domain *domain;
    const uint64_t *entries;
    const uint64_t *end;
    uint64_t kind;
} DoubtReader;

static bool next_doubts(void *context, size_t rows, Batch *batch, GError **error G_GNUC_UNUSED) {
    DoubtReader *reader = context;
    for (batch->count = 0; batch->count < rows && reader->entries < reader->end;
         reader->entries++) {
        if (*reader->entries % DOUBT_KINDS != reader->kind)
            continue;
        Input input = domain_input(reader->domain, *reader->entries / DOUBT_KINDS);
        batch_set(&reader->domain->signature, batch, batch->count++, &input);
    }
    return true;
}

bool gpu_settle_doubts(const GpuPass *pass, uint64_t count, GError **error) {
    const Sweep *sweep = pass->sweep;
    g_autofree uint64_t *entries = g_new(uint64_t, count);
    if (count > 0 && !CUDA_CALL(error, cudaMemcpy, entries, pass->workspace->doubts->entries,
                                count * sizeof *entries, cudaMemcpyDeviceToHost))
        return false;
    uint64_t of_kind[DOUBT_KINDS] = {0};
    for (uint64_t e = 0; e < count; e++)
        of_kind[entries[e] % DOUBT_KINDS]++;
    for (uint64_t kind = 0; kind < DOUBT_KINDS; kind++) {
        if (of_kind[kind] == 0)
            continue;
        const SweptBuild *swept = &sweep->swept[kind % JUDGE_BUILDS];
        Sweep single = {.domain = sweep->domain,
                        .oracle = sweep->oracle,
                        .assertion = kind >= JUDGE_BUILDS ? sweep->assertion : NULL,
                        .only_asserts = kind >= JUDGE_BUILDS,
                        .swept_count = 1,
                        .swept = {*swept},
                        .censuses = sweep->censuses ? &sweep->censuses[kind % JUDGE_BUILDS] : NULL};
        DoubtReader reader = {single.domain, entries, entries + count, kind};
        uint64_t digest = swept->tally->digest;
        if (!sweep_feed(&single, (Feed){next_doubts, &reader, of_kind[kind]}, error))
            return false;
        swept->tally->digest = digest;
    }
    return true;
}

bool gpu_find_kernel(cudaLibrary_t module, const char *name, cudaKernel_t *kernel, GError **error) {
    return device_kernel(module, name, kernel, error) && device_prepare(*kernel, error);
}

static bool open_pass(GpuPass *pass, const Sweep *sweep, GError **error) {
    *pass = (GpuPass){.sweep = sweep, .workspace = gpu_of(sweep)->workspace};
    const Program *program = sweep->oracle.exact ? reference_program(sweep->oracle.exact) : NULL;
    bool is_expression = program && program->function == FUNCTION_NONE;
    uint64_t stale = 0;
    return gpu_find_kernel(pass->workspace->judge, "digest_strips", &pass->digest, error) &&
           ((!oracle_is_set(&sweep->oracle) && !sweep->assertion) ||
            gpu_find_kernel(pass->workspace->oracle,
                            is_expression ? "by_expression" : "by_function", &pass->oracle,
                            error)) &&
           gpu_count_doubts(pass, &stale, error) &&
           (!program || CUDA_CALL(error, cudaMemcpy, pass->workspace->program, program,
                                  sizeof *program, cudaMemcpyHostToDevice));
}

bool gpu_sweep(const Sweep *sweep, GError **error) {
    Runner runners[MAX_BUILDS + 1];
    const Sweep whole = sweep_rehearsed(sweep, runners);
    for (int first = 0; first < sweep->swept_count; first += JUDGE_BUILDS) {
        Sweep part = whole;
        part.swept_count = MIN(JUDGE_BUILDS, sweep->swept_count - first);
        memcpy(part.swept, &whole.swept[first], sizeof(SweptBuild) * (size_t)part.swept_count);
        part.censuses = sweep->censuses ? &sweep->censuses[first] : NULL;
        if (first > 0) // progress counts each input once
            part.progress = (Progress){0};
        GpuPass pass;
        if (!open_pass(&pass, &part, error) ||
            !(is_made_of_strips(sweep) ? gpu_sweep_strips : gpu_sweep_scattered)(&pass, error))
            return false;
    }
    return true;
}

// The first launch and the first lane each cost milliseconds of start-up. A few inputs pay for
// that.
static bool warm_up(const Sweep *sweep, GError **error) {
    const Domain *domain = sweep->domain;
    Sweep brief = {.domain = domain,
                   .first = sweep->first,
                   .count = MIN(sweep->count, is_made_of_strips(sweep) ? 2 * MA_STRIP : 1),
                   .oracle = sweep->oracle,
                   .swept_count = sweep->swept_count};
    g_autofree Tally *scratch = tally_new(&domain->signature, domain->lead);
    for (int b = 0; b < sweep->swept_count; b++)
        brief.swept[b] = (SweptBuild){.runner = sweep->swept[b].runner,
                                      .criteria = sweep->swept[b].criteria,
                                      .tally = scratch};
    Sweep one = brief;
    one.count = 1;
    return sweep->count == 0 || (gpu_sweep(&brief, error) && sweep_on_host(&one, error));
}

bool gpu_prepare(const Sweep *sweep, GError **error) {
    GpuBackend *gpu = gpu_of(sweep);
    if (gpu->workspace)
        return open_pass(&(GpuPass){0}, sweep, error);
    gpu->workspace = workspace_new(error);
    return gpu->workspace && warm_up(sweep, error);
}
