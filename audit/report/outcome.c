#include "report/outcome.h"

#include "gate/verdict.h"
#include "report/check_page.h"
#include "report/report.h"
#include "result/caveats.h"
#include "result/compare.h"
#include "saved/saved.h"

static void outcome_clear(gpointer data) {
    Outcome *outcome = data;
    g_free(outcome->name);
    g_free(outcome->message);
    g_free(outcome->detail);
    g_free(outcome->caveats);
}

static Fate fate_of(const json_t *holder) {
    static const Fate fates[] = {[STATUS_OK] = OUTCOME_SKIPPED,
                                 [STATUS_LIMIT_BROKEN] = OUTCOME_FAILED,
                                 [STATUS_BAD_INPUT] = OUTCOME_INVALID,
                                 [STATUS_NOT_MEASURED] = OUTCOME_UNMEASURED};
    return text_is(holder, "verdict", "pass") ? OUTCOME_PASSED : fates[verdict_status(holder)];
}

static Page plain_page(void) {
    return (Page){.out = g_string_new(NULL), .style = &text_style};
}

static Outcome outcome_of_gate(const json_t *gate) {
    Page page = plain_page();
    add_gate_detail(&page, gate);
    return (Outcome){g_strdup(text_at(gate, "name")),
                     fate_of(gate),
                     gate_in_words(gate),
                     g_string_free(page.out, FALSE),
                     figure_at(gate, "seconds"),
                     (int)MIN(count_at(gate, "line"), INT_MAX),
                     member_at(first_result(member_at(gate, "result")), "place"),
                     NULL};
}

static Outcome outcome_of_comparison(const json_t *comparison) {
    const char *state = text_at(comparison, "state");
    Fate fate = g_str_equal(state, "regressed")                               ? OUTCOME_FAILED
                : g_str_equal(state, "same") || g_str_equal(state, "changed") ? OUTCOME_PASSED
                : g_str_equal(state, "added")                                 ? OUTCOME_SKIPPED
                                                                              : OUTCOME_UNMEASURED;
    Page page = plain_page();
    add_comparison(&page, comparison);
    g_autofree char *words = comparison_in_words(comparison);
    return (Outcome){.name = comparison_label(comparison),
                     .fate = fate,
                     .message = g_strconcat(state, *words ? ": " : "", words, NULL),
                     .detail = g_string_free(page.out, FALSE)};
}

static Outcome outcome_of_result(const json_t *document, const json_t *result) {
    const json_t *gate = member_at(result, "gate");
    Outcome outcome = {.name =
                           g_strdup_printf("%s, %s (%s)", subject_label(result),
                                           text_at(result, "variant"), text_at(result, "compiler")),
                       .seconds = figure_at(result, "sweep_seconds"),
                       .place = member_at(result, "place")};
    Page page = plain_page();
    if (flag_at(gate, "binds")) {
        // Only the merge of the shards can pass.
        bool is_partial = result_passed(result) && member_at(result, "shard");
        outcome.fate = is_partial ? OUTCOME_SKIPPED : fate_of(gate);
        outcome.message = ruling_in_words(result);
        add_ruling(&page, document, result);
    } else {
        g_autofree char *kinds = kinds_in_words(result, "findings");
        JSON_FOR_EACH (finding, result, "findings") {
            page_add(&page, BLOCK_ITEM, TONE_PLAIN, "%s at %s inputs: %s", text_at(finding, "kind"),
                     number_grouped(count_at(finding, "count")).text, text_at(finding, "where"));
            page_add(&page, BLOCK_COMMAND, TONE_PLAIN, "%s", text_at(finding, "replay"));
        }
        outcome.fate = page.out->len ? OUTCOME_FINDING : OUTCOME_SKIPPED;
        outcome.message = g_strconcat("no limit binds it", *kinds ? "; it has " : "", kinds, NULL);
    }
    outcome.detail = g_string_free(page.out, FALSE);
    return outcome;
}

static Outcome outcome_of_document(const json_t *document, char *message) {
    return (Outcome){
        .name = g_strdup(text_at(document, "kind")),
        .fate = fate_of(document),
        .message = message,
        .detail = g_string_free(
            report_render(document_of_json((json_t *)document, NULL), FORMAT_TABLE, false), FALSE)};
}

static bool has_trouble(const GArray *outcomes) {
    for (guint o = 0; o < outcomes->len; o++) {
        Fate fate = g_array_index(outcomes, Outcome, o).fate;
        if (fate == OUTCOME_FAILED || fate == OUTCOME_INVALID || fate == OUTCOME_UNMEASURED)
            return true;
    }
    return false;
}

// Takes `caveats`.
static void add(GArray *outcomes, Outcome outcome, char *caveats) {
    outcome.caveats = caveats;
    g_array_append_val(outcomes, outcome);
}

GArray *outcomes_of(const json_t *document) {
    GArray *outcomes = g_array_new(FALSE, FALSE, sizeof(Outcome));
    g_array_set_clear_func(outcomes, outcome_clear);
    JSON_FOR_EACH (gate, document, "gates")
        add(outcomes, outcome_of_gate(gate), caveats_in_words(member_at(gate, "result"), NULL));
    JSON_FOR_EACH (comparison, document, "comparisons")
        add(outcomes, outcome_of_comparison(comparison), g_strdup(text_at(comparison, "caveat")));
    JSON_FOR_EACH (result, text_is(document, "kind", "audit") ? document : NULL, "results")
        add(outcomes, outcome_of_result(document, result), caveats_in_words(document, result));
    // Parts that were all skipped must not look like a success when the whole is none.
    if (outcomes->len == 0)
        add(outcomes, outcome_of_document(document, g_strdup(text_at(document, "message"))),
            caveats_in_words(document, NULL));
    else if (verdict_status(document) != STATUS_OK && !has_trouble(outcomes))
        add(outcomes, outcome_of_document(document, g_strdup("nothing was checked")), g_strdup(""));
    return outcomes;
}
