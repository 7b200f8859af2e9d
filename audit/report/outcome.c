#include "report/outcome.h"

#include "report/gate_page.h"
#include "report/report.h"
#include "report/run_page.h"
#include "result/texture.h"

static OutcomeKind kind_of(GateVerdict verdict) {
    static const OutcomeKind kinds[] = {[STATUS_OK] = OUTCOME_SKIPPED,
                                        [STATUS_LIMIT_BROKEN] = OUTCOME_FAILED,
                                        [STATUS_BAD_INPUT] = OUTCOME_INVALID,
                                        [STATUS_NOT_MEASURED] = OUTCOME_UNMEASURED};
    return verdict == VERDICT_PASS ? OUTCOME_PASSED : kinds[status_of_verdict(verdict)];
}

static Page plain_page(void) {
    return (Page){.out = g_string_new(NULL), .style = &text_style};
}

static const char *text_of(GString *text) {
    return text_take(g_string_free(text, FALSE));
}

static Outcome *outcome_of_gate(const CheckedGate *gate) {
    Page page = plain_page();
    add_gate_detail(&page, gate);
    const Audit *audit = audit_of_gate(gate);
    return RECORD(Outcome, gate->name, kind_of(gate->verdict), gate_in_words(gate),
                  text_of(page.out), audit_caveats_line(audit, NULL), gate->seconds, gate->line,
                  list_length(audit->results) ? audit->results[0]->place : NULL);
}

static Outcome *outcome_of_comparison(const ResultComparison *comparison) {
    static const OutcomeKind kinds[] = {
        [COMPARED_SAME] = OUTCOME_PASSED,        [COMPARED_CHANGED] = OUTCOME_PASSED,
        [COMPARED_REGRESSED] = OUTCOME_FAILED,   [COMPARED_ADDED] = OUTCOME_SKIPPED,
        [COMPARED_MISSING] = OUTCOME_UNMEASURED, [COMPARED_INCOMPARABLE] = OUTCOME_UNMEASURED};
    Page page = plain_page();
    add_comparison(&page, comparison);
    const char *words = comparison_in_words(comparison);
    return RECORD(
        Outcome, comparison_label(comparison), kinds[comparison->state],
        text_format("%s%s%s", compared_names[comparison->state], *words ? ": " : "", words),
        text_of(page.out), .caveats = comparison->caveat);
}

static Outcome *outcome_of_result(const Audit *audit, const Result *result) {
    Outcome *outcome = RECORD(
        Outcome, text_format("%s, %s (%s)", result_name(result), result->variant, result->compiler),
        .caveats = audit_caveats_line(audit, result), .seconds = result->sweep_seconds,
        .place = result->place);
    Page page = plain_page();
    if (result->gate && result->gate->binds) {
        // Only the merge of the shards can pass.
        bool is_partial = result_meets_limits(result) && result->shard;
        outcome->kind = is_partial ? OUTCOME_SKIPPED : kind_of(result->gate->verdict);
        outcome->message = result_verdict_in_words(result);
        add_result_verdict(&page, audit, result);
    } else {
        FOR_EACH (finding, result->findings) {
            page_add(&page, BLOCK_ITEM, TONE_PLAIN, "%s at %s inputs: %s", kind_name(finding->kind),
                     number_grouped(finding->count).text, finding->where);
            page_add(&page, BLOCK_COMMAND, TONE_PLAIN, "%s", finding->witness.replay);
        }
        const char *kinds = kinds_in_words(result->findings);
        outcome->kind = *kinds ? OUTCOME_FINDING : OUTCOME_SKIPPED;
        outcome->message = text_format("no limit binds it%s%s", *kinds ? "; it has " : "", kinds);
    }
    outcome->detail = text_of(page.out);
    return outcome;
}

static Outcome *outcome_of_whole(const Document *document, const char *message,
                                 const char *caveats) {
    static Renderer *const pages[] = {[DOCUMENT_AUDIT] = audit_page,
                                      [DOCUMENT_CHECK] = check_page,
                                      [DOCUMENT_DIFF] = diff_page,
                                      [DOCUMENT_RUN] = run_page,
                                      [DOCUMENT_TEXTURE] = texture_page};
    return RECORD(Outcome, document_kind_names[document->kind], kind_of(document->verdict), message,
                  page_quoted(pages[document->kind], document), .caveats = caveats);
}

static Outcome *outcome_of_kernel(const RunResult *result, const KernelRow *row) {
    const RunLimits *limits = &result->limits;
    const RunComparison *found = &row->comparison;
    bool is_whole = text_equal(row->name, WHOLE_PROGRAM);
    bool is_bound = run_limits_are_set(limits) && run_is_gated(limits, row->variant);
    const char *message =
        text_format("%s: it %s", run_verdict_name(found->verdict), run_comparison_in_words(found));
    OutcomeKind kind = is_bound                        ? OUTCOME_PASSED
                       : found->verdict >= RUN_DIFFERS ? OUTCOME_FINDING
                                                       : OUTCOME_SKIPPED;
    if (run_fails_on(limits, row->variant, found->verdict)) {
        kind = OUTCOME_FAILED;
    } else if (is_whole && is_bound && run_proven_speedup(found) < limits->min_speedup) {
        kind = OUTCOME_FAILED;
        message = text_format("%s, and --min-speedup is %g", run_speed_in_words(found),
                              limits->min_speedup);
    } else if (found->verdict == RUN_UNKNOWN || (is_bound && found->verdict == RUN_NOISY)) {
        kind = OUTCOME_UNMEASURED;
    } else if (is_whole && result->reason) {
        kind = OUTCOME_UNMEASURED;
        message = result->reason;
    } else if (is_whole && is_bound && !isnan(limits->min_speedup) &&
               isnan(run_proven_speedup(found))) {
        kind = OUTCOME_UNMEASURED;
        message = "its speed is not known";
    }
    Page page = plain_page();
    FOR_EACH (site, found->blame)
        add_guilty_line(&page, site);
    if (!isnan(found->speedup))
        page_add(&page, BLOCK_LINE, TONE_PLAIN, "It runs %s.", run_speed_in_words(found));
    const RunSite *first = ITEM_AT(found->blame, 0);
    return RECORD(
        Outcome, text_format("%s, %s", row->name, row->variant), kind, message, text_of(page.out),
        is_whole && list_length(result->caveats) ? text_join("; ", result->caveats) : NULL,
        .place = first ? RECORD(CodePlace, first->file, first->line) : NULL);
}

Outcome **outcomes_of(const Document *document) {
    Outcome **outcomes = NULL;
    if (document->kind == DOCUMENT_CHECK)
        FOR_EACH (gate, document->check->gates)
            APPEND(outcomes, outcome_of_gate(gate));
    if (document->kind == DOCUMENT_DIFF)
        FOR_EACH (comparison, document->diff->comparisons)
            APPEND(outcomes, outcome_of_comparison(comparison));
    if (document->kind == DOCUMENT_AUDIT)
        FOR_EACH (result, document->audit->results)
            APPEND(outcomes, outcome_of_result(document->audit, result));
    if (document->kind == DOCUMENT_TEXTURE)
        APPEND(outcomes, outcome_of_whole(document, document->texture->message,
                                          audit_caveats_line(document->audit, NULL)));
    KernelRow **rows = document->run ? run_rows(document->run) : NULL;
    FOR_EACH (row, rows)
        APPEND(outcomes, outcome_of_kernel(document->run, row));
    // Parts that were all skipped must not look like a success when the whole is none.
    if (!outcomes || (status_of_verdict(document->verdict) != STATUS_OK &&
                      !FIND(outcome, outcomes,
                            outcome->kind != OUTCOME_PASSED && outcome->kind < OUTCOME_SKIPPED)))
        APPEND(outcomes, outcome_of_whole(document, outcomes ? "nothing was checked" : "", NULL));
    return outcomes;
}
