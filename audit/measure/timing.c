// The throughput of a subject's builds: measured on a GPU, or else recorded or estimated.
#include "bench/throughput.h"
#include "core/embedded.h"
#include "core/integer_judge.h"
#include "measure/measurement.h"
#include "result/summary.h"
#include "saved/saved.h"
#include "sweep/fault.h"

extern const Embedded recorded_f16, recorded_bf16, recorded_f32, recorded_f64;

// The recorded audits are large, and only this much of them is needed.
DESCRIBE_VIEW(RecordedFinding, Finding, NAMED(kind, Mark, kind_names, REQUIRED))
DESCRIBE_VIEW(RecordedResult, Result, FIELD(subject, REQUIRED), FIELD(variant, REQUIRED),
              FIELD(compiler, REQUIRED), NESTED(throughput, Throughput, PRESENT),
              VIEWED(findings, RecordedFinding, LISTED | POINTED | REQUIRED))

// NULL unless there is such a result, and it was timed.
static const Result *recorded_result(Type type, const char *subject, const char *variant) {
    static const Embedded *const texts[] = {[TYPE_F16] = &recorded_f16,
                                            [TYPE_BF16] = &recorded_bf16,
                                            [TYPE_F32] = &recorded_f32,
                                            [TYPE_F64] = &recorded_f64};
    // scripts/record-catalogue gives each result a line, so the others need not be parsed.
    g_autofree char *start = g_strdup_printf("\n{\"subject\":\"%s\",", subject);
    for (const char *at = texts[type]->data; (at = strchr(at, '\n')); at++) {
        if (strncmp(at, start, strlen(start)) != 0)
            continue;
        g_autofree char *line = g_strndup(at + 1, strcspn(at + 1, "\n"));
        strrchr(line, '}')[1] = '\0';
        Result *found = RECORD(Result, NULL);
        if (fields_from_line(SCHEMA_OF(RecordedResult)(), line, found, NULL) &&
            text_equal(found->variant, variant) && text_equal(found->compiler, "nvcc"))
            return found->throughput ? found : NULL;
    }
    return NULL;
}

static Substitute *recorded_substitute(const Result *result) {
    if (result->type != TYPE_F32 || !text_equal(result->variant, "fast"))
        return NULL;
    const Result *safe = recorded_result(TYPE_F32, text_format("safe_%s", result->subject), "fast");
    const Result *precise = recorded_result(TYPE_F32, result->subject, "precise");
    if (!safe || !precise)
        return NULL;
    Substitute *substitute = RECORD(Substitute, safe->subject,
                                    figure_as_saved(safe->throughput->compute.per_second /
                                                    precise->throughput->compute.per_second),
                                    EMPTY_LIST);
    FOR_EACH (finding, safe->findings)
        APPEND(substitute->findings, kind_name(finding->kind));
    return substitute;
}

static Throughput *recorded_throughput(const Result *result) {
    const Result *found = recorded_result(result->type, result->subject, result->variant);
    if (!found)
        return NULL;
    Throughput *throughput = record_copy(found->throughput, sizeof *throughput);
    throughput->source = "recorded";
    return throughput;
}

static Rate rate_scaled(Rate rate, Rate recorded, Rate estimated) {
    return (Rate){figure_as_saved(rate.per_second * recorded.per_second / estimated.per_second),
                  NAN};
}

// Beside recorded builds, an estimate is corrected by the model's error on the most similar one.
// Otherwise a variant that changes nothing would show that error as its gain.
static Throughput *corrected(const Throughput *estimates, Result **results, size_t count,
                             size_t b) {
    Throughput *own = record_copy(&estimates[b], sizeof *own);
    double least = INFINITY;
    for (size_t other = 0; other < count; other++) {
        const Throughput *recorded = results[other]->throughput;
        double distance =
            fabs(log(estimates[other].compute.per_second / estimates[b].compute.per_second));
        if (!throughput_is_recorded(recorded) || !(distance < least))
            continue;
        least = distance;
        own->compute =
            rate_scaled(estimates[b].compute, recorded->compute, estimates[other].compute);
        own->memory = rate_scaled(estimates[b].memory, recorded->memory, estimates[other].memory);
    }
    return own;
}

static void estimate_builds(const Runner *runners, size_t count, const Batch *inputs,
                            Result **results) {
    g_autofree Throughput *estimates = g_new0(Throughput, count);
    for (size_t b = 0; b < count; b++)
        throughput_estimate(&runners[b], inputs, &estimates[b]);
    for (size_t b = 0; b < count; b++)
        if (!results[b]->throughput && estimates[b].source)
            results[b]->throughput = corrected(estimates, results, count, b);
}

static bool time_builds(const Plan *plan, const Runner *runners, const Batch *inputs,
                        Result **results, GError **error) {
    g_autofree Throughput *throughputs = g_new(Throughput, plan->builds_per_subject);
    bool timed = check_returns(runners, plan->builds_per_subject, inputs, error) &&
                 throughput_measure(runners, plan->builds_per_subject, inputs, throughputs, error);
    for (size_t b = 0; timed && b < plan->builds_per_subject; b++)
        results[b]->throughput = throughput_measured(throughputs[b], plan->backend->device);
    return timed;
}

bool add_throughputs(const Plan *plan, const Runner *runners, const Domain *domain,
                     const Batch *sample, Result **results, GError **error) {
    if (!plan->request->timed)
        return true;
    for (size_t b = 0; runners[0].build->subject->row && b < plan->builds_per_subject; b++)
        results[b]->substitute = recorded_substitute(results[b]);
    const Subject *subject = runners[0].build->subject;
    size_t count = plan->builds_per_subject;
    size_t recorded = 0;
    for (size_t b = 0; !plan->backend->is_hardware && subject->row && b < count; b++)
        recorded += (results[b]->throughput = recorded_throughput(results[b])) != NULL;
    if (recorded == count)
        return true;
    Batch drawn = sample->count ? (Batch){0} : timing_inputs_draw(domain, subject);
    const Batch *inputs = sample->count ? sample : &drawn;
    bool sound = true;
    if (plan->backend->is_hardware)
        sound = time_builds(plan, runners, inputs, results, error);
    else
        estimate_builds(runners, count, inputs, results);
    batch_clear(&drawn);
    return sound;
}
