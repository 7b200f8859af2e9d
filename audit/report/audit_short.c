// The short page of one audited subject: what goes wrong at ordinary inputs, one line on the
// extremes, and the largest errors. --details shows audit_detail.c's page in its place.
#include "core/integer_judge.h"
#include "report/audit_page.h"

static void add_finding(Page *page, const SubjectView *view, const Result *result,
                        const Finding *finding) {
    const Finding *whole = finding_of_kind(result->findings, finding->kind) ?: finding;
    const Result *precise = precise_beside(view, result);
    const Finding *twin =
        precise && precise != result ? finding_of_kind(precise->findings, finding->kind) : NULL;
    bool leads = finding == ordinary_findings(result)[0];
    page_add(page, BLOCK_ITEM, finding_tone(finding), "%s: %s %s%s%s%s (%s at %s%s)",
             build_label(view, result),
             type_is_fp8(result->type) ? "another code" : kind_in_words(finding->kind),
             g_str_has_prefix(finding->where, "among ") ? "" : "for ", finding->where,
             leads ? "" : ": ", leads ? "" : witness_in_words(result, &finding->witness),
             kind_name(finding->kind), counted(whole->count, "input"),
             twin ? text_format("; precise at %s", number_grouped(twin->count).text) : "");
    if (leads)
        add_replay(page, TONE_PLAIN, result, &finding->witness,
                   twin && finding->witness_may_be_shared ? "; precise may be wrong there too"
                                                          : "");
}

// A finding of precise is told with that of another build, if one has it too.
static bool is_told_elsewhere(const SubjectView *view, const Result *result, Mark kind) {
    return is_precise(result) &&
           FIND(other, view->shown,
                !is_precise(other) && finding_of_kind(ordinary_findings(other), kind));
}

static void add_extremes(Page *page, const SubjectView *view, const Result *result) {
    Finding **others = NULL;
    FOR_EACH (finding, result->findings)
        if (!finding_of_kind(ordinary_findings(result), finding->kind))
            APPEND(others, finding);
    if (!others)
        return;
    size_t count = list_length(others);
    page_add(page, BLOCK_ITEM, TONE_WARNING, "%s, at extreme inputs: %s%s",
             build_label(view, result), witness_in_words(result, &others[0]->witness),
             count > 1 ? text_format(", and %s of fault", counted(count - 1, "more kind")) : "");
}

static void add_outside(Page *page, const SubjectView *view) {
    const Result *result = assess_subject(view).result;
    const Finding *finding =
        FIND(one, result->outside, finding_tone(one) == TONE_BAD && one->cause != BLAME_PRECISE);
    if (finding)
        page_add(page, BLOCK_ITEM, TONE_FAINT, "%s, outside your ranges: %s",
                 build_label(view, result), witness_in_words(result, &finding->witness));
    add_outside_faults(page, view->first);
}

// Beside a graver finding, flushed results and the signs of zeros share one line.
static void add_findings_of(Page *page, const SubjectView *view, const Result *result) {
    Finding **findings = ordinary_findings(result);
    const char **mild = NULL;
    FOR_EACH (finding, findings) {
        if (is_told_elsewhere(view, result, finding->kind))
            continue;
        if (finding_tone(finding) == finding_tone(findings[0]))
            add_finding(page, view, result, finding);
        else
            APPEND(mild, kind_in_words(finding->kind));
    }
    if (mild)
        page_add(page, BLOCK_ITEM, TONE_WARNING, "%s, less gravely: %s", build_label(view, result),
                 text_join(", and ", mild));
}

static void add_findings(Page *page, const SubjectView *view) {
    for (int precise = 0; precise < 2; precise++)
        FOR_EACH (result, view->shown)
            if (is_precise(result) == precise)
                add_findings_of(page, view, result);
    FOR_EACH (result, view->shown)
        add_extremes(page, view, result);
    add_no_findings(page, view);
    add_subject_warnings(page, view, "");
    add_outside(page, view);
}

void add_subject_in_short(Page *page, const SubjectView *view) {
    add_result_reference(page, view->first);
    add_compilers(page, view, false);
    add_findings(page, view);
    (type_is_float(view->first->type) ? add_ordinary_errors : add_integer_changes)(page, view);
    add_ordinary_meaning(page, view->first);
    page_add(page, BLOCK_LINE, TONE_FAINT, "Tried %s.", coverage_in_words(view->first));
}
