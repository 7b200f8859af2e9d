// The throughput of a subject's builds: measured on a GPU, or else as results/ records it.
#include "bench/throughput.h"
#include "core/embedded.h"
#include "measure/measurement.h"
#include "result/summary.h"
#include "saved/saved.h"
#include "sweep/fault.h"

extern const Embedded recorded_f16, recorded_bf16, recorded_f32, recorded_f64;

// The recorded audits are large, and only this much of them is needed.
DESCRIBE_VIEW(RecordedResult, Result, FIELD(subject, REQUIRED), FIELD(variant, REQUIRED),
              FIELD(compiler, REQUIRED), NESTED(throughput, Throughput, PRESENT))
DESCRIBE_VIEW(RecordedAudit, Audit, VIEWED(results, RecordedResult, LISTED | POINTED))

static Throughput *recorded_throughput(const Result *result) {
    static const Embedded *const texts[] = {[TYPE_F16] = &recorded_f16,
                                            [TYPE_BF16] = &recorded_bf16,
                                            [TYPE_F32] = &recorded_f32,
                                            [TYPE_F64] = &recorded_f64};
    static Audit audits[G_N_ELEMENTS(texts)];
    Audit *audit = &audits[result->type];
    if (!audit->results)
        fields_from_line(SCHEMA_OF(RecordedAudit)(), texts[result->type]->data, audit, NULL);
    const Result *found =
        audit_find(audit, &(Result){.subject = result->subject}, result->variant, "nvcc");
    if (!found || !found->throughput)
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
    if (plan->backend->is_hardware)
        return time_builds(plan, runners, domain, sample, results, error);
    for (size_t b = 0; runners[0].build->subject->row && b < plan->builds_per_subject; b++)
        results[b]->throughput = recorded_throughput(results[b]);
    return true;
}
