#include "gate/verdict.h"

#include "core/integer_judge.h"
#include "core/number.h"
#include "gate/gate.h"
#include "gate/holds.h"
#include "result/compare.h"
#include "result/summary.h"

// What became of one of a result's limits. The largest decides.
typedef enum { UNCHECKED, PASSED, UNMEASURED, FAILED } Standing;

typedef struct {
    Standing standing;
    const char *reason; // why it is unchecked, or what of it is unmeasured
} Ruling;

enum { OWN_LIMITS, DOCUMENTED_BOUND, ASSERTION, SPEED, LIMIT_COUNT };

typedef struct {
    Ruling on[LIMIT_COUNT];
} Rulings;

const char *verdict_name(Status status) {
    static const char *const names[] = {[STATUS_OK] = "pass",
                                        [STATUS_LIMIT_BROKEN] = "fail",
                                        [STATUS_BAD_INPUT] = "error",
                                        [STATUS_NOT_MEASURED] = "unmeasured"};
    return names[status];
}

Status verdict_status(const json_t *holder) {
    for (Status status = STATUS_LIMIT_BROKEN; status <= STATUS_NOT_MEASURED; status++)
        if (text_is(holder, "verdict", verdict_name(status)))
            return status;
    return STATUS_OK;
}

bool result_passed(const json_t *result) {
    return text_is(member_at(result, "gate"), "verdict", verdict_name(STATUS_OK));
}

bool result_fails(const json_t *result) {
    const json_t *gate = member_at(result, "gate");
    return flag_at(gate, "binds") && verdict_status(gate) == STATUS_LIMIT_BROKEN;
}

bool result_lacks_measurement(const json_t *result) {
    const json_t *gate = member_at(result, "gate");
    return flag_at(gate, "binds") && verdict_status(gate) != STATUS_OK && member_at(gate, "reason");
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

void put_census(json_t *result, const Census *census, const Limits *limits, bool has_yardstick) {
    bool has_nans = has_yardstick && !census->is_incomplete;
    put(result, "yardstick_nan", has_nans ? count_value(census->yardstick_nan) : NULL);
    json_t *gate = member_at(result, "gate");
    if (!gate)
        return;
    put(gate, "unjudged", has_nans ? count_value(census->unjudged) : NULL);
    put(gate, "excused", NULL);
    if (!limits_are_several(limits) || census->is_incomplete ||
        !type_is_float(signature_at(result).result))
        return;
    json_t *excused = put_object(gate, "excused");
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        if (limits->max[metric] >= 0)
            put(excused, metric_key((Metric)metric), count_value(census->excused[metric]));
}

// Whether the verdict could be the other one, had ptxas compiled the code another way.
static bool rests_on_caveat(const json_t *gate, const char *breach_key) {
    JSON_FOR_EACH (reading, gate, "readings") {
        bool passes = member_at(reading, breach_key) && count_at(reading, breach_key) == 0;
        if (passes == (member_at(gate, breach_key) != NULL))
            return true;
    }
    return false;
}

// `doubt` says why some inputs could not be judged, or is NULL.
static Ruling rule_on_inputs(const json_t *result, const char *breach_key, const char *doubt) {
    const json_t *gate = member_at(result, "gate");
    if (rests_on_caveat(gate, breach_key))
        return (Ruling){UNMEASURED, "the verdict depends on a choice of ptxas that the emulator "
                                    "cannot predict, so a GPU settles it (--backend gpu)"};
    if (member_at(gate, breach_key))
        return (Ruling){FAILED, doubt};
    if (doubt)
        return (Ruling){UNMEASURED, doubt};
    if (count_at(gate, "exempt") < count_at(result, "inputs"))
        return (Ruling){PASSED, NULL};
    return (Ruling){member_at(result, "shard") ? UNCHECKED : UNMEASURED, "every input is exempt"};
}

// Where NaNs were not counted, a finite error shows that something was compared.
static bool has_only_nan_to_go_by(const json_t *result) {
    const json_t *gate = member_at(result, "gate");
    if (!member_at(gate, "unjudged"))
        return !text_is(result, "reference", "exact") && !member_at(result, "max_abs");
    return count_at(gate, "unjudged") + count_at(gate, "exempt") >= count_at(result, "inputs");
}

static Ruling rule_on_accuracy(const json_t *result) {
    if (!member_at(result, "reference"))
        return (Ruling){UNMEASURED, "there is nothing to compare its results with"};
    if (text_is(result, "reference", text_at(result, "variant")))
        return (Ruling){UNCHECKED, "the others are judged against it"};
    bool is_settled = count_at(result, "unsettled") == 0;
    Ruling ruling = rule_on_inputs(
        result, "broken", is_settled ? NULL : "the exact value of some inputs stayed unsettled");
    if (ruling.standing != PASSED || !has_only_nan_to_go_by(result))
        return ruling;
    return (Ruling){
        member_at(result, "shard") ? UNCHECKED : UNMEASURED,
        "nothing was judged: the build that it is compared with is NaN at every input that counts. "
        "Mend the code or the ranges, or give a --reference that has values there"};
}

static bool has_own_limits(const json_t *limits) {
    bool has_any = json_array_size(member_at(limits, "deny")) > 0;
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        has_any |= member_at(limits, metric_key((Metric)metric)) != NULL;
    return has_any;
}

static Ruling rule_on_bound(const json_t *result, const json_t *gate, const json_t *limits) {
    bool is_broken = member_at(gate, "broken") && !has_own_limits(limits);
    if (flag_at(gate, "has_bound") || is_broken)
        return rule_on_accuracy(result);
    return (Ruling){flag_at(gate, "is_named") ? UNMEASURED : UNCHECKED,
                    "NVIDIA documents no bound for this build at these inputs"};
}

static Ruling rule_on_assertion(const json_t *result, const json_t *gate) {
    bool is_decided = member_at(gate, "undecided") && count_at(gate, "undecided") == 0;
    return rule_on_inputs(result, "refuted",
                          is_decided ? NULL : "the condition could not be decided at some inputs");
}

static Ruling rule_on_speed(const json_t *result, const json_t *limits) {
    if (text_is(result, "variant", "precise"))
        return (Ruling){UNCHECKED, "the others' speed is compared with its own"};
    if (text_is(member_at(result, "throughput"), "source", "recorded"))
        return (Ruling){UNMEASURED, "--min-speedup needs a GPU: recorded figures pass no gate"};
    if (isnan(speedup_of(result)))
        return (Ruling){UNMEASURED, "--min-speedup needs timing: a GPU, and no --no-bench"};
    return (Ruling){speedup_of(result) < figure_at(limits, "min_speedup") ? FAILED : PASSED, NULL};
}

// A limit that was not given is unchecked, and has no reason.
static Rulings rule_on_each(const json_t *result) {
    const json_t *gate = member_at(result, "gate");
    const json_t *limits = member_at(gate, "limits");
    Rulings rulings = {0};
    if (has_own_limits(limits))
        rulings.on[OWN_LIMITS] = rule_on_accuracy(result);
    if (flag_at(limits, "within_documented"))
        rulings.on[DOCUMENTED_BOUND] = rule_on_bound(result, gate, limits);
    if (member_at(limits, "assert"))
        rulings.on[ASSERTION] = rule_on_assertion(result, gate);
    if (member_at(limits, "min_speedup"))
        rulings.on[SPEED] = rule_on_speed(result, limits);
    return rulings;
}

// A failure outranks a limit that was not measured, but keeps its reason.
static Ruling overall(const Rulings *rulings) {
    Ruling whole = {UNCHECKED, NULL};
    for (int limit = 0; limit < LIMIT_COUNT; limit++)
        whole.standing = MAX(whole.standing, rulings->on[limit].standing);
    for (int limit = 0; limit < LIMIT_COUNT && !whole.reason; limit++)
        if (whole.standing == UNCHECKED || rulings->on[limit].standing != UNCHECKED)
            whole.reason = rulings->on[limit].reason;
    return whole;
}

// A limit that applies to none of the builds must not pass on the strength of the other limits.
static void refuse_idle_limits(Rulings *rulings, const bool applies[LIMIT_COUNT]) {
    static const char *const reasons[LIMIT_COUNT] = {
        [OWN_LIMITS] = "the limits on error bind only the build that others are judged against",
        [SPEED] = "--min-speedup binds only precise, which the others are compared with"};
    if (overall(rulings).standing == UNCHECKED)
        return;
    for (int limit = 0; limit < LIMIT_COUNT; limit++) {
        Ruling *ruling = &rulings->on[limit];
        if (!applies[limit] && ruling->reason)
            *ruling = (Ruling){UNMEASURED, reasons[limit] ? reasons[limit] : ruling->reason};
    }
}

static Standing decide_result(const json_t *result, const bool applies[LIMIT_COUNT]) {
    static const char *const names[] = {"unchecked", "pass", "unmeasured", "fail"};
    json_t *gate = member_at(result, "gate");
    Rulings rulings = rule_on_each(result);
    if (flag_at(gate, "binds") && !member_at(result, "shard"))
        refuse_idle_limits(&rulings, applies);
    Standing speed = rulings.on[SPEED].standing;
    Ruling ruling = overall(&rulings);
    put(gate, "too_slow",
        speed == PASSED || speed == FAILED ? json_boolean(speed == FAILED) : NULL);
    put(gate, "verdict", json_string(names[ruling.standing]));
    put(gate, "reason", text_value(ruling.reason));
    return ruling.standing;
}

// NULL where that is not known.
static json_t *precise_fails_too(const json_t *document, const json_t *result) {
    const json_t *gate = member_at(result, "gate");
    const json_t *precise = find_result(document, result, "precise", text_at(result, "compiler"));
    const json_t *other = member_at(precise, "gate");
    bool broken = member_at(gate, "broken") && !text_is(result, "reference", "precise");
    bool refuted = member_at(gate, "refuted");
    if (!other || precise == result || !(broken || refuted))
        return NULL;
    if ((broken && member_at(other, "broken")) || (refuted && member_at(other, "refuted")))
        return json_true();
    bool is_in_doubt = (broken && count_at(precise, "unsettled") > 0) ||
                       (refuted && count_at(other, "undecided") > 0);
    return is_in_doubt ? NULL : json_false();
}

static void find_limits_that_apply(const json_t *document, bool applies[LIMIT_COUNT]) {
    JSON_FOR_EACH (result, document, "results") {
        if (!flag_at(member_at(result, "gate"), "binds"))
            continue;
        Rulings rulings = rule_on_each(result);
        for (int limit = 0; limit < LIMIT_COUNT; limit++)
            applies[limit] |= rulings.on[limit].standing != UNCHECKED;
    }
}

void gate_decide(json_t *document) {
    static const Status statuses[] = {[UNCHECKED] = STATUS_NOT_MEASURED,
                                      [PASSED] = STATUS_OK,
                                      [UNMEASURED] = STATUS_NOT_MEASURED,
                                      [FAILED] = STATUS_LIMIT_BROKEN};
    bool applies[LIMIT_COUNT] = {false};
    find_limits_that_apply(document, applies);
    bool has_gate = false;
    Standing whole = UNCHECKED;
    JSON_FOR_EACH (result, document, "results") {
        json_t *gate = member_at(result, "gate");
        if (!gate)
            continue;
        has_gate = true;
        Standing standing = decide_result(result, applies);
        put(gate, "precise_fails_too", precise_fails_too(document, result));
        whole = flag_at(gate, "binds") ? MAX(whole, standing) : whole;
    }
    // Only the whole sweep can pass: what one shard leaves unchecked, another may check.
    bool is_part = member_at(first_result(document), "shard");
    put(document, "verdict",
        !has_gate                    ? NULL
        : is_part && whole <= PASSED ? json_string("partial")
                                     : json_string(verdict_name(statuses[whole])));
}

static json_t *kinds_value(uint32_t kinds, bool subnormal_input) {
    json_t *names = json_array();
    for (int kind = 0; kind < NAMED_KIND_COUNT; kind++)
        if (kinds & MARK_BIT(kind))
            json_array_append_new(names, json_string(kind_name((Mark)kind)));
    if (subnormal_input)
        json_array_append_new(names, json_string("subnormal_input"));
    return names;
}

json_t *gate_value(const Gate *gate, const Limits *limits, const char *variant) {
    if (!gate_is_set(gate, limits))
        return NULL;
    json_t *value = json_object();
    json_t *terms = put_object(value, "limits");
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        put(terms, metric_key((Metric)metric),
            limits->max[metric] >= 0 ? figure_value(limits->max[metric]) : NULL);
    put(terms, "allow", kinds_value(limits->allowed_kinds, limits->allows_subnormal_input));
    put(terms, "deny", kinds_value(limits->denied_kinds, false));
    put(terms, "within_documented", json_boolean(limits->within_documented));
    put(terms, "assert", text_value(gate->assertion));
    put(terms, "min_speedup", gate->min_speedup > 0 ? figure_value(gate->min_speedup) : NULL);
    put(value, "is_named", json_boolean(gate->variants && gate_binds(gate, variant)));
    put(value, "binds", json_boolean(gate_binds(gate, variant)));
    return value;
}
