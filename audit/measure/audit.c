// Runs an audit from start to end: each subject in turn, and then the verdict on them all.
#include "measure/measure.h"

#include "core/number.h"
#include "measure/measurement.h"
#include "plan/coverage.h"
#include "result/summary.h"
#include "sweep/assertion.h"
#include "sweep/fault.h"

typedef struct {
    Reporter reporter;
    const char *subject;
    double done;
    double total;
} Meter;

static void meter_advance(void *context, uint64_t inputs) {
    Meter *meter = context;
    meter->done += (double)inputs;
    if (meter->reporter.show)
        meter->reporter.show(meter->reporter.context, meter->done / meter->total, meter->subject);
}

// Code that returns in the precise build and not in another is that build's fault, not the input's,
// and so it fails a gate. Restates the error of such a sweep.
static void blame_fault(const Plan *plan, const Sweep *sweep, GError **error) {
    const Request *request = plan->request;
    const FaultRecord *record = &plan->backend->first_fault;
    const Runner *standard = sweep->oracle.build;
    bool is_audited = false;
    for (int b = 0; b < sweep->swept_count; b++) {
        const Runner *runner = sweep->swept[b].runner;
        is_audited |= runner->build->variant == record->variant;
        standard = g_str_equal(runner->build->variant->name, "precise") ? runner : standard;
    }
    uint64_t bits = 0;
    if (!is_audited || !standard || standard->build->subject != record->subject ||
        standard->build->variant == record->variant ||
        !runner_returns_at(standard, &record->input, &bits))
        return;
    bool fails = gate_is_set(&request->gate, &request->limits) &&
                 gate_binds(&request->gate, record->variant->name);
    g_autofree char *words = fault_in_words(record);
    g_clear_error(error);
    error_set(error, fails ? STATUS_LIMIT_BROKEN : STATUS_NOT_MEASURED,
              "%s. The %s build returns %s there, so the flags are at fault: explain, with the "
              "same options, names which%s",
              words, standard->build->variant->name,
              number_decimal(runner_result_type(standard), bits).text,
              record->fault.kind == FAULT_HANG ? ". If it is only slow, raise --timeout" : "");
}

static bool audit_subject(const Plan *plan, const Runner *runners, const Domain *domain,
                          Meter *meter, Audit *audit, GError **error) {
    size_t variants = list_length(plan->request->variants);
    size_t first = list_length(audit->results);
    g_autofree Measurement *measurements = g_new0(Measurement, plan->compiler_count);
    const char *condition = plan->request->gate.assertion;
    Assertion *assertion =
        condition ? assertion_new(condition, runners[0].build->subject, error) : NULL;
    bool sound = assertion || !condition;
    Progress progress = {plan->request->inputs ? NULL : meter_advance, meter};
    meter->subject = runners[0].build->subject->name;
    for (size_t c = 0; sound && c < plan->compiler_count; c++) {
        measurement_init(&measurements[c], plan, domain, &runners[c * variants], assertion,
                         progress);
        sound = measurement_take(&measurements[c], c > 0 ? &measurements[0] : NULL, plan->request,
                                 error);
        if (!sound)
            blame_fault(plan, &measurements[c].inside, error);
        for (size_t v = 0; sound && v < variants; v++) {
            const Sweep *sweep = &measurements[c].inside;
            Result *result =
                APPEND(audit->results, measurement_result(plan, &measurements[c], (int)v));
            sound = plan->request->inputs ||
                    search_own_witnesses(sweep, &sweep->swept[v], result, error);
        }
        sound = sound && add_ordinary(&measurements[c].inside, plan->request,
                                      &audit->results[first + c * variants], error);
        if (sound && plan->request->mapped)
            sound = add_error_maps(&measurements[c].inside, plan->request->seed,
                                   &audit->results[first + c * variants], error);
    }
    const Batch *sample = &measurements[0].file.sample;
    sound = sound && note_nan_oracle(plan, &measurements[0].inside, sample, error) &&
            add_throughputs(plan, runners, domain, sample, &audit->results[first], error);
    for (size_t c = 0; c < plan->compiler_count; c++)
        measurement_clear(&measurements[c]);
    return sound;
}

// A GPU may exhaust one rival's domain and sample another's. They all get the smallest.
static const Subject *subject_for_domain(const Request *request, const Subject *subject,
                                         const Backend *backend) {
    uint64_t fewest = UINT64_MAX;
    for (size_t s = 0; request->has_rivals && s < list_length(request->subjects); s++) {
        const Subject *rival = request->subjects[s];
        g_autofree Domain *domain = text_equal(rival->built.name, subject->built.name)
                                        ? choose_domain(request, rival, backend, NULL)
                                        : NULL;
        if (domain && domain->count < fewest) {
            fewest = domain->count;
            subject = rival;
        }
    }
    return subject;
}

Document *audit_run(const Request *request, Backend *backend, Reporter reporter, GError **error) {
    g_autoptr(GPtrArray) domains = g_ptr_array_new_with_free_func(g_free);
    Meter meter = {.reporter = reporter};
    backend->first_fault.variant = NULL;
    FOR_EACH (own, request->subjects) {
        const Subject *subject = subject_for_domain(request, own, backend);
        Domain *domain = choose_domain(request, subject, backend, error);
        if (!domain)
            return NULL;
        g_ptr_array_add(domains, domain);
    }
    g_autoptr(Plan) plan = plan_new(request, backend, request->searches, error);
    if (!plan)
        return NULL;
    for (guint s = domains->len; s-- > 0;) {
        const Domain *domain = domains->pdata[s];
        if (FIND(kept, plan->request->subjects, kept == request->subjects[s]))
            meter.total +=
                (double)domain->count / (double)request->shard_count +
                (double)choose_search_inputs(request, request->subjects[s], domain, backend);
        else // another build's sweep serves for it
            g_ptr_array_remove_index(domains, s);
    }
    meter.total *= (double)plan->compiler_count;

    Audit *audit = RECORD(Audit, NULL);
    for (guint s = 0; s < domains->len; s++) {
        const Subject *subject = plan->request->subjects[s];
        if (audit_subject(plan, plan_runners(plan, s), domains->pdata[s], &meter, audit, error))
            continue;
        if (subjects_of_first_build(request) < list_length(request->subjects))
            g_prefix_error(error, "%s: ", subject->built.name);
        return NULL;
    }
    audit->environment = plan_environment(plan);
    audit_compare(audit);
    return RECORD(Document, DOCUMENT_AUDIT, audit_decide(audit), .audit = audit);
}
