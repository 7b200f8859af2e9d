#include "gate/check.h"

#include "gate/diff.h"
#include "gate/verdict.h"

static void rule(json_t *gate, const char *verdict, const char *reason) {
    put(gate, "verdict", json_string(verdict));
    put(gate, "reason", text_value(reason));
}

static bool has_bound_result(const json_t *audit, const char *verdict) {
    JSON_FOR_EACH (result, audit, "results") {
        const json_t *gate = member_at(result, "gate");
        if (flag_at(gate, "binds") && text_is(gate, "verdict", verdict))
            return true;
    }
    return false;
}

static void decide_expected_failure(json_t *gate, const json_t *result, Status status) {
    if (status == STATUS_OK || has_bound_result(result, "pass"))
        rule(gate, "fail", "every build was expected to fail, but one passes");
    else if (status == STATUS_NOT_MEASURED || has_bound_result(result, "unmeasured"))
        rule(gate, "unmeasured", "every build was expected to fail, but one was not measured");
    else
        rule(gate, "pass", "fails as expected");
}

void check_take_result(json_t *gate, json_t *result, Status status) {
    put(gate, "result", result);
    bool expects_failure = flag_at(gate, "expect_failure");
    bool is_part = member_at(first_result(result), "shard");
    if (status == STATUS_OK && !member_at(result, "verdict"))
        rule(gate, "unmeasured", "it checks nothing: add a limit, or compare with a --baseline");
    else if (is_part && (status == STATUS_OK || (expects_failure && status == STATUS_LIMIT_BROKEN)))
        rule(gate, "partial", NULL);
    else if (expects_failure && !is_part)
        decide_expected_failure(gate, result, status);
    else
        rule(gate, verdict_name(status), NULL);
}

void check_take_error(json_t *gate, Status status, const char *message) {
    put(gate, "result", NULL);
    rule(gate, verdict_name(status), message);
}

json_t *find_gate(const json_t *document, const char *name) {
    JSON_FOR_EACH (gate, document, "gates")
        if (text_is(gate, "name", name))
            return gate;
    return NULL;
}

static void accept_failure(json_t *gate) {
    rule(gate, "pass", "fails as in the baseline, which accepts it");
    JSON_FOR_EACH (result, member_at(gate, "result"), "results")
        if (result_lacks_measurement(result))
            rule(gate, "unmeasured", "fails as in the baseline, and a limit was not measured");
}

static void compare_gate(json_t *gate, const json_t *old) {
    const json_t *result = member_at(gate, "result");
    if (!result || !old)
        return;
    json_t *comparisons = put_array(gate, "comparisons");
    compare_gates(comparisons, old, gate);
    Status change = comparisons_status(gate);
    Status own = verdict_status(gate);
    bool only_records = !member_at(result, "verdict");
    if (change == STATUS_LIMIT_BROKEN)
        rule(gate, "fail", "worse than the baseline");
    else if (change == STATUS_NOT_MEASURED && (own == STATUS_OK || only_records))
        rule(gate, "unmeasured", "it cannot be compared with the baseline: save a new one");
    else if (change == STATUS_OK && only_records)
        rule(gate, "pass", "no worse than the baseline");
    else if (change == STATUS_OK && own == STATUS_LIMIT_BROKEN && !flag_at(gate, "expect_failure"))
        accept_failure(gate);
}

void check_apply_baseline(json_t *document, const json_t *baseline, bool is_whole) {
    json_t *dropped = put_array(document, "dropped");
    JSON_FOR_EACH (old, is_whole ? baseline : NULL, "gates")
        if (!find_gate(document, text_at(old, "name")))
            json_array_append_new(dropped, text_value(text_at(old, "name")));
    bool is_unrelated = json_array_size(dropped) == json_array_size(member_at(baseline, "gates"));
    JSON_FOR_EACH (gate, document, "gates") {
        const json_t *old = find_gate(baseline, text_at(gate, "name"));
        compare_gate(gate, old);
        if (old || verdict_status(gate) != STATUS_OK)
            continue;
        if (is_unrelated)
            rule(gate, "unmeasured", "the baseline has none of this file's gates: save a new one");
        else
            rule(gate, "pass", "not in the baseline, so only its own limits were checked");
    }
}

void check_decide(json_t *document) {
    Status status = STATUS_OK;
    JSON_FOR_EACH (gate, document, "gates")
        status = status_worst(status, verdict_status(gate));
    bool is_part = status == STATUS_OK && member_at(document, "shard");
    put(document, "verdict", json_string(is_part ? "partial" : verdict_name(status)));
}
