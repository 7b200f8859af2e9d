// The header of an HTML page: its conclusion in a few lines.
#include "report/gate_page.h"
#include "report/html/html.h"
#include "report/report.h"
#include "report/run_page.h"
#include "report/scan_phrases.h"
#include "result/texture.h"

// A build's findings come worst first. One that the flag alone causes outranks a shared one.
static int gravity(const Finding *finding) {
    return finding ? 2 * (finding_tone(finding) == TONE_BAD) + (finding->cause == BLAME_FLAG) : -1;
}

// Whether precise ran beside another build.
static bool is_compared(const SubjectView *view) {
    return FIND(one, view->shown, is_precise(one)) && FIND(other, view->shown, !is_precise(other));
}

BuildFinding gravest_finding(const SubjectView *view) {
    BuildFinding gravest = {0};
    FOR_EACH (result, view->shown)
        FOR_EACH (finding, result->findings)
            if (gravity(finding) > gravity(gravest.finding) &&
                !(finding->cause == BLAME_PRECISE && is_compared(view)))
                gravest = (BuildFinding){result, finding};
    return gravest;
}

static void begin_verdict(Page *page, Tone tone, const char *lead, const char *words) {
    html_add(page, "<header class='%s'><h1>%s%s%s</h1>\n", html_tone_class(tone), lead,
             *lead && *words ? ": " : "", words);
}

static void begin_with_verdict(Page *page, const Document *document, const char *words) {
    begin_verdict(page, verdict_tone(document->verdict), verdict_in_words(document->verdict),
                  words);
}

static bool is_whole_domain(const Result *result) {
    return result->exhaustive && !result->inputs_file && result->unsettled.value == 0;
}

static void begin_with_error(Page *page, const Audit *audit) {
    const Result *worst = NULL;
    FOR_EACH (result, audit->results)
        if (result_error(result, METRIC_ULP) >= (worst ? result_error(worst, METRIC_ULP) : 0))
            worst = result;
    if (worst)
        begin_verdict(
            page, TONE_PLAIN, distinct_label(audit, worst),
            text_format("off by up to %s ULP, with no wrong NaN, infinity, zero or sign%s",
                        maximum_in_words(worst, METRIC_ULP).text,
                        is_whole_domain(worst) ? "" : ", at the inputs judged"));
    else
        begin_verdict(page, TONE_PLAIN, "",
                      type_is_float(audit->results[0]->type)
                          ? "No error was measured"
                          : "No integer changes at the inputs judged");
}

static void begin_with_finding(Page *page, const Audit *audit, SubjectView **views) {
    BuildFinding worst = {0};
    FOR_EACH (view, views)
        if (gravity(gravest_finding(view).finding) > gravity(worst.finding))
            worst = gravest_finding(view);
    FOR_EACH (result, audit->results)
        if (!worst.finding)
            worst = (BuildFinding){result, ITEM_AT(result->findings, 0)};
    if (worst.finding)
        begin_verdict(page, finding_tone(worst.finding), distinct_label(audit, worst.result),
                      witness_in_words(worst.result, &worst.finding->witness));
    else
        begin_with_error(page, audit);
}

static void add_build(Page *page, const Audit *audit, const Result *result) {
    html_add(page, "<p><b>%s</b>: largest error%s ", distinct_label(audit, result),
             is_whole_domain(result) ? "" : " found");
    if (type_is_float(result->type) && !maximum_is_flattering(audit, result, METRIC_ULP))
        html_add(page, "%s ULP, ", maximum_in_words(result, METRIC_ULP).text);
    html_add(page, "%s absolute; ", maximum_in_words(result, METRIC_ABS).text);
    if (list_length(result->findings))
        html_add(page, "%s: %s", wrong_in_words(result_wrong_count(result)),
                 kinds_in_words(result->findings));
    else
        html_add(page, "no findings");
    if (result->unsettled.value > 0)
        html_add(page, "; %s inputs not judged", number_grouped(result->unsettled.value).text);
    if (result->throughput && result->throughput->speedup)
        html_add(page, "; gain <b>%s</b> compute-bound, %s memory-bound (%s)",
                 speedup_in_words(result, TIMING_COMPUTE).text,
                 speedup_in_words(result, TIMING_MEMORY).text, result->throughput->source);
    html_add(page, ".</p>\n");
}

static void begin_with_counts(Page *page, SubjectView **views, bool is_headline) {
    unsigned counts[TONE_FAINT + 1] = {0};
    FOR_EACH (view, views) {
        const Finding *finding = gravest_finding(view).finding;
        counts[finding ? finding_tone(finding) : TONE_PLAIN]++;
    }
    const char *words = text_format("%u of %zu functions give a wrong NaN, infinity, zero or sign",
                                    counts[TONE_BAD], list_length(views));
    if (is_headline)
        begin_verdict(page, counts[TONE_BAD] ? TONE_BAD : TONE_PLAIN, "", words);
    else
        html_add(page, "<p>%s.</p>\n", words);
    html_add(page,
             "<p>%u more only flush a subnormal result or change the sign of a zero. Every input "
             "swept counts, the subnormal ones too%s.</p>\n",
             counts[TONE_WARNING],
             is_compared(views[0]) ? "; a finding that is the very same in precise does not" : "");
}

static void begin_audit(Page *page, const Document *document) {
    const Audit *audit = document->audit;
    const GateResult *gate = audit->results[0]->gate;
    SubjectView **views = subject_views(audit);
    if (gate) {
        begin_with_verdict(page, document, limits_in_words(&gate->limits));
        html_add(page, "<p>%s</p>\n", audit_verdict_in_words(document));
    }
    if (!audit->results[0]->reference) {
        if (!gate)
            begin_verdict(page, TONE_PLAIN, "Digests only", "no accuracy was judged");
    } else if (list_length(views) > MOST_IN_DETAIL) {
        begin_with_counts(page, views, !gate);
    } else {
        if (!gate)
            begin_with_finding(page, audit, views);
        FOR_EACH (view, views)
            FOR_EACH (result, view->shown)
                add_build(page, audit, result);
    }
}

static void begin_scan(Page *page, const Scan *scan) {
    Tone tone = list_length(scan->failed) ? TONE_WARNING : TONE_PLAIN;
    FOR_EACH (site, scan->sites)
        if (site->severity != SEVERITY_NOTE && tone != TONE_BAD)
            tone = scan_tone(site);
    begin_verdict(page, tone, "", scan_summary(scan));
}

static void begin_explain(Page *page, const Explanation *explanation) {
    if (!explanation->fault) {
        begin_verdict(page, TONE_GOOD, "", "Nothing to explain");
        return;
    }
    const Remedy *remedy = ITEM_AT(explanation->remedies, 0);
    begin_verdict(page, TONE_BAD, explanation->accused.variant,
                  failure_in_words(&explanation->accused, explanation->fault));
    html_add(page, "<p>%s%s</p>\n", remedy ? "The fastest remedy: " : "No remedy was found.",
             remedy ? remedy->description : "");
}

void html_add_verdict(Page *page, const Document *document) {
    if (document->kind == DOCUMENT_AUDIT)
        begin_audit(page, document);
    else if (document->kind == DOCUMENT_CHECK)
        begin_with_verdict(page, document, check_verdict_in_words(document));
    else if (document->kind == DOCUMENT_DIFF)
        begin_with_verdict(page, document, diff_verdict_in_words(document));
    else if (document->kind == DOCUMENT_TEXTURE)
        begin_with_verdict(page, document, document->texture->message);
    else if (document->kind == DOCUMENT_SCAN)
        begin_scan(page, document->scan);
    else if (document->kind == DOCUMENT_EXPLAIN)
        begin_explain(page, document->explanation);
    else if (document->kind == DOCUMENT_RUN)
        begin_verdict(page, run_tone(document->run->verdict), "", run_summary(document->run));
    else
        return;
    html_add(page, "</header>\n");
}
