#include "explain/fault.h"

#include "core/integer_judge.h"
#include "result/compare.h"
#include "result/summary.h"

// Less growth than this is not worth a remedy.
#define LEAST_GROWTH 1.1

json_t *largest_error(const Evidence *evidence, Metric metric) {
    json_t *largest = NULL;
    for (size_t r = 0; r < json_array_size(evidence->results); r++) {
        json_t *error = member_at(json_array_get(evidence->results, r), metric_key(metric));
        if (!largest || figure_at(error, "error") > figure_at(largest, "error"))
            largest = error;
    }
    return largest;
}

static json_t *finding_of(const Evidence *evidence, Mark kind) {
    json_t *finding = NULL;
    for (size_t r = 0; !finding && r < json_array_size(evidence->results); r++)
        finding = find_finding(json_array_get(evidence->results, r), "findings", kind_name(kind));
    return finding;
}

static json_t *fault_value(const char *kind, char *limit, const json_t *witness) {
    static const char *const keys[] = {"count", "where", "at", "got", "want"};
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

// Also lists, under "also", the other kinds of finding that only the accused build has.
static json_t *worst_finding(Lab *lab, const Evidence *accused, const Evidence *precise) {
    json_t *fault = NULL;
    for (int k = 0; k < KIND_COUNT; k++) {
        Mark kind = kind_of_mark(lab->domain->signature.result, kinds_worst_first[k]);
        const json_t *finding = finding_of(accused, kind);
        if (finding && !fault) {
            fault = fault_value(kind_name(kind), g_strconcat("--deny ", kind_name(kind), NULL),
                                finding);
            put_array(fault, "also");
            Limits limits = LIMITS_NONE;
            limits.denied_kinds = MARK_BIT(kind);
            lab_set_limits(lab, limits);
        } else if (finding && !finding_of(precise, kind)) {
            json_array_append_new(member_at(fault, "also"), json_string(kind_name(kind)));
        }
    }
    return fault;
}

// The limit is twice the precise build's error or, if that is less, halfway to the accused one's.
static json_t *growth_in_error(Lab *lab, const Evidence *accused, const Evidence *precise) {
    const json_t *worst = largest_error(accused, METRIC_ULP);
    double after = figure_at(worst, "error");
    double before = fmax(figure_at(largest_error(precise, METRIC_ULP), "error"), 0.5);
    if (!(after > before * LEAST_GROWTH))
        return NULL;
    char limit[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(limit, sizeof limit, "%.3g", fmin(2 * before, (before + after) / 2));
    Limits limits = LIMITS_NONE;
    limits.max[METRIC_ULP] = g_ascii_strtod(limit, NULL);
    lab_set_limits(lab, limits);
    return fault_value("growth", g_strconcat("--max-ulp ", limit, NULL), worst);
}

static void refuse_undecided(Lab *lab, const Evidence *accused) {
    for (size_t r = 0; !lab->failure && r < json_array_size(accused->results); r++) {
        const json_t *gate = member_at(json_array_get(accused->results, r), "gate");
        if (member_at(gate, "reason"))
            fail_measure(&lab->failure, "the %s build can neither pass nor fail these limits: %s",
                         lab->accused->name, text_at(gate, "reason"));
    }
}

void find_fault(Lab *lab, json_t *document) {
    Trial *accused = lab_build(lab, parts_of(lab->accused));
    Trial *precise = lab_build(lab, PARTS_PRECISE);
    lab_audit(lab, (Trial *[]){accused, precise, NULL});
    if (lab->failure)
        return;
    json_t *fault = NULL;
    bool has_limits = gate_is_set(&lab->request.gate, &lab->request.limits);
    if (has_limits) {
        fault = broken_limit(accused->evidence);
        if (!fault)
            refuse_undecided(lab, accused->evidence);
    } else {
        fault = worst_finding(lab, accused->evidence, precise->evidence);
        fault = fault ? fault : growth_in_error(lab, accused->evidence, precise->evidence);
    }
    put(document, "has_limits", json_boolean(has_limits));
    put(document, "fault", fault);
    put(document, "max_ulp",
        figure_value(figure_at(largest_error(accused->evidence, METRIC_ULP), "error")));
    put(document, "precise_max_ulp",
        figure_value(figure_at(largest_error(precise->evidence, METRIC_ULP), "error")));
}
