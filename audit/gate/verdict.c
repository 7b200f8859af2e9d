#include "gate/verdict.h"

#include "core/number.h"
#include "gate/holds.h"
#include "result/compare.h"
#include "result/summary.h"

// What became of one of a result's limits. The largest decides.
typedef enum { UNCHECKED, PASSED, UNMEASURED, FAILED } Standing;

typedef struct {
    Standing standing;
    const char *reason; // why it is unchecked or unmeasured
} Ruling;

const char *verdict_name(Status status) {
    static const char *const names[] = {[STATUS_OK] = "pass",
                                        [STATUS_LIMIT_BROKEN] = "fail",
                                        [STATUS_BAD_INPUT] = "error",
                                        [STATUS_NOT_MEASURED] = "unmeasured"};
    return names[status];
}

Status verdict_status(const json_t *holder) {
    for (Status status = STATUS_LIMIT_BROKEN; status <= STATUS_NOT_MEASURED; status++)
        if (g_str_equal(text_at(holder, "verdict"), verdict_name(status)))
            return status;
    return STATUS_OK;
}

bool result_passed(const json_t *result) {
    return g_str_equal(text_at(member_at(result, "gate"), "verdict"), verdict_name(STATUS_OK));
}

static json_t *breach_value(const Survey *survey, const json_t *result) {
    json_t *breach = marked_value(survey, MARK_OVER_LIMIT, text_at(result, "replay"));
    if (breach)
        put(breach, "holds", holds_value(survey, !flag_at(result, "exhaustive")));
    return breach;
}

static bool has_bound(const json_t *result, const Survey *survey) {
    const json_t *documented = member_at(result, "documented");
    for (int a = 0; a < survey->tally->signature.arity; a++)
        if (flag_at(documented, "subnormals_exempt") && axis_is_subnormal(&survey->axes[a]))
            return false;
    return flag_at(documented, "applies");
}

void gate_summarize(json_t *result, const Survey *survey, const Tally *assertion) {
    json_t *gate = member_at(result, "gate");
    if (!gate)
        return;
    put(gate, "has_bound", json_boolean(has_bound(result, survey)));
    put(gate, "exempt", count_value(tally_count(survey->tally, MARK_EXEMPT)));
    put(gate, "broken", breach_value(survey, result));
    put(gate, "refuted",
        assertion ? breach_value(&(Survey){assertion, survey->axes, survey->names}, result) : NULL);
    put(gate, "undecided", assertion ? count_value(tally_count(assertion, MARK_UNSETTLED)) : NULL);
}

// The rest of a ruling on inputs, once none of them is known to fail.
static Ruling rule_on_coverage(const json_t *result, const json_t *gate) {
    if (count_at(gate, "exempt") < count_at(result, "inputs"))
        return (Ruling){PASSED, NULL};
    return (Ruling){member_at(result, "shard") ? UNCHECKED : UNMEASURED, "every input is exempt"};
}

static Ruling rule_on_accuracy(const json_t *result, const json_t *gate, const json_t *limits) {
    bool has_own = json_array_size(member_at(limits, "deny")) > 0;
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        has_own |= member_at(limits, metric_key((Metric)metric)) != NULL;
    if (!has_own && !flag_at(limits, "within_documented"))
        return (Ruling){UNCHECKED, NULL};
    if (!member_at(result, "reference"))
        return (Ruling){UNMEASURED, "there is nothing to compare its results with"};
    if (g_str_equal(text_at(result, "reference"), text_at(result, "variant")))
        return (Ruling){UNCHECKED, "the others are judged against it"};
    if (member_at(gate, "broken"))
        return (Ruling){FAILED, NULL};
    if (!has_own && !flag_at(gate, "has_bound"))
        return (Ruling){flag_at(gate, "is_named") ? UNMEASURED : UNCHECKED,
                        "NVIDIA documents no bound for this build at these inputs"};
    if (count_at(result, "unsettled") > 0)
        return (Ruling){UNMEASURED, "the exact value of some inputs stayed unsettled"};
    return rule_on_coverage(result, gate);
}

static Ruling rule_on_assertion(const json_t *result, const json_t *gate, const json_t *limits) {
    if (!member_at(limits, "assert"))
        return (Ruling){UNCHECKED, NULL};
    if (member_at(gate, "refuted"))
        return (Ruling){FAILED, NULL};
    if (!member_at(gate, "undecided") || count_at(gate, "undecided") > 0)
        return (Ruling){UNMEASURED, "the condition could not be decided at some inputs"};
    return rule_on_coverage(result, gate);
}

static Ruling rule_on_speed(const json_t *result, json_t *gate, const json_t *limits) {
    put(gate, "too_slow", NULL);
    if (!member_at(limits, "min_speedup"))
        return (Ruling){UNCHECKED, NULL};
    if (g_str_equal(text_at(result, "variant"), "precise"))
        return (Ruling){UNCHECKED, "the others' speed is compared with its own"};
    const json_t *throughput = member_at(result, "throughput");
    double ratio = figure_at(member_at(member_at(throughput, "speedup"), "compute"), "ratio");
    if (g_str_equal(text_at(throughput, "source"), "recorded"))
        return (Ruling){UNMEASURED, "--min-speedup needs a GPU: recorded figures pass no gate"};
    if (isnan(ratio))
        return (Ruling){UNMEASURED, "--min-speedup needs timing: a GPU, and no --no-bench"};
    bool too_slow = ratio < figure_at(limits, "min_speedup");
    put(gate, "too_slow", json_boolean(too_slow));
    return (Ruling){too_slow ? FAILED : PASSED, NULL};
}

static Standing decide_result(const json_t *result) {
    static const char *const names[] = {"unchecked", "pass", "unmeasured", "fail"};
    json_t *gate = member_at(result, "gate");
    const json_t *limits = member_at(gate, "limits");
    Ruling rulings[] = {rule_on_accuracy(result, gate, limits),
                        rule_on_assertion(result, gate, limits),
                        rule_on_speed(result, gate, limits)};
    Ruling ruling = rulings[0];
    for (size_t r = 1; r < G_N_ELEMENTS(rulings); r++)
        if (rulings[r].standing > ruling.standing ||
            (rulings[r].standing == ruling.standing && !ruling.reason))
            ruling = rulings[r];
    // A failure outranks a limit that was not measured, but must not hide it.
    for (size_t r = 0; r < G_N_ELEMENTS(rulings) && !ruling.reason; r++)
        ruling.reason = rulings[r].standing == UNMEASURED ? rulings[r].reason : NULL;
    put(gate, "verdict", json_string(names[ruling.standing]));
    put(gate, "reason", text_value(ruling.reason));
    return ruling.standing;
}

static json_t *precise_fails_too(const json_t *document, const json_t *result) {
    const json_t *gate = member_at(result, "gate");
    const json_t *precise = find_result(document, result, "precise", text_at(result, "compiler"));
    const json_t *other = member_at(precise, "gate");
    bool broken = member_at(gate, "broken");
    bool refuted = member_at(gate, "refuted");
    if (!other || precise == result ||
        (!refuted && g_str_equal(text_at(result, "reference"), "precise")) || !(broken || refuted))
        return NULL;
    return json_boolean((broken && member_at(other, "broken")) ||
                        (refuted && member_at(other, "refuted")));
}

void gate_decide(json_t *document) {
    static const Status statuses[] = {[UNCHECKED] = STATUS_NOT_MEASURED,
                                      [PASSED] = STATUS_OK,
                                      [UNMEASURED] = STATUS_NOT_MEASURED,
                                      [FAILED] = STATUS_LIMIT_BROKEN};
    bool has_gate = false;
    Standing whole = UNCHECKED;
    JSON_FOR_EACH (result, document, "results") {
        json_t *gate = member_at(result, "gate");
        if (!gate)
            continue;
        has_gate = true;
        Standing standing = decide_result(result);
        put(gate, "precise_fails_too", precise_fails_too(document, result));
        whole = flag_at(gate, "binds") ? MAX(whole, standing) : whole;
    }
    // Only the whole sweep can pass: what one shard leaves unchecked, another may check.
    bool is_part = member_at(json_array_get(member_at(document, "results"), 0), "shard");
    put(document, "verdict",
        !has_gate                    ? NULL
        : is_part && whole <= PASSED ? json_string("partial")
                                     : json_string(verdict_name(statuses[whole])));
}
