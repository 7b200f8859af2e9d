#include "explain/fault.h"

#include "core/integer_judge.h"
#include "core/number.h"
#include "result/compare.h"
#include "result/summary.h"

// Less growth than this is not worth a remedy.
#define LEAST_GROWTH 1.1

// A few correctly rounded operations come to this many ULP. More is a loss of accuracy.
#define ORDINARY_ERROR 4.0

json_t *largest_error(const Evidence *evidence, Metric metric) {
    json_t *largest = NULL;
    for (size_t r = 0; r < json_array_size(evidence->results); r++) {
        json_t *error = member_at(json_array_get(evidence->results, r), metric_key(metric));
        if (!largest || figure_at(error, "error") > figure_at(largest, "error"))
            largest = error;
    }
    return largest;
}

static const json_t *first_of(const Evidence *evidence) {
    return json_array_get(evidence->results, 0);
}

static double most_ulps(const Evidence *evidence) {
    return figure_at(largest_error(evidence, METRIC_ULP), "error");
}

static json_t *finding_of(const Evidence *evidence, Mark kind) {
    json_t *finding = NULL;
    for (size_t r = 0; !finding && r < json_array_size(evidence->results); r++)
        finding = find_finding(json_array_get(evidence->results, r), "findings", kind_name(kind));
    return finding;
}

static json_t *fault_value(const char *kind, char *limit, const json_t *witness) {
    static const char *const keys[] = {"count", "where", "at", "got", "want", "detail"};
    json_t *fault = json_pack("{s:s, s:o}", "kind", kind, "limit", text_taken(limit));
    for (size_t k = 0; k < G_N_ELEMENTS(keys); k++)
        put(fault, keys[k], json_incref(member_at(witness, keys[k])));
    return fault;
}

static json_t *broken_limit(const Evidence *accused) {
    for (size_t r = 0; r < json_array_size(accused->results); r++) {
        const json_t *breach = result_breach(json_array_get(accused->results, r));
        if (breach)
            return fault_value("limit", NULL, breach);
    }
    return NULL;
}

// A sample that passes may have missed the few inputs beside a step.
static json_t *broken_at_step(Lab *lab, Trial *accused) {
    lab_probe_steps(lab);
    return !lab_screen(lab, accused) && !lab->failure && accused->evidence->breach
               ? fault_value("limit", NULL, accused->evidence->breach)
               : NULL;
}

static void deny(Lab *lab, Mark kind) {
    Limits limits = LIMITS_NONE;
    limits.denied_kinds = MARK_BIT(kind);
    lab_set_limits(lab, limits);
}

// A remedy is audited under some limit, so without the user's it gets one that is easy to meet.
static json_t *no_return(Lab *lab, const Evidence *accused, bool has_limits) {
    if (!has_limits)
        deny(lab, MARK_SPURIOUS_NAN);
    return fault_value(text_at(accused->breach, "kind"),
                       has_limits ? NULL : g_strdup("--deny spurious_nan"), accused->breach);
}

// Also lists, under "also", the other kinds of finding that only the accused build has.
static json_t *worst_finding(Lab *lab, const Evidence *accused, const Evidence *precise) {
    json_t *fault = NULL;
    for (int k = 0; k < KIND_COUNT; k++) {
        Mark kind = kind_of_mark(lab->domain->signature.result, kinds_worst_first[k]);
        const json_t *finding = finding_of(accused, kind);
        // To turn a number into the yardstick's NaN would be no cure.
        bool is_fault = kind != MARK_MISSED_NAN || !is_judged_by_build(first_of(accused));
        if (finding && !fault && is_fault) {
            fault = fault_value(kind_name(kind), g_strconcat("--deny ", kind_name(kind), NULL),
                                finding);
            put_array(fault, "also");
            deny(lab, kind);
        } else if (finding && fault && !finding_of(precise, kind)) {
            json_array_append_new(member_at(fault, "also"), json_string(kind_name(kind)));
        }
    }
    return fault;
}

static json_t *fault_of_error(Lab *lab, const char *kind, const Evidence *accused, double ulps) {
    char limit[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(limit, sizeof limit, "%.3g", ulps);
    Limits limits = LIMITS_NONE;
    limits.max[METRIC_ULP] = g_ascii_strtod(limit, NULL);
    lab_set_limits(lab, limits);
    return fault_value(kind, g_strconcat("--max-ulp ", limit, NULL),
                       largest_error(accused, METRIC_ULP));
}

// Twice the other build's error or, if that is less, halfway to the accused one's. NaN unless the
// other build is clearly the more accurate.
static double limit_between(const Evidence *other, const Evidence *accused) {
    double after = most_ulps(accused);
    double before = fmax(most_ulps(other), 0.5);
    return after > before * LEAST_GROWTH ? fmin(2 * before, (before + after) / 2) : NAN;
}

// What the flag adds to the error comes first, then what FMA does, then what the formula loses.
static json_t *largest_loss(Lab *lab, const Evidence *accused, const Evidence *precise) {
    double limit = limit_between(precise, accused);
    if (!isnan(limit))
        return fault_of_error(lab, "growth", accused, limit);
    if (!(most_ulps(accused) > 0.5 * LEAST_GROWTH))
        return NULL;
    Trial *unfused = lab_build(lab, 0);
    lab_audit(lab, (Trial *[]){unfused, NULL});
    if (lab->failure)
        return NULL;
    limit = limit_between(unfused->evidence, accused);
    if (isnan(limit) && most_ulps(accused) > ORDINARY_ERROR)
        limit = ORDINARY_ERROR;
    return isnan(limit) ? NULL : fault_of_error(lab, "loss", accused, limit);
}

static void refuse_undecided(Lab *lab, const Evidence *accused) {
    for (size_t r = 0; !lab->failure && r < json_array_size(accused->results); r++) {
        const json_t *gate = member_at(json_array_get(accused->results, r), "gate");
        if (member_at(gate, "reason"))
            fail_measure(&lab->failure, "the %s build can neither pass nor fail these limits: %s",
                         lab->accused->name, text_at(gate, "reason"));
    }
}

// Where the yardstick is a build that gives NaN, the right value is unknown, and a remedy would
// pass by giving NaN as well.
static void refuse_nan_yardstick(Lab *lab, const Evidence *accused, const json_t *fault) {
    const json_t *result = first_of(accused);
    if (lab->failure || !is_judged_by_build(result))
        return;
    uint64_t missed = count_at(finding_of(accused, MARK_MISSED_NAN), "count");
    bool is_all_nan = count_at(result, "yardstick_nan") == count_at(result, "inputs");
    if (fault ? text_is(fault, "want", "nan") && missed >= count_at(fault, "count")
              : is_all_nan || missed > 0)
        fail_measure(&lab->failure,
                     "the %s build, which the others are judged against, gives NaN %s, so no "
                     "remedy can be judged. Give --reference a version in double",
                     text_at(result, "reference"),
                     is_all_nan ? "at every input" : "wherever the fault lies");
}

// Code that returns in no build is at fault itself, and leaves nothing to compare.
static void refuse_if_none_returns(Lab *lab, const Evidence *accused) {
    if (!lab_audited(lab))
        lab_audit(lab, (Trial *[]){lab_build(lab, 0), NULL});
    if (lab->failure || lab_audited(lab))
        return;
    const Signature *signature = &lab->domain->signature;
    Input input = point_of_value(signature, member_at(accused->breach, "at"));
    g_autofree char *point = point_text(signature, &input, ", ");
    fail_measure(&lab->failure,
                 "%s(%s) does not return: %s. No set of flags helps: mend the code, or leave out "
                 "the inputs that cannot occur",
                 accused->build.subject->name, point, text_at(accused->breach, "detail"));
}

void find_fault(Lab *lab, json_t *document) {
    Trial *trials[] = {lab_build(lab, parts_of(lab->accused)), lab_build(lab, PARTS_PRECISE), NULL};
    lab_audit(lab, trials);
    const Evidence *accused = trials[0]->evidence;
    const Evidence *precise = trials[1]->evidence;
    if (!lab->failure)
        refuse_if_none_returns(lab, accused);
    if (lab->failure)
        return;
    json_t *fault = NULL;
    bool has_limits = gate_is_set(&lab->request.gate, &lab->request.limits);
    if (accused->faults) {
        fault = no_return(lab, accused, has_limits);
    } else if (has_limits) {
        fault = broken_limit(accused);
        fault = fault ? fault : broken_at_step(lab, trials[0]);
    } else {
        fault = worst_finding(lab, accused, precise);
        fault = fault ? fault : largest_loss(lab, accused, precise);
    }
    if (has_limits && !fault)
        refuse_undecided(lab, accused);
    else
        refuse_nan_yardstick(lab, accused, fault);
    put(document, "has_limits", json_boolean(has_limits));
    put(document, "fault", fault);
    put(document, "max_ulp", figure_value(most_ulps(accused)));
    put(document, "precise_max_ulp", figure_value(most_ulps(precise)));
}
