#include "plan/audit.h"

#include "bench/throughput.h"
#include "core/outside.h"
#include "gate/shard.h"
#include "gate/verdict.h"
#include "plan/coverage.h"
#include "plan/file_inputs.h"
#include "plan/heading.h"
#include "plan/map.h"
#include "plan/oracle.h"
#include "result/compare.h"
#include "result/recorded.h"
#include "result/summary.h"
#include "sweep/assertion.h"
#include "sweep/confirm.h"
#include "sweep/fault.h"
#include "sweep/search.h"

typedef struct {
    Reporter reporter;
    const char *subject;
    double done;
    double total;
} Meter;

// One subject under one compiler: the sweep, and the same builds over the inputs outside it.
typedef struct {
    Sweep inside;
    Sweep outside;
    double seconds;
    FileSurvey file;
    json_t *outside_faults;
} Measurement;

static void meter_advance(void *context, uint64_t inputs) {
    Meter *meter = context;
    meter->done += (double)inputs;
    if (meter->reporter.show)
        meter->reporter.show(meter->reporter.context, meter->done / meter->total, meter->subject);
}

static Criteria criteria_of(const Request *request, const Build *build) {
    FloatMode mode = variant_mode(build->variant);
    Criteria criteria = {.limits = request->limits, .flushes = mode.ftz};
    if (build->subject->row && !request->digest_only && !request->against)
        criteria.documented = *catalogue_bound(build->subject->row, mode);
    return criteria;
}

static uint64_t shard_start(const Request *request, const Domain *domain, uint64_t shard) {
    return (uint64_t)((unsigned __int128)domain->count * shard / request->shard_count);
}

static void measurement_init(Measurement *measurement, const Plan *plan, const Domain *domain,
                             const Runner *runners, const Assertion *assertion, Meter *meter) {
    const Request *request = plan->request;
    Sweep sweep = {.domain = domain,
                   .first = shard_start(request, domain, request->shard),
                   .contender_count = (int)request->variants->len};
    sweep.count = shard_start(request, domain, request->shard + 1) - sweep.first;
    sweep.oracle = plan_oracle(plan, runners);
    *measurement = (Measurement){.inside = sweep, .outside = sweep};
    if (sweep.oracle.exact && !runners[0].build->subject->row)
        measurement->inside.oracle.ration = ration_for(sweep.oracle.exact, domain);
    measurement->inside.assertion = assertion;
    measurement->inside.progress = (Progress){request->inputs ? NULL : meter_advance, meter};
    for (int b = 0; b < sweep.contender_count; b++) {
        measurement->inside.contenders[b] =
            (Contender){&runners[b], criteria_of(request, runners[b].build),
                        tally_new(&domain->signature, domain->lead),
                        assertion ? tally_new(&domain->signature, domain->lead) : NULL};
        measurement->outside.contenders[b] =
            (Contender){&runners[b],
                        {.limits = LIMITS_NONE},
                        tally_new(&domain->signature, domain->lead),
                        NULL};
    }
}

static void measurement_clear(Measurement *measurement) {
    file_survey_clear(&measurement->file);
    json_decref(measurement->outside_faults);
    for (int b = 0; b < measurement->inside.contender_count; b++) {
        g_free(measurement->inside.contenders[b].tally);
        g_free(measurement->inside.contenders[b].asserted);
        g_free(measurement->outside.contenders[b].tally);
    }
}

static bool confirm_all(const Sweep *sweep, GError **error) {
    for (int b = 0; oracle_is_set(&sweep->oracle) && b < sweep->contender_count; b++)
        if (!confirm_witnesses(&sweep->oracle, &sweep->contenders[b], error))
            return false;
    for (int b = 0; sweep->assertion && b < sweep->contender_count; b++)
        if (!assertion_confirm(sweep, &sweep->contenders[b], error))
            return false;
    return true;
}

// Equal digests mean equal results, so what was judged of one compiler's builds holds for the
// other's. Digests alone cost a fraction of a judged sweep.
static bool adopt_if_equal(Measurement *measurement, const Measurement *earlier, bool *equal,
                           GError **error) {
    Sweep digests = measurement->inside;
    digests.oracle = (Oracle){0};
    digests.assertion = NULL;
    if (!sweep_run(&digests, &measurement->seconds, error))
        return false;
    *equal = true;
    for (int b = 0; b < digests.contender_count; b++)
        *equal &=
            digests.contenders[b].tally->digest == earlier->inside.contenders[b].tally->digest;
    for (int b = 0; b < digests.contender_count; b++) {
        Tally **tally = &measurement->inside.contenders[b].tally;
        g_free(*tally);
        *tally = tally_new(&digests.domain->signature, digests.domain->lead);
        if (*equal)
            tally_merge(*tally, earlier->inside.contenders[b].tally);
        if (*equal && earlier->inside.assertion)
            tally_merge(digests.contenders[b].asserted, earlier->inside.contenders[b].asserted);
    }
    return true;
}

static bool sweep_inside(Measurement *measurement, const Request *request, GError **error) {
    Sweep *sweep = &measurement->inside;
    if (request->inputs)
        return sweep_file(sweep, request, &measurement->file, &measurement->seconds, error);
    const Runner *runner = sweep->contenders[0].runner;
    uint64_t searched = choose_search_inputs(request, sweep->domain, runner->backend);
    return sweep_run(sweep, &measurement->seconds, error) &&
           (searched == 0 || search_worst_cases(sweep, runner->build->subject->typical, searched,
                                                &measurement->seconds, error));
}

static bool take_measurement(Measurement *measurement, const Measurement *earlier,
                             const Request *request, GError **error) {
    bool judged = oracle_is_set(&measurement->inside.oracle);
    bool adopted = false;
    if (earlier && measurement->inside.oracle.exact && !request->inputs && !request->searches &&
        !adopt_if_equal(measurement, earlier, &adopted, error))
        return false;
    if (!adopted &&
        !(sweep_inside(measurement, request, error) && confirm_all(&measurement->inside, error)))
        return false;
    g_autoptr(GArray) probes = request->inputs ? g_array_ref(measurement->file.specials)
                                               : outside_inputs(measurement->outside.domain);
    return !judged ||
           (screen_inputs(&measurement->outside, probes, &measurement->outside_faults, error) &&
            sweep_list(&measurement->outside, (const Input *)probes->data, probes->len, error) &&
            confirm_all(&measurement->outside, error));
}

static json_t *result_of(const Plan *plan, const Measurement *measurement, int build) {
    const Sweep *sweep = &measurement->inside;
    const Contender *contender = &sweep->contenders[build];
    json_t *result = result_heading(plan, sweep, contender);
    if (plan->request->inputs)
        put_file_coverage(result, plan->request, &measurement->file);
    if (plan->request->inputs && member_at(result, "documented"))
        put(member_at(result, "documented"), "applies",
            json_boolean(bound_applies(&contender->criteria.documented, measurement->file.hull)));
    Survey survey = {contender->tally, sweep->domain->axes,
                     (const char *const *)contender->runner->build->subject->argument_names};
    summarize_tally(result, &survey);
    const Axis *swept = plan->request->inputs ? measurement->file.hull : survey.axes;
    gate_summarize(result, &(Survey){survey.tally, swept, survey.names}, contender->asserted);
    survey.tally = measurement->outside.contenders[build].tally;
    put(result, "outside",
        oracle_is_set(&sweep->oracle) ? findings_value(&survey, text_at(result, "replay")) : NULL);
    if (measurement->outside_faults)
        put(result, "outside_faults", json_deep_copy(measurement->outside_faults));
    put(result, "sweep_seconds", figure_value(measurement->seconds));
    put(result, "throughput", NULL);
    if (plan->request->is_shard)
        put_shard(result, plan->request->shard, plan->request->shard_count, sweep, contender);
    return result;
}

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

static bool add_throughput(const Plan *plan, const Runner *runners, const Domain *domain,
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

static bool audit_subject(const Plan *plan, const Runner *runners, const Domain *domain,
                          Meter *meter, json_t *all_results, GError **error) {
    guint variants = plan->request->variants->len;
    g_autoptr(json_t) results = json_array();
    g_autofree Measurement *measurements = g_new0(Measurement, plan->compiler_count);
    const char *condition = plan->request->gate.assertion;
    g_autoptr(Assertion) assertion =
        condition ? assertion_new(condition, runners[0].build->subject, error) : NULL;
    bool sound = assertion || !condition;
    meter->subject = runners[0].build->subject->name;
    for (size_t c = 0; sound && c < plan->compiler_count; c++) {
        measurement_init(&measurements[c], plan, domain, &runners[c * variants], assertion, meter);
        sound = take_measurement(&measurements[c], c > 0 ? &measurements[0] : NULL, plan->request,
                                 error);
        for (guint v = 0; sound && v < variants; v++)
            json_array_append_new(results, result_of(plan, &measurements[c], (int)v));
        if (sound && plan->request->mapped)
            sound = put_maps(&measurements[c].inside, plan->request->seed, results, error);
    }
    sound = sound &&
            add_throughput(plan, runners, domain, &measurements[0].file.sample, results, error);
    for (size_t c = 0; c < plan->compiler_count; c++)
        measurement_clear(&measurements[c]);
    return sound && json_array_extend(all_results, results) == 0;
}

json_t *audit_run(const Request *request, Backend *backend, Reporter reporter, GError **error) {
    g_autoptr(GPtrArray) domains = g_ptr_array_new_with_free_func(g_free);
    Meter meter = {.reporter = reporter};
    for (guint s = 0; s < request->subjects->len; s++) {
        Domain *domain = choose_domain(request, request->subjects->pdata[s], backend, error);
        if (!domain)
            return NULL;
        g_ptr_array_add(domains, domain);
        meter.total += (double)domain->count / (double)request->shard_count +
                       (double)choose_search_inputs(request, domain, backend);
    }
    g_autoptr(Plan) plan = plan_new(request, backend, request->searches, error);
    if (!plan)
        return NULL;
    meter.total *= (double)plan->compiler_count;

    g_autoptr(json_t) document = plan_document(plan, "audit");
    json_t *results = put_array(document, "results");
    for (guint s = 0; s < domains->len; s++)
        if (!audit_subject(plan, plan_runners(plan, s), domains->pdata[s], &meter, results, error))
            return NULL;
    compare_results(document);
    gate_decide(document);
    return g_steal_pointer(&document);
}
