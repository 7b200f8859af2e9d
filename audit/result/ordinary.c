// Tells ordinary inputs from subnormal, tiny, huge and special ones, and sums up what a sweep saw
// at them alone.
#include "core/integer_judge.h"
#include "core/number.h"
#include "result/summary.h"

// About 1e-9 and 1e9. Limits are powers of two, so that each binade lies on one side.
#define LEAST_ORDINARY 0x1p-30
#define BEYOND_ORDINARY 0x1p30

static OrdinaryRange *ordinary_range(const Axis *axis, Interval typical, const char *name) {
    OrdinaryRange *range = RECORD(OrdinaryRange, name, 0, NAN);
    if (!axis_is_free(axis))
        return range;
    Interval ends = axis_ends(axis);
    double reach = fmax(fabs(typical.low), fabs(typical.high));
    double from = fmax(LEAST_ORDINARY, power_of_two(type_min_exponent(axis->type)));
    double below = axis->given && isfinite(ends.low) && isfinite(ends.high)
                       ? BEYOND_ORDINARY
                       : ldexp(1, ilogb(fmax(reach, 1)) + 1);
    double nearest = ends.low > 0 ? ends.low : ends.high < 0 ? -ends.high : 0;
    // Whoever asks for nothing but extremes means them.
    if (nearest >= below || (fabs(ends.low) < from && fabs(ends.high) < from))
        return range;
    bool has_fractions = type_is_float(axis->type) && axis->kind == AXIS_SPAN;
    range->from = has_fractions && nearest < from ? from : 0;
    range->below = fabs(ends.low) < below && fabs(ends.high) < below ? NAN : below;
    return range;
}

Ordinary *ordinary_new(const Result *result, const Axis *axes, const Interval *typical) {
    Ordinary *ordinary = RECORD(Ordinary, .findings = EMPTY_LIST);
    FOR_EACH (argument, result->arguments)
        APPEND(ordinary->ranges,
               ordinary_range(&axes[argument_index], typical[argument_index], argument->name));
    return ordinary;
}

bool input_is_ordinary(const Ordinary *ordinary, const Signature *signature, const Input *input) {
    FOR_EACH (range, ordinary->ranges) {
        if ((int)range_index >= signature->arity)
            break;
        double size = fabs(value_of(signature->arguments[range_index], input->bits[range_index]));
        // As floats the limits are powers of two again, though JSON has rounded them.
        if ((size > 0 && size < (float)range->from) ||
            (!isnan(range->below) && !(size < (float)range->below)))
            return false;
    }
    return true;
}

// A copy that has only the ordinary witnesses.
static Tally *ordinary_part(const Tally *whole, const Ordinary *ordinary) {
    Tally *tally = g_memdup2(whole, tally_size(whole));
    for (int b = 0; b < tally_binade_count(tally); b++) {
        Binade *binade = &tally->binades[b];
        for (int w = 0; binade->inputs > 0 && w < METRIC_COUNT + KIND_COUNT; w++) {
            Witness *witness =
                w < METRIC_COUNT ? &binade->worst[w] : &binade->cells[w - METRIC_COUNT].witness;
            if (witness->rank && !input_is_ordinary(ordinary, &tally->signature, &witness->input))
                witness->rank = 0;
        }
    }
    return tally;
}

// "negative x" or "x from -103.9 to -87.34": the hull of the lead argument.
static const char *hull_in_words(const TallyView *view, Mark mark, const OrdinaryRange *range) {
    const Tally *tally = view->tally;
    Type type = tally->signature.arguments[tally->lead];
    double low = NAN;
    double high = NAN;
    for (int b = 0; b < tally_binade_count(tally); b++) {
        const Cell *cell = &tally->binades[b].cells[mark];
        if (!cell->witness.rank)
            continue;
        // Zero shares its binade with the subnormals.
        double seen = value_of(type, cell->witness.input.bits[tally->lead]);
        bool is_zero = range->from > 0 && seen == 0;
        uint64_t first = bits_at_ordinal(type, ~cell->inverted_low[tally->lead]);
        uint64_t last = bits_at_ordinal(type, cell->high[tally->lead]);
        low = fmin(low, is_zero ? seen : value_of(type, first));
        high = fmax(high, is_zero ? seen : value_of(type, last));
    }
    const char *name = view->names[tally->lead];
    if (!(low < high))
        return text_format("%s = %s", name, number_rounded(low, 8).text);
    bool reaches_bottom = !(low > fmax(axis_ends(&view->axes[tally->lead]).low, -range->below) / 2);
    if (reaches_bottom && high <= 0 && high > -0x1p-8)
        return text_format("negative %s", name);
    int digits = high - low < 0.01 * fabs(high) ? 8 : 4;
    return text_format("some %s from %s to %s", name, number_rounded(low, digits).text,
                       number_rounded(high, digits).text);
}

void ordinary_add_tally(Result *result, const TallyView *view, const Tally *precise) {
    Ordinary *ordinary = result->ordinary;
    const OrdinaryRange *lead = ordinary ? ITEM_AT(ordinary->ranges, view->tally->lead) : NULL;
    if (!lead)
        return;
    g_autofree Tally *tally = ordinary_part(view->tally, ordinary);
    TallyView part = {tally, view->axes, view->names};
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        Maximum *maximum = maximum_of_tally(tally, metric, result);
        if (maximum && (!ordinary->max[metric] || maximum->error >= ordinary->max[metric]->error))
            ordinary->max[metric] = maximum;
        if (ordinary->max[metric] && ordinary->sampled)
            ordinary->max[metric]->lower_bound = ANSWER_YES;
    }
    Finding **seen = findings_of_tally(&part, result->replay);
    if (precise && precise != view->tally)
        findings_choose_witnesses(seen, tally, precise, result->replay);
    Finding **all = EMPTY_LIST;
    for (int k = 0; k < KIND_COUNT; k++) {
        Mark kind = kind_of_mark(result->type, kinds_worst_first[k]);
        Finding *known = finding_of_kind(ordinary->findings, kind);
        Finding *finding = finding_of_kind(seen, kind);
        if (finding)
            finding->where = hull_in_words(&part, kinds_worst_first[k], lead);
        bool is_better =
            finding && (!known || known->witness_may_be_shared || !finding->witness_may_be_shared);
        if (finding || known)
            APPEND(all, is_better ? finding : known);
    }
    ordinary->findings = all;
}
