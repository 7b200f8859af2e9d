// Sweeps a subject's builds inside the ranges, and at special values outside them.
#include "measure/measurement.h"

#include "core/sampling.h"
#include "plan/coverage.h"
#include "subject/subject.h"
#include "sweep/fault.h"
#include "sweep/sweep.h"

static Criteria criteria_of(const Request *request, const Build *build) {
    FloatMode mode = variant_mode(build->variant);
    Criteria criteria = {.limits = request->limits, .flushes = mode.ftz};
    if (!request->digest_only && !request->against)
        subject_documented_row(build->subject, mode, &criteria.documented);
    return criteria;
}

static uint64_t shard_start(const Request *request, const Domain *domain, uint64_t shard) {
    return (uint64_t)((unsigned __int128)domain->count * shard / request->shard_count);
}

void measurement_init(Measurement *measurement, const Plan *plan, const Domain *domain,
                      const Runner *runners, const Assertion *assertion, Progress progress) {
    const Request *request = plan->request;
    Sweep sweep = {.domain = domain,
                   .first = shard_start(request, domain, request->shard),
                   .swept_count = (int)list_length(request->variants)};
    sweep.count = shard_start(request, domain, request->shard + 1) - sweep.first;
    sweep.oracle = plan_oracle(plan, runners);
    *measurement = (Measurement){.inside = sweep, .outside = sweep};
    if (sweep.oracle.exact && (!runners[0].build->subject->row || runners[0].build->subject->truth))
        measurement->inside.oracle.budget = mpfr_budget_for(sweep.oracle.exact, domain);
    measurement->inside.assertion = assertion;
    measurement->inside.progress = progress;
    measurement->inside.censuses = measurement->censuses;
    for (int b = 0; b < sweep.swept_count; b++) {
        measurement->inside.swept[b] =
            (SweptBuild){&runners[b], criteria_of(request, runners[b].build),
                         tally_new(&domain->signature, domain->lead),
                         assertion ? tally_new(&domain->signature, domain->lead) : NULL};
        measurement->outside.swept[b] = (SweptBuild){&runners[b],
                                                     {.limits = LIMITS_NONE},
                                                     tally_new(&domain->signature, domain->lead),
                                                     NULL};
    }
}

void measurement_clear(Measurement *measurement) {
    file_summary_clear(&measurement->file);
    for (int b = 0; b < measurement->inside.swept_count; b++) {
        g_free(measurement->inside.swept[b].tally);
        g_free(measurement->inside.swept[b].asserted);
        g_free(measurement->outside.swept[b].tally);
    }
}

// Equal digests mean equal results, so what was judged of one compiler's builds holds for the
// other's. Digests alone cost a fraction of a judged sweep.
static bool adopt_if_equal(Measurement *measurement, const Measurement *earlier, bool *equal,
                           GError **error) {
    Sweep digests = measurement->inside;
    digests.oracle = (Oracle){0};
    digests.assertion = NULL;
    digests.censuses = NULL;
    if (!sweep_run(&digests, &measurement->seconds, error))
        return false;
    *equal = true;
    for (int b = 0; b < digests.swept_count; b++)
        *equal &= digests.swept[b].tally->digest == earlier->inside.swept[b].tally->digest;
    for (int b = 0; b < digests.swept_count; b++) {
        Tally **tally = &measurement->inside.swept[b].tally;
        g_free(*tally);
        *tally = tally_new(&digests.domain->signature, digests.domain->lead);
        if (*equal)
            tally_merge(*tally, earlier->inside.swept[b].tally);
        if (*equal)
            measurement->censuses[b] = earlier->censuses[b];
        if (*equal && earlier->inside.assertion)
            tally_merge(digests.swept[b].asserted, earlier->inside.swept[b].asserted);
    }
    return true;
}

bool sweep_requested(Sweep *sweep, const Request *request, FileSummary *file, double *seconds,
                     GError **error) {
    if (request->inputs)
        return sweep_file(sweep, request, file, seconds, error);
    const Runner *runner = sweep->swept[0].runner;
    uint64_t searched =
        choose_search_inputs(request, runner->build->subject, sweep->domain, runner->backend);
    return sweep_run(sweep, seconds, error) &&
           (searched == 0 ||
            search_worst_cases(sweep, runner->build->subject->typical, searched, seconds, error));
}

bool measurement_take(Measurement *measurement, const Measurement *earlier, const Request *request,
                      GError **error) {
    bool judged = oracle_is_set(&measurement->inside.oracle);
    bool adopted = false;
    if (earlier && measurement->inside.oracle.exact && !request->inputs && !request->searches &&
        !adopt_if_equal(measurement, earlier, &adopted, error))
        return false;
    if (!adopted && !(sweep_requested(&measurement->inside, request, &measurement->file,
                                      &measurement->seconds, error) &&
                      confirm_witnesses(&measurement->inside, error)))
        return false;
    g_autoptr(GArray) probes = request->inputs ? g_array_ref(measurement->file.specials)
                                               : outside_inputs(measurement->outside.domain);
    return !judged ||
           (screen_inputs(&measurement->outside, probes, &measurement->outside_faults, error) &&
            sweep_list(&measurement->outside, (const Input *)probes->data, probes->len, error) &&
            confirm_witnesses(&measurement->outside, error));
}
