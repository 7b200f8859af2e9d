#include "explain/fault.h"

#include "core/integer_judge.h"
#include "core/number.h"
#include "result/compare.h"
#include "result/summary.h"

// Less growth than this is not worth a remedy.
#define LEAST_GROWTH 1.1

// A few correctly rounded operations come to this many ULP. More is a loss of accuracy.
#define ORDINARY_ERROR 4.0

json_t *largest_error(const TrialCode *code, Metric metric) {
    json_t *largest = NULL;
    for (size_t r = 0; r < json_array_size(code->results); r++) {
        json_t *error = member_at(json_array_get(code->results, r), metric_key(metric));
        if (!largest || figure_at(error, "error") > figure_at(largest, "error"))
            largest = error;
    }
    return largest;
}

static const json_t *first_of(const TrialCode *code) {
    return json_array_get(code->results, 0);
}

static double most_ulps(const TrialCode *code) {
    return figure_at(largest_error(code, METRIC_ULP), "error");
}

static json_t *finding_of(const TrialCode *code, Mark kind) {
    json_t *finding = NULL;
    for (size_t r = 0; !finding && r < json_array_size(code->results); r++)
        finding = find_finding(json_array_get(code->results, r), "findings", kind_name(kind));
    return finding;
}

static json_t *fault_value(const char *kind, char *limit, const json_t *witness) {
    static const char *const keys[] = {"count", "where", "at", "got", "want", "detail"};
    json_t *fault = json_pack("{s:s, s:o}", "kind", kind, "limit", text_taken(limit));
    for (size_t k = 0; k < G_N_ELEMENTS(keys); k++)
        put(fault, keys[k], json_incref(member_at(witness, keys[k])));
    return fault;
}

static json_t *broken_limit(const TrialCode *accused) {
    for (size_t r = 0; r < json_array_size(accused->results); r++) {
        const json_t *breach = result_breach(json_array_get(accused->results, r));
        if (breach)
            return fault_value("limit", NULL, breach);
    }
    return NULL;
}

// A sample that passes may have missed the few inputs beside a step.
static json_t *broken_at_step(Experiment *experiment, Trial *accused) {
    experiment_probe_steps(experiment);
    return !experiment_screen(experiment, accused) && !experiment->failure && accused->code->breach
               ? fault_value("limit", NULL, accused->code->breach)
               : NULL;
}

static void deny(Experiment *experiment, Mark kind) {
    Limits limits = LIMITS_NONE;
    limits.denied_kinds = MARK_BIT(kind);
    experiment_set_limits(experiment, limits);
}

// A remedy is audited under some limit, so without the user's it gets one that is easy to meet.
static json_t *no_return(Experiment *experiment, const TrialCode *accused, bool has_limits) {
    if (!has_limits)
        deny(experiment, MARK_SPURIOUS_NAN);
    return fault_value(text_at(accused->breach, "kind"),
                       has_limits ? NULL : g_strdup("--deny spurious_nan"), accused->breach);
}

// Also lists, under "also", the other kinds of finding that only the accused build has.
static json_t *worst_finding(Experiment *experiment, const TrialCode *accused,
                             const TrialCode *precise) {
    json_t *fault = NULL;
    for (int k = 0; k < KIND_COUNT; k++) {
        Mark kind = kind_of_mark(experiment->domain->signature.result, kinds_worst_first[k]);
        const json_t *finding = finding_of(accused, kind);
        // To turn a number into the yardstick's NaN would be no cure.
        bool is_fault = kind != MARK_MISSED_NAN || !is_judged_by_build(first_of(accused));
        if (finding && !fault && is_fault) {
            fault = fault_value(kind_name(kind), g_strconcat("--deny ", kind_name(kind), NULL),
                                finding);
            put_array(fault, "also");
            deny(experiment, kind);
        } else if (finding && fault && !finding_of(precise, kind)) {
            json_array_append_new(member_at(fault, "also"), json_string(kind_name(kind)));
        }
    }
    return fault;
}

static json_t *fault_of_error(Experiment *experiment, const char *kind, const TrialCode *accused,
                              double ulps) {
    char limit[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(limit, sizeof limit, "%.3g", ulps);
    Limits limits = LIMITS_NONE;
    limits.max[METRIC_ULP] = g_ascii_strtod(limit, NULL);
    experiment_set_limits(experiment, limits);
    return fault_value(kind, g_strconcat("--max-ulp ", limit, NULL),
                       largest_error(accused, METRIC_ULP));
}

// Twice the other build's error or, if that is less, halfway to the accused one's. NaN unless the
// other build is clearly the more accurate.
static double limit_between(const TrialCode *other, const TrialCode *accused) {
    double after = most_ulps(accused);
    double before = fmax(most_ulps(other), 0.5);
    return after > before * LEAST_GROWTH ? fmin(2 * before, (before + after) / 2) : NAN;
}

// What the flag adds to the error comes first, then what FMA does, then what the formula loses.
static json_t *largest_loss(Experiment *experiment, const TrialCode *accused,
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
    for (size_t r = 0; !experiment->failure && r < json_array_size(accused->results); r++) {
        const json_t *gate = member_at(json_array_get(accused->results, r), "gate");
        if (member_at(gate, "reason"))
            fail_measure(&experiment->failure,
                         "the %s build can neither pass nor fail these limits: %s",
                         experiment->accused->name, text_at(gate, "reason"));
    }
}

// Where the yardstick is a build that gives NaN, the right value is unknown, and a remedy would
// pass by giving NaN as well.
static void refuse_nan_yardstick(Experiment *experiment, const TrialCode *accused,
                                 const json_t *fault) {
    const json_t *result = first_of(accused);
    if (experiment->failure || !is_judged_by_build(result))
        return;
    uint64_t missed = count_at(finding_of(accused, MARK_MISSED_NAN), "count");
    bool is_all_nan = count_at(result, "yardstick_nan") == count_at(result, "inputs");
    if (fault ? text_is(fault, "want", "nan") && missed >= count_at(fault, "count")
              : is_all_nan || missed > 0)
        fail_measure(&experiment->failure,
                     "the %s build, which the others are judged against, gives NaN %s, so no "
                     "remedy can be judged. Give --reference a version in double",
                     text_at(result, "reference"),
                     is_all_nan ? "at every input" : "wherever the fault lies");
}

// Code that returns in no build is at fault itself, and leaves nothing to compare.
static void refuse_if_none_returns(Experiment *experiment, const TrialCode *accused) {
    if (!experiment_audited(experiment))
        experiment_audit(experiment, (Trial *[]){experiment_build(experiment, 0), NULL});
    if (experiment->failure || experiment_audited(experiment))
        return;
    const Signature *signature = &experiment->domain->signature;
    Input input = point_of_value(signature, member_at(accused->breach, "at"));
    g_autofree char *point = point_text(signature, &input, ", ");
    fail_measure(&experiment->failure,
                 "%s(%s) does not return: %s. No set of flags helps: mend the code, or leave out "
                 "the inputs that cannot occur",
                 accused->build.subject->name, point, text_at(accused->breach, "detail"));
}

void find_fault(Experiment *experiment, json_t *document) {
    Trial *trials[] = {experiment_build(experiment, parts_of(experiment->accused)),
                       experiment_build(experiment, PARTS_PRECISE), NULL};
    experiment_audit(experiment, trials);
    const TrialCode *accused = trials[0]->code;
    const TrialCode *precise = trials[1]->code;
    if (!experiment->failure)
        refuse_if_none_returns(experiment, accused);
    if (experiment->failure)
        return;
    json_t *fault = NULL;
    bool has_limits = gate_is_set(&experiment->request.gate, &experiment->request.limits);
    if (accused->faults) {
        fault = no_return(experiment, accused, has_limits);
    } else if (has_limits) {
        fault = broken_limit(accused);
        fault = fault ? fault : broken_at_step(experiment, trials[0]);
    } else {
        fault = worst_finding(experiment, accused, precise);
        fault = fault ? fault : largest_loss(experiment, accused, precise);
    }
    if (has_limits && !fault)
        refuse_undecided(experiment, accused);
    else
        refuse_nan_yardstick(experiment, accused, fault);
    put(document, "has_limits", json_boolean(has_limits));
    put(document, "fault", fault);
    put(document, "max_ulp", figure_value(most_ulps(accused)));
    put(document, "precise_max_ulp", figure_value(most_ulps(precise)));
}
