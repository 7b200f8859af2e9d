// The header of a whole program's HTML page, and the finding that heads a subject's fold.
#include "report/html/html.h"
#include "report/report.h"
#include "report/run_page.h"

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

void html_add_verdict(Page *page, const Document *document) {
    if (document->kind == DOCUMENT_RUN)
        begin_verdict(page, run_tone(document->run->verdict), "", run_summary(document->run));
    else
        return;
    html_add(page, "</header>\n");
}
