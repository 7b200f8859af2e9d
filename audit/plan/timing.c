#include "plan/timing.h"

#include "bench/throughput.h"
#include "result/compare.h"
#include "result/recorded.h"
#include "sweep/fault.h"

static bool time_builds(const Plan *plan, const Runner *runners, const Domain *domain,
                        const Batch *sample, json_t *results, GError **error) {
    g_autofree Throughput *throughputs = g_new(Throughput, plan->builds_per_subject);
    Batch drawn =
        sample->count ? (Batch){0} : timing_inputs_draw(domain, runners[0].build->subject);
    const Batch *inputs = sample->count ? sample : &drawn;
    bool timed = check_returns(runners, plan->builds_per_subject, inputs, error) &&
                 throughput_measure(runners, plan->builds_per_subject, inputs, throughputs, error);
    batch_clear(&drawn);
    for (size_t b = 0; timed && b < plan->builds_per_subject; b++) {
        json_t *throughput = put_object(json_array_get(results, b), "throughput");
        put_rate(throughput, "compute", throughputs[b].compute);
        put_rate(throughput, "memory", throughputs[b].memory);
        put(throughput, "source", json_string("measured"));
        put(throughput, "device", text_value(plan->backend->device));
    }
    return timed;
}

bool put_throughputs(const Plan *plan, const Runner *runners, const Domain *domain,
                     const Batch *sample, json_t *results, GError **error) {
    if (!plan->request->timed)
        return true;
    if (plan->backend->is_hardware)
        return time_builds(plan, runners, domain, sample, results, error);
    for (size_t b = 0; runners[0].build->subject->row && b < plan->builds_per_subject; b++)
        put(json_array_get(results, b), "throughput",
            recorded_throughput(json_array_get(results, b)));
    return true;
}
