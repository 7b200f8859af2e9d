// Decides whether each result of an audit passes its limits, fails them or was not measured well
// enough to say, and from those the verdict on the whole audit.
#include "gate/gate.h"

// What became of one of a result's limits. The largest decides.
typedef enum { UNCHECKED, PASSED, UNMEASURED, FAILED } LimitState;

typedef struct {
    LimitState state;
    const char *reason; // why it is unchecked, or what of it is unmeasured
} LimitOutcome;

enum { OWN_LIMITS, DOCUMENTED_BOUND, ASSERTION, SPEED, LIMIT_COUNT };

// `doubt` says why some inputs could not be judged, or is NULL.
static LimitOutcome rule_on_inputs(const Result *result, bool of_assertion, const char *doubt) {
    const GateResult *gate = result->gate;
    bool fails = of_assertion ? gate->refuted : gate->broken;
    FOR_EACH (reading, gate->readings) {
        OptionalCount failing = of_assertion ? reading->refuted : reading->broken;
        if ((failing.is_known && failing.value == 0) == fails)
            return (LimitOutcome){UNMEASURED,
                                  "the verdict depends on a choice of ptxas that the emulator "
                                  "cannot predict, so a GPU settles it (--backend gpu)"};
    }
    if (fails || doubt)
        return (LimitOutcome){fails ? FAILED : UNMEASURED, doubt};
    if (gate->exempt < result->inputs)
        return (LimitOutcome){PASSED, NULL};
    return (LimitOutcome){result->shard ? UNCHECKED : UNMEASURED, "every input is exempt"};
}

// Where NaNs were not counted, a finite error shows that something was compared.
static bool has_only_nan_to_go_by(const Result *result) {
    if (!result->gate->unjudged.is_known)
        return !text_equal(result->reference, "exact") && !result->max[METRIC_ABS];
    return result->gate->unjudged.value + result->gate->exempt >= result->inputs;
}

static LimitOutcome rule_on_accuracy(const Result *result) {
    if (!result->reference)
        return (LimitOutcome){UNMEASURED, "there is nothing to compare its results with"};
    if (text_equal(reference_name(result), result->variant))
        return (LimitOutcome){UNCHECKED, "the others are judged against it"};
    LimitOutcome outcome = rule_on_inputs(
        result, false,
        result->unsettled.value ? "the exact value of some inputs stayed unsettled" : NULL);
    if (outcome.state != PASSED || !has_only_nan_to_go_by(result))
        return outcome;
    return (LimitOutcome){
        result->shard ? UNCHECKED : UNMEASURED,
        "nothing was judged: the build that it is compared with is NaN at every input that counts. "
        "Mend the code or the ranges, or give a --reference that has values there"};
}

static LimitOutcome rule_on_speed(const Result *result) {
    double speedup = result_speedup(result);
    if (text_equal(result->variant, "precise"))
        return (LimitOutcome){UNCHECKED, "the others' speed is compared with its own"};
    if (throughput_is_recorded(result->throughput))
        return (LimitOutcome){UNMEASURED,
                              "--min-speedup needs a GPU: recorded figures pass no gate"};
    if (throughput_is_estimated(result->throughput))
        return (LimitOutcome){UNMEASURED, "--min-speedup needs a GPU: an estimate passes no gate"};
    if (isnan(speedup))
        return (LimitOutcome){UNMEASURED, "--min-speedup needs timing: a GPU, and no --no-bench"};
    return (LimitOutcome){speedup < result->gate->limits.min_speedup ? FAILED : PASSED, NULL};
}

// A limit that was not given is unchecked, and has no reason.
static LimitOutcome rule_on(const Result *result, int limit) {
    const GateResult *gate = result->gate;
    bool has_own_limits = list_length(gate->limits.deny) > 0;
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        has_own_limits |= !isnan(gate->limits.max[metric]);
    if (limit == OWN_LIMITS && has_own_limits)
        return rule_on_accuracy(result);
    if (limit == DOCUMENTED_BOUND && gate->limits.within_documented)
        return gate->has_bound == ANSWER_YES || (gate->broken && !has_own_limits)
                   ? rule_on_accuracy(result)
                   : (LimitOutcome){gate->is_named == ANSWER_YES ? UNMEASURED : UNCHECKED,
                                    "NVIDIA documents no bound for this build at these inputs"};
    if (limit == ASSERTION && gate->limits.assertion)
        return rule_on_inputs(result, true,
                              gate->undecided.is_known && gate->undecided.value == 0
                                  ? NULL
                                  : "the condition could not be decided at some inputs");
    if (limit == SPEED && !isnan(gate->limits.min_speedup))
        return rule_on_speed(result);
    return (LimitOutcome){UNCHECKED, NULL};
}

// A failure outranks a limit that was not measured, but keeps its reason.
static LimitOutcome overall(const LimitOutcome outcomes[LIMIT_COUNT]) {
    LimitOutcome whole = {UNCHECKED, NULL};
    for (int limit = 0; limit < LIMIT_COUNT; limit++)
        whole.state = MAX(whole.state, outcomes[limit].state);
    for (int limit = 0; limit < LIMIT_COUNT && !whole.reason; limit++)
        if (whole.state == UNCHECKED || outcomes[limit].state != UNCHECKED)
            whole.reason = outcomes[limit].reason;
    return whole;
}

// A limit that applies to none of the builds must not pass on the strength of the other limits.
static void refuse_idle_limits(LimitOutcome outcomes[LIMIT_COUNT], const bool *applies) {
    static const char *const reasons[LIMIT_COUNT] = {
        [OWN_LIMITS] = "the limits on error bind only the build that others are judged against",
        [SPEED] = "--min-speedup binds only precise, which the others are compared with"};
    for (int limit = 0; limit < LIMIT_COUNT; limit++)
        if (!applies[limit] && outcomes[limit].reason)
            outcomes[limit] = (LimitOutcome){UNMEASURED, reasons[limit] ? reasons[limit]
                                                                        : outcomes[limit].reason};
}

static Answer precise_fails_too(const Audit *audit, const Result *result) {
    const Result *precise = audit_find(audit, result, "precise", result->compiler);
    bool broken = result->gate->broken && !text_equal(reference_name(result), "precise");
    bool refuted = result->gate->refuted;
    if (!precise || !precise->gate || precise == result || !(broken || refuted))
        return ANSWER_UNKNOWN;
    if ((broken && precise->gate->broken) || (refuted && precise->gate->refuted))
        return ANSWER_YES;
    return (broken && precise->unsettled.value) || (refuted && precise->gate->undecided.value)
               ? ANSWER_UNKNOWN
               : ANSWER_NO;
}

static const GateVerdict verdicts[] = {VERDICT_UNCHECKED, VERDICT_PASS, VERDICT_UNMEASURED,
                                       VERDICT_FAIL};

// Returns what the result adds to the audit's verdict.
static LimitState decide_result(const Audit *audit, Result *result, const bool *applies) {
    GateResult *gate = result->gate;
    LimitOutcome outcomes[LIMIT_COUNT];
    for (int limit = 0; limit < LIMIT_COUNT; limit++)
        outcomes[limit] = rule_on(result, limit);
    if (gate->binds && !result->shard && overall(outcomes).state != UNCHECKED)
        refuse_idle_limits(outcomes, applies);
    LimitState speed = outcomes[SPEED].state;
    LimitOutcome whole = overall(outcomes);
    gate->too_slow = speed == FAILED ? ANSWER_YES : speed == PASSED ? ANSWER_NO : ANSWER_UNKNOWN;
    gate->verdict = verdicts[whole.state];
    gate->reason = whole.reason;
    gate->precise_fails_too = precise_fails_too(audit, result);
    return gate->binds ? whole.state : UNCHECKED;
}

GateVerdict audit_decide(Audit *audit) {
    if (!FIND(result, audit->results, result->gate))
        return VERDICT_NONE;
    bool applies[LIMIT_COUNT];
    for (int limit = 0; limit < LIMIT_COUNT; limit++)
        applies[limit] =
            FIND(one, audit->results,
                 one->gate && one->gate->binds && rule_on(one, limit).state != UNCHECKED);
    LimitState whole = UNCHECKED;
    FOR_EACH (result, audit->results) {
        LimitState state = result->gate ? decide_result(audit, result, applies) : UNCHECKED;
        whole = MAX(whole, state);
    }
    // Only the whole sweep can pass: what one shard leaves unchecked, another may check.
    if (audit->results[0]->shard && whole <= PASSED)
        return VERDICT_PARTIAL;
    return whole == UNCHECKED ? VERDICT_UNMEASURED : verdicts[whole];
}
