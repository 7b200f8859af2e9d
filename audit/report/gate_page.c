#include "report/gate_page.h"

// With more results than this, those that pass share one line.
enum { MOST_PASSES_SHOWN = 8 };

#define NEAR_ZERO 1e-5

static const char *const units[METRIC_COUNT] = {"ULP", "absolute", "relative"};

#define ADD_CLAUSE(...) APPEND(clauses, text_format(__VA_ARGS__))

const char *limits_in_words(const GateLimits *limits) {
    const char **maxima = NULL;
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        if (!isnan(limits->max[metric]))
            APPEND(maxima, text_format("%s %s", number_rounded(limits->max[metric], 7).text,
                                       units[metric]));
    const char **clauses = NULL;
    if (maxima)
        ADD_CLAUSE("at most %s", text_join(" or ", maxima));
    if (limits->within_documented)
        ADD_CLAUSE("within the documented bound");
    if (list_length(limits->deny))
        ADD_CLAUSE("no %s", text_join(", ", limits->deny));
    if (limits->assertion)
        ADD_CLAUSE("%s", limits->assertion);
    if (!isnan(limits->min_speedup))
        ADD_CLAUSE("at least %gx as fast as precise", limits->min_speedup);
    if (list_length(limits->allow))
        ADD_CLAUSE("allowing %s", text_join(", ", limits->allow));
    return text_join("; ", clauses);
}

const char *distinct_label(const Audit *audit, const Result *result) {
    const char *build = result->compilers_agree == ANSWER_NO
                            ? text_format("%s (%s)", result->variant, result->compiler)
                            : result->variant;
    return audit_has_one_subject(audit) ? build : text_format("%s, %s", result_name(result), build);
}

static const char *inputs_in_words(const Result *result) {
    NumberText inputs = number_grouped(result->inputs);
    if (result->exhaustive && result->inputs_file)
        return text_format("the %s rows of %s", inputs.text, result->inputs_file);
    return share_in_words(result);
}

// What a pass covers, by how much it passes, and what it leaves out.
static const char **clauses_of_pass(const Result *result) {
    const GateResult *gate = result->gate;
    const char **clauses = NULL;
    ADD_CLAUSE("%sholds at %s", gate->reason ?: "", inputs_in_words(result));
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        if (result_error(result, metric) <= gate->limits.max[metric])
            ADD_CLAUSE("largest error %s %s", maximum_in_words(result, metric).text, units[metric]);
    if (text_equal(result->reference, "user"))
        ADD_CLAUSE("judged against your own reference");
    else if (result->earlier)
        ADD_CLAUSE("judged against the precise build of %s", result->earlier);
    else if (reference_is_build(result->reference))
        ADD_CLAUSE("judged against the %s build", result->reference);
    const DocumentedBound *bound = gate->has_bound == ANSWER_YES ? result->documented : NULL;
    if (gate->limits.within_documented && !bound)
        ADD_CLAUSE("no documented bound applies");
    else if (gate->limits.within_documented)
        ADD_CLAUSE("the bound is %s%s", bound->bound,
                   bound->has_gaps == ANSWER_YES ? ", and does not check other inputs" : "");
    for (Metric metric = 0; gate->excused && metric < METRIC_COUNT; metric++)
        if (gate->excused->inputs[metric].value > 0)
            ADD_CLAUSE("%s pass only by the %s limit",
                       number_grouped(gate->excused->inputs[metric].value).text, units[metric]);
    if (gate->unjudged.value > 0)
        ADD_CLAUSE("%s not judged, as what they are compared with is NaN",
                   number_grouped(gate->unjudged.value).text);
    if (gate->readings)
        ADD_CLAUSE("the margin covers the emulator's caveat");
    if (gate->exempt > 0)
        ADD_CLAUSE("%s exempt", number_grouped(gate->exempt).text);
    return clauses;
}

const char *result_verdict_in_words(const Result *result) {
    const GateResult *gate = result->gate;
    const char **clauses = NULL;
    if (result_meets_limits(result))
        clauses = clauses_of_pass(result);
    else if (gate->reason)
        ADD_CLAUSE("%s", gate->reason);
    if (gate->broken)
        ADD_CLAUSE("%s over the limit, in %s", number_grouped(gate->broken->count).text,
                   inputs_in_words(result));
    if (gate->refuted)
        ADD_CLAUSE("the condition is false at %s, in %s", number_grouped(gate->refuted->count).text,
                   inputs_in_words(result));
    if (gate->too_slow)
        ADD_CLAUSE("%s%.3fx as fast as precise", gate->too_slow == ANSWER_YES ? "only " : "",
                   result_speedup(result));
    if (gate->precise_fails_too)
        ADD_CLAUSE("precise %s",
                   gate->precise_fails_too == ANSWER_YES ? "fails too" : "does not fail");
    return text_join("; ", clauses);
}

static void add_holds(Page *page, const Result *result, ArgumentRange **holds) {
    bool is_whole = result->exhaustive && !result->inputs_file;
    FOR_EACH (argument, result->arguments) {
        const char **ends = region_ends(&(InputRegion){holds}, argument->name);
        if (ends)
            page_add(page, BLOCK_DETAIL, TONE_PLAIN, "holds for %s in %s:%s%s", argument->name,
                     value_in_decimal(argument->type, ends[0]).text,
                     value_in_decimal(argument->type, ends[1]).text,
                     is_whole ? "" : ", at the inputs that were swept");
    }
    if (holds && !*holds)
        page_add(page, BLOCK_DETAIL, TONE_PLAIN, "no range was found in which it holds");
}

// Near zero an ULP is tiny, so the least slip breaks a limit on ULP or on the relative error.
static void add_floor(Page *page, const Result *result, const Breach *breach) {
    const double *max = result->gate->limits.max;
    double want = g_ascii_strtod(breach->witness.want, NULL);
    double error = fabs(g_ascii_strtod(breach->witness.got, NULL) - want);
    if (breach == result->gate->broken && isnan(max[METRIC_ABS]) && fabs(want) < NEAR_ZERO &&
        (!isnan(max[METRIC_ULP]) || !isnan(max[METRIC_REL])) && error > 0 && error < NEAR_ZERO &&
        type_is_float(result->type))
        page_add(page, BLOCK_DETAIL, TONE_PLAIN,
                 "that is only %s off, so near zero: --max-abs sets a floor under which any "
                 "error passes",
                 error_in_words(error).text);
}

static void add_breach(Page *page, const Result *result, const Breach *breach) {
    if (!breach)
        return;
    const char **errors = NULL;
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        if (result->max[metric] &&
            g_strv_equal(result->max[metric]->witness.at, breach->witness.at))
            APPEND(errors,
                   text_format("%s %s", maximum_in_words(result, metric).text, units[metric]));
    page_add(page, BLOCK_DETAIL, TONE_PLAIN, "fails at: %s", breach->where);
    add_holds(page, result, breach->holds);
    page_add(page, BLOCK_DETAIL, TONE_PLAIN, "worst: %s%s%s",
             witness_in_words(result, &breach->witness), errors ? "; off by " : "",
             text_join(", ", errors));
    add_floor(page, result, breach);
    page_add(page, BLOCK_COMMAND, TONE_PLAIN, "%s", breach->witness.replay);
}

void add_result_verdict(Page *page, const Audit *audit, const Result *result) {
    const GateResult *gate = result->gate;
    page_add(page, BLOCK_ITEM, verdict_tone(gate->verdict), "%s %s: %s",
             verdict_in_words(gate->verdict), distinct_label(audit, result),
             result_verdict_in_words(result));
    add_breach(page, result, gate->broken);
    add_breach(page, result, gate->refuted);
    if (result->caveat)
        page_add(page, BLOCK_DETAIL, TONE_WARNING, "a GPU's bits may differ: %s", result->caveat);
}

bool is_reported(const Audit *audit, const Result *result) {
    if (!result->gate || !result->gate->binds)
        return false;
    const Result *twin = result->compilers_agree == ANSWER_YES
                             ? audit_find(audit, result, result->variant, "nvcc")
                             : NULL;
    return !twin || twin == result || !twin->gate || twin->gate->verdict != result->gate->verdict;
}

void add_result_verdicts(Page *page, const Audit *audit, bool failures_only) {
    FOR_EACH (result, audit->results)
        if (is_reported(audit, result) && !(failures_only && result_meets_limits(result)))
            add_result_verdict(page, audit, result);
}

// The reported results with one verdict.
typedef struct {
    int count, out_of;
    const Result *example; // the first subject's last, or among passes a sampled one
} VerdictGroup;

static VerdictGroup group_of(const Audit *audit, GateVerdict verdict) {
    VerdictGroup group = {0};
    FOR_EACH (result, audit->results) {
        if (!is_reported(audit, result))
            continue;
        group.out_of++;
        if (result->gate->verdict != verdict)
            continue;
        if (group.count++ == 0 || results_share_subject(group.example, result) ||
            (verdict == VERDICT_PASS && !result->exhaustive))
            group.example = result;
    }
    return group;
}

// "fast: ...", or "3 of 4 builds, such as sinf, fast: ..."
static const char *group_in_words(const Audit *audit, VerdictGroup group) {
    if (!group.example)
        return "";
    return text_format(
        "%s%s: %s",
        group.count < 2 ? "" : text_format("%d of %d builds, such as ", group.count, group.out_of),
        distinct_label(audit, group.example), result_verdict_in_words(group.example));
}

const char *audit_verdict_in_words(const Document *document) {
    const Audit *audit = document->audit;
    Status status = status_of_verdict(document->verdict);
    VerdictGroup deciding = group_of(audit, verdict_of_status(status));
    VerdictGroup unchecked = group_of(audit, VERDICT_UNCHECKED);
    const char **clauses = NULL;
    APPEND(clauses, group_in_words(audit, deciding.count ? deciding : unchecked));
    if (deciding.count && unchecked.count && status == STATUS_OK)
        ADD_CLAUSE("%s NOT CHECKED", counted((uint64_t)unchecked.count, "build"));
    if (FIND(result, audit->results, result->caveat && is_reported(audit, result)))
        ADD_CLAUSE("a GPU's bits may differ");
    return text_join("; ", clauses);
}

void add_limits(Page *page, const Document *document) {
    const Audit *audit = document->audit;
    if (!list_length(audit->results) || !audit->results[0]->gate)
        return;
    page_add(page, BLOCK_ANSWER, verdict_tone(document->verdict), "%s: %s%s",
             verdict_in_words(document->verdict),
             document->verdict == VERDICT_PASS ? "" : "the limit is ",
             limits_in_words(&audit->results[0]->gate->limits));
    bool is_long = list_length(audit->results) > MOST_PASSES_SHOWN;
    add_result_verdicts(page, audit, is_long);
    VerdictGroup passes = group_of(audit, VERDICT_PASS);
    if (is_long && passes.count)
        page_add(page, BLOCK_ITEM, TONE_GOOD, "PASS %s", group_in_words(audit, passes));
    if (document->verdict == VERDICT_PARTIAL)
        page_add(page, BLOCK_ITEM, TONE_WARNING, "merge the shards for a verdict on the whole");
}
