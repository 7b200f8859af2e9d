// What a report opens with.
#include "report/html/html.h"

#include "report/check_page.h"
#include "report/report.h"
#include "report/scan_phrases.h"
#include "result/compare.h"

// A build's findings come worst first. One that the flag alone causes outranks a shared one.
static int gravity(const json_t *finding) {
    return 2 * (finding_tone(finding) == TONE_BAD) + text_is(finding, "cause", "flag");
}

// Whether precise ran beside another build.
static bool is_compared(const SubjectView *view) {
    guint precise = 0;
    for (guint r = 0; r < view->shown->len; r++)
        precise += text_is(view->shown->pdata[r], "variant", "precise");
    return precise > 0 && precise < view->shown->len;
}

const json_t *own_finding(const SubjectView *view, const json_t **result) {
    const json_t *gravest = NULL;
    for (guint r = 0; r < view->shown->len; r++) {
        JSON_FOR_EACH (finding, view->shown->pdata[r], "findings") {
            if ((is_compared(view) && text_is(finding, "cause", "precise")) ||
                (gravest && gravity(finding) <= gravity(gravest)))
                continue;
            gravest = finding;
            *result = view->shown->pdata[r];
        }
    }
    return gravest;
}

static void begin_verdict(Page *page, Tone tone, const char *lead, const char *words) {
    html_add(page, "<header class='%s'><h1>%s%s%s</h1>\n", html_tone_class(tone), lead,
             *lead && *words ? ": " : "", words);
}

static const json_t *least_accurate(const json_t *document) {
    const json_t *worst = NULL;
    JSON_FOR_EACH (result, document, "results")
        if (figure_at(member_at(result, "max_ulp"), "error") >=
            fmax(figure_at(member_at(worst, "max_ulp"), "error"), 0))
            worst = result;
    return worst;
}

static bool is_whole_domain(const json_t *result) {
    return flag_at(result, "exhaustive") && !member_at(result, "inputs_file") &&
           count_at(result, "unsettled") == 0;
}

static void begin_with_finding(Page *page, const json_t *document, const GArray *views) {
    const json_t *gravest = NULL;
    const json_t *culprit = NULL;
    for (guint v = 0; v < views->len; v++) {
        const json_t *result = NULL;
        const json_t *finding = own_finding(&g_array_index(views, SubjectView, v), &result);
        if (finding && (!gravest || gravity(finding) > gravity(gravest))) {
            gravest = finding;
            culprit = result;
        }
    }
    JSON_FOR_EACH (result, document, "results")
        if (!gravest && (gravest = json_array_get(member_at(result, "findings"), 0)))
            culprit = result;
    const json_t *result = gravest ? culprit : least_accurate(document);
    if (!result) {
        begin_verdict(page, TONE_PLAIN, "",
                      gives_integer(first_result(document)) &&
                              member_at(first_result(document), "reference")
                          ? "No integer changes at the inputs judged"
                          : "No error was measured");
        return;
    }
    g_autofree char *label = result_label(document, result);
    g_autofree char *words =
        gravest
            ? witness_in_words(result, gravest)
            : g_strdup_printf("off by up to %s ULP, with no wrong NaN, infinity, zero or sign%s",
                              maximum_in_words(result, "max_ulp").text,
                              is_whole_domain(result) ? "" : ", at the inputs judged");
    begin_verdict(page, gravest ? finding_tone(gravest) : TONE_PLAIN, label, words);
}

static void add_build(Page *page, const json_t *document, const json_t *result) {
    g_autofree char *label = result_label(document, result);
    const json_t *throughput = member_at(result, "throughput");
    html_add(page, "<p><b>%s</b>: largest error%s ", label,
             is_whole_domain(result) ? "" : " found");
    if (!gives_integer(result) && !maximum_flatters(document, result, "max_ulp"))
        html_add(page, "%s ULP, ", maximum_in_words(result, "max_ulp").text);
    html_add(page, "%s absolute; ", maximum_in_words(result, "max_abs").text);
    g_autofree char *kinds = kinds_in_words(result, "findings");
    if (*kinds)
        html_add(page, "%s: ", wrong_in_words(wrong_results(result)).text);
    html_add(page, "%s", *kinds ? kinds : "no findings");
    if (count_at(result, "unsettled") > 0)
        html_add(page, "; %s inputs not judged",
                 number_grouped(count_at(result, "unsettled")).text);
    if (member_at(throughput, "speedup"))
        html_add(page, "; gain <b>%s</b> compute-bound, %s memory-bound (%s)",
                 speedup_in_words(result, "compute").text, speedup_in_words(result, "memory").text,
                 text_at(throughput, "source"));
    html_add(page, ".</p>\n");
}

static void begin_with_counts(Page *page, const GArray *views, bool is_headline) {
    unsigned counts[TONE_FAINT + 1] = {0};
    for (guint v = 0; v < views->len; v++) {
        const json_t *result = NULL;
        const json_t *finding = own_finding(&g_array_index(views, SubjectView, v), &result);
        counts[finding ? finding_tone(finding) : TONE_PLAIN]++;
    }
    g_autofree char *words =
        g_strdup_printf("%u of %u functions give a wrong NaN, infinity, zero or sign",
                        counts[TONE_BAD], views->len);
    if (is_headline)
        begin_verdict(page, counts[TONE_BAD] ? TONE_BAD : TONE_PLAIN, "", words);
    else
        html_add(page, "<p>%s.</p>\n", words);
    html_add(page,
             "<p>%u more only flush a subnormal result or change the sign of a zero. Every input "
             "swept counts, the subnormal ones too%s.</p>\n",
             counts[TONE_WARNING],
             is_compared(&g_array_index(views, SubjectView, 0))
                 ? "; a finding that is the very same in precise does not"
                 : "");
}

static void begin_with_limits(Page *page, const json_t *document, const json_t *gate) {
    g_autofree char *limits = limits_in_words(member_at(gate, "limits"));
    g_autofree char *ruling = audit_verdict_in_words(document);
    begin_verdict(page, verdict_tone(document), verdict_in_words(document), limits);
    html_add(page, "<p>%s</p>\n", ruling);
}

static void begin_audit(Page *page, const json_t *document) {
    const json_t *first = first_result(document);
    const json_t *gate = member_at(first, "gate");
    g_autoptr(GArray) views = subject_views(document);
    if (gate)
        begin_with_limits(page, document, gate);
    if (!member_at(first, "reference")) {
        if (!gate)
            begin_verdict(page, TONE_PLAIN, "Digests only", "no accuracy was judged");
        return;
    }
    if (views->len > MOST_IN_DETAIL) {
        begin_with_counts(page, views, !gate);
        return;
    }
    if (!gate)
        begin_with_finding(page, document, views);
    for (const SubjectView *view = (SubjectView *)views->data;
         view < (SubjectView *)views->data + views->len; view++)
        for (guint r = 0; r < view->shown->len; r++)
            add_build(page, document, view->shown->pdata[r]);
}

static void begin_check(Page *page, const json_t *document) {
    g_autofree char *words = check_verdict_in_words(document);
    begin_verdict(page, verdict_tone(document), verdict_in_words(document), words);
}

static void begin_diff(Page *page, const json_t *document) {
    g_autofree char *words = diff_verdict_in_words(document);
    begin_verdict(page, verdict_tone(document), verdict_in_words(document), words);
}

static void begin_texture(Page *page, const json_t *document) {
    bool is_checked = member_at(document, "verdict") != NULL;
    begin_verdict(page, is_checked ? verdict_tone(document) : TONE_PLAIN,
                  is_checked ? verdict_in_words(document) : "", text_at(document, "message"));
}

static void begin_scan(Page *page, const json_t *document) {
    Tone tone = json_array_size(member_at(document, "failed")) ? TONE_WARNING : TONE_PLAIN;
    JSON_FOR_EACH (site, document, "sites")
        if (scan_tone(site) == TONE_BAD || (scan_tone(site) == TONE_WARNING && tone != TONE_BAD))
            tone = scan_tone(site);
    g_autofree char *words = scan_summary(document);
    begin_verdict(page, tone, "", words);
}

static void begin_explain(Page *page, const json_t *document) {
    const json_t *fault = member_at(document, "fault");
    if (!fault) {
        begin_verdict(page, TONE_GOOD, "", "Nothing to explain");
        return;
    }
    const json_t *remedy = json_array_get(member_at(document, "remedies"), 0);
    g_autofree char *witness = witness_in_words(document, fault);
    begin_verdict(page, TONE_BAD, text_at(document, "variant"), witness);
    html_add(page, "<p>%s%s</p>\n", remedy ? "The fastest remedy: " : "No remedy was found.",
             text_at(remedy, "description"));
}

void html_add_verdict(Page *page, const json_t *document) {
    static const struct {
        const char *kind;
        JsonRenderer *begin;
    } openings[] = {{"audit", begin_audit},     {"check", begin_check}, {"diff", begin_diff},
                    {"explain", begin_explain}, {"scan", begin_scan},   {"texture", begin_texture}};
    for (size_t o = 0; o < G_N_ELEMENTS(openings); o++) {
        if (!text_is(document, "kind", openings[o].kind))
            continue;
        openings[o].begin(page, document);
        html_add(page, "</header>\n");
    }
}
