#include "texture/result.h"

#include "core/embedded.h"
#include "core/number.h"
#include "core/types.h"
#include "texture/exact.h"

#include <inttypes.h>

extern const Embedded recorded_textures;

static const char *const AXIS_NAMES[] = {"u", "v"};

static uint64_t axis_bits_of(Coordinate at, int axis) {
    return float_bits(axis ? at.v : at.u);
}

static json_t *coordinate_value(const Descriptor *descriptor, Coordinate at) {
    json_t *point = json_array();
    for (int axis = 0; axis < descriptor_dimensions(descriptor); axis++)
        json_array_append_new(point, number_value(TYPE_F32, axis_bits_of(at, axis)));
    return point;
}

static json_t *fetched_value(const Descriptor *descriptor, uint32_t bits) {
    return number_value(descriptor_result_type(descriptor), bits);
}

static json_t *wanted_value(double want) {
    return number_value(TYPE_F64, double_bits(want));
}

json_t *descriptor_value(const TextureRequest *request) {
    const Descriptor *descriptor = &request->texture.descriptor;
    json_t *value = json_object();
    put(value, "texel", json_string(texel_format_text(descriptor->texel).text));
    put(value, "size", json_string(descriptor_size_text(descriptor).text));
    put(value, "dimensions", json_integer(descriptor_dimensions(descriptor)));
    put(value, "memory", json_string(MEMORY_NAMES[descriptor->pitched]));
    put(value, "pitch", descriptor->pitch ? count_value(descriptor->pitch) : NULL);
    put(value, "read", json_string(READ_NAMES[descriptor->normalized_read]));
    put(value, "filter", json_string(FILTER_NAMES[descriptor->linear]));
    put(value, "address", json_string(ADDRESS_NAMES[descriptor->address]));
    put(value, "normalized_coords", json_boolean(descriptor->normalized_coords));
    json_t *border = put_array(value, "border");
    for (int c = 0; c < descriptor->texel.channels; c++)
        json_array_append_new(border, fetched_value(descriptor, descriptor->border[c]));
    put(value, "texels", text_value(request->source));
    put(value, "fetch", json_string(descriptor_fetch_text(descriptor).text));
    return value;
}

static json_t *witness_value(const Descriptor *descriptor, const Worst *worst, const char *replay) {
    json_t *witness = json_object();
    put(witness, "at", coordinate_value(descriptor, worst->at));
    put(witness, "channel", json_integer(worst->channel));
    put(witness, "got", fetched_value(descriptor, worst->got));
    put(witness, "want", wanted_value(worst->want));
    GString *command = g_string_new(replay);
    for (int axis = 0; axis < descriptor_dimensions(descriptor); axis++)
        g_string_append_printf(command, "%s%s", axis ? "," : " --at ",
                               number_decimal(TYPE_F32, axis_bits_of(worst->at, axis)).text);
    put(witness, "replay", text_taken(g_string_free(command, FALSE)));
    return witness;
}

static json_t *maximum_value(const Descriptor *descriptor, const Worst *worst, const char *replay) {
    if (!worst->count)
        return NULL;
    json_t *maximum = json_pack("{s:o}", "error", figure_value(worst->error));
    json_object_update_new(maximum, witness_value(descriptor, worst, replay));
    return maximum;
}

static json_t *mark_value(const Descriptor *descriptor, const Score *score, Mark mark,
                          const char *replay) {
    const Worst *worst = &score->marks[mark];
    if (!worst->count)
        return NULL;
    json_t *marked = json_object();
    if ((int)mark < KIND_COUNT)
        put(marked, "kind", json_string(kind_name(mark)));
    put(marked, "count", count_value(worst->count));
    json_t *hull = json_object();
    GString *where = g_string_new("some ");
    for (int axis = 0; axis < descriptor_dimensions(descriptor); axis++) {
        uint64_t low = axis_bits_of(worst->low, axis);
        uint64_t high = axis_bits_of(worst->high, axis);
        put(hull, AXIS_NAMES[axis],
            json_pack("[o, o]", number_value(TYPE_F32, low), number_value(TYPE_F32, high)));
        g_string_append_printf(where, "%s%s in %s:%s", axis ? ", " : "", AXIS_NAMES[axis],
                               number_rounded(value_of(TYPE_F32, low), 4).text,
                               number_rounded(value_of(TYPE_F32, high), 4).text);
    }
    put(marked, "where", text_taken(g_string_free(where, FALSE)));
    put(marked, "regions", json_pack("[o]", hull));
    json_object_update_new(marked, witness_value(descriptor, worst, replay));
    return marked;
}

static void put_coverage(json_t *result, const TextureRequest *request, const Score *score) {
    const Descriptor *descriptor = &request->texture.descriptor;
    json_t *arguments = put_array(result, "arguments");
    double floats = 1;
    for (int axis = 0; axis < descriptor_dimensions(descriptor); axis++) {
        double size = axis ? descriptor->height : descriptor->width;
        double scale = descriptor->normalized_coords ? size : 1;
        uint64_t low = float_bits((float)(-1 / scale));
        uint64_t high = float_bits((float)((size + 1) / scale));
        floats *= (double)(ordinal_of(TYPE_F32, high) - ordinal_of(TYPE_F32, low) + 1);
        char *range = request->points ? g_strdup("as given")
                                      : g_strdup_printf("%s:%s", number_decimal(TYPE_F32, low).text,
                                                        number_decimal(TYPE_F32, high).text);
        json_array_append_new(arguments,
                              json_pack("{s:s, s:s, s:o}", "name", AXIS_NAMES[axis], "type",
                                        type_name(TYPE_F32), "range", text_taken(range)));
    }
    put(result, "inputs", count_value(score->inputs));
    put(result, "domain_size",
        text_taken(g_strdup_printf("%.0f", request->points ? (double)score->inputs : floats)));
    put(result, "exhaustive", json_boolean(request->points != NULL));
    put(result, "sample",
        request->points ? NULL
                        : json_pack("{s:o, s:b}", "seed",
                                    text_taken(g_strdup_printf("%" PRIu64, request->texture.seed)),
                                    "may_repeat", true));
}

static json_t *gate_of(const TextureRequest *request, Way way, const Score *score,
                       const char *replay) {
    json_t *gate = gate_value(&request->gate, &request->limits, way_name(way));
    if (gate) {
        put(gate, "exempt", count_value(score->exempt));
        put(gate, "broken",
            mark_value(&request->texture.descriptor, score, MARK_OVER_LIMIT, replay));
    }
    return gate;
}

json_t *score_value(const TextureRequest *request, Way way, const Score *score) {
    const Descriptor *descriptor = &request->texture.descriptor;
    g_autofree char *replay = texture_request_command(request);
    json_t *result = json_object();
    put(result, "subject", json_string(descriptor->height ? "tex2D" : "tex1D"));
    put(result, "type", json_string(type_name(judged_type(descriptor))));
    put(result, "variant", json_string(way_name(way)));
    put(result, "compiler", json_string("nvcc"));
    put(result, "reference", json_string("exact"));
    put(result, "replay", text_value(replay));
    put_coverage(result, request, score);
    put(result, "channels", json_integer(descriptor->texel.channels));
    put(result, "unsettled", count_value(score->marks[MARK_UNSETTLED].count));
    put(result, "digest", text_taken(g_strdup_printf("%016" PRIx64, score->digest)));
    for (int m = 0; m < METRIC_COUNT; m++)
        put(result, metric_key((Metric)m), maximum_value(descriptor, &score->metrics[m], replay));
    json_t *findings = put_array(result, "findings");
    for (int kind = 0; kind < KIND_COUNT; kind++)
        if (score->marks[kind].count)
            json_array_append_new(findings, mark_value(descriptor, score, (Mark)kind, replay));
    put_array(result, "outside");
    put(result, "throughput", NULL);
    put(result, "gate", gate_of(request, way, score, replay));
    return result;
}

json_t *fetch_value(const Texture *texture, Coordinate at,
                    uint32_t values[WAY_COUNT][MAX_CHANNELS]) {
    const Descriptor *descriptor = &texture->descriptor;
    Footprint footprint = footprint_at(texture, at);
    json_t *point = json_pack("{s:o}", "at", coordinate_value(descriptor, at));
    json_t *want = put_array(point, "want");
    for (int c = 0; c < descriptor->texel.channels; c++)
        json_array_append_new(want, wanted_value(footprint_settle(&footprint, c).want));
    json_t *ways = put_object(point, "values");
    for (int way = 0; way < WAY_COUNT; way++) {
        json_t *channels = put_array(ways, way_name((Way)way));
        for (int c = 0; c < descriptor->texel.channels; c++)
            json_array_append_new(channels, fetched_value(descriptor, values[way][c]));
    }
    return point;
}

json_t *growth_value(const Growth growth[GROWTH_STEPS]) {
    json_t *rows = json_array();
    for (int step = 0; step < GROWTH_STEPS; step++) {
        json_t *row = json_pack("{s:i, s:o}", "width", growth[step].width, "inputs",
                                count_value(growth[step].inputs));
        json_t *errors = put_object(row, "max_abs");
        for (int way = 0; way < WAY_COUNT; way++)
            put(errors, way_name((Way)way), figure_value(growth[step].max_abs[way]));
        put(row, "coordinate_rounding", figure_value(growth[step].coordinate_rounding));
        json_array_append_new(rows, row);
    }
    return rows;
}

static bool fetches_alike(const json_t *a, const json_t *b) {
    static const char *const keys[] = {"texel", "dimensions", "memory",
                                       "read",  "filter",     "normalized_coords"};
    for (size_t k = 0; k < G_N_ELEMENTS(keys); k++)
        if (!same_member(a, b, keys[k]))
            return false;
    return true;
}

json_t *recorded_texture_throughput(const json_t *descriptor, Way way) {
    g_autoptr(json_t) record = json_loadb(recorded_textures.data, recorded_textures.size, 0, NULL);
    JSON_FOR_EACH (timing, record, "timings") {
        const json_t *timed = member_at(timing, "descriptor");
        if (!fetches_alike(timed, descriptor))
            continue;
        json_t *throughput = json_deep_copy(member_at(timing, way_name(way)));
        put(throughput, "source", json_string("recorded"));
        put(throughput, "size", json_string(text_at(timed, "size")));
        return throughput;
    }
    return NULL;
}
