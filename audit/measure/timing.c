// The throughput of a subject's builds: measured on a GPU, or else as results/ records it.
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
DESCRIBE_VIEW(RecordedAudit, Audit, VIEWED(results, RecordedResult, LISTED | POINTED))

// NULL unless there is such a result, and it was timed.
static const Result *recorded_result(Type type, const char *subject, const char *variant) {
    static const Embedded *const texts[] = {[TYPE_F16] = &recorded_f16,
                                            [TYPE_BF16] = &recorded_bf16,
                                            [TYPE_F32] = &recorded_f32,
                                            [TYPE_F64] = &recorded_f64};
    static Audit audits[G_N_ELEMENTS(texts)];
    Audit *audit = &audits[type];
    if (!audit->results)
        fields_from_line(SCHEMA_OF(RecordedAudit)(), texts[type]->data, audit, NULL);
    const Result *found = audit_find(audit, &(Result){.subject = subject}, variant, "nvcc");
    return found && found->throughput ? found : NULL;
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

static bool time_builds(const Plan *plan, const Runner *runners, const Domain *domain,
                        const Batch *sample, Result **results, GError **error) {
    g_autofree Throughput *throughputs = g_new(Throughput, plan->builds_per_subject);
    Batch drawn =
        sample->count ? (Batch){0} : timing_inputs_draw(domain, runners[0].build->subject);
    const Batch *inputs = sample->count ? sample : &drawn;
    bool timed = check_returns(runners, plan->builds_per_subject, inputs, error) &&
                 throughput_measure(runners, plan->builds_per_subject, inputs, throughputs, error);
    batch_clear(&drawn);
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
    if (plan->backend->is_hardware)
        return time_builds(plan, runners, domain, sample, results, error);
    for (size_t b = 0; runners[0].build->subject->row && b < plan->builds_per_subject; b++)
        results[b]->throughput = recorded_throughput(results[b]);
    return true;
}
