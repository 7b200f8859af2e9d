#include "report/audit_page.h"

#include "report/gate_page.h"
#include "report/report.h"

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
