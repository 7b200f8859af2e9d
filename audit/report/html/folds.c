// A browser has room for what the other pages leave out: every subject, and every gate, in full.
#include "report/html/html.h"
#include "result/compare.h"

#include "report/gate_page.h"
#include "report/report.h"

static void add_subject_fold(Page *page, const SubjectView *view) {
    const json_t *result = NULL;
    const json_t *finding = own_finding(view, &result);
    g_autofree char *witness = finding ? witness_in_words(result, finding) : NULL;
    g_autofree char *label = finding ? build_label(view, result) : NULL;
    g_autofree char *summary = finding ? g_strdup_printf("%s: %s", label, witness) : g_strdup("");
    g_autofree char *ranges = ranges_in_words(view->first);
    html_begin_fold(page, subject_label(view->first), finding_tone(finding), summary);
    page_add(page, BLOCK_LINE, TONE_PLAIN, "%s", ranges);
    add_subject_detail(page, view);
    html_end_fold(page);
}

void audit_html(Page *page, const json_t *document) {
    audit_page(page, document);
    g_autoptr(GArray) views = subject_views(document);
    if (views->len <= MOST_IN_DETAIL)
        return;
    page_add(page, BLOCK_TITLE, TONE_PLAIN, "Each function");
    for (guint v = 0; v < views->len; v++)
        add_subject_fold(page, &g_array_index(views, SubjectView, v));
}

void check_html(Page *page, const json_t *document) {
    check_page(page, document);
    page_add(page, BLOCK_TITLE, TONE_PLAIN, "Each gate");
    JSON_FOR_EACH (gate, document, "gates") {
        const json_t *result = member_at(gate, "result");
        const char *kind = text_at(result, "kind");
        html_begin_fold(page, text_at(gate, "name"), verdict_tone(gate), verdict_in_words(gate));
        if (g_str_equal(kind, "audit"))
            audit_html(page, result);
        else if (g_str_equal(kind, "texture"))
            texture_page(page, result);
        else
            page_add(page, BLOCK_COMMAND, TONE_PLAIN, "%s", text_at(gate, "reason"));
        html_end_fold(page);
    }
}
