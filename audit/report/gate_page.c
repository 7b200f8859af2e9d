#include "report/gate_page.h"

#include "core/criteria.h"
#include "gate/verdict.h"
#include "result/compare.h"

// With more results than this, those that pass share one line.
enum { MOST_PASSES_SHOWN = 8 };

static const char *const units[METRIC_COUNT] = {"ULP", "absolute", "relative"};

typedef struct {
    const char *verdict;
    const char *words;
    Tone tone;
} Wording;

static const Wording *wording_of(const json_t *holder) {
    static const Wording wordings[] = {
        {"pass", "PASS", TONE_GOOD},          {"fail", "FAIL", TONE_BAD},
        {"error", "ERROR", TONE_BAD},         {"unmeasured", "NOT MEASURED", TONE_WARNING},
        {"partial", "PARTIAL", TONE_WARNING}, {NULL, "NOT CHECKED", TONE_WARNING}};
    const Wording *wording = wordings;
    while (wording->verdict && !g_str_equal(wording->verdict, text_at(holder, "verdict")))
        wording++;
    return wording;
}

const char *verdict_in_words(const json_t *holder) {
    return wording_of(holder)->words;
}

Tone verdict_tone(const json_t *holder) {
    return wording_of(holder)->tone;
}

static GString *next_clause(GString *text) {
    return g_string_append(text, text->len ? "; " : "");
}

static void append_kinds(GString *text, const json_t *limits, const char *key, const char *lead) {
    JSON_FOR_EACH (kind, limits, key)
        if (json_is_string(kind))
            g_string_append_printf(kind_index ? text : next_clause(text), "%s%s",
                                   kind_index ? ", " : lead, json_string_value(kind));
}

char *limits_in_words(const json_t *limits) {
    GString *text = g_string_new(NULL);
    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        double max = figure_at(limits, metric_key((Metric)metric));
        if (!isnan(max))
            g_string_append_printf(text, "%s %s %s", text->len ? " or" : "at most",
                                   number_rounded(max, 7).text, units[metric]);
    }
    if (flag_at(limits, "within_documented"))
        g_string_append(next_clause(text), "within the documented bound");
    append_kinds(text, limits, "deny", "no ");
    if (member_at(limits, "assert"))
        g_string_append(next_clause(text), text_at(limits, "assert"));
    if (member_at(limits, "min_speedup"))
        g_string_append_printf(next_clause(text), "at least %gx as fast as precise",
                               figure_at(limits, "min_speedup"));
    append_kinds(text, limits, "allow", "allowing ");
    return g_string_free(text, FALSE);
}

char *result_label(const json_t *document, const json_t *result) {
    bool has_subjects = !has_one_subject(document);
    bool differs = json_is_false(member_at(result, "compilers_agree"));
    return g_strconcat(has_subjects ? subject_label(result) : "", has_subjects ? ", " : "",
                       text_at(result, "variant"), differs ? " (" : NULL,
                       text_at(result, "compiler"), ")", NULL);
}

static char *inputs_in_words(const json_t *result) {
    NumberText inputs = number_grouped(count_at(result, "inputs"));
    if (flag_at(result, "exhaustive") && member_at(result, "inputs_file"))
        return g_strdup_printf("the %s rows of %s", inputs.text, text_at(result, "inputs_file"));
    if (flag_at(result, "exhaustive"))
        return g_strdup_printf("all %s inputs", inputs.text);
    return g_strdup_printf("%s %s of %s inputs",
                           member_at(result, "shard") ? "this shard's" : "a sample of", inputs.text,
                           domain_size_in_words(result).text);
}

static void append_margins(GString *text, const json_t *result, const json_t *gate) {
    const json_t *limits = member_at(gate, "limits");
    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        const char *key = metric_key((Metric)metric);
        if (figure_at(member_at(result, key), "error") <= figure_at(limits, key))
            g_string_append_printf(next_clause(text), "largest error %s %s",
                                   maximum_in_words(result, key).text, units[metric]);
    }
    if (text_is(result, "reference", "user"))
        g_string_append(next_clause(text), "judged against your own reference");
    else if (member_at(result, "reference") && !text_is(result, "reference", "exact"))
        g_string_append_printf(next_clause(text), "judged against the %s build",
                               text_at(result, "reference"));
    if (flag_at(limits, "within_documented") && !flag_at(gate, "has_bound"))
        g_string_append(next_clause(text), "no documented bound applies");
    else if (flag_at(limits, "within_documented"))
        g_string_append_printf(next_clause(text), "the bound is %s%s",
                               text_at(member_at(result, "documented"), "bound"),
                               flag_at(member_at(result, "documented"), "has_gaps")
                                   ? ", and does not check other inputs"
                                   : "");
    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        uint64_t excused = count_at(member_at(gate, "excused"), metric_key((Metric)metric));
        if (excused > 0)
            g_string_append_printf(next_clause(text), "%s pass only by the %s limit",
                                   number_grouped(excused).text, units[metric]);
    }
    if (count_at(gate, "unjudged") > 0)
        g_string_append_printf(next_clause(text), "%s not judged, as what they are compared with is NaN",
                               number_grouped(count_at(gate, "unjudged")).text);
    if (member_at(gate, "readings"))
        g_string_append(next_clause(text), "the margin covers the emulator's caveat");
    if (count_at(gate, "exempt") > 0)
        g_string_append_printf(next_clause(text), "%s exempt",
                               number_grouped(count_at(gate, "exempt")).text);
}

char *ruling_in_words(const json_t *result) {
    const json_t *gate = member_at(result, "gate");
    g_autofree char *inputs = inputs_in_words(result);
    GString *text = g_string_new(text_at(gate, "reason"));
    if (result_passed(result)) {
        g_string_append_printf(text, "holds at %s", inputs);
        append_margins(text, result, gate);
    }
    if (member_at(gate, "broken"))
        g_string_append_printf(next_clause(text), "%s over the limit, in %s",
                               number_grouped(count_at(member_at(gate, "broken"), "count")).text,
                               inputs);
    if (member_at(gate, "refuted"))
        g_string_append_printf(next_clause(text), "the condition is false at %s, in %s",
                               number_grouped(count_at(member_at(gate, "refuted"), "count")).text,
                               inputs);
    if (member_at(gate, "too_slow"))
        g_string_append_printf(next_clause(text), "%s%.3fx as fast as precise",
                               flag_at(gate, "too_slow") ? "only " : "", speedup_of(result));
    if (member_at(gate, "precise_fails_too"))
        g_string_append(next_clause(text), flag_at(gate, "precise_fails_too")
                                               ? "precise fails too"
                                               : "precise does not fail");
    return g_string_free(text, FALSE);
}

static void add_holds(Page *page, const json_t *result, const json_t *holds) {
    Signature signature = signature_at(result);
    JSON_FOR_EACH (argument, result, "arguments") {
        const json_t *ends = member_at(holds, text_at(argument, "name"));
        if (!ends || argument_index >= MAX_ARGUMENTS)
            continue;
        Type type = signature.arguments[argument_index];
        page_add(page, BLOCK_DETAIL, TONE_PLAIN, "holds for %s in %s:%s%s",
                 text_at(argument, "name"),
                 number_decimal(type, number_of_value(type, json_array_get(ends, 0))).text,
                 number_decimal(type, number_of_value(type, json_array_get(ends, 1))).text,
                 flag_at(result, "exhaustive") && !member_at(result, "inputs_file")
                     ? ""
                     : ", at the inputs that were swept");
    }
    if (holds && json_object_size(holds) == 0)
        page_add(page, BLOCK_DETAIL, TONE_PLAIN, "no range was found in which it holds");
}

static void add_breach(Page *page, const json_t *result, const json_t *breach) {
    if (!breach)
        return;
    g_autofree char *witness = witness_in_words(result, breach);
    g_autoptr(GString) errors = g_string_new(NULL);
    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        const char *key = metric_key((Metric)metric);
        if (json_equal(member_at(member_at(result, key), "at"), member_at(breach, "at")))
            g_string_append_printf(errors, "%s%s %s", errors->len ? ", " : "; off by ",
                                   maximum_in_words(result, key).text, units[metric]);
    }
    page_add(page, BLOCK_DETAIL, TONE_PLAIN, "fails at: %s", text_at(breach, "where"));
    add_holds(page, result, member_at(breach, "holds"));
    page_add(page, BLOCK_DETAIL, TONE_PLAIN, "worst: %s%s", witness, errors->str);
    page_add(page, BLOCK_COMMAND, TONE_PLAIN, "%s", text_at(breach, "replay"));
}

void add_ruling(Page *page, const json_t *document, const json_t *result) {
    const json_t *gate = member_at(result, "gate");
    g_autofree char *label = result_label(document, result);
    g_autofree char *ruling = ruling_in_words(result);
    page_add(page, BLOCK_ITEM, verdict_tone(gate), "%s %s: %s", verdict_in_words(gate), label,
             ruling);
    add_breach(page, result, member_at(gate, "broken"));
    add_breach(page, result, member_at(gate, "refuted"));
    if (member_at(result, "caveat"))
        page_add(page, BLOCK_DETAIL, TONE_WARNING, "a GPU's bits may differ: %s",
                 text_at(result, "caveat"));
}

bool is_told(const json_t *document, const json_t *result) {
    const json_t *gate = member_at(result, "gate");
    const json_t *twin = find_result(document, result, text_at(result, "variant"), "nvcc");
    bool repeats = twin != result && flag_at(result, "compilers_agree") &&
                   text_is(gate, "verdict", text_at(member_at(twin, "gate"), "verdict"));
    return flag_at(gate, "binds") && !repeats;
}

void add_rulings(Page *page, const json_t *document, bool failures_only) {
    JSON_FOR_EACH (result, document, "results")
        if (is_told(document, result) && !(failures_only && result_passed(result)))
            add_ruling(page, document, result);
}

// A result with this verdict, or NULL: the first subject's last, or among passes a sampled one.
static const json_t *example_of(const json_t *document, const char *verdict) {
    const json_t *example = NULL;
    JSON_FOR_EACH (result, document, "results")
        if (is_told(document, result) && text_is(member_at(result, "gate"), "verdict", verdict) &&
            (!example || same_subject(example, result) ||
             (result_passed(result) && !flag_at(result, "exhaustive"))))
            example = result;
    return example;
}

static int count_told(const json_t *document, const char *verdict) {
    int count = 0;
    JSON_FOR_EACH (result, document, "results")
        count +=
            is_told(document, result) && text_is(member_at(result, "gate"), "verdict", verdict);
    return count;
}

static bool has_caveat(const json_t *document) {
    JSON_FOR_EACH (result, document, "results")
        if (is_told(document, result) && member_at(result, "caveat"))
            return true;
    return false;
}

// "fast: ...", or "3 of 4 builds, such as sinf, fast: ..."
static char *builds_in_words(const json_t *document, const json_t *result) {
    int alike = count_told(document, text_at(member_at(result, "gate"), "verdict"));
    int told = 0;
    JSON_FOR_EACH (other, document, "results")
        told += is_told(document, other);
    g_autofree char *label = result_label(document, result);
    g_autofree char *ruling = ruling_in_words(result);
    if (alike < 2)
        return g_strdup_printf("%s: %s", label, ruling);
    return g_strdup_printf("%d of %d builds, such as %s: %s", alike, told, label, ruling);
}

char *audit_verdict_in_words(const json_t *document) {
    const json_t *example = example_of(document, verdict_name(verdict_status(document)));
    g_autofree char *builds =
        builds_in_words(document, example ? example : example_of(document, "unchecked"));
    GString *text = g_string_new(builds);
    int unchecked = count_told(document, "unchecked");
    if (example && unchecked > 0 && verdict_status(document) == STATUS_OK)
        g_string_append_printf(text, "; %d build%s NOT CHECKED", unchecked,
                               unchecked == 1 ? "" : "s");
    if (has_caveat(document))
        g_string_append(text, "; a GPU's bits may differ");
    return g_string_free(text, FALSE);
}

void add_limits(Page *page, const json_t *document) {
    const json_t *gate = member_at(first_result(document), "gate");
    if (!gate)
        return;
    g_autofree char *limits = limits_in_words(member_at(gate, "limits"));
    page_add(page, BLOCK_HEADING, verdict_tone(document), "%s: %s", verdict_in_words(document),
             limits);
    bool is_long = json_array_size(member_at(document, "results")) > MOST_PASSES_SHOWN;
    add_rulings(page, document, is_long);
    if (is_long && count_told(document, "pass") > 0) {
        g_autofree char *passes = builds_in_words(document, example_of(document, "pass"));
        page_add(page, BLOCK_ITEM, TONE_GOOD, "PASS %s", passes);
    }
    if (text_is(document, "verdict", "partial"))
        page_add(page, BLOCK_ITEM, TONE_WARNING, "merge the shards for a verdict on the whole");
}
