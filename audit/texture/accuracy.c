#include "texture/accuracy.h"

#include "core/domain.h"
#include "texture/exact.h"

enum { GROWTH_SAMPLES = 1 << 15, GROWTH_ROWS = 2 };

static float draw(const Descriptor *descriptor, int size, uint64_t random, bool on_tie) {
    double position = (double)(random >> 11) * 0x1p-53 * (size + 2) - 1;
    if (on_tie)
        position = descriptor->linear ? (floor(position * 256) + 0.5) / 256 : floor(position);
    return (float)(descriptor->normalized_coords ? position / size : position);
}

Coordinate probe_at(const Descriptor *descriptor, const Probes *probes, uint64_t index) {
    if (probes->listed)
        return probes->listed[index];
    // The seed also makes the texels, which must not follow the coordinates.
    uint64_t random = random_at(~probes->seed, index);
    bool on_tie = index % 2 == 0;
    return (Coordinate){
        draw(descriptor, descriptor->width, random, on_tie),
        descriptor->height ? draw(descriptor, descriptor->height, mix(random), on_tie) : 0};
}

static bool is_worse(double error, const Witness *worst) {
    return error >= 0 && (!worst->rank || error > worst->error);
}

static double mark_error(const Verdict *verdict, int mark) {
    return !(verdict->marks & MARK_BIT(mark)) ? -1
           : mark == MARK_OVER_LIMIT          ? verdict->limit_excess
                                              : 0;
}

static bool becomes_witness(const Binade *all, const Verdict *verdict) {
    bool is_witness = false;
    for (int m = 0; m < METRIC_COUNT; m++)
        is_witness |= is_worse(verdict->errors[m], &all->worst[m]);
    for (int m = 0; verdict->marks && m < LOCATED_MARK_COUNT; m++)
        is_witness |= is_worse(mark_error(verdict, m), &all->cells[m].witness);
    return is_witness;
}

static void offer(Witness *worst, Witness *fetch, double error) {
    fetch->error = error;
    if (is_worse(error, worst))
        *worst = *fetch;
}

// Returns the marks of one channel's value.
static uint32_t score_fetch(Score *score, const Criteria *criteria, const Footprint *footprint,
                            Target target, Coordinate at, int channel, uint32_t value) {
    const Descriptor *descriptor = &footprint->texture->descriptor;
    Type type = judged_type(descriptor);
    double got = value_of(descriptor_result_type(descriptor), value);
    uint64_t u = float_bits(at.u);
    uint64_t v = float_bits(at.v);
    Circumstances circumstances = {0, bits_are_subnormal(TYPE_F32, u) ||
                                          bits_are_subnormal(TYPE_F32, v)};
    Verdict verdict = judge(type, criteria, &target, got, circumstances);
    if ((verdict.marks & MARK_BIT(MARK_UNSETTLED)) || becomes_witness(&score->all, &verdict)) {
        target = footprint_settle(footprint, channel);
        verdict = judge(type, criteria, &target, got, circumstances);
        Witness fetch = {
            1, {{u, v, (uint64_t)channel}}, .got = value, .want = double_bits(target.want)};
        for (int m = 0; m < METRIC_COUNT; m++)
            offer(&score->all.worst[m], &fetch, verdict.errors[m]);
        for (int m = 0; m < LOCATED_MARK_COUNT; m++)
            offer(&score->all.cells[m].witness, &fetch, mark_error(&verdict, m));
    }
    score->digest += digest_term(random_at(u << 32 | v, (uint64_t)channel),
                                 descriptor_result_type(descriptor), value);
    return verdict.marks;
}

static void count_coordinate(Binade *all, Coordinate at, uint32_t marks) {
    uint64_t u = ordinal_of(TYPE_F32, float_bits(at.u));
    uint64_t v = ordinal_of(TYPE_F32, float_bits(at.v));
    all->inputs++;
    for (int m = 0; marks && m < LOCATED_MARK_COUNT; m++)
        if (marks & MARK_BIT(m))
            cell_merge(&all->cells[m], &(Cell){1, {~u, ~v}, .high = {u, v}});
}

static void score_batch(const Texture *texture, const Criteria *criteria, const Coordinate *at,
                        size_t count, uint32_t *const values[WAY_COUNT], Score scores[WAY_COUNT]) {
    size_t channels = (size_t)texture->descriptor.texel.channels;
    for (size_t i = 0; i < count; i++) {
        Footprint footprint = footprint_at(texture, at[i]);
        Target targets[MAX_CHANNELS];
        for (size_t c = 0; c < channels; c++)
            targets[c] = footprint_estimate(&footprint, (int)c);
        for (int way = 0; way < WAY_COUNT; way++) {
            uint32_t in_any = 0;
            uint32_t in_all = UINT32_MAX;
            for (size_t c = 0; c < channels; c++) {
                uint32_t marks = score_fetch(&scores[way], criteria, &footprint, targets[c], at[i],
                                             (int)c, values[way][i * channels + c]);
                in_any |= marks;
                in_all &= marks;
            }
            scores[way].exempt += (in_all & MARK_BIT(MARK_EXEMPT)) != 0;
            count_coordinate(&scores[way].all, at[i], in_any);
        }
    }
}

bool texture_score(TextureUnit *unit, const Texture *texture, const Probes *probes,
                   const Limits *limits, Score scores[WAY_COUNT], GError **error) {
    Criteria criteria = {.limits = *limits};
    g_autofree Coordinate *at = g_malloc_n(MAX_FETCHES, sizeof *at);
    g_autofree uint32_t *storage =
        g_malloc_n(WAY_COUNT * MAX_FETCHES * MAX_CHANNELS, sizeof *storage);
    uint32_t *values[WAY_COUNT] = {storage, storage + MAX_FETCHES * MAX_CHANNELS};
    scores[WAY_PRECISE] = scores[WAY_FAST] = (Score){0};
    for (uint64_t first = 0; first < probes->count; first += MAX_FETCHES) {
        size_t count = MIN(MAX_FETCHES, probes->count - first);
        for (size_t i = 0; i < count; i++)
            at[i] = probe_at(&texture->descriptor, probes, first + i);
        for (int way = 0; way < WAY_COUNT; way++)
            if (!unit->fetch(unit, (Way)way, at, count, values[way], error))
                return false;
        score_batch(texture, &criteria, at, count, values, scores);
    }
    return true;
}

static uint32_t *checkerboard(const Descriptor *descriptor) {
    Type type = descriptor->texel.type;
    uint64_t one = descriptor->normalized_read ? (uint64_t)full_scale(type) : 1;
    one = type_is_float(type) ? bits_of(type, 1) : one;
    uint32_t *values = g_malloc_n(descriptor_value_count(descriptor), sizeof *values);
    for (int y = 0; y < descriptor_rows(descriptor); y++)
        for (int x = 0; x < descriptor->width; x++)
            values[y * descriptor->width + x] = (x + y) % 2 ? (uint32_t)one : 0;
    return values;
}

// Half of the gap between floats just inside the far edge.
static double coordinate_rounding(const Descriptor *descriptor) {
    float edge = descriptor->normalized_coords ? 1 : (float)descriptor->width;
    return (double)(edge - nextafterf(edge, 0)) / 2 * (descriptor->width / (double)edge);
}

static bool measure_growth(TextureUnit *unit, const Descriptor *descriptor, Growth *growth,
                           GError **error) {
    g_autofree uint32_t *values = checkerboard(descriptor);
    Texture texture = {*descriptor, values, 0};
    Probes probes = {NULL, GROWTH_SAMPLES, 0};
    Score scores[WAY_COUNT];
    if (!texture_unit_bind(unit, &texture, error) ||
        !texture_score(unit, &texture, &probes, &LIMITS_NONE, scores, error))
        return false;
    *growth = (Growth){descriptor->width, probes.count, {0}, coordinate_rounding(descriptor)};
    for (int way = 0; way < WAY_COUNT; way++)
        growth->max_abs[way] = scores[way].all.worst[METRIC_ABS].error;
    return true;
}

Growth **texture_growth(TextureUnit *unit, const Descriptor *descriptor, GError **error) {
    Descriptor sized = *descriptor;
    sized.texel.channels = 1;
    sized.height = descriptor->height ? GROWTH_ROWS : 0;
    sized.pitch = 0;
    memset(sized.border, 0, sizeof sized.border);
    sized.width = 10;
    Growth **growth = NULL;
    for (int step = 0; step < GROWTH_STEPS; step++, sized.width *= 10)
        if (!measure_growth(unit, &sized, APPEND(growth, RECORD(Growth, 0)), error))
            return NULL;
    return growth;
}
