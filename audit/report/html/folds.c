// The HTML pages of audits and checks, which add every subject and gate in full, folded away.
#include "report/gate_page.h"
#include "report/html/html.h"
#include "report/report.h"

typedef struct {
    const Result *result;
    const Finding *finding;
} BuildFinding;

// A build's findings come worst first. One that the flag alone causes outranks a shared one.
static int gravity(const Finding *finding) {
    return finding ? 2 * (finding_tone(finding) == TONE_BAD) + (finding->cause == BLAME_FLAG) : -1;
}

// Whether precise ran beside another build.
static bool is_compared(const SubjectView *view) {
    return FIND(one, view->shown, is_precise(one)) && FIND(other, view->shown, !is_precise(other));
}

// Its finding is NULL if there is none. Beside other builds, those of precise are left out.
static BuildFinding gravest_finding(const SubjectView *view) {
    BuildFinding gravest = {0};
    FOR_EACH (result, view->shown)
        FOR_EACH (finding, result->findings)
            if (gravity(finding) > gravity(gravest.finding) &&
                !(finding->cause == BLAME_PRECISE && is_compared(view)))
                gravest = (BuildFinding){result, finding};
    return gravest;
}

void audit_html(Page *page, const Document *document) {
    audit_page(page, document);
    SubjectView **views = subject_views(document->audit);
    if (list_length(views) <= MOST_IN_DETAIL && !audit_has_rivals(document->audit))
        return;
    page_add(page, BLOCK_TITLE, TONE_PLAIN, "Each function");
    FOR_EACH (view, views) {
        BuildFinding worst = gravest_finding(view);
        html_begin_fold(
            page, result_name(view->first), worst.finding ? finding_tone(worst.finding) : TONE_BAD,
            worst.finding ? text_format("%s: %s", build_label(view, worst.result),
                                        witness_in_words(worst.result, &worst.finding->witness))
                          : "");
        page_add(page, BLOCK_LINE, TONE_PLAIN, "%s", ranges_in_words(view->first));
        add_subject_detail(page, view);
        html_end_fold(page);
    }
}

void check_html(Page *page, const Document *document) {
    check_page(page, document);
    page_add(page, BLOCK_TITLE, TONE_PLAIN, "Each gate");
    FOR_EACH (gate, document->check->gates) {
        html_begin_fold(page, gate->name, verdict_tone(gate->verdict),
                        verdict_in_words(gate->verdict));
        if (gate->result && gate->result->kind == DOCUMENT_AUDIT)
            audit_html(page, gate->result);
        else if (gate->result && gate->result->kind == DOCUMENT_TEXTURE)
            texture_page(page, gate->result);
        else if (gate->result && gate->result->run)
            run_page(page, gate->result);
        else
            page_add(page, BLOCK_COMMAND, TONE_PLAIN, "%s", gate->reason ?: "");
        html_end_fold(page);
    }
}
