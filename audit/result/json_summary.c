#include "result/summary.h"

#include "core/integer_judge.h"
#include "core/number.h"
#include "result/compare.h"

#include <inttypes.h>

// With more magnitudes than this, several share a band.
enum { MOST_SINGLE_BANDS = 40 };

static void put_witness(json_t *object, const Signature *signature, const Witness *witness,
                        const char *replay) {
    g_autofree char *point = point_text(signature, &witness->input, ",");
    put(object, "at", point_value(signature, &witness->input));
    put(object, "got", number_value(signature->result, witness->got));
    put(object, "want", number_value(signature->result, witness->want));
    put(object, "replay", text_taken(g_strdup_printf("%s --at %s", replay, point)));
}

// Whether the input lies among those of the binade that have a finding.
static bool may_have_finding(const Tally *tally, int binade, const Input *input) {
    bool may = false;
    for (int kind = 0; !may && kind < KIND_COUNT; kind++) {
        const Cell *cell = &tally->binades[binade].cells[kind];
        may = cell->count > 0;
        for (int a = 0; may && a < tally->signature.arity; a++) {
            uint64_t ordinal = ordinal_of(tally->signature.arguments[a], input->bits[a]);
            may = ~cell->inverted_low[a] <= ordinal && ordinal <= cell->high[a];
        }
    }
    return may;
}

// Inputs that show the same thing equally well are ranked by how easy they are to read. With
// `precise`, only those count at which that build is sure to have no finding.
static const Witness *clearest_witness(const Tally *tally, Mark mark, const Tally *precise) {
    const Witness *best = NULL;
    uint64_t best_severity = 0;
    uint64_t best_plainness = 0;
    for (int b = 0; b < tally_binade_count(tally); b++) {
        const Witness *witness = &tally->binades[b].cells[mark].witness;
        if (witness->rank == 0 || (precise && may_have_finding(precise, b, &witness->input)))
            continue;
        bool has_severity = mark == MARK_OVER_LIMIT || mark == MARK_OVER_DOCUMENTED;
        uint64_t severity = has_severity ? witness->rank : 1;
        uint64_t plainness = plainness_rank(&tally->signature, -1, &witness->input);
        if (severity > best_severity || (severity == best_severity && plainness > best_plainness)) {
            best = witness;
            best_severity = severity;
            best_plainness = plainness;
        }
    }
    return best;
}

json_t *marked_value(const Survey *survey, Mark mark, const char *replay) {
    const Witness *witness = clearest_witness(survey->tally, mark, NULL);
    if (!witness)
        return NULL;
    json_t *marked = json_object();
    if ((int)mark < KIND_COUNT)
        put(marked, "kind",
            json_string(kind_name(kind_of_mark(survey->tally->signature.result, mark))));
    put(marked, "count", count_value(tally_count(survey->tally, mark)));
    put(marked, "where", text_taken(regions_in_words(survey, mark)));
    put(marked, "regions", regions_value(survey, mark));
    put_witness(marked, &survey->tally->signature, witness, replay);
    return marked;
}

json_t *findings_value(const Survey *survey, const char *replay) {
    json_t *findings = json_array();
    for (int k = 0; k < KIND_COUNT; k++) {
        json_t *finding = marked_value(survey, kinds_worst_first[k], replay);
        if (finding)
            json_array_append_new(findings, finding);
    }
    return findings;
}

void put_own_witness(json_t *finding, const Signature *signature, const Witness *witness,
                     const char *replay) {
    put_witness(finding, signature, witness, replay);
    json_object_del(finding, "witness_may_be_shared");
}

void choose_own_witnesses(json_t *result, const char *key, const Tally *tally,
                          const Tally *precise) {
    for (Mark kind = 0; precise != tally && (int)kind < KIND_COUNT; kind++) {
        json_t *finding =
            find_finding(result, key, kind_name(kind_of_mark(tally->signature.result, kind)));
        const Witness *witness = finding ? clearest_witness(tally, kind, precise) : NULL;
        if (witness)
            put_own_witness(finding, &tally->signature, witness, text_at(result, "replay"));
        else if (finding)
            put(finding, "witness_may_be_shared", json_true());
    }
}

// Between binades the confirmed errors decide, so that an exact tie is seen as one.
static json_t *maximum_value(const Tally *tally, Metric metric, const json_t *result) {
    Witness worst = {0};
    for (int b = 0; b < tally_binade_count(tally); b++) {
        const Witness *witness = &tally->binades[b].worst[metric];
        if (witness->rank && outranks(error_rank(witness->error), &witness->input, &worst)) {
            worst = *witness;
            worst.rank = error_rank(witness->error);
        }
    }
    // Beside inputs that were not judged, an error of 0 would read as "exact".
    bool is_partial = tally_count(tally, MARK_UNSETTLED) > 0;
    if (worst.rank == 0 || (is_partial && worst.error == 0))
        return NULL;
    json_t *maximum = json_object();
    put(maximum, "error", figure_value(worst.error));
    put(maximum, "lower_bound", json_boolean(is_partial || !flag_at(result, "exhaustive")));
    put_witness(maximum, &tally->signature, &worst, text_at(result, "replay"));
    return maximum;
}

// Bands are single binades near 1, and widen away from it.
static bool starts_band(int exponent, Type type) {
    int size = abs(exponent);
    int width = size <= 8 ? 1 : size <= 16 ? 2 : size <= 32 ? 8 : size <= 128 ? 32 : 256;
    return exponent % width == 0 || exponent == type_min_exponent(type);
}

typedef struct {
    uint64_t inputs;
    uint64_t findings;
    uint64_t unsettled;
    double errors[METRIC_COUNT];
} Band;

static void add_to_band(Band *band, const Binade *binade) {
    band->inputs += binade->inputs;
    band->unsettled += binade->cells[MARK_UNSETTLED].count;
    for (int kind = 0; kind < KIND_COUNT; kind++)
        band->findings += binade->cells[kind].count;
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        if (binade->worst[metric].rank)
            band->errors[metric] = fmax(band->errors[metric], binade->worst[metric].error);
}

// Error by the magnitude of the lead argument. Infinities and NaN are in no band.
static json_t *magnitudes_value(const Tally *tally) {
    Type lead = tally->signature.arguments[tally->lead];
    Type type = type_is_float(lead) ? lead : TYPE_F32;
    int half = tally_binade_count(tally) / 2;
    int populated = 0;
    for (int m = 0; m < half - 1; m++)
        populated += tally->binades[half + m].inputs || tally->binades[half - 1 - m].inputs;

    json_t *bands = json_array();
    Band band = {0};
    int first = 0;
    int last = 0;
    for (int m = 0; m < half - 1; m++) {
        if (band.inputs == 0) {
            band = (Band){.errors = {NAN, NAN, NAN}};
            first = m;
        }
        uint64_t before = band.inputs;
        add_to_band(&band, &tally->binades[half + m]);
        add_to_band(&band, &tally->binades[half - 1 - m]);
        last = band.inputs > before ? m : last;
        int next_exponent = m + type_min_exponent(type);
        bool ends =
            populated <= MOST_SINGLE_BANDS || m == half - 2 || starts_band(next_exponent, type);
        if (!ends || band.inputs == 0)
            continue;
        for (int metric = 0; band.unsettled > 0 && metric < METRIC_COUNT; metric++)
            band.errors[metric] = band.errors[metric] > 0 ? band.errors[metric] : NAN;
        uint64_t step = type_min_normal_bits(type);
        json_array_append_new(bands, json_pack("{s:o, s:o, s:o, s:o, s:o, s:o}", "from",
                                               number_value(type, (uint64_t)first * step), "below",
                                               number_value(type, (uint64_t)(last + 1) * step),
                                               "inputs", count_value(band.inputs), "findings",
                                               count_value(band.findings), "max_ulp",
                                               figure_value(band.errors[METRIC_ULP]), "max_abs",
                                               figure_value(band.errors[METRIC_ABS])));
        band.inputs = 0;
    }
    return bands;
}

// First the results within half an ULP, then each bin up to the last that is not empty.
static json_t *histogram_value(const Tally *tally) {
    uint64_t rounded = tally_inputs(tally) - tally_count(tally, MARK_UNSETTLED);
    for (int kind = 0; kind < KIND_COUNT; kind++)
        rounded -= tally_count(tally, (Mark)kind);
    int bins = 0;
    for (int bin = 0; bin < BIN_COUNT; bin++) {
        rounded -= tally->counts[MARK_FIRST_BIN + bin];
        bins = tally->counts[MARK_FIRST_BIN + bin] ? bin + 1 : bins;
    }
    json_t *histogram = json_pack("[o]", count_value(rounded));
    for (int bin = 0; bin < bins; bin++)
        json_array_append_new(histogram, count_value(tally->counts[MARK_FIRST_BIN + bin]));
    return histogram;
}

void summarize_tally(json_t *result, const Survey *survey) {
    const Tally *tally = survey->tally;
    const char *replay = text_at(result, "replay");
    bool judged = member_at(result, "reference") != NULL;
    put(result, "digest", text_taken(g_strdup_printf("%016" PRIx64, tally->digest)));
    put(result, "unsettled", judged ? count_value(tally_count(tally, MARK_UNSETTLED)) : NULL);
    put(result, "unsettled_inputs", marked_value(survey, MARK_UNSETTLED, replay));
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        put(result, metric_key((Metric)metric), maximum_value(tally, (Metric)metric, result));
    put(result, "findings", judged ? findings_value(survey, replay) : NULL);
    put(result, "magnitudes", judged ? magnitudes_value(tally) : NULL);
    put(result, "histogram",
        judged && type_is_float(tally->signature.result) ? histogram_value(tally) : NULL);

    json_t *documented = member_at(result, "documented");
    if (documented && flag_at(documented, "applies")) {
        json_t *broken = marked_value(survey, MARK_OVER_DOCUMENTED, replay);
        bool unknown = !broken && count_at(result, "unsettled") > 0;
        put(documented, "kept", unknown ? NULL : json_boolean(!broken));
        put(documented, "broken", broken);
    }
}

int lead_at(const json_t *result) {
    JSON_FOR_EACH (argument, result, "arguments")
        if (argument_index < MAX_ARGUMENTS && text_is(argument, "name", text_at(result, "lead")))
            return (int)argument_index;
    return 0;
}

static bool is_nan_at(const json_t *values, int index) {
    return g_strcmp0(json_string_value(json_array_get(values, (size_t)index)), "nan") == 0;
}

bool region_is_nan_alone(const json_t *result, const json_t *marked, const json_t *region) {
    const json_t *ends = member_at(region, text_at(result, "lead"));
    return is_nan_at(ends, 0) && is_nan_at(ends, 1) &&
           (json_array_size(member_at(marked, "regions")) > 1 ||
            is_nan_at(member_at(marked, "at"), lead_at(result)));
}

static json_t *region_value(const Survey *survey, const Cell *hull) {
    const Signature *signature = &survey->tally->signature;
    json_t *region = json_object();
    for (int a = 0; a < signature->arity; a++) {
        Type type = signature->arguments[a];
        put(region, survey->names[a],
            json_pack("[o, o]", number_value(type, bits_at_ordinal(type, ~hull->inverted_low[a])),
                      number_value(type, bits_at_ordinal(type, hull->high[a]))));
    }
    return region;
}

static bool touch(const Axis *axis, uint64_t high, uint64_t next_low) {
    uint64_t below = bits_at_ordinal(axis->type, high);
    uint64_t above = bits_at_ordinal(axis->type, next_low);
    return high + 1 == next_low || (axis_holds(axis, below) && axis_holds(axis, above) &&
                                    axis_position(axis, below) + 1 == axis_position(axis, above));
}

json_t *regions_value(const Survey *survey, Mark mark) {
    const Tally *tally = survey->tally;
    int lead = tally->lead;
    json_t *regions = json_array();
    Cell joined = {0};
    for (int b = 0; b < tally_binade_count(tally); b++) {
        const Cell *cell = &tally->binades[b].cells[mark];
        if (cell->count == 0)
            continue;
        if (joined.count &&
            !touch(&survey->axes[lead], joined.high[lead], ~cell->inverted_low[lead])) {
            json_array_append_new(regions, region_value(survey, &joined));
            joined = (Cell){0};
        }
        cell_merge(&joined, cell);
    }
    if (joined.count)
        json_array_append_new(regions, region_value(survey, &joined));
    return regions;
}
