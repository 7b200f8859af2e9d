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

static void note(Worst *worst, const Worst *fetch, double error) {
    Coordinate low = worst->count ? worst->low : fetch->at;
    Coordinate high = worst->count ? worst->high : fetch->at;
    uint64_t count = worst->count + (!worst->count || worst->latest != fetch->latest);
    if (!worst->count || error > worst->error) {
        *worst = *fetch;
        worst->error = error;
    }
    worst->count = count;
    worst->latest = fetch->latest;
    worst->low = (Coordinate){MIN(low.u, fetch->at.u), MIN(low.v, fetch->at.v)};
    worst->high = (Coordinate){MAX(high.u, fetch->at.u), MAX(high.v, fetch->at.v)};
}

static bool becomes_witness(const Score *score, const Verdict *verdict) {
    for (int m = 0; m < METRIC_COUNT; m++)
        if (verdict->errors[m] >= 0 &&
            (!score->metrics[m].count || verdict->errors[m] > score->metrics[m].error))
            return true;
    for (int m = 0; m < LOCATED_MARK_COUNT; m++)
        if ((verdict->marks & MARK_BIT(m)) && !score->marks[m].count)
            return true;
    return verdict->limit_excess > score->marks[MARK_OVER_LIMIT].error;
}

// Returns whether the value is exempt from the limits.
static bool score_fetch(Score *score, const Criteria *criteria, const Footprint *footprint,
                        Target target, Worst fetch) {
    const Descriptor *descriptor = &footprint->texture->descriptor;
    Type type = judged_type(descriptor);
    double got = value_of(descriptor_result_type(descriptor), fetch.got);
    Circumstances circumstances = {0, bits_are_subnormal(TYPE_F32, float_bits(fetch.at.u)) ||
                                          bits_are_subnormal(TYPE_F32, float_bits(fetch.at.v))};
    Verdict verdict = judge(type, criteria, &target, got, circumstances);
    if ((verdict.marks & MARK_BIT(MARK_UNSETTLED)) || becomes_witness(score, &verdict)) {
        target = footprint_settle(footprint, fetch.channel);
        verdict = judge(type, criteria, &target, got, circumstances);
    }
    fetch.want = target.want;
    for (int m = 0; m < METRIC_COUNT; m++)
        if (verdict.errors[m] >= 0)
            note(&score->metrics[m], &fetch, verdict.errors[m]);
    for (int m = 0; m < LOCATED_MARK_COUNT; m++)
        if (verdict.marks & MARK_BIT(m))
            note(&score->marks[m], &fetch, m == MARK_OVER_LIMIT ? verdict.limit_excess : 0);
    uint64_t key = (uint64_t)float_bits(fetch.at.u) << 32 | float_bits(fetch.at.v);
    score->digest += digest_term(random_at(key, (uint64_t)fetch.channel),
                                 descriptor_result_type(descriptor), fetch.got);
    return (verdict.marks & MARK_BIT(MARK_EXEMPT)) != 0;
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
            Score *score = &scores[way];
            bool exempt = true;
            for (size_t c = 0; c < channels; c++) {
                Worst fetch = {.latest = score->inputs,
                               .at = at[i],
                               .channel = (int)c,
                               .got = values[way][i * channels + c]};
                exempt &= score_fetch(score, criteria, &footprint, targets[c], fetch);
            }
            score->exempt += exempt;
            score->inputs++;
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
        growth->max_abs[way] = scores[way].metrics[METRIC_ABS].error;
    return true;
}

bool texture_growth(TextureUnit *unit, const Descriptor *descriptor, Growth growth[GROWTH_STEPS],
                    GError **error) {
    Descriptor sized = *descriptor;
    sized.texel.channels = 1;
    sized.height = descriptor->height ? GROWTH_ROWS : 0;
    sized.pitch = 0;
    memset(sized.border, 0, sizeof sized.border);
    sized.width = 10;
    for (int step = 0; step < GROWTH_STEPS; step++, sized.width *= 10)
        if (!measure_growth(unit, &sized, &growth[step], error))
            return false;
    return true;
}
