// A tile's inputs, the oracle's answers and one build's results at a time pass through device
// memory to the judge. The host takes the rows whose exact values the GPU leaves in doubt.
#include "sweep/gpu_codes.h"

#include "core/embedded.h"
#include "gpu/code_tile.h"
#include "sweep/assertion.h"
#include "sweep/gpu_backend.h"

extern const Embedded codes_image;
extern const Embedded oracle_image;

enum {
    MOST_ROWS = 1 << 23,
    ROWS_PER_BLOCK = CODE_BLOCK * CODE_ROWS_PER_THREAD,
    // Doubts gather over tiles, since starting the host's judge takes longer than a tile.
    DOUBTS_AT_ONCE = 1 << 20,
};

struct CodeJudge {
    cudaLibrary_t module;
    cudaLibrary_t oracle;
    cudaKernel_t make_inputs;
    cudaKernel_t widen_results;
    cudaKernel_t judge_codes;
    cudaKernel_t estimate; // NULL until a sweep has an exact value or an assertion
    char *memory;
    size_t size;
};

// Where one sweep's data lies in the judge's memory.
typedef struct {
    CodeTile tile;
    JudgeTile exact; // the oracle's jobs; one that is not needed has no program
    JudgeTile condition;
    CodeCensus *censuses;
    char *tallies; // two for each build: what is judged, and what is asserted
    size_t tally_size;
    size_t size;
} CodeLayout;

bool codes_can_judge(const Sweep *sweep) {
    return !type_is_float(sweep->domain->signature.result) &&
           (!sweep->oracle.exact || reference_program(sweep->oracle.exact));
}

bool codes_can_assert(const Sweep *sweep) {
    return codes_can_judge(sweep) && assertion_program(sweep->assertion);
}

static bool needs_binades(const Sweep *sweep) {
    return oracle_is_set(&sweep->oracle) || sweep->assertion;
}

static Tally *tally_at(const CodeLayout *layout, int build, bool is_asserted) {
    return (Tally *)(layout->tallies + (size_t)(2 * build + is_asserted) * layout->tally_size);
}

static void *take(const CodeJudge *judge, CodeLayout *layout, size_t bytes) {
    void *start = layout->size < judge->size ? judge->memory + layout->size : NULL;
    layout->size += (bytes / 256 + 1) * 256;
    return start;
}

static CodeLayout lay_out(const CodeJudge *judge, const Sweep *sweep) {
    const Domain *domain = sweep->domain;
    const Signature *signature = &domain->signature;
    size_t rows = MIN(sweep->count, MOST_ROWS) + MA_PACK;
    size_t builds = (size_t)sweep->swept_count;
    CodeLayout layout = {.tile = {.signature = *signature,
                                  .lead = domain->lead,
                                  .has_short_key = domain_has_short_key(domain)}};
    CodeTile *tile = &layout.tile;
    size_t binades =
        needs_binades(sweep) ? (size_t)binade_count(signature->arguments[domain->lead]) : 0;
    layout.tally_size = sizeof(Tally) + binades * sizeof(Binade);
    layout.tallies = take(judge, &layout, 2 * builds * layout.tally_size);
    layout.censuses = take(judge, &layout, builds * sizeof(CodeCensus));
    tile->doubt_count = take(judge, &layout, sizeof *tile->doubt_count);
    tile->domain = take(judge, &layout, sizeof *domain);
    for (int a = 0; a < signature->arity; a++)
        tile->inputs.columns[a] =
            take(judge, &layout, rows * column_width(signature->arguments[a]));
    tile->results = take(judge, &layout, rows * column_width(signature->result));
    if (sweep->oracle.build) {
        tile->yardstick_type = runner_result_type(sweep->oracle.build);
        tile->yardstick = take(judge, &layout, rows * column_width(tile->yardstick_type));
    } else if (sweep->oracle.exact) {
        layout.exact = (JudgeTile){.domain = tile->domain, .inputs = tile->inputs};
        layout.exact.program = take(judge, &layout, sizeof(Program));
        tile->estimates = layout.exact.estimates = take(judge, &layout, rows * sizeof(Estimate));
    }
    if (sweep->assertion) {
        JudgeTile *condition = &layout.condition;
        tile->widened = take(judge, &layout, rows * sizeof *tile->widened);
        condition->inputs = assertion_columns(sweep->assertion, &tile->inputs, tile->widened);
        condition->domain = take(judge, &layout, sizeof *domain);
        condition->program = take(judge, &layout, sizeof(Program));
        tile->conditions = condition->estimates = take(judge, &layout, rows * sizeof(Estimate));
    }
    if (sweep->oracle.exact || sweep->assertion)
        tile->doubts = take(judge, &layout, rows * sizeof *tile->doubts);
    return layout;
}

static bool send_to_gpu(const void *to, const void *from, size_t bytes, GError **error) {
    return CUDA_CALL(error, cudaMemcpy, (void *)to, from, bytes, cudaMemcpyHostToDevice);
}

// Everything that counts lies before the domain. Of a condition's domain, only the types are read.
static bool set_up(const CodeJudge *judge, const Sweep *sweep, const CodeLayout *layout,
                   GError **error) {
    size_t counted = (size_t)((const char *)layout->tile.domain - judge->memory);
    if (!CUDA_CALL(error, cudaMemset, judge->memory, 0, counted) ||
        !send_to_gpu(layout->tile.domain, sweep->domain, sizeof(Domain), error) ||
        (layout->exact.program &&
         !send_to_gpu(layout->exact.program, reference_program(sweep->oracle.exact),
                      sizeof(Program), error)))
        return false;
    if (!sweep->assertion)
        return true;
    Signature types = assertion_signature(sweep->assertion, TYPE_F64);
    return send_to_gpu(&layout->condition.domain->signature, &types, sizeof types, error) &&
           send_to_gpu(layout->condition.program, assertion_program(sweep->assertion),
                       sizeof(Program), error);
}

static bool launch(cudaKernel_t kernel, const CodeTile *tile, GError **error) {
    unsigned blocks = (unsigned)(tile->inputs.count + ROWS_PER_BLOCK - 1) / ROWS_PER_BLOCK;
    return device_launch(kernel, blocks, CODE_BLOCK, tile, NULL, error);
}

static bool evaluate(const Runner *runner, const CodeTile *tile, const void *results,
                     GError **error) {
    struct ma_tile columns = {.results = (void *)results, .count = (unsigned)tile->inputs.count};
    for (int a = 0; a < MAX_ARGUMENTS; a++)
        columns.arguments[a].values = tile->inputs.columns[a];
    return gpu_evaluate_tile(runner, &columns, NULL, error);
}

static bool estimate(const CodeJudge *judge, JudgeTile job, size_t count, GError **error) {
    job.count = (uint32_t)count;
    return !job.program || gpu_store_estimates(judge->estimate, &job, NULL, error);
}

static bool fetch(void *to, const void *from, size_t bytes, GError **error) {
    return CUDA_CALL(error, cudaMemcpy, to, from, bytes, cudaMemcpyDeviceToHost);
}

// Waits for the tile, and adds the indices of its doubts.
static bool fetch_doubts(const CodeLayout *layout, GArray *indices, GError **error) {
    uint32_t count = 0;
    if (!fetch(&count, layout->tile.doubt_count, sizeof count, error))
        return false;
    if (count == 0)
        return true;
    g_autofree uint32_t *rows = g_new(uint32_t, count);
    if (!fetch(rows, layout->tile.doubts, count * sizeof *rows, error))
        return false;
    for (uint32_t n = 0; n < count; n++)
        g_array_append_vals(indices, &(uint64_t){layout->tile.first_index + rows[n]}, 1);
    return CUDA_CALL(error, cudaMemset, layout->tile.doubt_count, 0, sizeof count);
}

typedef struct {
    const Domain *domain;
    GArray *indices;
} DoubtStack;

static bool pop_doubts(void *context, size_t rows, Batch *batch, GError **error G_GNUC_UNUSED) {
    DoubtStack *stack = context;
    batch->count = MIN(rows, stack->indices->len);
    guint left = stack->indices->len - (guint)batch->count;
    for (size_t row = 0; row < batch->count; row++) {
        Input input =
            domain_input(stack->domain, g_array_index(stack->indices, uint64_t, left + row));
        batch_set(&stack->domain->signature, batch, row, &input);
    }
    g_array_set_size(stack->indices, left);
    return true;
}

// Empties `indices`. The builds have just survived these inputs, so they need no guard.
static bool settle_doubts(const Sweep *sweep, int build, GArray *indices, GError **error) {
    Runner runner = *sweep->swept[build].runner;
    Runner yardstick = sweep->oracle.build ? *sweep->oracle.build : runner;
    runner.is_rehearsed = yardstick.is_rehearsed = true;
    Sweep single = {.domain = sweep->domain,
                    .oracle = sweep->oracle,
                    .assertion = sweep->assertion,
                    .swept_count = 1,
                    .swept = {sweep->swept[build]},
                    .censuses = sweep->censuses ? &sweep->censuses[build] : NULL};
    single.swept[0].runner = &runner;
    single.oracle.build = sweep->oracle.build ? &yardstick : NULL;
    DoubtStack stack = {sweep->domain, indices};
    return indices->len == 0 ||
           sweep_feed(&single, (Feed){pop_doubts, &stack, indices->len}, error);
}

static bool judge_tile(const CodeJudge *judge, const Sweep *sweep, const CodeLayout *layout,
                       GArray *const *doubts, GError **error) {
    CodeTile tile = layout->tile;
    bool sound = launch(judge->make_inputs, &tile, error) &&
                 (!tile.yardstick || evaluate(sweep->oracle.build, &tile, tile.yardstick, error)) &&
                 estimate(judge, layout->exact, tile.inputs.count, error);
    for (int b = 0; sound && b < sweep->swept_count; b++) {
        tile.limits = sweep->swept[b].criteria.limits;
        tile.tally = tally_at(layout, b, false);
        tile.asserted = tally_at(layout, b, true);
        tile.census = &layout->censuses[b];
        sound = evaluate(sweep->swept[b].runner, &tile, tile.results, error) &&
                (!tile.widened || launch(judge->widen_results, &tile, error)) &&
                estimate(judge, layout->condition, tile.inputs.count, error) &&
                launch(judge->judge_codes, &tile, error) &&
                fetch_doubts(layout, doubts[b], error) &&
                (doubts[b]->len < DOUBTS_AT_ONCE || settle_doubts(sweep, b, doubts[b], error));
    }
    return sound;
}

static bool add_tallies(const Sweep *sweep, int build, const CodeLayout *layout, GError **error) {
    const SweptBuild *swept = &sweep->swept[build];
    g_autofree Tally *copy = g_malloc(layout->tally_size);
    CodeCensus census;
    if (!fetch(copy, tally_at(layout, build, false), layout->tally_size, error) ||
        !fetch(&census, &layout->censuses[build], sizeof census, error))
        return false;
    if (needs_binades(sweep))
        tally_merge(swept->tally, copy);
    else
        swept->tally->digest += copy->digest;
    if (sweep->censuses)
        census_merge(&sweep->censuses[build],
                     &(Census){.yardstick_nan = census.yardstick_nan, .unjudged = census.unjudged});
    if (!sweep->assertion)
        return true;
    if (!fetch(copy, tally_at(layout, build, true), layout->tally_size, error))
        return false;
    tally_merge(swept->asserted, copy);
    return true;
}

bool codes_sweep(CodeJudge *judge, const Sweep *sweep, GError **error) {
    CodeLayout layout = lay_out(judge, sweep);
    GArray *doubts[MAX_BUILDS] = {0};
    for (int b = 0; b < sweep->swept_count; b++)
        doubts[b] = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    bool sound = set_up(judge, sweep, &layout, error);
    for (uint64_t done = 0; sound && done < sweep->count; done += MOST_ROWS) {
        layout.tile.first_index = sweep->first + done;
        layout.tile.inputs.count = MIN(MOST_ROWS, sweep->count - done);
        sound = judge_tile(judge, sweep, &layout, doubts, error);
        progress_advance(&sweep->progress, layout.tile.inputs.count);
    }
    for (int b = 0; b < sweep->swept_count; b++) {
        sound = sound && settle_doubts(sweep, b, doubts[b], error) &&
                add_tallies(sweep, b, &layout, error);
        g_array_unref(doubts[b]);
    }
    return sound;
}

static bool load_kernels(CodeJudge *judge, const Sweep *sweep, GError **error) {
    return (judge->module ||
            (device_load(codes_image.data, &judge->module, error) &&
             gpu_find_kernel(judge->module, "make_inputs", &judge->make_inputs, error) &&
             gpu_find_kernel(judge->module, "widen_results", &judge->widen_results, error) &&
             gpu_find_kernel(judge->module, "judge_codes", &judge->judge_codes, error))) &&
           (judge->oracle || !(sweep->oracle.exact || sweep->assertion) ||
            (device_load(oracle_image.data, &judge->oracle, error) &&
             gpu_find_kernel(judge->oracle, "by_expression", &judge->estimate, error)));
}

bool codes_prepare(CodeJudge **kept, const Sweep *sweep, GError **error) {
    CodeJudge *judge = *kept = *kept ? *kept : g_new0(CodeJudge, 1);
    if (!load_kernels(judge, sweep, error)) {
        g_clear_pointer(kept, codes_free);
        return false;
    }
    size_t size = lay_out(judge, sweep).size;
    if (size <= judge->size)
        return true;
    cudaFree(g_steal_pointer(&judge->memory));
    bool has_room = CUDA_CALL(error, cudaMalloc, (void **)&judge->memory, size);
    judge->size = has_room ? size : 0;
    return has_room;
}

void codes_free(CodeJudge *judge) {
    cudaFree(judge->memory);
    if (judge->module)
        cudaLibraryUnload(judge->module);
    if (judge->oracle)
        cudaLibraryUnload(judge->oracle);
    g_free(judge);
}
