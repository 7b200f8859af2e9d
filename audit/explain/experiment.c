#include "explain/experiment.h"

#include "core/sampling.h"
#include "plan/coverage.h"
#include "plan/plan.h"
#include "ptx/text.h"
#include "result/summary.h"
#include "subject/subject.h"
#include "sweep/fault.h"
#include "sweep/sweep.h"

enum { SAMPLED_PROBES = 4096, WITNESS_REACH = 32 };

static void trial_code_free(void *pointer) {
    TrialCode *code = pointer;
    runner_clear(&code->runner);
    build_clear(&code->build);
    g_free(code);
}

const Subject *trial_subject(const Experiment *experiment, const Trial *trial) {
    return trial->rewritten ? trial->rewritten : experiment->request.subjects[0];
}

static void sample_probes(Experiment *experiment) {
    const Domain *domain = experiment->domain;
    uint64_t count = experiment->request.inputs ? 0 : MIN(domain->count, SAMPLED_PROBES);
    Batch batch = batch_new(&domain->signature, 1);
    for (uint64_t n = 0; n < count; n++) {
        // An even stride would meet only round numbers.
        uint64_t stride = domain->count / count;
        domain_fill(domain, n * stride + random_at(domain->seed, n) % stride, 1, &batch);
        Input input = batch_get(&domain->signature, &batch, 0);
        g_array_append_val(experiment->probes, input);
    }
    batch_clear(&batch);
}

Experiment *experiment_new(const Request *request, const Variant *accused, Backend *backend,
                           Reporter reporter, GError **error) {
    g_autoptr(Experiment) experiment = g_new(Experiment, 1);
    *experiment = (Experiment){
        .request = *request,
        .accused = accused,
        .backend = backend,
        .reporter = reporter,
        .probes = g_array_new(FALSE, FALSE, sizeof(Input)),
        .trials = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .codes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, trial_code_free)};
    experiment->request.gate.variants = NULL;
    experiment->request.timed = false;
    experiment->request.variants = NULL;
    APPEND(experiment->request.variants, experiment_build(experiment, parts_of(accused))->variant);
    experiment->domain = choose_domain(request, request->subjects[0], backend, error);
    experiment->plan =
        experiment->domain ? plan_new(&experiment->request, backend, true, error) : NULL;
    if (!experiment->plan)
        return NULL;
    for (Compiler c = 0; c < COMPILER_COUNT; c++)
        experiment->request.compilers[c] = c == experiment->plan->compilers[0];
    sample_probes(experiment);
    return g_steal_pointer(&experiment);
}

void experiment_free(Experiment *experiment) {
    if (experiment->plan)
        plan_free(experiment->plan);
    g_hash_table_unref(experiment->codes);
    g_hash_table_unref(experiment->trials);
    g_array_unref(experiment->probes);
    g_clear_error(&experiment->failure);
    g_free(experiment->domain);
    g_free(experiment);
}

static Trial *trial_for(Experiment *experiment, const char *text, Parts parts) {
    g_autofree char *key = g_strdup_printf("%u %s", parts, text ? text : "");
    Trial *trial = g_hash_table_lookup(experiment->trials, key);
    if (trial)
        return trial;
    trial = g_new(Trial, 1);
    *trial = (Trial){.parts = parts, .variant = variant_of_parts(experiment->accused, parts)};
    g_hash_table_insert(experiment->trials, g_steal_pointer(&key), trial);
    return trial;
}

Trial *experiment_rewriting(Experiment *experiment, const Subject *original, const char *text,
                            Parts parts) {
    Trial *trial = trial_for(experiment, text, parts);
    if (text && !trial->rewritten)
        trial->rewritten = subject_rewritten(original, text);
    return trial;
}

Trial *experiment_editing(Experiment *experiment, Subject *edited, Parts parts) {
    Trial *trial = trial_for(experiment, edited->selector, parts);
    trial->rewritten = trial->rewritten ?: edited;
    return trial;
}

Trial *experiment_build(Experiment *experiment, Parts parts) {
    return experiment_rewriting(experiment, NULL, NULL, parts);
}

void experiment_add_candidate(Experiment *experiment, Trial *trial, const char *changes) {
    if (!FIND(candidate, experiment->candidates, candidate->trial == trial))
        APPEND(experiment->candidates, RECORD(Candidate, trial, changes));
}

// Equal only for builds that compute alike, so that one audit serves both.
static char *fingerprint_of(const Build *build, GError **error) {
    const char *name = build_symbol(build, "subject");
    g_autofree char *digest = ptx_fingerprint(build->ptx, name, error);
    // The PTX of 16-bit arithmetic does not say whether ptxas may fuse it.
    bool has_16_bits = strstr(build->ptx, ".f16") || strstr(build->ptx, ".bf16");
    bool fuses_unseen = has_16_bits && variant_mode(build->variant).fma;
    return digest ? g_strdup_printf("%s %d", digest, fuses_unseen) : NULL;
}

// Takes the build.
static TrialCode *trial_code_of(Experiment *experiment, Build *build) {
    g_autofree char *key = fingerprint_of(build, &experiment->failure);
    TrialCode *code = key ? g_hash_table_lookup(experiment->codes, key) : NULL;
    if (code || !key)
        return code;
    code = g_new0(TrialCode, 1);
    code->build = *build;
    *build = (Build){0};
    g_hash_table_insert(experiment->codes, g_steal_pointer(&key), code);
    runner_load(&code->runner, experiment->backend, &code->build, &experiment->failure);
    return code;
}

static void experiment_compile(Experiment *experiment, Trial *const *trials) {
    g_autoptr(GPtrArray) fresh = g_ptr_array_new();
    for (; *trials && !experiment->failure; trials++)
        if (!(*trials)->code && !g_ptr_array_find(fresh, *trials, NULL))
            g_ptr_array_add(fresh, *trials);
    if (fresh->len == 0)
        return;
    g_autofree Build *builds = g_new(Build, fresh->len);
    Trial **listed = (Trial **)fresh->pdata;
    for (guint t = 0; t < fresh->len; t++)
        builds[t] = (Build){.subject = trial_subject(experiment, listed[t]),
                            .variant = listed[t]->variant,
                            .compiler = experiment->plan->compilers[0]};
    builds_compile(builds, fresh->len, &experiment->plan->target, &experiment->failure);
    for (guint t = 0; t < fresh->len; t++) {
        listed[t]->code = experiment->failure ? NULL : trial_code_of(experiment, &builds[t]);
        build_clear(&builds[t]);
    }
}

static void reject(TrialCode *code, BuildFailure breach) {
    code->outcome = TRIAL_FAILS;
    code->breach = record_copy(&breach, sizeof breach);
}

// A sweep of every input, or of the user's own, leaves none to look for.
static bool is_sampled(const Experiment *experiment) {
    return !experiment->domain->exhaustive && !experiment->request.inputs;
}

void experiment_probe_steps(Experiment *experiment) {
    Oracle oracle = plan_oracle(experiment->plan, plan_runners(experiment->plan, 0));
    if (is_sampled(experiment) && !experiment->failure && !experiment->has_steps)
        add_steps(experiment->probes, experiment->domain, &oracle, &experiment->failure);
    experiment->has_steps = true;
}

static void add_probe(Experiment *experiment, const WitnessText *witness) {
    Input input = point_from_texts(&experiment->domain->signature, witness->at);
    g_array_append_val(experiment->probes, input);
    if (is_sampled(experiment))
        add_neighbours(experiment->probes, experiment->domain, &input, WITNESS_REACH);
}

// If the experiment's failure is that this variant did not return, makes it a failure of the code
// alone.
static bool reject_if_faulted(Experiment *experiment, TrialCode *code, const Variant *variant) {
    FaultRecord *record = &experiment->backend->first_fault;
    if (!experiment->failure || record->variant != variant)
        return false;
    record->variant = NULL;
    g_clear_error(&experiment->failure);
    code->faults = true;
    reject(code, (BuildFailure){.kind = fault_kind_name(record->fault.kind),
                                .witness.at =
                                    point_to_texts(&experiment->domain->signature, &record->input),
                                .detail = text_keep(record->fault.detail)});
    g_array_append_val(experiment->probes, record->input);
    return true;
}

static void run_screen(Experiment *experiment, TrialCode *code) {
    const Domain *domain = experiment->domain;
    g_autofree Tally *tally = tally_new(&domain->signature, domain->lead);
    Sweep sweep = {.domain = domain,
                   .oracle = plan_oracle(experiment->plan, plan_runners(experiment->plan, 0)),
                   .swept_count = 1,
                   .swept = {{.runner = &code->runner,
                              .criteria = {.limits = experiment->request.limits},
                              .tally = tally}}};
    const Input *unseen = &g_array_index(experiment->probes, Input, code->screened);
    guint count = experiment->probes->len - code->screened;
    code->screened = experiment->probes->len;
    if (!sweep_list(&sweep, unseen, count, &experiment->failure) ||
        tally_count(tally, MARK_OVER_LIMIT) == 0 ||
        !confirm_witnesses(&sweep, &experiment->failure)) {
        reject_if_faulted(experiment, code, code->build.variant);
        return;
    }
    TallyView view = {tally, domain->axes, code->build.subject->argument_names};
    reject(code, (BuildFailure){.witness = breach_of_mark(&view, MARK_OVER_LIMIT, "")->witness});
}

bool experiment_screen(Experiment *experiment, Trial *trial) {
    experiment_compile(experiment, (Trial *[]){trial, NULL});
    if (experiment->failure)
        return false;
    TrialCode *code = trial->code;
    // A pass on a sample stands only until a new probe refutes it.
    bool may_fail =
        code->outcome == TRIAL_OPEN || (code->outcome == TRIAL_PASSES && is_sampled(experiment));
    if (may_fail && code->screened < experiment->probes->len)
        run_screen(experiment, code);
    return !experiment->failure && (code->outcome == TRIAL_OPEN || code->outcome == TRIAL_PASSES);
}

const Breach *result_breach(const Result *result) {
    return result->gate ? result->gate->broken ?: result->gate->refuted : NULL;
}

Maximum largest_error(const TrialCode *code, Metric metric) {
    Maximum largest = {.error = NAN};
    FOR_EACH (result, code->results)
        if (result->max[metric] && !(result->max[metric]->error <= largest.error))
            largest = *result->max[metric];
    return largest;
}

static void take_result(Experiment *experiment, TrialCode *code, Result *result) {
    const Breach *breach = result_breach(result);
    APPEND(code->results, result);
    if (breach)
        add_probe(experiment, &breach->witness);
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        if (result->max[metric])
            add_probe(experiment, &result->max[metric]->witness);
    FOR_EACH (finding, result->findings)
        add_probe(experiment, &finding->witness);
    if (breach && code->outcome != TRIAL_FAILS)
        reject(code, (BuildFailure){.witness = breach->witness});
    else if (!result_meets_limits(result) && code->outcome == TRIAL_PASSES)
        code->outcome = TRIAL_UNDECIDED;
}

// One sweep, so that the trials share the work of the reference.
static void audit_together(Experiment *experiment, Trial *const *trials, guint count) {
    Request request = experiment->request;
    if (trials[0]->rewritten)
        request.subjects = list_of_one(trials[0]->rewritten);
    request.variants = NULL;
    for (guint t = 0; t < count; t++)
        APPEND(request.variants, trials[t]->variant);
    const Document *document =
        audit_run(&request, experiment->backend, experiment->reporter, &experiment->failure);
    for (guint t = 0; t < count; t++) {
        if (!reject_if_faulted(experiment, trials[t]->code, trials[t]->variant))
            continue;
        g_autofree Trial **others = g_new(Trial *, count);
        for (guint o = 0; o < count - 1; o++)
            others[o] = trials[o + (o >= t)];
        if (count > 1)
            audit_together(experiment, others, count - 1);
        return;
    }
    for (guint t = 0; document && t < count; t++) {
        TrialCode *code = trials[t]->code;
        experiment->audits++;
        code->results = NULL;
        code->outcome = TRIAL_PASSES;
        FOR_EACH (result, document->audit->results)
            if (text_equal(result->variant, trials[t]->variant->name))
                take_result(experiment, code, result);
    }
}

void experiment_audit(Experiment *experiment, Trial *const *trials) {
    experiment_compile(experiment, trials);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) distinct = g_ptr_array_new();
    for (; *trials && !experiment->failure; trials++)
        if (g_hash_table_add(seen, (*trials)->code))
            g_ptr_array_add(distinct, *trials);
    for (guint t = 0; t < distinct->len && !experiment->failure; t += MAX_BUILDS)
        audit_together(experiment, (Trial **)&distinct->pdata[t],
                       MIN(MAX_BUILDS, distinct->len - t));
}

void experiment_decide(Experiment *experiment, Trial *const *trials) {
    experiment_compile(experiment, trials);
    Trial **open = EMPTY_LIST;
    for (; *trials; trials++) {
        if (!experiment_screen(experiment, *trials) || (*trials)->code->outcome != TRIAL_OPEN)
            continue;
        if ((*trials)->rewritten)
            experiment_audit(experiment, (Trial *[]){*trials, NULL});
        else
            APPEND(open, *trials);
    }
    experiment_audit(experiment, open);
}

bool experiment_passes(Experiment *experiment, Trial *trial) {
    experiment_decide(experiment, (Trial *[]){trial, NULL});
    return experiment_screen(experiment, trial) && trial->code->outcome == TRIAL_PASSES;
}

const TrialCode *experiment_audited(Experiment *experiment) {
    const Parts builds[] = {parts_of(experiment->accused), PARTS_PRECISE, 0};
    for (size_t b = 0; b < G_N_ELEMENTS(builds); b++) {
        const TrialCode *code = experiment_build(experiment, builds[b])->code;
        if (code && code->results)
            return code;
    }
    return NULL;
}

static void reopen(void *key G_GNUC_UNUSED, void *code, void *context G_GNUC_UNUSED) {
    if (!((TrialCode *)code)->faults)
        ((TrialCode *)code)->outcome = TRIAL_OPEN;
}

void experiment_set_limits(Experiment *experiment, Limits limits) {
    experiment->request.limits = limits;
    g_hash_table_foreach(experiment->codes, reopen, NULL);
}
