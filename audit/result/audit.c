#include "result/audit.h"

#include "core/number.h"

// No difference smaller than this is called real, however steady the repetitions were.
#define NOISE_FLOOR 0.01

const char *const verdict_names[] = {"",           "pass",    "fail",      "error",
                                     "unmeasured", "partial", "unchecked", NULL};
const char *const finding_cause_names[] = {"", "flag", "precise", "both", "differs", NULL};

const char *value_to_text(Type type, uint64_t bits) {
    return text_keep(number_hex(type, bits).text);
}

uint64_t value_from_text(Type type, const char *text) {
    uint64_t bits = 0;
    return text && number_parse(text, type, &bits, NULL) ? bits : 0;
}

const char **point_to_texts(const Signature *signature, const Input *input) {
    const char **texts = NULL;
    for (int a = 0; a < signature->arity; a++)
        APPEND(texts, value_to_text(signature->arguments[a], input->bits[a]));
    return texts;
}

Input point_from_texts(const Signature *signature, const char **texts) {
    Input input = {{0}};
    for (int a = 0; a < signature->arity; a++)
        input.bits[a] = value_from_text(signature->arguments[a], ITEM_AT(texts, a));
    return input;
}

ArgumentRange *argument_range_new(const char *name, Type type, uint64_t low, uint64_t high) {
    const char *ends[] = {value_to_text(type, low), value_to_text(type, high), NULL};
    return RECORD(ArgumentRange, text_keep(name), list_of_texts(ends));
}

Signature signature_from(Type result, Argument **arguments) {
    Signature signature = {.result = result};
    FOR_EACH (argument, arguments)
        if (signature.arity < MAX_ARGUMENTS)
            signature.arguments[signature.arity++] = argument->type;
    return signature;
}

int result_lead(const Result *result) {
    FOR_EACH (argument, result->arguments)
        if (text_equal(argument->name, result->lead))
            return (int)argument_index;
    return 0;
}

const char *result_name(const Result *result) {
    return result->label ? result->label : result->subject;
}

bool results_share_subject(const Result *a, const Result *b) {
    return text_equal(a->subject, b->subject) && a->type == b->type &&
           text_equal(a->label, b->label);
}

bool audit_has_one_subject(const Audit *audit) {
    size_t count = list_length(audit->results);
    return count == 0 || results_share_subject(audit->results[0], audit->results[count - 1]);
}

bool audit_has_rivals(const Audit *audit) {
    return FIND(result, audit->results, result->rival);
}

Result *audit_find(const Audit *audit, const Result *like, const char *variant,
                   const char *compiler) {
    return FIND(result, audit->results,
                results_share_subject(result, like) && text_equal(result->variant, variant) &&
                    text_equal(result->compiler, compiler));
}

Finding *finding_of_kind(Finding **findings, Mark kind) {
    return FIND(finding, findings, finding->kind == kind);
}

const char **region_ends(const InputRegion *region, const char *argument) {
    const ArgumentRange *found = FIND(range, region->ranges, text_equal(range->name, argument));
    return found ? found->ends : NULL;
}

bool region_holds_only_nan(const Result *result, const Finding *finding,
                           const InputRegion *region) {
    const char **ends = region_ends(region, result->lead);
    return ends && text_equal(ends[0], "nan") && text_equal(ends[1], "nan") &&
           (list_length(finding->regions) > 1 ||
            text_equal(ITEM_AT(finding->witness.at, result_lead(result)), "nan"));
}

bool reference_is_build(const char *reference) {
    return reference && !text_equal(reference, "exact") && !text_equal(reference, "user");
}

const char *reference_name(const Result *result) {
    return result->earlier ? "the earlier source" : result->reference;
}

uint64_t result_wrong_count(const Result *result) {
    uint64_t count = 0;
    FOR_EACH (finding, result->findings)
        count += finding->count;
    return count;
}

double result_error(const Result *result, Metric metric) {
    return result->max[metric] ? result->max[metric]->error : NAN;
}

double result_speedup(const Result *result) {
    const Throughput *throughput = result->throughput;
    return throughput && throughput->speedup ? throughput->speedup->compute.ratio : NAN;
}

bool maximum_is_flattering(const Audit *audit, const Result *result, Metric metric) {
    return FIND(other, audit->results,
                (results_share_subject(other, result) || (other->rival && result->rival)) &&
                    result_wrong_count(result) > result_wrong_count(other) &&
                    result_error(result, metric) < result_error(other, metric));
}

bool throughput_is_measured(const Throughput *throughput) {
    return throughput && text_equal(throughput->source, "measured");
}

bool throughput_is_recorded(const Throughput *throughput) {
    return throughput && text_equal(throughput->source, "recorded");
}

bool throughput_is_estimated(const Throughput *throughput) {
    return throughput && text_equal(throughput->source, "estimated");
}

bool rates_are_within_noise(Rate a, Rate b) {
    return fabs(a.per_second / b.per_second - 1) <= fmax(a.spread + b.spread, NOISE_FLOOR);
}

// The first verdicts are in the order of the statuses.
GateVerdict verdict_of_status(Status status) {
    return (GateVerdict)(VERDICT_PASS + status);
}

Status status_of_verdict(GateVerdict verdict) {
    bool decides = verdict >= VERDICT_PASS && verdict <= VERDICT_UNMEASURED;
    return decides ? (Status)(verdict - VERDICT_PASS) : STATUS_OK;
}

bool result_meets_limits(const Result *result) {
    return result->gate && result->gate->verdict == VERDICT_PASS;
}

bool result_breaks_limit(const Result *result) {
    return result->gate && result->gate->binds && result->gate->verdict == VERDICT_FAIL;
}

bool result_is_unmeasured(const Result *result) {
    const GateResult *gate = result->gate;
    return gate && gate->binds && status_of_verdict(gate->verdict) != STATUS_OK && gate->reason;
}

const char *yardstick_nan_caveat(const Result *result) {
    if (result->yardstick_nan.value == 0 || !result->reference)
        return NULL;
    return text_format("%s is itself NaN at %s of %s inputs, so nothing says what is right there",
                       text_equal(result->reference, "user") ? "your reference"
                       : result->earlier                     ? result->earlier
                                         : text_format("the %s build that it is judged against",
                                                       result->reference),
                       number_grouped(result->yardstick_nan.value).text,
                       number_grouped(result->inputs).text);
}

const char **audit_caveats(const Audit *audit, const Result *only) {
    const char **caveats = NULL;
    FOR_EACH (note, audit->environment->notes)
        list_add_once(&caveats, note);
    FOR_EACH (warning, audit->warnings)
        list_add_once(&caveats, warning);
    FOR_EACH (result, audit->results) {
        const GateResult *gate = result->gate;
        if (only && result != only)
            continue;
        list_add_once(&caveats, yardstick_nan_caveat(result));
        if (gate && gate->binds && gate->limits.within_documented && gate->has_bound != ANSWER_YES)
            list_add_once(&caveats, text_format("--within-documented checks nothing of a %s build "
                                                "for which NVIDIA documents no bound",
                                                result->variant));
        if (result->caveat)
            list_add_once(&caveats, text_format("a GPU's bits may differ: %s", result->caveat));
    }
    return caveats;
}

const char *audit_caveats_line(const Audit *audit, const Result *only) {
    const char **caveats = audit_caveats(audit, only);
    return caveats ? text_join("; ", caveats) : NULL;
}
