#include "report/audit_page.h"

#include "core/number.h"
#include "report/gate_page.h"
#include "report/report.h"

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

void audit_page(Page *page, const Document *document) {
    const Audit *audit = document->audit;
    if (audit_has_rivals(audit)) {
        rivals_page(page, document);
        return;
    }
    SubjectView **views = subject_views(audit);
    bool is_overview = list_length(views) > MOST_IN_DETAIL;
    bool is_short = !page->shows_details && !is_overview;
    add_audit_answer(page, document);
    if (is_overview) {
        page_add(page, BLOCK_TITLE, TONE_PLAIN, "%zu functions", list_length(views));
        add_overview(page, views);
    }
    FOR_EACH (view, is_overview ? NULL : views) {
        page_add(page, BLOCK_TITLE, TONE_PLAIN, "%s (%s): %s", result_name(view->first),
                 type_name(view->first->type), ranges_in_words(view->first));
        (is_short && view->first->reference ? add_subject_in_short : add_subject_detail)(page,
                                                                                         view);
    }
    add_environment(page, audit->environment);
    add_other_gpus(page, audit->environment);
    if (is_short)
        page_add(page, BLOCK_LINE, TONE_FAINT, "%s--details shows everything.",
                 FIND(result, audit->results, text_equal(result->variant, "fast"))
                     ? "\"fast\" is built with --use_fast_math, and \"precise\" without. "
                     : "");
}
