// SARIF for gates: a result for whatever did not pass, at its section of the gate file or else
// in the user's source.
#include "core/strings.h"
#include "report/outcome.h"
#include "report/report.h"
#include "report/sarif.h"

// A caveat is a result of its own, since it may belong to a pass.
enum { CAVEAT = OUTCOME_FINDING + 1 };

static const struct {
    const char *id;
    const char *level;
    const char *summary;
} rules[CAVEAT + 1] = {
    [OUTCOME_FAILED] = {"gate-failed", "error", "A limit is broken, or a result has regressed"},
    [OUTCOME_INVALID] = {"gate-invalid", "error", "A gate is wrong, or its code does not compile"},
    [OUTCOME_UNMEASURED] = {"gate-unmeasured", "error", "A gate could not be measured"},
    [OUTCOME_FINDING] = {"finding", "warning", "A build gives a wrong NaN, infinity, zero or sign"},
    [CAVEAT] = {"caveat", "warning", "A verdict rests on something that could change it"},
};

// GitHub refuses a whole log for one result without a location, so one that has no file says so.
static const CodePlace *place_of(const char *file, const Outcome *outcome) {
    if (!*file)
        return outcome->place ? outcome->place : RECORD(CodePlace, "command-line", 1);
    g_autofree char *here = resolved_path(".", ".");
    if (g_path_is_absolute(file))
        return RECORD(CodePlace, text_take(path_shown(here, file)), MAX(outcome->line, 1));
    while (g_str_has_prefix(file, "./"))
        file += strlen("./");
    return RECORD(CodePlace, file, MAX(outcome->line, 1));
}

static void add_outcome(SarifLog *log, const char *file, const Outcome *outcome, int rule) {
    g_autofree char *message =
        rule == CAVEAT
            ? g_strdup_printf("%s: %s", outcome->name, outcome->caveats)
            : g_strdup_printf("%s: %s\n%s", outcome->name, outcome->message, outcome->detail);
    // In a message, braces mark placeholders and square brackets links (SARIF 2.1.0, 3.11.5-6).
    g_autoptr(GString) text = g_string_new(g_strchomp(message));
    g_string_replace(text, "{", "{{", 0);
    g_string_replace(text, "}", "}}", 0);
    g_string_replace(text, "](", "] (", 0);
    g_autofree char *fingerprint =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, outcome->name, -1);
    SarifResult result = {rules[rule].id,
                          rules[rule].level,
                          text->str,
                          place_of(file, outcome),
                          .related = *file ? outcome->place : NULL,
                          .fingerprint_name = "mathauditGate/v1",
                          .fingerprint = fingerprint};
    sarif_add_result(log, &result);
    if (rule == OUTCOME_INVALID || rule == OUTCOME_UNMEASURED)
        sarif_notify(log, "error", text->str, NULL);
}

void outcome_sarif(Page *page, const Document *document) {
    SarifLog *log = sarif_new(NULL);
    for (size_t r = 0; r < G_N_ELEMENTS(rules); r++)
        if (rules[r].id)
            sarif_add_rule(log, rules[r].id, rules[r].level, rules[r].summary, NULL);
    const char *file = document->check ? document->check->file : "";
    Outcome **outcomes = outcomes_of(document);
    FOR_EACH (outcome, outcomes) {
        if (rules[outcome->kind].id)
            add_outcome(log, file, outcome, (int)outcome->kind);
        if (outcome->caveats)
            add_outcome(log, file, outcome, CAVEAT);
    }
    sarif_finish(log, page->out);
}
