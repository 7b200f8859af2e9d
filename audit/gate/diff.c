#include "gate/diff.h"

#include "gate/changes.h"
#include "gate/check.h"
#include "gate/verdict.h"
#include "result/caveats.h"
#include "result/compare.h"

static json_t *add_comparison(json_t *comparisons, const char *gate, const json_t *result,
                              const char *state, const char *reason) {
    json_t *comparison = json_object();
    json_array_append_new(comparisons, comparison);
    put(comparison, "gate", text_value(gate));
    for (const char *const *key =
             (const char *[]){"subject", "label", "type", "arguments", "variant", "compiler", NULL};
         *key; key++)
        put(comparison, *key, json_deep_copy(member_at(result, *key)));
    put(comparison, "state", json_string(state));
    put(comparison, "reason", text_value(reason));
    put_array(comparison, "changes");
    return comparison;
}

// A range that is given and the same range by default are the same inputs only if swept whole.
static bool same_ranges(const json_t *old, const json_t *new) {
    const json_t *others = member_at(old, "arguments");
    JSON_FOR_EACH (argument, new, "arguments") {
        const json_t *other = json_array_get(others, argument_index);
        if (!same_member(argument, other, "range") || !same_member(argument, other, "type") ||
            (!flag_at(new, "exhaustive") && !same_member(argument, other, "default")))
            return false;
    }
    return json_array_size(others) == json_array_size(member_at(new, "arguments"));
}

static const char *why_incomparable(const json_t *old, const json_t *new) {
    if (!same_member(old, new, "type") || !same_ranges(old, new) ||
        !same_member(old, new, "domain_size"))
        return "the inputs differ: the ranges or the types are not the same";
    if (!same_member(old, new, "inputs") || !same_member(old, new, "sample") ||
        !same_member(old, new, "exhaustive"))
        return "the inputs differ: use --exhaustive, or the same --samples and --seed";
    if (!same_member(member_at(old, "shard"), member_at(new, "shard"), "index") ||
        !same_member(member_at(old, "shard"), member_at(new, "shard"), "count"))
        return "the inputs differ: they are not the same shard";
    if (!same_member(old, new, "reference"))
        return "the results were judged against different references";
    return NULL;
}

// The most inputs that fail in any way that ptxas may compile the build.
static uint64_t most_failing(const json_t *result, const char *breach_key) {
    const json_t *gate = member_at(result, "gate");
    uint64_t most = count_at(member_at(gate, breach_key), "count");
    JSON_FOR_EACH (reading, gate, "readings")
        most = MAX(most, count_at(reading, breach_key));
    return most;
}

// Why there may be a regression that no change shows, or NULL.
static const char *why_unknown(const json_t *old, const json_t *new) {
    bool has_same_bits = same_member(old, new, "digest");
    if (!member_at(new, "reference") && !has_same_bits)
        return "the bits changed, and nothing judged them";
    if (count_at(new, "yardstick_nan") > 0 &&
        count_at(new, "yardstick_nan") == count_at(new, "inputs"))
        return "nothing was judged: the build that it is compared with is NaN at every input";
    if (count_at(new, "yardstick_nan") > 0 && !member_at(old, "yardstick_nan") && !has_same_bits)
        return "the bits changed, and the old result did not count the NaNs that every build gives";
    if (count_at(new, "unsettled") > (has_same_bits ? count_at(old, "unsettled") : 0))
        return "inputs whose exact value stayed unsettled may hide a regression";
    if (member_at(member_at(new, "gate"), "readings") && result_fails(new) &&
        (most_failing(new, "broken") > most_failing(old, "broken") ||
         most_failing(new, "refuted") > most_failing(old, "refuted")))
        return "more inputs may fail, by a choice of ptxas: a GPU settles it (--backend gpu)";
    if (result_lacks_measurement(new) && !result_lacks_measurement(old))
        return text_at(member_at(new, "gate"), "reason");
    return NULL;
}

static void compare_pair(json_t *comparisons, const char *gate, const json_t *old,
                         const json_t *new) {
    const char *obstacle = why_incomparable(old, new);
    json_t *comparison = add_comparison(comparisons, gate, new, "incomparable", obstacle);
    if (obstacle)
        return;
    json_t *changes = member_at(comparison, "changes");
    const char *remark = list_changes(changes, old, new);
    const char *doubt = why_unknown(old, new);
    bool has_regressed = false;
    JSON_FOR_EACH (change, comparison, "changes")
        has_regressed |= flag_at(change, "regression");
    put(comparison, "reason", text_value(doubt ? doubt : remark));
    put(comparison, "state",
        json_string(has_regressed              ? "regressed"
                    : doubt                    ? "incomparable"
                    : json_array_size(changes) ? "changed"
                                               : "same"));
}

// Results that a project's builds gave are matched by the builds' names. One that is alone in its
// audit, as is any without a label, stood for all builds, whatever their flags were then.
static bool share_a_build(const json_t *old, const json_t *new) {
    JSON_FOR_EACH (before, old, "builds")
        JSON_FOR_EACH (after, new, "builds")
            if (json_equal(before, after))
                return true;
    return !member_at(old, "label");
}

static bool are_comparable(const json_t *old, const json_t *new, bool any_subject) {
    return (any_subject || (same_member(old, new, "subject") && same_member(old, new, "type"))) &&
           same_member(old, new, "variant") && share_a_build(old, new);
}

// Which compilers run by default depends on the machine, so one may stand in for the other.
static bool is_counterpart(const json_t *old, const json_t *before, const json_t *after,
                           bool any_subject) {
    return are_comparable(before, after, any_subject) &&
           (same_member(before, after, "compiler") ||
            !find_result(old, before, text_at(before, "variant"), text_at(after, "compiler")));
}

static bool has_one_name(const json_t *document) {
    JSON_FOR_EACH (result, document, "results")
        if (!same_member(result, first_result(document), "subject") ||
            !same_member(result, first_result(document), "type"))
            return false;
    return true;
}

static void add_newcomer(json_t *comparisons, const char *gate, const json_t *result) {
    if (result_fails(result))
        add_comparison(comparisons, gate, result, "regressed", "it is new, and breaks a limit");
    else if (result_lacks_measurement(result))
        add_comparison(comparisons, gate, result, "incomparable",
                       "it is new, and a limit was not measured");
    else
        add_comparison(comparisons, gate, result, "added", "only the new result has it");
}

// Under a gate's name, an expression that was edited is still the same subject.
static void compare_audits(json_t *comparisons, const char *gate, const json_t *old,
                           const json_t *new) {
    bool any_subject = gate && has_one_name(old) && has_one_name(new);
    JSON_FOR_EACH (result, new, "results") {
        size_t first = json_array_size(comparisons);
        JSON_FOR_EACH (before, old, "results")
            if (is_counterpart(old, before, result, any_subject))
                compare_pair(comparisons, gate, before, result);
        if (json_array_size(comparisons) == first)
            add_newcomer(comparisons, gate, result);
        g_autofree char *caveats = caveats_in_words(new, result);
        for (size_t c = first; c < json_array_size(comparisons); c++)
            put(json_array_get(comparisons, c), "caveat", text_value(*caveats ? caveats : NULL));
    }
    JSON_FOR_EACH (before, old, "results") {
        bool remains = false;
        JSON_FOR_EACH (result, new, "results")
            remains |= are_comparable(before, result, any_subject);
        if (!remains)
            add_comparison(comparisons, gate, before, "missing", "only the old result has it");
    }
}

void compare_gates(json_t *comparisons, const json_t *old, const json_t *new) {
    const char *name = text_at(new ? new : old, "name");
    const json_t *before = member_at(old, "result");
    const json_t *after = member_at(new, "result");
    size_t first = json_array_size(comparisons);
    if (!old && flag_at(new, "expect_failure") && verdict_status(new) == STATUS_OK)
        add_comparison(comparisons, name, NULL, "added", "only the new result has it");
    else
        compare_audits(comparisons, name, before, after);
    // A failure that no result accounts for, such as an invalid texture descriptor.
    bool has_results = json_array_size(member_at(after, "results")) > 0;
    if (!has_results && verdict_status(new) == STATUS_LIMIT_BROKEN)
        add_comparison(comparisons, name, NULL, "regressed", "it fails, and has no results");
    else if (json_array_size(comparisons) == first)
        add_comparison(comparisons, name, NULL, "incomparable", "it has no results to compare");
}

Status comparison_status(const json_t *comparison) {
    if (text_is(comparison, "state", "regressed"))
        return STATUS_LIMIT_BROKEN;
    bool is_unknown =
        text_is(comparison, "state", "missing") || text_is(comparison, "state", "incomparable");
    return is_unknown ? STATUS_NOT_MEASURED : STATUS_OK;
}

Status comparisons_status(const json_t *holder) {
    Status status = STATUS_OK;
    bool compared = false;
    JSON_FOR_EACH (comparison, holder, "comparisons") {
        compared |= !text_is(comparison, "state", "added");
        status = status_worst(status, comparison_status(comparison));
    }
    return compared ? status : STATUS_NOT_MEASURED;
}

static bool check_kinds(const json_t *old, const json_t *new, GError **error) {
    if (!same_member(old, new, "kind"))
        return fail_input(error,
                          "one is a result of '%s' and the other of '%s': give two of a kind",
                          text_at(old, "kind"), text_at(new, "kind"));
    return member_at(new, "gates") || member_at(new, "results") ||
           fail_input(error, "results of '%s' cannot be compared: give audits, or runs of check",
                      text_at(new, "kind"));
}

json_t *diff_documents(const json_t *old, const json_t *new, GError **error) {
    if (!check_kinds(old, new, error))
        return NULL;
    json_t *document = document_new("diff");
    put(document, "old", json_deep_copy(member_at(old, "environment")));
    put(document, "new", json_deep_copy(member_at(new, "environment")));
    json_t *comparisons = put_array(document, "comparisons");
    compare_audits(comparisons, NULL, old, new);
    JSON_FOR_EACH (gate, new, "gates")
        compare_gates(comparisons, find_gate(old, text_at(gate, "name")), gate);
    JSON_FOR_EACH (gate, old, "gates")
        if (!find_gate(new, text_at(gate, "name")))
            compare_gates(comparisons, gate, NULL);
    put(document, "verdict", json_string(verdict_name(comparisons_status(document))));
    return document;
}
