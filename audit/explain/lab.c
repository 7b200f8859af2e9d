#include "explain/lab.h"

#include "core/fill.h"
#include "explain/checksum.h"
#include "explain/steps.h"
#include "gate/verdict.h"
#include "plan/coverage.h"
#include "plan/oracle.h"
#include "result/summary.h"
#include "subject/expression.h"
#include "sweep/confirm.h"
#include "sweep/fault.h"

enum { SAMPLED_PROBES = 4096, WITNESS_REACH = 32 };

static void evidence_free(void *pointer) {
    Evidence *evidence = pointer;
    runner_clear(&evidence->runner);
    build_clear(&evidence->build);
    json_decref(evidence->breach);
    json_decref(evidence->results);
    g_free(evidence->subject_code);
    g_free(evidence);
}

static void trial_free(void *pointer) {
    Trial *trial = pointer;
    if (trial->rewritten)
        subject_free(trial->rewritten);
    variant_free(trial->variant);
    g_free(trial);
}

const Subject *trial_subject(const Lab *lab, const Trial *trial) {
    return trial->rewritten ? trial->rewritten : lab->request.subjects->pdata[0];
}

static void sample_probes(Lab *lab) {
    const Domain *domain = lab->domain;
    uint64_t count = lab->request.inputs ? 0 : MIN(domain->count, SAMPLED_PROBES);
    Batch batch = batch_new(&domain->signature, 1);
    for (uint64_t n = 0; n < count; n++) {
        // An even stride would meet only round numbers.
        uint64_t stride = domain->count / count;
        domain_fill(domain, n * stride + random_at(domain->seed, n) % stride, 1, &batch);
        Input input = batch_get(&domain->signature, &batch, 0);
        g_array_append_val(lab->probes, input);
    }
    batch_clear(&batch);
}

Lab *lab_new(const Request *request, const Variant *accused, Backend *backend, Reporter reporter,
             GError **error) {
    g_autoptr(Lab) lab = g_new(Lab, 1);
    *lab = (Lab){.request = *request,
                 .accused = accused,
                 .backend = backend,
                 .reporter = reporter,
                 .probes = g_array_new(FALSE, FALSE, sizeof(Input)),
                 .trials = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, trial_free),
                 .evidence = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, evidence_free)};
    lab->request.gate.variants = NULL;
    lab->request.timed = false;
    lab->request.variants = g_ptr_array_new();
    g_ptr_array_add(lab->request.variants, lab_build(lab, parts_of(accused))->variant);
    lab->domain = choose_domain(request, request->subjects->pdata[0], backend, error);
    lab->plan = lab->domain ? plan_new(&lab->request, backend, true, error) : NULL;
    if (!lab->plan)
        return NULL;
    for (Compiler c = 0; c < COMPILER_COUNT; c++)
        lab->request.compilers[c] = c == lab->plan->compilers[0];
    sample_probes(lab);
    return g_steal_pointer(&lab);
}

void lab_free(Lab *lab) {
    if (lab->plan)
        plan_free(lab->plan);
    g_hash_table_unref(lab->evidence);
    g_hash_table_unref(lab->trials);
    g_ptr_array_unref(lab->request.variants);
    g_array_unref(lab->probes);
    g_clear_error(&lab->failure);
    g_free(lab->domain);
    g_free(lab);
}

Trial *lab_rewriting(Lab *lab, const Subject *original, const char *text, Parts parts) {
    g_autofree char *key = g_strdup_printf("%u %s", parts, text ? text : "");
    Trial *trial = g_hash_table_lookup(lab->trials, key);
    if (trial)
        return trial;
    trial = g_new(Trial, 1);
    *trial = (Trial){.rewritten = text ? subject_rewritten(original, text) : NULL,
                     .parts = parts,
                     .variant = variant_of_parts(lab->accused, parts)};
    g_hash_table_insert(lab->trials, g_steal_pointer(&key), trial);
    return trial;
}

Trial *lab_build(Lab *lab, Parts parts) {
    return lab_rewriting(lab, NULL, NULL, parts);
}

// Takes the build.
static Evidence *evidence_of(Lab *lab, Build *build) {
    g_autofree char *key = checksum_of_unit(build);
    Evidence *evidence = g_hash_table_lookup(lab->evidence, key);
    if (evidence)
        return evidence;
    evidence = g_new0(Evidence, 1);
    evidence->build = *build;
    *build = (Build){0};
    g_hash_table_insert(lab->evidence, g_steal_pointer(&key), evidence);
    if (runner_load(&evidence->runner, lab->backend, &evidence->build, &lab->failure))
        evidence->subject_code = checksum_of_subject(&evidence->build, &lab->failure);
    return evidence;
}

static void lab_compile(Lab *lab, Trial *const *trials) {
    g_autoptr(GPtrArray) fresh = g_ptr_array_new();
    for (; *trials && !lab->failure; trials++)
        if (!(*trials)->evidence && !g_ptr_array_find(fresh, *trials, NULL))
            g_ptr_array_add(fresh, *trials);
    if (fresh->len == 0)
        return;
    g_autofree Build *builds = g_new(Build, fresh->len);
    Trial **listed = (Trial **)fresh->pdata;
    for (guint t = 0; t < fresh->len; t++)
        builds[t] = (Build){.subject = trial_subject(lab, listed[t]),
                            .variant = listed[t]->variant,
                            .compiler = lab->plan->compilers[0]};
    builds_compile(builds, fresh->len, &lab->plan->target, &lab->failure);
    for (guint t = 0; t < fresh->len; t++) {
        listed[t]->evidence = lab->failure ? NULL : evidence_of(lab, &builds[t]);
        build_clear(&builds[t]);
    }
}

static void reject(Evidence *evidence, const json_t *witness) {
    evidence->outcome = OUTCOME_FAILS;
    json_decref(evidence->breach);
    evidence->breach = json_pack("{s:O, s:O, s:O}", "at", member_at(witness, "at"), "got",
                                 member_at(witness, "got"), "want", member_at(witness, "want"));
}

// A sweep of every input, or of the user's own, leaves none to look for.
static bool is_sampled(const Lab *lab) {
    return !lab->domain->exhaustive && !lab->request.inputs;
}

void lab_probe_steps(Lab *lab) {
    Oracle oracle = plan_oracle(lab->plan, plan_runners(lab->plan, 0));
    if (is_sampled(lab) && !lab->failure && !lab->has_steps)
        add_steps(lab->probes, lab->domain, &oracle, &lab->failure);
    lab->has_steps = true;
}

static void add_probe(Lab *lab, const json_t *witness) {
    if (!witness)
        return;
    Input input = point_of_value(&lab->domain->signature, member_at(witness, "at"));
    g_array_append_val(lab->probes, input);
    if (is_sampled(lab))
        add_neighbours(lab->probes, lab->domain, &input, WITNESS_REACH);
}

// If the lab's failure is that this variant did not return, makes it a failure of the code alone.
static bool reject_if_faulted(Lab *lab, Evidence *evidence, const Variant *variant) {
    FaultRecord *record = &lab->backend->first_fault;
    if (!lab->failure || record->variant != variant)
        return false;
    record->variant = NULL;
    g_clear_error(&lab->failure);
    evidence->outcome = OUTCOME_FAILS;
    evidence->faults = true;
    json_decref(evidence->breach);
    evidence->breach =
        json_pack("{s:s, s:o, s:n, s:n, s:o}", "kind", fault_kind_name(record->fault.kind), "at",
                  point_value(&lab->domain->signature, &record->input), "got", "want", "detail",
                  text_value(record->fault.detail));
    g_array_append_val(lab->probes, record->input);
    return true;
}

static void run_screen(Lab *lab, Evidence *evidence) {
    const Domain *domain = lab->domain;
    g_autofree Tally *tally = tally_new(&domain->signature, domain->lead);
    Sweep sweep = {.domain = domain,
                   .oracle = plan_oracle(lab->plan, plan_runners(lab->plan, 0)),
                   .contender_count = 1,
                   .contenders = {{.runner = &evidence->runner,
                                   .criteria = {.limits = lab->request.limits},
                                   .tally = tally}}};
    const Input *unseen = &g_array_index(lab->probes, Input, evidence->screened);
    guint count = lab->probes->len - evidence->screened;
    evidence->screened = lab->probes->len;
    if (!sweep_list(&sweep, unseen, count, &lab->failure) ||
        tally_count(tally, MARK_OVER_LIMIT) == 0 || !confirm_witnesses(&sweep, &lab->failure)) {
        reject_if_faulted(lab, evidence, evidence->build.variant);
        return;
    }
    Survey survey = {tally, domain->axes,
                     (const char *const *)evidence->build.subject->argument_names};
    g_autoptr(json_t) witness = marked_value(&survey, MARK_OVER_LIMIT, "");
    reject(evidence, witness);
}

bool lab_screen(Lab *lab, Trial *trial) {
    lab_compile(lab, (Trial *[]){trial, NULL});
    if (lab->failure)
        return false;
    Evidence *evidence = trial->evidence;
    // A pass on a sample stands only until a new probe refutes it.
    bool may_fail = evidence->outcome == OUTCOME_OPEN ||
                    (evidence->outcome == OUTCOME_PASSES && is_sampled(lab));
    if (may_fail && evidence->screened < lab->probes->len)
        run_screen(lab, evidence);
    return !lab->failure &&
           (evidence->outcome == OUTCOME_OPEN || evidence->outcome == OUTCOME_PASSES);
}

const json_t *result_breach(const json_t *result) {
    const json_t *gate = member_at(result, "gate");
    return member_at(gate, member_at(gate, "broken") ? "broken" : "refuted");
}

static void take_result(Lab *lab, Evidence *evidence, json_t *result) {
    const json_t *breach = result_breach(result);
    json_array_append(evidence->results, result);
    add_probe(lab, breach);
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        add_probe(lab, member_at(result, metric_key(metric)));
    JSON_FOR_EACH (finding, result, "findings")
        add_probe(lab, finding);
    if (breach && evidence->outcome != OUTCOME_FAILS)
        reject(evidence, breach);
    else if (!result_passed(result) && evidence->outcome == OUTCOME_PASSES)
        evidence->outcome = OUTCOME_UNDECIDED;
}

// One sweep, so that the trials share the work of the reference.
static void audit_together(Lab *lab, Trial *const *trials, guint count) {
    g_autoptr(GPtrArray) rewritten = g_ptr_array_new();
    g_autoptr(GPtrArray) variants = g_ptr_array_new();
    g_ptr_array_add(rewritten, trials[0]->rewritten);
    for (guint t = 0; t < count; t++)
        g_ptr_array_add(variants, trials[t]->variant);
    Request request = lab->request;
    request.subjects = trials[0]->rewritten ? rewritten : request.subjects;
    request.variants = variants;
    g_autoptr(json_t) document = audit_run(&request, lab->backend, lab->reporter, &lab->failure);
    for (guint t = 0; t < count; t++) {
        if (!reject_if_faulted(lab, trials[t]->evidence, trials[t]->variant))
            continue;
        g_autofree Trial **others = g_new(Trial *, count);
        for (guint o = 0; o < count - 1; o++)
            others[o] = trials[o + (o >= t)];
        if (count > 1)
            audit_together(lab, others, count - 1);
        return;
    }
    for (guint t = 0; document && t < count; t++) {
        Evidence *evidence = trials[t]->evidence;
        lab->audits++;
        json_decref(evidence->results);
        evidence->results = json_array();
        evidence->outcome = OUTCOME_PASSES;
        JSON_FOR_EACH (result, document, "results")
            if (text_is(result, "variant", trials[t]->variant->name))
                take_result(lab, evidence, result);
    }
}

void lab_audit(Lab *lab, Trial *const *trials) {
    lab_compile(lab, trials);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) distinct = g_ptr_array_new();
    for (; *trials && !lab->failure; trials++)
        if (g_hash_table_add(seen, (*trials)->evidence))
            g_ptr_array_add(distinct, *trials);
    for (guint t = 0; t < distinct->len && !lab->failure; t += MAX_BUILDS)
        audit_together(lab, (Trial **)&distinct->pdata[t], MIN(MAX_BUILDS, distinct->len - t));
}

void lab_decide(Lab *lab, Trial *const *trials) {
    lab_compile(lab, trials);
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    for (; *trials; trials++) {
        if (!lab_screen(lab, *trials) || (*trials)->evidence->outcome != OUTCOME_OPEN)
            continue;
        if ((*trials)->rewritten)
            lab_audit(lab, (Trial *[]){*trials, NULL});
        else
            g_ptr_array_add(open, *trials);
    }
    g_ptr_array_add(open, NULL);
    lab_audit(lab, (Trial **)open->pdata);
}

bool lab_passes(Lab *lab, Trial *trial) {
    lab_decide(lab, (Trial *[]){trial, NULL});
    return lab_screen(lab, trial) && trial->evidence->outcome == OUTCOME_PASSES;
}

const Evidence *lab_audited(Lab *lab) {
    const Parts builds[] = {parts_of(lab->accused), PARTS_PRECISE, 0};
    for (size_t b = 0; b < G_N_ELEMENTS(builds); b++) {
        const Evidence *evidence = lab_build(lab, builds[b])->evidence;
        if (evidence && evidence->results)
            return evidence;
    }
    return NULL;
}

static void reopen(void *key G_GNUC_UNUSED, void *evidence, void *context G_GNUC_UNUSED) {
    if (!((Evidence *)evidence)->faults)
        ((Evidence *)evidence)->outcome = OUTCOME_OPEN;
}

void lab_set_limits(Lab *lab, Limits limits) {
    lab->request.limits = limits;
    g_hash_table_foreach(lab->evidence, reopen, NULL);
}
