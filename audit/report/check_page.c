// The page and the CSV of `check`: a verdict for each gate of a file, and why.
#include "report/gate_page.h"
#include "report/report.h"
#include "report/run_page.h"
#include "result/texture.h"

const Audit *audit_of_gate(const CheckedGate *gate) {
    static Environment nowhere;
    static const Audit none = {.environment = &nowhere};
    return gate->result && gate->result->audit ? gate->result->audit : &none;
}

static const ResultComparison *first_with_state(const CheckedGate *gate, ComparedState state) {
    return FIND(comparison, gate->comparisons, comparison->state == state);
}

const char *gate_in_words(const CheckedGate *gate) {
    const Document *result = gate->result;
    const ResultComparison *regressed = first_with_state(gate, COMPARED_REGRESSED);
    const char *own = "";
    if (regressed)
        own = comparison_in_words(regressed);
    else if (result && result->kind == DOCUMENT_AUDIT && result->verdict)
        own = audit_verdict_in_words(result);
    else if (result && result->kind == DOCUMENT_TEXTURE)
        own = result->texture->message;
    else if (result && result->run)
        own = run_summary(result->run);
    const char *reason = gate->reason ?: "";
    return text_format("%.*s%s%s", (int)strcspn(reason, "\n"), reason, *reason && *own ? "; " : "",
                       own);
}

// How many inputs pass only by the limit with this key of a gate file.
static OptionalCount excused_by(const char *key, const GateResult *gate) {
    g_autofree char *name = g_strdelimit(g_strdup(key), "-", '_');
    for (Metric metric = 0; gate->excused && metric < METRIC_COUNT; metric++)
        if (g_str_equal(name, metric_key(metric)))
            return gate->excused->inputs[metric];
    return (OptionalCount){g_str_equal(key, "allow"), gate->exempt};
}

// "max-abs = 1e-6, from [defaults], line 2: the only limit met by 20 inputs of fast"
static const char *limit_in_words(const CheckedGate *gate, const LimitLine *limit) {
    const Audit *audit = audit_of_gate(gate);
    const char **counts = NULL;
    FOR_EACH (result, audit->results) {
        if (!is_reported(audit, result))
            continue;
        OptionalCount excused = excused_by(limit->key, result->gate);
        if (excused.is_known && (excused.value > 0 || audit_has_one_subject(audit)))
            APPEND(counts, text_format("%s%s of %s", number_grouped(excused.value).text,
                                       counts ? "" : " inputs", distinct_label(audit, result)));
    }
    const char *verb = g_str_equal(limit->key, "allow") ? ": exempts " : ": the only limit met by ";
    return text_format("%s = %s, from [%s], line %d%s%s", limit->key, limit->value ?: "",
                       limit->inherited ? "defaults" : gate->name, limit->line, counts ? verb : "",
                       text_join(", ", counts));
}

// Whether a pass means less than its own section seems to say.
static bool is_qualified(const CheckedGate *gate) {
    const Audit *audit = audit_of_gate(gate);
    const Result *first = ITEM_AT(audit->results, 0);
    return FIND(limit, gate->limits, limit->inherited) || audit_caveats_line(audit, NULL) ||
           (first && first->gate && first->gate->excused);
}

static void add_subject_and_limits(Page *page, const Audit *audit) {
    const Result *first = audit->results[0];
    const char *limits = first->gate ? limits_in_words(&first->gate->limits) : "";
    page_add(page, BLOCK_LINE, TONE_PLAIN, "%s%s, %s%s%s", result_name(first),
             audit_has_one_subject(audit) ? "" : " and others", ranges_in_words(first),
             *limits ? ": " : "", limits);
}

void add_gate_detail(Page *page, const CheckedGate *gate) {
    if (gate->reason)
        page_add(page, strchr(gate->reason, '\n') ? BLOCK_COMMAND : BLOCK_LINE,
                 verdict_tone(gate->verdict), "%s", gate->reason);
    if (gate->result && gate->result->kind == DOCUMENT_AUDIT) {
        add_subject_and_limits(page, gate->result->audit);
        add_result_verdicts(page, gate->result->audit, !gate->expect_failure);
    } else if (gate->result && (gate->result->run || gate->result->texture)) {
        g_autofree char *text =
            g_strdup(page_quoted(gate->result->run ? run_page : texture_page, gate->result));
        page_add(page, BLOCK_COMMAND, TONE_PLAIN, "%s", g_strchomp(text));
    }
    FOR_EACH (limit, gate->limits)
        page_add(page, BLOCK_ITEM, TONE_PLAIN, "%s", limit_in_words(gate, limit));
    FOR_EACH (comparison, gate->comparisons)
        if (comparison->state != COMPARED_SAME)
            add_comparison(page, comparison);
}

// Gates usually share one back end, which is then named once. Each gate gives its own notes.
static void add_environments(Page *page, const CheckRun *check) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (gate, check->gates) {
        Environment environment = *audit_of_gate(gate)->environment;
        environment.notes = NULL;
        if (environment.backend && g_hash_table_add(seen, (gpointer)environment.backend))
            add_environment(page, &environment);
    }
}

const char *check_verdict_in_words(const Document *document) {
    static const char *const words[] = {[VERDICT_PASS] = "passed",
                                        [VERDICT_FAIL] = "failed",
                                        [VERDICT_ERROR] = "in error",
                                        [VERDICT_UNMEASURED] = "not measured",
                                        [VERDICT_PARTIAL] = "to merge"};
    const char **counts = NULL;
    for (GateVerdict verdict = VERDICT_PASS; verdict <= VERDICT_PARTIAL; verdict++) {
        int count = 0;
        FOR_EACH (gate, document->check->gates)
            count += gate->verdict == verdict;
        if (count > 0)
            APPEND(counts, text_format("%d %s", count, words[verdict]));
    }
    return text_join(", ", counts);
}

void check_page(Page *page, const Document *document) {
    const CheckRun *check = document->check;
    page_add(page, BLOCK_ANSWER, verdict_tone(document->verdict), "%s: %s",
             verdict_in_words(document->verdict), check_verdict_in_words(document));
    const CheckedGate *first = FIND(
        gate, check->gates, gate->verdict == document->verdict && status_of_verdict(gate->verdict));
    if (first)
        page_add(page, BLOCK_LINE, TONE_PLAIN, "Start with [%s], at line %d of %s.", first->name,
                 first->line, check->file);
    page_add(page, BLOCK_TITLE, TONE_PLAIN, "Gates of %s%s%s", check->file,
             check->baseline ? ", against " : "", check->baseline ?: "");
    Table table = TABLE("lll", "gate", "verdict", "why");
    FOR_EACH (gate, check->gates)
        TABLE_ADD(&table, gate->name, verdict_in_words(gate->verdict), gate_in_words(gate));
    page_add_table(page, &table);
    FOR_EACH (gate, check->gates) {
        if (status_of_verdict(gate->verdict) == STATUS_OK &&
            !first_with_state(gate, COMPARED_CHANGED) && !is_qualified(gate))
            continue;
        page_add(page, BLOCK_HEADING, verdict_tone(gate->verdict), "%s [%s], line %d",
                 verdict_in_words(gate->verdict), gate->name, gate->line);
        add_gate_detail(page, gate);
        const char **caveats = audit_caveats(audit_of_gate(gate), NULL);
        FOR_EACH (caveat, caveats)
            page_add(page, BLOCK_ITEM, TONE_WARNING, "Caveat: %s", caveat);
    }
    FOR_EACH (name, check->dropped)
        page_add(page, BLOCK_LINE, TONE_WARNING,
                 "The baseline has a gate [%s], which the file no longer has.", name);
    add_environments(page, check);
}

void check_csv(Page *page, const Document *document) {
    Table table =
        TABLE("lllllll", "gate", "line", "verdict", "seconds", "why", "limits", "caveats");
    FOR_EACH (gate, document->check->gates) {
        const char **limits = NULL;
        FOR_EACH (limit, gate->limits)
            APPEND(limits, limit_in_words(gate, limit));
        TABLE_ADD(&table, gate->name, text_format("%d", gate->line), verdict_names[gate->verdict],
                  text_format("%.3f", gate->seconds), gate_in_words(gate), text_join("; ", limits),
                  audit_caveats_line(audit_of_gate(gate), NULL));
    }
    page_add_table(page, &table);
}
