// Groups an audit's results by subject, and has what its pages and charts all say of one: labels,
// warnings, the tone of a finding, error by magnitude and the source of a speed.
#include "core/number.h"
#include "report/audit_page.h"
#include "report/gate_page.h"

SubjectView **subject_views(const Audit *audit) {
    SubjectView **views = NULL;
    SubjectView *view = NULL;
    FOR_EACH (result, audit->results) {
        if (!view || !results_share_subject(view->first, result))
            view = APPEND(views, RECORD(SubjectView, audit, .first = result));
        bool is_second = !text_equal(result->compiler, view->first->compiler);
        bool repeats = is_second && result->compilers_agree == ANSWER_YES;
        view->has_two_compilers |= is_second;
        view->compilers_differ |= is_second && !repeats;
        if (!repeats)
            APPEND(view->shown, result);
    }
    return views;
}

bool is_precise(const Result *result) {
    return text_equal(result->variant, "precise");
}

const char *build_label(const SubjectView *view, const Result *result) {
    return view->compilers_differ ? text_format("%s (%s)", result->variant, result->compiler)
                                  : result->variant;
}

Tone finding_tone(const Finding *finding) {
    bool is_mild = finding->kind == MARK_FLUSHED || finding->kind == MARK_ZERO_SIGN;
    return is_mild ? TONE_WARNING : TONE_BAD;
}

bool is_shared_with_precise(const Result *result, const Finding *finding) {
    return !is_precise(result) && finding && finding->cause == BLAME_PRECISE;
}

const char *builds_with_finding(const SubjectView *view, const Result *result,
                                const Finding *finding) {
    const char *builds = build_label(view, result);
    FOR_EACH (other, view->shown)
        if (is_precise(result) && text_equal(other->compiler, result->compiler) &&
            is_shared_with_precise(other, finding_of_kind(other->findings, finding->kind)))
            builds = text_format("%s and %s", builds, other->variant);
    return builds;
}

BandEnds band_ends(const MagnitudeBand *band) {
    return (BandEnds){g_ascii_strtod(band->from, NULL), g_ascii_strtod(band->below, NULL)};
}

double band_maximum(const MagnitudeBand *band, Metric metric) {
    return metric == METRIC_ULP ? band->max_ulp : band->max_abs;
}

static BandError sum_bands(const Result *result, Metric metric, BandEnds ends) {
    BandError sum = {.error = NAN};
    FOR_EACH (band, result->magnitudes) {
        if (band_ends(band).from < ends.from || band_ends(band).from >= ends.below)
            continue;
        sum.error = fmax(sum.error, band_maximum(band, metric));
        sum.wrong += band->findings;
    }
    return sum;
}

BandError band_error(const SubjectView *view, const Result *result, Metric metric, BandEnds ends) {
    BandError own = sum_bands(result, metric, ends);
    FOR_EACH (build, view->shown) {
        BandError other = metric == METRIC_ABS ? own : sum_bands(build, metric, ends);
        own.is_flattering |= own.wrong > other.wrong && own.error < other.error;
    }
    return own;
}

void add_subject_warnings(Page *page, const SubjectView *view, const char *prefix) {
    FOR_EACH (result, view->shown) {
        const char *label = build_label(view, result);
        if (result->caveat)
            page_add(page, BLOCK_ITEM, TONE_WARNING, "%s%s: a GPU's bits may differ: %s", prefix,
                     label, result->caveat);
        const char *nans = view->shown[result_index + 1] ? NULL : yardstick_nan_caveat(result);
        if (nans)
            page_add(page, BLOCK_ITEM, TONE_WARNING, "%s%s: %s", prefix, label, nans);
        const Breach *unsettled = result->unsettled_inputs;
        if (unsettled)
            page_add(page, BLOCK_ITEM, TONE_WARNING,
                     "%s%s: %s inputs were not judged, as their exact value stayed unsettled: %s",
                     prefix, label, number_grouped(unsettled->count).text, unsettled->where);
    }
    FOR_EACH (result, view->shown) {
        const Breach *broken = result->documented ? result->documented->broken : NULL;
        if (!broken)
            continue;
        page_add(page, BLOCK_ITEM, TONE_WARNING, "%s%s breaks %s (%s) at %s inputs", prefix,
                 build_label(view, result), bound_title(result), result->documented->bound,
                 number_grouped(broken->count).text);
        page_add(page, BLOCK_DETAIL, TONE_PLAIN, "worst: %s",
                 witness_in_words(result, &broken->witness));
    }
}

const Throughput *any_throughput(const SubjectView *view) {
    const Result *timed = FIND(result, view->shown, result->throughput);
    return timed ? timed->throughput : NULL;
}

const char *throughput_sources(const Audit *audit) {
    const Result *timed = FIND(result, audit->results,
                               result->throughput && !throughput_is_estimated(result->throughput));
    if (!FIND(result, audit->results, throughput_is_estimated(result->throughput)))
        return timed ? timed->throughput->source : "not measured";
    return timed ? text_format("partly %s, partly estimated", timed->throughput->source)
                 : "estimated";
}

void add_throughput_source(Page *page, const Audit *audit) {
    const Result *recorded =
        FIND(result, audit->results, throughput_is_recorded(result->throughput));
    const Result *estimated =
        FIND(result, audit->results, throughput_is_estimated(result->throughput));
    if (recorded)
        page_add(page, BLOCK_LINE, TONE_FAINT,
                 "Throughput was not measured here: it is recorded, on an %s, over typical inputs.",
                 recorded->throughput->device ?: "");
    if (estimated)
        page_add(page, BLOCK_LINE, TONE_FAINT,
                 "Speeds marked ~ are estimated for an %s, from the instructions executed.",
                 estimated->throughput->device ?: "");
}
