// An audit as CSV: a row for each result, with full figures. An empty cell was not measured.
#include "core/integer_judge.h"
#include "core/number.h"
#include "report/phrases.h"
#include "report/report.h"

static const char *const answers[] = {[ANSWER_NO] = "false", [ANSWER_YES] = "true"};

static const char *figure(double value) {
    return isfinite(value) ? text_format("%.9g", value) : NULL;
}

static const char *count(uint64_t value) {
    return text_keep(number_decimal(TYPE_U64, value).text);
}

static const char *finding_count(const Result *result, Mark kind) {
    const Finding *finding = finding_of_kind(result->findings, kind);
    bool is_judged = result->findings && result->unsettled.value == 0;
    return finding ? count(finding->count) : is_judged ? "0" : NULL;
}

// The counts of findings say more than a figure that leaves those inputs out.
static const Maximum *fair_maximum(const Audit *audit, const Result *result, Metric metric) {
    return maximum_is_flattering(audit, result, metric) ? NULL : result->max[metric];
}

static const char *best_in_words(const Standing *standing) {
    const char **columns = NULL;
    list_add_once(&columns, standing->fewest_wrong ? "findings" : NULL);
    list_add_once(&columns, standing->best_ulp ? "max_ulp" : NULL);
    list_add_once(&columns, standing->best_abs ? "max_abs" : NULL);
    list_add_once(&columns, standing->fastest ? "compute" : NULL);
    return text_join(" ", columns);
}

#define KIND(kind)                                                                                 \
    { kind_name(kind), finding_count(result, kind) }

// Adds the headings, or with a `result` its cells. Users count columns, so new ones go at the end.
static void add_row(Table *table, const Audit *audit, const Result *result) {
    bool is_header = !result;
    result = result ?: RECORD(Result, 0);
    const Maximum *ulp = fair_maximum(audit, result, METRIC_ULP);
    const Maximum *relative = fair_maximum(audit, result, METRIC_REL);
    const DocumentedBound *documented = result->documented;
    const GateResult *gate = result->gate;
    const char *columns[][2] = {
        {"subject", result->subject},
        {"type", type_name(result->type)},
        {"variant", result->variant},
        {"compiler", result->compiler},
        {"reference", result->reference},
        {"inputs", count(result->inputs)},
        {"domain_size", result->domain_size},
        {"exhaustive", answers[ANSWER(result->exhaustive)]},
        {"unsettled", result->unsettled.is_known ? count(result->unsettled.value) : NULL},
        {"digest", result->digest},
        {"max_ulp", ulp ? figure(ulp->error) : NULL},
        {"max_ulp_at", ulp ? text_join(" ", ulp->witness.at) : NULL},
        {"max_abs", figure(result_error(result, METRIC_ABS))},
        {"max_rel", relative ? figure(relative->error) : NULL},
        {"documented_bound", documented ? documented->bound : NULL},
        {"documented_kept", documented ? answers[documented->kept] : NULL},
        {"sweep_seconds", figure(result->sweep_seconds)},
        {"compute", figure(rate_of(result, TIMING_COMPUTE).per_second)},
        {"compute_spread", figure(rate_of(result, TIMING_COMPUTE).spread)},
        {"memory", figure(rate_of(result, TIMING_MEMORY).per_second)},
        {"memory_spread", figure(rate_of(result, TIMING_MEMORY).spread)},
        {"throughput_source", result->throughput ? result->throughput->source : NULL},
        {"caveat", result->caveat},
        {"verdict", gate ? verdict_names[gate->verdict] : NULL},
        {"over_limit", gate && gate->broken ? count(gate->broken->count) : NULL},
        KIND(MARK_SPURIOUS_NAN),
        KIND(MARK_MISSED_NAN),
        KIND(MARK_SPURIOUS_INF),
        KIND(MARK_MISSED_INF),
        KIND(MARK_SPURIOUS_ZERO),
        KIND(MARK_FLUSHED),
        KIND(MARK_WRONG_SIGN),
        KIND(MARK_ZERO_SIGN),
        {"ranges", ranges_in_words(result)},
        {"backend", audit->environment->backend},
        KIND(KIND_INTEGER_CHANGE),
        {"reason", gate ? gate->reason : NULL},
        {"caveats", audit_caveats_line(audit, result)},
        {"label", result->label},
        {"truth", result->truth},
        {"earlier", result->earlier},
        {"best", result->rival ? best_in_words(result->rival) : NULL},
    };
    if (is_header)
        *table = table_new(text_take(g_strnfill(G_N_ELEMENTS(columns), 'l')));
    for (size_t c = 0; c < G_N_ELEMENTS(columns); c++)
        TABLE_ADD(table, columns[c][!is_header]);
}

void audit_csv(Page *page, const Document *document) {
    Table table;
    add_row(&table, document->audit, NULL);
    FOR_EACH (result, document->audit->results)
        add_row(&table, document->audit, result);
    page_add_table(page, &table);
}
