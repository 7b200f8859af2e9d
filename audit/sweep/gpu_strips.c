// Sweeps every float32 input of some ranges on the GPU, in strips of 4096. The builds store only
// the results that are not flat, flat strips are judged at once, and the rest input by input.
#include "sweep/assertion.h"
#include "sweep/gpu_backend.h"

// Inputs whose bits count up.
typedef struct {
    uint64_t first_index;
    uint64_t count;
    uint32_t first_bits;
} BitRange;

static BitRange range_from(const Sweep *sweep, uint64_t index) {
    const Domain *domain = sweep->domain;
    const Piece *piece = &domain->pieces[piece_at(domain, index)];
    uint64_t bits = piece->first_bits + (index - piece->first_index);
    while (piece + 1 < domain->pieces + domain->piece_count &&
           piece[1].first_bits == piece->first_bits + piece->count)
        piece++;
    uint64_t end = MIN(piece->first_index + piece->count, sweep->first + sweep->count);
    return (BitRange){index, end - index, (uint32_t)bits};
}

static BitRange whole_strips_of(BitRange range) {
    uint32_t skipped = (uint32_t)MIN(-range.first_bits % MA_STRIP, range.count);
    return (BitRange){range.first_index + skipped, (range.count - skipped) / MA_STRIP * MA_STRIP,
                      range.first_bits + skipped};
}

static bool sweep_part_on_host(Sweep part, uint64_t first, uint64_t end, GError **error) {
    part.first = first;
    part.count = end - first;
    return part.count == 0 || sweep_on_host(&part, error);
}

static SieveLimits sieve_limits_of(const Limits *limits) {
    SieveLimits sieve = {.least_excused =
                             limits_are_several(limits) ? LEAST_EXCUSED_ULPS : INFINITY,
                         .are_numeric = limits_are_numeric(limits),
                         .fit = true};
    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        double limit = limits->max[metric] * (metric == METRIC_ABS ? 0x1p23 : 1);
        sieve.max[metric] = limit < 0 ? -INFINITY : (float)fmin(limit, FLT_MAX);
        sieve.fit &= limit <= 0 || (limit >= FLT_MIN && limit < 0x1p63);
    }
    return sieve;
}

static bool has_exact_estimates(FunctionId function) {
    return function == FUNCTION_SQRT || function == FUNCTION_RCP || function == FUNCTION_DIV ||
           function == FUNCTION_MUL;
}

static StripTile tile_of(const GpuPass *pass, const Input *member) {
    const Sweep *sweep = pass->sweep;
    const Domain *domain = sweep->domain;
    StripTile tile = {.builds = sweep->swept_count,
                      .limits = sieve_limits_of(&sweep->swept[0].criteria.limits),
                      .tallies = pass->workspace->binades,
                      .doubts = pass->workspace->doubts};
    for (int a = 0; a < domain->signature.arity; a++) {
        Type type = domain->axes[a].type;
        bool varies = axis_root(domain->axes, a) == domain->lead;
        tile.arguments.inputs |= (uint32_t)varies << a;
        tile.arguments.fixed[a] = value_of(type, member->bits[a]);
        tile.fixed_subnormal |= !varies && bits_are_subnormal(type, member->bits[a]);
    }
    for (int b = 0; b < sweep->swept_count; b++)
        tile.criteria[b] = sweep->swept[b].criteria;
    if (sweep->oracle.exact) {
        tile.program = pass->workspace->program;
        tile.function = reference_program(sweep->oracle.exact)->function;
        tile.slack = has_exact_estimates(tile.function) ? 0 : 0x1p-14F;
    }
    if (sweep->assertion) {
        tile.assertion = pass->workspace->assertion;
        tile.assertion_arguments = assertion_bindings(sweep->assertion, &tile.arguments);
    }
    return tile;
}

static uint32_t strips_per_launch(const Sweep *sweep) {
    return (uint32_t)(STREAM_ROWS / MA_STRIP / sweep_runner_count(sweep));
}

static bool launch_strips(const GpuPass *pass, const Input *member, StripTile *tile, int s,
                          GError **error) {
    const Sweep *sweep = pass->sweep;
    const Workspace *workspace = pass->workspace;
    cudaStream_t stream = workspace->streams[s];
    struct ma_tile inputs = {.count = tile->count * MA_STRIP, .strip_pitch = tile->pitch};
    for (int a = 0; a < sweep->domain->signature.arity; a++) {
        unsigned varies = tile->arguments.inputs >> a & 1;
        inputs.arguments[a] =
            (struct ma_column){NULL, varies ? tile->first_bits : member->bits[a], varies};
    }
    for (int b = 0; b < sweep_runner_count(sweep); b++) {
        size_t before = (size_t)b * strips_per_launch(sweep);
        int place = b < sweep->swept_count ? b : JUDGE_BUILDS;
        tile->strips[place] = inputs.strips = workspace->strips[s] + before;
        tile->results[place] = inputs.results = workspace->results[s] + before * MA_STRIP;
        if (b < sweep->swept_count)
            tile->bars[b] = workspace->bars[s] + before;
        if (!gpu_evaluate_tile(sweep_runner(sweep, b), &inputs, stream, error))
            return false;
    }
    unsigned digesting = (tile->count + DIGESTS_PER_BLOCK - 1) / DIGESTS_PER_BLOCK;
    if (!pass->oracle)
        return device_launch(pass->digest, digesting, ORACLE_BLOCK, tile, stream, error);
    return device_launch(pass->oracle, settling_blocks(tile) + digesting, ORACLE_BLOCK,
                         &(OracleTile){TASK_SETTLE_STRIPS, .strips = *tile}, stream, error) &&
           device_launch(pass->oracle, tile->count, ORACLE_BLOCK,
                         &(OracleTile){TASK_JUDGE_STRIPS, .strips = *tile}, stream, error);
}

// The strips of a range from number `first` on, `pitch` apart, if there are any.
static bool launch_every(const GpuPass *pass, BitRange range, uint32_t first, uint32_t pitch,
                         int stream, GError **error) {
    uint32_t strips = (uint32_t)(range.count / MA_STRIP);
    Input member = domain_input(pass->sweep->domain, range.first_index);
    StripTile tile = tile_of(pass, &member);
    tile.bits_to_index = range.first_index - range.first_bits;
    tile.first_bits = range.first_bits + first * MA_STRIP;
    tile.pitch = pitch * MA_STRIP;
    tile.count = (strips - first + pitch - 1) / pitch;
    return first >= strips || launch_strips(pass, &member, &tile, stream % STREAM_COUNT, error);
}

static bool clear_bytes(const GpuPass *pass, size_t from, size_t to, GError **error) {
    return CUDA_CALL(error, cudaMemset2D, (char *)pass->workspace->binades + from,
                     sizeof(BinadeTally), 0, to - from, (size_t)FLOAT_BINADES * JUDGE_BUILDS);
}

// Judges the first and the last strip of each binade, and keeps only the witnesses. Where errors
// are level or monotone these are the final ones, and elsewhere few inputs can beat them.
static bool scout(const GpuPass *pass, BitRange range, GError **error) {
    enum { PER_BINADE = FLOAT_NORMAL / MA_STRIP };
    uint32_t last = (uint32_t)(range.count / MA_STRIP) - 1;
    uint32_t border = -range.first_bits % FLOAT_NORMAL / MA_STRIP;
    uint32_t before = (border + PER_BINADE - 1) % PER_BINADE;
    return launch_every(pass, range, border, PER_BINADE, 0, error) &&
           launch_every(pass, range, before, PER_BINADE, 1, error) &&
           (border == 0 || launch_every(pass, range, 0, last + 1, 2, error)) &&
           (before == last % PER_BINADE || launch_every(pass, range, last, 1, 3, error)) &&
           clear_bytes(pass, 0, offsetof(BinadeTally, judged.worst), error) &&
           clear_bytes(pass, offsetof(BinadeTally, judged.counts), sizeof(BinadeTally), error) &&
           CUDA_CALL(error, cudaMemset, &pass->workspace->doubts->count, 0, sizeof(uint64_t));
}

// Each launch takes strips from all over the range, so that they are equally hard.
static bool launch_range(const GpuPass *pass, BitRange range, GError **error) {
    uint32_t launches = (uint32_t)(range.count / MA_STRIP - 1) / strips_per_launch(pass->sweep) + 1;
    bool sound = !oracle_is_set(&pass->sweep->oracle) || scout(pass, range, error);
    for (uint32_t launch = 0; sound && launch < launches; launch++)
        sound = launch_every(pass, range, launch, launches, (int)launch, error);
    return sound;
}

// If the queue overflowed, a binade with doubts cannot tell which inputs they were: the host does
// its verdicts again, or its assertion.
static bool add_binade(const Sweep *sweep, BitRange part, const BinadeTally *tallies,
                       bool overflowed, GError **error) {
    Sweep again = *sweep;
    again.assertion = NULL;
    again.only_asserts = true;
    again.progress = (Progress){0};
    for (int b = 0; overflowed && b < sweep->swept_count; b++) {
        again.only_asserts &= tallies[b].judged.counts[MARK_UNSETTLED] == 0;
        if (tallies[b].asserted.counts[MARK_UNSETTLED])
            again.assertion = sweep->assertion;
    }
    Input member = domain_input(sweep->domain, part.first_index);
    for (int b = 0; b < sweep->swept_count; b++) {
        const BinadeTally *from = &tallies[b];
        if (again.only_asserts)
            tally_add_run(sweep->swept[b].tally, sweep->domain, &member,
                          part.count - from->judged.counts[MARK_UNSETTLED], &from->judged);
        if (again.only_asserts && sweep->censuses)
            census_add_counts(&sweep->censuses[b], from->census);
        if (sweep->assertion && !again.assertion)
            tally_add_run(sweep->swept[b].asserted, sweep->domain, &member,
                          part.count - from->asserted.counts[MARK_UNSETTLED], &from->asserted);
    }
    bool sound = (again.only_asserts && !again.assertion) ||
                 sweep_part_on_host(again, part.first_index, part.first_index + part.count, error);
    progress_advance(&sweep->progress, part.count);
    return sound;
}

static void touch_pages(void *memory, size_t bytes) {
    for (size_t at = 0; memory && at < bytes; at += 4096)
        __atomic_fetch_or((volatile char *)memory + at, 0, __ATOMIC_RELAXED);
}

// While it would only be waiting for the GPU, the host takes the page faults of what follows: of
// the tallies, and of the heap from which the judge of doubts takes its own.
static void take_page_faults(const Sweep *sweep) {
    size_t bytes = tally_size(sweep->swept[0].tally);
    for (int b = 0; b < sweep->swept_count; b++) {
        touch_pages(sweep->swept[b].tally, bytes);
        touch_pages(sweep->swept[b].asserted, bytes);
    }
    g_autofree void *heap = g_malloc0(bytes);
    touch_pages(heap, bytes);
}

static bool sweep_whole_strips(const GpuPass *pass, BitRange range, GError **error) {
    enum { MANY_BINADES = 64 };
    uint32_t first = range.first_bits >> 23;
    uint32_t binades = (uint32_t)((range.first_bits + range.count - 1) >> 23) - first + 1;
    size_t bytes = sizeof(BinadeTally) * binades * JUDGE_BUILDS;
    BinadeTally *on_device = pass->workspace->binades + (size_t)first * JUDGE_BUILDS;
    if (!CUDA_CALL(error, cudaMemset, on_device, 0, bytes) || !launch_range(pass, range, error))
        return false;
    g_autofree BinadeTally *tallies = g_malloc0(bytes);
    touch_pages(tallies, bytes);
    if (binades >= MANY_BINADES)
        take_page_faults(pass->sweep);
    uint64_t doubts = 0;
    bool sound = gpu_count_doubts(pass, &doubts, error) &&
                 CUDA_CALL(error, cudaMemcpy, tallies, on_device, bytes, cudaMemcpyDeviceToHost);
    bool overflowed = doubts > DOUBT_CAPACITY;
    for (const BinadeTally *next = tallies; sound && range.count > 0; next += JUDGE_BUILDS) {
        BitRange part = range;
        part.count = MIN(range.count, FLOAT_NORMAL - range.first_bits % FLOAT_NORMAL);
        sound = add_binade(pass->sweep, part, next, overflowed, error);
        range = (BitRange){part.first_index + part.count, range.count - part.count,
                           part.first_bits + (uint32_t)part.count};
    }
    return sound && (overflowed || gpu_settle_doubts(pass, doubts, error));
}

// The host takes what a range has beyond its whole strips.
bool gpu_sweep_strips(const GpuPass *pass, GError **error) {
    const Sweep *sweep = pass->sweep;
    bool sound = !sweep->assertion || CUDA_CALL(error, cudaMemcpy, pass->workspace->assertion,
                                                assertion_program(sweep->assertion),
                                                sizeof(Program), cudaMemcpyHostToDevice);
    for (uint64_t index = sweep->first; sound && index < sweep->first + sweep->count;) {
        BitRange range = range_from(sweep, index);
        BitRange whole = whole_strips_of(range);
        index += range.count;
        sound = sweep_part_on_host(*sweep, range.first_index, whole.first_index, error) &&
                (whole.count == 0 || sweep_whole_strips(pass, whole, error)) &&
                sweep_part_on_host(*sweep, whole.first_index + whole.count, index, error);
    }
    return sound;
}
