// The verdicts of `mathaudit check`: on each gate of a gate file, from its command's result and
// from a baseline, and on the whole run.
#include "gate/check.h"
#include "diff/diff.h"

static void rule(CheckedGate *gate, GateVerdict verdict, const char *reason) {
    gate->verdict = verdict;
    gate->reason = reason;
}

static bool binds_a_build_with(Result **results, GateVerdict verdict) {
    return FIND(one, results, one->gate && one->gate->binds && one->gate->verdict == verdict);
}

void check_take_result(CheckedGate *gate, Document *result, Status status) {
    gate->result = result;
    Result **results = document_results(result);
    bool is_shard = list_length(results) && results[0]->shard;
    bool is_as_wanted =
        status == STATUS_OK || (gate->expect_failure && status == STATUS_LIMIT_BROKEN);
    if (status == STATUS_OK && !result->verdict)
        rule(gate, VERDICT_UNMEASURED,
             "it checks nothing: add a limit, or compare with a --baseline");
    else if (is_shard || !gate->expect_failure)
        rule(gate, is_shard && is_as_wanted ? VERDICT_PARTIAL : verdict_of_status(status), NULL);
    else if (status == STATUS_OK || binds_a_build_with(results, VERDICT_PASS))
        rule(gate, VERDICT_FAIL, "every build was expected to fail, but one passes");
    else if (status == STATUS_NOT_MEASURED || binds_a_build_with(results, VERDICT_UNMEASURED))
        rule(gate, VERDICT_UNMEASURED,
             "every build was expected to fail, but one was not measured");
    else
        rule(gate, VERDICT_PASS, "fails as expected");
}

static void compare_gate(CheckedGate *gate, const CheckedGate *old) {
    compare_gates(&gate->comparisons, old, gate);
    Status change = comparisons_status(gate->comparisons);
    Status own = status_of_verdict(gate->verdict);
    bool only_records = !gate->result->verdict;
    bool is_accepted = change == STATUS_OK && own == STATUS_LIMIT_BROKEN && !gate->expect_failure;
    if (change == STATUS_LIMIT_BROKEN)
        rule(gate, VERDICT_FAIL, "worse than the baseline");
    else if (change == STATUS_NOT_MEASURED && (own == STATUS_OK || only_records))
        rule(gate, VERDICT_UNMEASURED, "it cannot be compared with the baseline: save a new one");
    else if (change == STATUS_OK && only_records)
        rule(gate, VERDICT_PASS, "no worse than the baseline");
    else if (is_accepted && FIND(one, document_results(gate->result), result_is_unmeasured(one)))
        rule(gate, VERDICT_UNMEASURED, "fails as in the baseline, and a limit was not measured");
    else if (is_accepted)
        rule(gate, VERDICT_PASS, "fails as in the baseline, which accepts it");
}

void check_apply_baseline(CheckRun *run, const CheckRun *baseline, bool is_whole) {
    run->dropped = EMPTY_LIST;
    FOR_EACH (old, baseline->gates)
        if (is_whole && !check_find_gate(run, old->name))
            APPEND(run->dropped, old->name);
    bool is_unrelated = list_length(run->dropped) == list_length(baseline->gates);
    FOR_EACH (gate, run->gates) {
        const CheckedGate *old = check_find_gate(baseline, gate->name);
        if (old && gate->result)
            compare_gate(gate, old);
        if (old || status_of_verdict(gate->verdict) != STATUS_OK)
            continue;
        rule(gate, is_unrelated ? VERDICT_UNMEASURED : VERDICT_PASS,
             is_unrelated ? "the baseline has none of this file's gates: save a new one"
                          : "not in the baseline, so only its own limits were checked");
    }
}

Document *check_decide(CheckRun *run) {
    Status status = STATUS_OK;
    FOR_EACH (gate, run->gates)
        status = status_worst(status, status_of_verdict(gate->verdict));
    return RECORD(Document, DOCUMENT_CHECK,
                  status == STATUS_OK && run->shard ? VERDICT_PARTIAL : verdict_of_status(status),
                  .check = run);
}
