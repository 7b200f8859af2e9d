#include "result/summary.h"

#include "core/fields.h"
#include "core/integer_judge.h"
#include "core/number.h"

#include <inttypes.h>

// With more magnitudes than this, several share a band.
enum { MOST_SINGLE_BANDS = 40 };

WitnessText witness_in_text(const Signature *signature, const Witness *witness,
                            const char *replay) {
    g_autofree char *point = point_text(signature, &witness->input, ",");
    return (WitnessText){.at = point_to_texts(signature, &witness->input),
                         .got = value_to_text(signature->result, witness->got),
                         .want = value_to_text(signature->result, witness->want),
                         .replay = text_format("%s --at %s", replay, point)};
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

Breach *breach_of_mark(const TallyView *view, Mark mark, const char *replay) {
    const Tally *tally = view->tally;
    const Witness *witness = clearest_witness(tally, mark, NULL);
    if (!witness)
        return NULL;
    return RECORD(Breach, .kind = kind_of_mark(tally->signature.result, mark),
                  .count = tally_count(tally, mark),
                  .where = text_take(regions_in_words(view, mark)),
                  .regions = regions_of_mark(view, mark),
                  .witness = witness_in_text(&tally->signature, witness, replay));
}

const Mark kinds_worst_first[KIND_COUNT] = {
    MARK_SPURIOUS_NAN,  MARK_MISSED_NAN, MARK_SPURIOUS_INF, MARK_MISSED_INF,
    MARK_SPURIOUS_ZERO, MARK_WRONG_SIGN, MARK_FLUSHED,      MARK_ZERO_SIGN};

Finding **findings_of_tally(const TallyView *view, const char *replay) {
    Finding **findings = EMPTY_LIST;
    for (int k = 0; k < KIND_COUNT; k++) {
        Finding *finding = breach_of_mark(view, kinds_worst_first[k], replay);
        if (finding)
            APPEND(findings, finding);
    }
    return findings;
}

void findings_choose_witnesses(Finding **findings, const Tally *tally, const Tally *precise,
                               const char *replay) {
    for (Mark kind = 0; precise != tally && (int)kind < KIND_COUNT; kind++) {
        Finding *finding = finding_of_kind(findings, kind_of_mark(tally->signature.result, kind));
        const Witness *witness = finding ? clearest_witness(tally, kind, precise) : NULL;
        if (witness)
            finding->witness = witness_in_text(&tally->signature, witness, replay);
        if (finding)
            finding->witness_may_be_shared = !witness;
    }
}

// Between binades the confirmed errors decide, so that an exact tie is seen as one.
Maximum *maximum_of_tally(const Tally *tally, Metric metric, const Result *result) {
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
    return RECORD(Maximum, .error = figure_as_saved(worst.error),
                  .lower_bound = ANSWER(is_partial || !result->exhaustive),
                  .witness = witness_in_text(&tally->signature, &worst, result->replay));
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
static void add_magnitudes(MagnitudeBand ***bands, const Tally *tally, Sign sign) {
    Type lead = tally->signature.arguments[tally->lead];
    Type type = type_is_float(lead) ? lead : TYPE_F32;
    int half = tally_binade_count(tally) / 2;
    int populated = 0;
    for (int m = 0; m < half - 1; m++)
        populated += tally->binades[half + m].inputs || tally->binades[half - 1 - m].inputs;

    Band band = {0};
    int first = 0;
    int last = 0;
    for (int m = 0; m < half - 1; m++) {
        if (band.inputs == 0) {
            band = (Band){.errors = {NAN, NAN, NAN}};
            first = m;
        }
        uint64_t before = band.inputs;
        if (sign != NEGATIVE)
            add_to_band(&band, &tally->binades[half + m]);
        if (sign != POSITIVE)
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
        APPEND(*bands, RECORD(MagnitudeBand, value_to_text(type, (uint64_t)first * step),
                              value_to_text(type, (uint64_t)(last + 1) * step), band.inputs,
                              band.findings, figure_as_saved(band.errors[METRIC_ULP]),
                              figure_as_saved(band.errors[METRIC_ABS]), sign == NEGATIVE));
        band.inputs = 0;
    }
}

// First the results within half an ULP, then each bin up to the last that is not empty.
static uint64_t *histogram_of(const Tally *tally) {
    uint64_t rounded = tally_inputs(tally) - tally_count(tally, MARK_UNSETTLED);
    for (int kind = 0; kind < KIND_COUNT; kind++)
        rounded -= tally_count(tally, (Mark)kind);
    int bins = 0;
    for (int bin = 0; bin < BIN_COUNT; bin++) {
        rounded -= tally->counts[MARK_FIRST_BIN + bin];
        bins = tally->counts[MARK_FIRST_BIN + bin] ? bin + 1 : bins;
    }
    uint64_t *histogram = NULL;
    APPEND(histogram, rounded);
    for (int bin = 0; bin < bins; bin++)
        APPEND(histogram, tally->counts[MARK_FIRST_BIN + bin]);
    return histogram;
}

void result_summarize(Result *result, const TallyView *view) {
    const Tally *tally = view->tally;
    result->digest = text_format("%016" PRIx64, tally->digest);
    if (!result->reference)
        return;
    result->unsettled = KNOWN_COUNT(tally_count(tally, MARK_UNSETTLED));
    result->unsettled_inputs = breach_of_mark(view, MARK_UNSETTLED, result->replay);
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        result->max[metric] = maximum_of_tally(tally, metric, result);
    result->findings = findings_of_tally(view, result->replay);
    result->magnitudes = EMPTY_LIST;
    result->signed_magnitudes = NULL;
    add_magnitudes(&result->magnitudes, tally, BOTH);
    if (!(axis_ends(&view->axes[tally->lead]).low >= 0))
        add_magnitudes(&result->signed_magnitudes, tally, NEGATIVE);
    if (result->signed_magnitudes && !(axis_ends(&view->axes[tally->lead]).high <= 0))
        add_magnitudes(&result->signed_magnitudes, tally, POSITIVE);
    result->histogram = type_is_float(result->type) ? histogram_of(tally) : NULL;

    DocumentedBound *documented = result->documented;
    if (documented && documented->applies) {
        documented->broken = breach_of_mark(view, MARK_OVER_DOCUMENTED, result->replay);
        bool is_unknown = !documented->broken && result->unsettled.value > 0;
        documented->kept = is_unknown ? ANSWER_UNKNOWN : ANSWER(!documented->broken);
    }
}
