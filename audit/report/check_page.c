#include "report/check_page.h"

#include "gate/verdict.h"
#include "report/report.h"
#include "result/caveats.h"
#include "result/compare.h"
#include "saved/saved.h"

static bool is_audit(const json_t *result) {
    return text_is(result, "kind", "audit");
}

static const json_t *first_with_state(const json_t *gate, const char *state) {
    JSON_FOR_EACH (comparison, gate, "comparisons")
        if (text_is(comparison, "state", state))
            return comparison;
    return NULL;
}

char *gate_in_words(const json_t *gate) {
    const json_t *result = member_at(gate, "result");
    const json_t *regressed = first_with_state(gate, "regressed");
    g_autofree char *own = regressed ? comparison_in_words(regressed)
                           : is_audit(result) && member_at(result, "verdict")
                               ? audit_verdict_in_words(result)
                               : g_strdup(text_at(result, "message"));
    const char *reason = text_at(gate, "reason");
    return g_strdup_printf("%.*s%s%s", (int)strcspn(reason, "\n"), reason,
                           *reason && *own ? "; " : "", own);
}

// "max-abs = 1e-6, from [defaults], line 2: alone excuses 20 inputs of precise, 3,629 of fast"
static char *limit_in_words(const json_t *gate, const json_t *limit) {
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s = %s, from [%s], line %u", text_at(limit, "key"),
                    text_at(limit, "value"),
                    flag_at(limit, "inherited") ? "defaults" : text_at(gate, "name"),
                    (unsigned)count_at(limit, "line"));
    bool is_exemption = text_is(limit, "key", "allow");
    g_autofree char *key =
        g_strdelimit(g_strdup(is_exemption ? "exempt" : text_at(limit, "key")), "-", '_');
    const json_t *audit = member_at(gate, "result");
    size_t length = text->len;
    JSON_FOR_EACH (result, audit, "results") {
        const json_t *excused = is_exemption ? member_at(result, "gate")
                                             : member_at(member_at(result, "gate"), "excused");
        if (!member_at(excused, key) || !is_told(audit, result) ||
            (count_at(excused, key) == 0 && !has_one_subject(audit)))
            continue;
        g_autofree char *label = result_label(audit, result);
        bool is_first = text->len == length;
        g_string_append_printf(text, "%s %s%s of %s",
                               !is_first      ? ","
                               : is_exemption ? ": exempts"
                                              : ": alone excuses",
                               number_grouped(count_at(excused, key)).text,
                               is_first ? " inputs" : "", label);
    }
    return g_string_free(text, FALSE);
}

static char *gate_limits_in_words(const json_t *gate) {
    GString *text = g_string_new(NULL);
    JSON_FOR_EACH (limit, gate, "limits") {
        g_autofree char *words = limit_in_words(gate, limit);
        g_string_append_printf(text, "%s%s", limit_index ? "; " : "", words);
    }
    return g_string_free(text, FALSE);
}

// Whether a pass means less than its own section seems to say.
static bool has_fine_print(const json_t *gate) {
    JSON_FOR_EACH (limit, gate, "limits")
        if (flag_at(limit, "inherited"))
            return true;
    g_autoptr(GPtrArray) caveats = caveats_of(member_at(gate, "result"), NULL);
    return caveats->len > 0 ||
           member_at(member_at(first_result(member_at(gate, "result")), "gate"), "excused");
}

static void add_terms(Page *page, const json_t *audit) {
    const json_t *first = first_result(audit);
    g_autofree char *limits = limits_in_words(member_at(member_at(first, "gate"), "limits"));
    g_autofree char *ranges = ranges_in_words(first);
    page_add(page, BLOCK_LINE, TONE_PLAIN, "%s%s, %s%s%s", subject_label(first),
             has_one_subject(audit) ? "" : " and others", ranges, *limits ? ": " : "", limits);
}

void add_gate_detail(Page *page, const json_t *gate) {
    const json_t *result = member_at(gate, "result");
    const char *reason = text_at(gate, "reason");
    if (*reason)
        page_add(page, strchr(reason, '\n') ? BLOCK_COMMAND : BLOCK_LINE, verdict_tone(gate), "%s",
                 reason);
    if (is_audit(result)) {
        add_terms(page, result);
        add_rulings(page, result, !flag_at(gate, "expect_failure"));
    } else if (result && report_supports(text_at(result, "kind"), FORMAT_TABLE, NULL)) {
        g_autoptr(GString) text =
            report_render(document_of_json((json_t *)result, NULL), FORMAT_TABLE, false);
        page_add(page, BLOCK_COMMAND, TONE_PLAIN, "%s", g_strchomp(text->str));
    }
    JSON_FOR_EACH (limit, gate, "limits") {
        g_autofree char *words = limit_in_words(gate, limit);
        page_add(page, BLOCK_ITEM, TONE_PLAIN, "%s", words);
    }
    JSON_FOR_EACH (comparison, gate, "comparisons")
        if (!text_is(comparison, "state", "same"))
            add_comparison(page, comparison);
}

// Gates usually share one environment, which is then told once.
static void add_environments(Page *page, const json_t *document) {
    g_autoptr(GHashTable) told = g_hash_table_new(g_str_hash, g_str_equal);
    JSON_FOR_EACH (gate, document, "gates") {
        const json_t *environment = member_at(member_at(gate, "result"), "environment");
        if (!environment || !g_hash_table_add(told, (gpointer)text_at(environment, "backend")))
            continue;
        g_autoptr(json_t) shared =
            json_pack("{s:o}", "environment", json_copy((json_t *)environment));
        json_object_del(member_at(shared, "environment"), "notes"); // each gate tells its own
        add_environment(page, shared);
    }
}

char *check_verdict_in_words(const json_t *document) {
    static const char *const verdicts[][2] = {{"pass", "passed"},
                                              {"fail", "failed"},
                                              {"error", "in error"},
                                              {"unmeasured", "not measured"},
                                              {"partial", "to merge"}};
    GString *text = g_string_new(NULL);
    for (size_t v = 0; v < G_N_ELEMENTS(verdicts); v++) {
        int count = 0;
        JSON_FOR_EACH (gate, document, "gates")
            count += text_is(gate, "verdict", verdicts[v][0]);
        if (count > 0)
            g_string_append_printf(text, "%s%d %s", text->len ? ", " : "", count, verdicts[v][1]);
    }
    return g_string_free(text, FALSE);
}

void check_page(Page *page, const json_t *document) {
    page_add(page, BLOCK_TITLE, TONE_PLAIN, "Gates of %s%s%s", text_at(document, "file"),
             member_at(document, "baseline") ? ", against " : "", text_at(document, "baseline"));
    add_environments(page, document);
    Grid grid = grid_new("lll");
    grid_add_each(&grid, (const char *[]){"gate", "verdict", "why", NULL});
    JSON_FOR_EACH (gate, document, "gates") {
        grid_add_each(&grid, (const char *[]){text_at(gate, "name"), verdict_in_words(gate), NULL});
        grid_add_taken(&grid, gate_in_words(gate));
    }
    page_add_grid(page, &grid);
    JSON_FOR_EACH (gate, document, "gates") {
        if (verdict_status(gate) == STATUS_OK && !first_with_state(gate, "changed") &&
            !has_fine_print(gate))
            continue;
        page_add(page, BLOCK_HEADING, verdict_tone(gate), "%s [%s], line %u",
                 verdict_in_words(gate), text_at(gate, "name"), (unsigned)count_at(gate, "line"));
        add_gate_detail(page, gate);
        g_autoptr(GPtrArray) caveats = caveats_of(member_at(gate, "result"), NULL);
        for (guint c = 0; c < caveats->len; c++)
            page_add(page, BLOCK_ITEM, TONE_WARNING, "Caveat: %s", (const char *)caveats->pdata[c]);
    }
    JSON_FOR_EACH (name, document, "dropped")
        if (json_is_string(name))
            page_add(page, BLOCK_LINE, TONE_WARNING,
                     "The baseline has a gate [%s], which the file no longer has.",
                     json_string_value(name));
    g_autofree char *tally = check_verdict_in_words(document);
    page_add(page, BLOCK_HEADING, verdict_tone(document), "%s: %s", verdict_in_words(document),
             tally);
}

void check_csv(Page *page, const json_t *document) {
    Grid grid = grid_new("lllllll");
    grid_add_each(&grid, (const char *[]){"gate", "line", "verdict", "seconds", "why", "limits",
                                          "caveats", NULL});
    JSON_FOR_EACH (gate, document, "gates") {
        grid_add(&grid, "%s", text_at(gate, "name"));
        grid_add(&grid, "%u", (unsigned)count_at(gate, "line"));
        grid_add(&grid, "%s", text_at(gate, "verdict"));
        grid_add(&grid, "%.3f", figure_at(gate, "seconds"));
        grid_add_taken(&grid, gate_in_words(gate));
        grid_add_taken(&grid, gate_limits_in_words(gate));
        grid_add_taken(&grid, caveats_in_words(member_at(gate, "result"), NULL));
    }
    page_add_grid(page, &grid);
}
