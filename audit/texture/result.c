// Turns a texture's settings, errors and fetches into the structs of its result.
#include "texture/run.h"

#include "core/embedded.h"
#include "core/number.h"
#include "saved/saved.h"
#include "texture/exact.h"

#include <inttypes.h>

extern const Embedded recorded_textures;

static const char *const AXIS_NAMES[] = {"u", "v"};

static const char **coordinate_texts(const Descriptor *descriptor, const Input *at) {
    Signature signature = {.arity = descriptor_dimensions(descriptor),
                           .arguments = {TYPE_F32, TYPE_F32}};
    return point_to_texts(&signature, at);
}

static const char **channel_texts(const Descriptor *descriptor, const uint32_t *values) {
    const char **texts = NULL;
    for (int c = 0; c < descriptor->texel.channels; c++)
        APPEND(texts, value_to_text(descriptor_result_type(descriptor), values[c]));
    return texts;
}

TextureSettings *texture_settings(const TextureRequest *request) {
    const Descriptor *descriptor = &request->texture.descriptor;
    return RECORD(TextureSettings, .texel = text_keep(texel_format_text(descriptor->texel).text),
                  .size = text_keep(descriptor_size_text(descriptor).text),
                  .dimensions = descriptor_dimensions(descriptor),
                  .memory = MEMORY_NAMES[descriptor->pitched],
                  .pitch = {descriptor->pitch > 0, descriptor->pitch},
                  .read = READ_NAMES[descriptor->normalized_read],
                  .filter = FILTER_NAMES[descriptor->linear],
                  .address = ADDRESS_NAMES[descriptor->address],
                  .normalized_coords = descriptor->normalized_coords,
                  .border = channel_texts(descriptor, descriptor->border),
                  .texels = text_keep(request->source),
                  .fetch = text_keep(descriptor_fetch_text(descriptor).text));
}

static WitnessText describe_witness(const Descriptor *descriptor, const Witness *witness,
                                    const char *replay) {
    for (int axis = 0; axis < descriptor_dimensions(descriptor); axis++)
        replay = text_format("%s%s%s", replay, axis ? "," : " --at ",
                             number_decimal(TYPE_F32, witness->input.bits[axis]).text);
    return (WitnessText){coordinate_texts(descriptor, &witness->input),
                         KNOWN_COUNT(witness->input.bits[CHANNEL_ARGUMENT]),
                         value_to_text(descriptor_result_type(descriptor), witness->got),
                         value_to_text(TYPE_F64, witness->want), replay};
}

// NULL if no coordinate bears the mark.
static Finding *describe_mark(const Descriptor *descriptor, const Score *score, Mark mark,
                              const char *replay) {
    const Cell *cell = &score->all.cells[mark];
    if (!cell->count)
        return NULL;
    Finding *finding = RECORD(Finding, mark, cell->count, "some",
                              .witness = describe_witness(descriptor, &cell->witness, replay));
    InputRegion *hull = APPEND(finding->regions, RECORD(InputRegion, NULL));
    for (int axis = 0; axis < descriptor_dimensions(descriptor); axis++) {
        uint64_t low = bits_at_ordinal(TYPE_F32, ~cell->inverted_low[axis]);
        uint64_t high = bits_at_ordinal(TYPE_F32, cell->high[axis]);
        APPEND(hull->ranges, argument_range_new(AXIS_NAMES[axis], TYPE_F32, low, high));
        finding->where =
            text_format("%s%s %s in %s:%s", finding->where, axis ? "," : "", AXIS_NAMES[axis],
                        number_rounded(value_of(TYPE_F32, low), 4).text,
                        number_rounded(value_of(TYPE_F32, high), 4).text);
    }
    return finding;
}

static void add_coverage(Result *result, const TextureRequest *request) {
    const Descriptor *descriptor = &request->texture.descriptor;
    double floats = 1;
    for (int axis = 0; axis < descriptor_dimensions(descriptor); axis++) {
        double size = axis ? descriptor->height : descriptor->width;
        double scale = descriptor->normalized_coords ? size : 1;
        uint64_t low = float_bits((float)(-1 / scale));
        uint64_t high = float_bits((float)((size + 1) / scale));
        floats *= (double)(ordinal_of(TYPE_F32, high) - ordinal_of(TYPE_F32, low) + 1);
        const char *range = text_format("%s:%s", number_decimal(TYPE_F32, low).text,
                                        number_decimal(TYPE_F32, high).text);
        APPEND(result->arguments, RECORD(Argument, AXIS_NAMES[axis], TYPE_F32,
                                         .range = request->points ? "as given" : range));
    }
    result->domain_size = text_format("%.0f", request->points ? (double)result->inputs : floats);
    result->exhaustive = request->points != NULL;
    if (!request->points)
        result->sample = RECORD(InputSample, text_format("%" PRIu64, request->texture.seed),
                                .may_repeat = ANSWER_YES);
}

Result *texture_result(const TextureRequest *request, Way way, const Score *score) {
    static const char *const sweep_keys[] = {"place",      "caveat",           "search",
                                             "documented", "unsettled_inputs", "magnitudes",
                                             "histogram",  "yardstick_nan",    NULL};
    static const char *const sweep_gate_keys[] = {"refuted", "undecided", "unjudged",
                                                  "excused", "readings",  NULL};
    const Descriptor *descriptor = &request->texture.descriptor;
    const char *replay = text_take(texture_request_command(request));
    Result *result = RECORD(
        Result, .subject = descriptor->height ? "tex2D" : "tex1D", .type = judged_type(descriptor),
        .variant = way_name(way), .compiler = "nvcc", .reference = "exact", .replay = replay,
        .inputs = score->all.inputs, .channels = descriptor->texel.channels,
        .digest = text_format("%016" PRIx64, score->digest),
        .unsettled = KNOWN_COUNT(score->all.cells[MARK_UNSETTLED].count), .findings = EMPTY_LIST,
        .outside = EMPTY_LIST, .sweep_seconds = NAN,
        .gate = gate_result_new(&request->gate, &request->limits, way_name(way)),
        .absent = sweep_keys);
    add_coverage(result, request);
    for (int m = 0; m < METRIC_COUNT; m++) {
        const Witness *worst = &score->all.worst[m];
        if (worst->rank)
            result->max[m] = RECORD(Maximum, figure_as_saved(worst->error),
                                    .witness = describe_witness(descriptor, worst, replay));
    }
    for (int kind = 0; kind < KIND_COUNT; kind++)
        if (score->all.cells[kind].count)
            APPEND(result->findings, describe_mark(descriptor, score, (Mark)kind, replay));
    if (result->gate) {
        result->gate->exempt = score->exempt;
        result->gate->broken = describe_mark(descriptor, score, MARK_OVER_LIMIT, replay);
        result->gate->absent = sweep_gate_keys;
    }
    return result;
}

TexturePoint *texture_point(const Texture *texture, Coordinate at,
                            uint32_t values[WAY_COUNT][MAX_CHANNELS]) {
    const Descriptor *descriptor = &texture->descriptor;
    Footprint footprint = footprint_at(texture, at);
    TexturePoint *point =
        RECORD(TexturePoint,
               .at = coordinate_texts(descriptor, &(Input){{float_bits(at.u), float_bits(at.v)}}));
    for (int c = 0; c < descriptor->texel.channels; c++)
        APPEND(point->want,
               value_to_text(TYPE_F64, double_bits(footprint_settle(&footprint, c).want)));
    for (int way = 0; way < WAY_COUNT; way++)
        point->values[way] = channel_texts(descriptor, values[way]);
    return point;
}

static bool fetch_alike(const TextureSettings *a, const TextureSettings *b) {
    return text_equal(a->texel, b->texel) && a->dimensions == b->dimensions &&
           text_equal(a->memory, b->memory) && text_equal(a->read, b->read) &&
           text_equal(a->filter, b->filter) && a->normalized_coords == b->normalized_coords;
}

void add_recorded_texture_throughput(Result **results, const TextureSettings *settings) {
    TextureTimings record = {0};
    fields_from_line(SCHEMA_OF(TextureTimings)(), recorded_textures.data, &record, NULL);
    TextureTiming *found = FIND(timing, record.timings, fetch_alike(&timing->descriptor, settings));
    for (int way = 0; found && way < WAY_COUNT; way++) {
        results[way]->throughput = &found->ways[way];
        found->ways[way].source = "recorded";
        found->ways[way].size = found->descriptor.size;
    }
}
