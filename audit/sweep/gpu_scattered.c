// Sweeps any domain on the GPU, a tile at a time: its inputs, each build's results and the oracle's
// estimates pass through device memory to the judge.
#include "sweep/gpu_backend.h"

// A tile lies in the first stream's memory: results, the oracle's results, and then estimates.
G_STATIC_ASSERT((JUDGE_BUILDS * sizeof(uint32_t) + sizeof(uint64_t) + sizeof(Estimate)) *
                    SCATTERED_ROWS <=
                STREAM_ROWS * sizeof(uint32_t));

static bool launch_judge(const GpuPass *pass, const char *name, const JudgeTile *tile,
                         GError **error) {
    enum { ROWS_PER_BLOCK = JUDGE_BLOCK * JUDGE_ROWS_PER_THREAD };
    cudaKernel_t kernel = NULL;
    return device_kernel(pass->workspace->judge, name, &kernel, error) &&
           device_launch(kernel, (tile->count + ROWS_PER_BLOCK - 1) / ROWS_PER_BLOCK, JUDGE_BLOCK,
                         tile, pass->workspace->streams[0], error);
}

bool gpu_store_estimates(cudaKernel_t oracle, const JudgeTile *tile, cudaStream_t stream,
                         GError **error) {
    enum { ROWS_PER_BLOCK = ORACLE_BLOCK * ESTIMATE_ROWS_PER_THREAD };
    return device_launch(oracle, (tile->count + ROWS_PER_BLOCK - 1) / ROWS_PER_BLOCK, ORACLE_BLOCK,
                         &(OracleTile){TASK_STORE_ESTIMATES, .rows = *tile}, stream, error);
}

static bool evaluate_and_judge(const GpuPass *pass, const JudgeTile *tile, GError **error) {
    const Sweep *sweep = pass->sweep;
    cudaStream_t stream = pass->workspace->streams[0];
    struct ma_tile inputs = {.count = tile->count};
    for (int a = 0; a < sweep->domain->signature.arity; a++)
        inputs.arguments[a].values = tile->inputs.columns[a];
    bool sound = launch_judge(pass, "make_inputs", tile, error);
    for (int b = 0; sound && b < sweep_runner_count(sweep); b++) {
        inputs.results = (void *)(b < sweep->swept_count ? tile->results[b] : tile->oracle_results);
        sound = gpu_evaluate_tile(sweep_runner(sweep, b), &inputs, stream, error);
    }
    return sound && (!tile->estimates || gpu_store_estimates(pass->oracle, tile, stream, error)) &&
           launch_judge(pass, "judge_scattered", tile, error);
}

static bool judge_tiles(const GpuPass *pass, JudgeTile *tile, GError **error) {
    const Sweep *sweep = pass->sweep;
    uint64_t censuses[JUDGE_BUILDS][CENSUS_COUNTS];
    bool sound = CUDA_CALL(error, cudaMemset, tile->censuses, 0, sizeof censuses);
    for (uint64_t done = 0; sound && done < sweep->count; done += SCATTERED_ROWS) {
        tile->first_index = sweep->first + done;
        tile->count = (uint32_t)MIN(SCATTERED_ROWS, sweep->count - done);
        uint64_t doubts = 0;
        sound = evaluate_and_judge(pass, tile, error) && gpu_count_doubts(pass, &doubts, error) &&
                gpu_settle_doubts(pass, doubts, error);
        progress_advance(&sweep->progress, tile->count);
    }
    sound = sound && CUDA_CALL(error, cudaMemcpy, censuses, tile->censuses, sizeof censuses,
                               cudaMemcpyDeviceToHost);
    for (int b = 0; sound && sweep->censuses && b < sweep->swept_count; b++)
        census_add_counts(&sweep->censuses[b], censuses[b]);
    return sound;
}

// With one build, its results stand in for the second's too.
static JudgeTile tile_of(const GpuPass *pass) {
    const Sweep *sweep = pass->sweep;
    const Workspace *workspace = pass->workspace;
    JudgeTile tile = {.builds = sweep->swept_count,
                      .domain = workspace->domain,
                      .program = sweep->oracle.exact ? workspace->program : NULL,
                      .censuses = workspace->censuses,
                      .doubts = workspace->doubts};
    for (size_t b = 0; b < JUDGE_BUILDS; b++) {
        size_t own = MIN(b, (size_t)sweep->swept_count - 1);
        tile.criteria[b] = sweep->swept[own].criteria;
        tile.results[b] = workspace->results[0] + own * SCATTERED_ROWS;
    }
    uint64_t *rest = (uint64_t *)(workspace->results[0] + (size_t)JUDGE_BUILDS * SCATTERED_ROWS);
    if (sweep->oracle.build) {
        tile.oracle_type = runner_result_type(sweep->oracle.build);
        tile.oracle_results = rest;
    }
    tile.estimates = oracle_is_set(&sweep->oracle) ? (Estimate *)(rest + SCATTERED_ROWS) : NULL;
    return tile;
}

bool gpu_sweep_scattered(const GpuPass *pass, GError **error) {
    const Sweep *sweep = pass->sweep;
    const Domain *domain = sweep->domain;
    JudgeTile tile = tile_of(pass);
    g_autofree Tally *copy = tally_new(&domain->signature, domain->lead);
    size_t size = tally_size(copy);
    size_t column = SCATTERED_ROWS * sizeof(uint64_t);
    size_t columns = column * (size_t)domain->signature.arity;
    char *memory = NULL;
    bool sound = CUDA_CALL(error, cudaMalloc, (void **)&memory, columns + size * JUDGE_BUILDS) &&
                 CUDA_CALL(error, cudaMemcpy, pass->workspace->domain, domain, sizeof *domain,
                           cudaMemcpyHostToDevice);
    for (int a = 0; sound && a < domain->signature.arity; a++)
        tile.inputs.columns[a] = memory + column * (size_t)a;
    for (int b = 0; sound && b < sweep->swept_count; b++) {
        tile.tallies[b] = (Tally *)(memory + columns + size * (size_t)b);
        sound = CUDA_CALL(error, cudaMemcpy, tile.tallies[b], copy, size, cudaMemcpyHostToDevice);
    }
    sound = sound && judge_tiles(pass, &tile, error);
    for (int b = 0; sound && b < sweep->swept_count; b++) {
        sound = CUDA_CALL(error, cudaMemcpy, copy, tile.tallies[b], size, cudaMemcpyDeviceToHost);
        tally_merge(sweep->swept[b].tally, copy);
    }
    cudaFree(memory);
    return sound;
}
