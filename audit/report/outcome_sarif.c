// SARIF for gates: a result for whatever did not pass, at its section of the gate file.
#include "report/outcome.h"
#include "report/report.h"
#include "report/sarif.h"

static const struct {
    const char *id;
    const char *level;
    const char *summary;
} rules[OUTCOME_FINDING + 1] = {
    [OUTCOME_FAILED] = {"gate-failed", "error", "A limit is broken, or a result has regressed"},
    [OUTCOME_INVALID] = {"gate-invalid", "error", "A gate is wrong, or its code does not compile"},
    [OUTCOME_UNMEASURED] = {"gate-unmeasured", "error", "A gate could not be measured"},
    [OUTCOME_FINDING] = {"finding", "warning", "A build gives a wrong NaN, infinity, zero or sign"},
};

static void add_outcome(json_t *log, const char *file, const Outcome *outcome) {
    g_autofree char *message =
        g_strdup_printf("%s: %s\n%s", outcome->name, outcome->message, outcome->detail);
    // In a message, braces mark placeholders and square brackets links (SARIF 2.1.0, 3.11.5-6).
    g_autoptr(GString) text = g_string_new(g_strchomp(message));
    g_string_replace(text, "{", "{{", 0);
    g_string_replace(text, "}", "}}", 0);
    g_string_replace(text, "](", "] (", 0);
    json_t *result =
        sarif_add_result(log, rules[outcome->fate].id, rules[outcome->fate].level, text->str,
                         *file ? sarif_location(file, outcome->line, NULL) : NULL);
    put(put_object(result, "partialFingerprints"), "mathauditGate/v1",
        text_taken(g_compute_checksum_for_string(G_CHECKSUM_SHA256, outcome->name, -1)));
    if (outcome->fate == OUTCOME_INVALID || outcome->fate == OUTCOME_UNMEASURED)
        sarif_add_notification(log, "error", text->str, NULL);
}

void outcome_sarif(Page *page, const json_t *document) {
    g_autoptr(json_t) log = sarif_new(NULL);
    for (size_t r = 0; r < G_N_ELEMENTS(rules); r++)
        if (rules[r].id)
            sarif_add_rule(log, rules[r].id, rules[r].level, rules[r].summary, NULL);
    g_autoptr(GArray) outcomes = outcomes_of(document);
    for (guint o = 0; o < outcomes->len; o++)
        if (rules[g_array_index(outcomes, Outcome, o).fate].id)
            add_outcome(log, text_at(document, "file"), &g_array_index(outcomes, Outcome, o));
    render_json(page, log);
}
