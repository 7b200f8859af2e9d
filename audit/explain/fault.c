// Settles what `explain` is to explain: a broken limit of the user's or, without any, the worst
// that the build does.
#include "explain/explain.h"

#include "core/integer_judge.h"
#include "core/number.h"
#include "result/summary.h"

// Less growth than this is not worth a remedy.
#define LEAST_GROWTH 1.1

// A few correctly rounded operations come to this many ULP. More is a loss of accuracy.
#define ORDINARY_ERROR 4.0

static double most_ulps(const TrialCode *code) {
    return largest_error(code, METRIC_ULP).error;
}

static const Finding *finding_of(const TrialCode *code, Mark kind) {
    const Result *with = FIND(result, code->results, finding_of_kind(result->findings, kind));
    return with ? finding_of_kind(with->findings, kind) : NULL;
}

static BuildFailure *fault_at(const char *kind, const char *limit, const Finding *inputs) {
    return RECORD(BuildFailure, kind, limit, KNOWN_COUNT(inputs->count), inputs->where,
                  .witness = inputs->witness);
}

static const BuildFailure *broken_limit(Experiment *experiment, Trial *accused) {
    const Result *broken = FIND(result, accused->code->results, result_breach(result));
    if (broken)
        return fault_at("limit", NULL, result_breach(broken));
    // A sample that passes may have missed the few inputs beside a step.
    experiment_probe_steps(experiment);
    if (experiment_screen(experiment, accused) || experiment->failure || !accused->code->breach)
        return NULL;
    const BuildFailure *breach = accused->code->breach;
    return RECORD(BuildFailure, "limit", .witness = breach->witness, .detail = breach->detail);
}

static void deny(Experiment *experiment, Mark kind) {
    Limits limits = LIMITS_NONE;
    limits.denied_kinds = MARK_BIT(kind);
    experiment_set_limits(experiment, limits);
}

// A remedy is audited under some limit, so without the user's it gets one that is easy to meet.
static const BuildFailure *no_return(Experiment *experiment, const TrialCode *accused,
                                     bool has_limits) {
    if (!has_limits) {
        deny(experiment, MARK_SPURIOUS_NAN);
        accused->breach->limit = "--deny spurious_nan";
    }
    return accused->breach;
}

static const BuildFailure *worst_finding(Experiment *experiment, const TrialCode *accused,
                                         const TrialCode *precise) {
    BuildFailure *fault = NULL;
    for (int k = 0; k < KIND_COUNT; k++) {
        Mark kind = kind_of_mark(experiment->domain->signature.result, kinds_worst_first[k]);
        const Finding *finding = finding_of(accused, kind);
        // To turn a number into the yardstick's NaN would be no cure.
        bool is_fault =
            kind != MARK_MISSED_NAN || !reference_is_build(accused->results[0]->reference);
        if (finding && !fault && is_fault) {
            fault = fault_at(kind_name(kind), text_format("--deny %s", kind_name(kind)), finding);
            fault->also = EMPTY_LIST;
            deny(experiment, kind);
        } else if (finding && fault && !finding_of(precise, kind)) {
            APPEND(fault->also, kind_name(kind));
        }
    }
    return fault;
}

static const BuildFailure *fault_of_error(Experiment *experiment, const char *kind,
                                          const TrialCode *accused, double ulps) {
    char limit[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(limit, sizeof limit, "%.3g", ulps);
    Limits limits = LIMITS_NONE;
    limits.max[METRIC_ULP] = g_ascii_strtod(limit, NULL);
    experiment_set_limits(experiment, limits);
    return RECORD(BuildFailure, kind, text_format("--max-ulp %s", limit),
                  .witness = largest_error(accused, METRIC_ULP).witness);
}

// Twice the other build's error or, if that is less, halfway to the accused one's. NaN unless the
// other build is clearly the more accurate.
static double limit_between(const TrialCode *other, const TrialCode *accused) {
    double after = most_ulps(accused);
    double before = fmax(most_ulps(other), 0.5);
    return after > before * LEAST_GROWTH ? fmin(2 * before, (before + after) / 2) : NAN;
}

// What the flag adds to the error comes first, then what FMA does, then what the formula loses.
static const BuildFailure *largest_loss(Experiment *experiment, const TrialCode *accused,
                                        const TrialCode *precise) {
    double limit = limit_between(precise, accused);
    if (!isnan(limit))
        return fault_of_error(experiment, "growth", accused, limit);
    if (!(most_ulps(accused) > 0.5 * LEAST_GROWTH))
        return NULL;
    Trial *unfused = experiment_build(experiment, 0);
    experiment_audit(experiment, (Trial *[]){unfused, NULL});
    if (experiment->failure)
        return NULL;
    limit = limit_between(unfused->code, accused);
    if (isnan(limit) && most_ulps(accused) > ORDINARY_ERROR)
        limit = ORDINARY_ERROR;
    return isnan(limit) ? NULL : fault_of_error(experiment, "loss", accused, limit);
}

static void refuse_undecided(Experiment *experiment, const TrialCode *accused) {
    FOR_EACH (result, accused->results)
        if (!experiment->failure && result->gate && result->gate->reason)
            fail_measure(&experiment->failure,
                         "the %s build can neither pass nor fail these limits: %s",
                         experiment->accused->name, result->gate->reason);
}

// Where the yardstick is a build that gives NaN, the right value is unknown, and a remedy would
// pass by giving NaN as well.
static void refuse_nan_yardstick(Experiment *experiment, const TrialCode *accused,
                                 const BuildFailure *fault) {
    const Result *result = ITEM_AT(accused->results, 0);
    if (experiment->failure || !result || !reference_is_build(result->reference))
        return;
    const Finding *finding = finding_of(accused, MARK_MISSED_NAN);
    uint64_t missed = finding ? finding->count : 0;
    bool is_all_nan = result->yardstick_nan.value == result->inputs;
    if (fault ? text_equal(fault->witness.want, "nan") && missed >= fault->count.value
              : is_all_nan || missed > 0)
        fail_measure(&experiment->failure,
                     "the %s build, which the others are judged against, gives NaN %s, so no "
                     "remedy can be judged. Give --reference a version in double",
                     result->reference, is_all_nan ? "at every input" : "wherever the fault lies");
}

// Code that returns in no build is at fault itself, and leaves nothing to compare.
static void refuse_if_none_returns(Experiment *experiment, const TrialCode *accused) {
    if (!experiment_audited(experiment))
        experiment_audit(experiment, (Trial *[]){experiment_build(experiment, 0), NULL});
    if (experiment->failure || experiment_audited(experiment))
        return;
    const Signature *signature = &experiment->domain->signature;
    Input input = point_from_texts(signature, accused->breach->witness.at);
    g_autofree char *point = point_text(signature, &input, ", ");
    fail_measure(&experiment->failure,
                 "%s(%s) does not return: %s. No set of flags helps: mend the code, or leave out "
                 "the inputs that cannot occur",
                 accused->build.subject->name, point, accused->breach->detail);
}

void find_fault(Experiment *experiment, Explanation *explanation) {
    Trial *trials[] = {experiment_build(experiment, parts_of(experiment->accused)),
                       experiment_build(experiment, PARTS_PRECISE), NULL};
    experiment_audit(experiment, trials);
    const TrialCode *accused = trials[0]->code;
    const TrialCode *precise = trials[1]->code;
    if (!experiment->failure)
        refuse_if_none_returns(experiment, accused);
    if (experiment->failure)
        return;
    bool has_limits = gate_is_set(&experiment->request.gate, &experiment->request.limits);
    const BuildFailure *fault =
        accused->faults ? no_return(experiment, accused, has_limits)
        : has_limits    ? broken_limit(experiment, trials[0])
                        : worst_finding(experiment, accused, precise) ?: largest_loss(experiment, accused, precise);
    if (has_limits && !fault)
        refuse_undecided(experiment, accused);
    else
        refuse_nan_yardstick(experiment, accused, fault);
    explanation->has_limits = has_limits;
    explanation->fault = fault;
    explanation->max_ulp = most_ulps(accused);
    explanation->precise_max_ulp = most_ulps(precise);
}
