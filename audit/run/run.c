// Runs a program in each variant, and sets down the rows of the result.
#include "run/run.h"

#include "launch/names.h"

typedef struct {
    RunSession *session;
    const Execution *replays; // or NULL
    RunResult *result;
    double untouched_share; // of the time in kernels
} ProgramAudit;

// A GPU's bits need no caveat, so there what may be amiss is a note.
static void add_caveats(const ProgramAudit *audit, const char **caveats) {
    RunResult *result = audit->result;
    FOR_EACH (caveat, caveats)
        list_add_once(audit->session->program->gpu ? &result->environment->notes : &result->caveats,
                      with_short_paths(caveat));
}

static const KernelTrace *kernel_in(const Execution *execution, const KernelTrace *kernel) {
    return execution ? FIND(other, execution->trace->kernels, text_equal(other->key, kernel->key))
                     : NULL;
}

static const VariantTrace *replays_of(const ProgramAudit *audit, const KernelTrace *kernel,
                                      const ProgramBuild *build) {
    const KernelTrace *replayed = kernel_in(audit->replays, kernel);
    return replayed ? FIND(trace, replayed->variants, text_equal(trace->variant, build->name))
                    : NULL;
}

// A replay that was still running at the timeout, long after precise would have ended.
static bool hung_in_replay(const ProgramAudit *audit, const KernelTrace *kernel,
                           const ProgramBuild *build) {
    const Execution *run = audit->replays;
    return run && !run->end.exit.is_known && run->last.phase == PHASE_REPLAY &&
           audit->session->builds[run->last.variant] == build &&
           g_str_has_prefix(kernel->name, run->last.kernel) &&
           run->stuck_seconds > 3 * audit->session->precise->end.seconds;
}

static KernelRow *kernel_row(const ProgramAudit *audit, const KernelTrace *kernel,
                             const ProgramBuild *build) {
    const char *reason = audit->result->reason;
    KernelRow *row =
        RECORD(KernelRow, kernel->name, build->name, kernel->work.launches, .share = NAN,
               .comparison = comparison_new(
                   RUN_UNKNOWN, reason ? reason : "the program did not launch it when run again"));
    const VariantTrace *replays = replays_of(audit, kernel, build);
    if (replays) {
        const KernelTrace *replayed = kernel_in(audit->replays, kernel);
        row->compared = replayed->compared;
        row->first_launch = replays->first_launch;
        row->comparison = comparison_of(&replays->difference, replayed->noise.difference);
        row->comparison.reason = replays->stop ? with_short_paths(replays->stop->text) : NULL;
        if (!replays->work.launches)
            row->comparison.difference = NAN;
        FOR_EACH (sighting, replays->blame)
            APPEND(row->comparison.blame, guilty_site(sighting, build->variant));
    }
    const Stop *stop = audit->session->precise->trace->stop;
    bool hung = hung_in_replay(audit, kernel, build);
    if (hung ||
        (stop && text_equal(stop->kernel, kernel->name) && row->comparison.verdict < RUN_UNKNOWN)) {
        row->comparison.verdict = hung ? RUN_BREAKS : RUN_UNKNOWN;
        row->comparison.reason =
            hung ? "a launch had not ended at the timeout" : with_short_paths(stop->text);
    }
    return row;
}

static void add_blame(RunComparison *comparison, RunSite *site) {
    if (!FIND(known, comparison->blame, run_sites_equal(known, site)))
        APPEND(comparison->blame, site);
}

// `whole` is the variant's own run, or NULL. `late` is the blame that only it has shown.
static void add_kernels(ProgramAudit *audit, const ProgramBuild *build, const Execution *whole,
                        SiteSighting **late, ProgramRow *program) {
    KernelTrace **kernels = audit->session->precise->trace->kernels;
    bool is_measured = audit->session->program->gpu != NULL;
    KernelGain **gains = NULL;
    FOR_EACH (kernel, kernels) {
        KernelGain gain = kernel_gain(is_measured, kernel, replays_of(audit, kernel, build),
                                      kernel_in(whole, kernel));
        APPEND(gains, record_copy(&gain, sizeof gain));
    }
    KernelGain total = gain_of_all(is_measured, gains);
    double untouched = 0;
    FOR_EACH (kernel, kernels) {
        const KernelTrace *own = kernel_in(whole, kernel);
        const KernelGain *gain = gains[kernel_index];
        untouched += kernel_has_source(audit->session, kernel) ? 0 : gain->seconds;
        if (!kernel_has_source(audit->session, kernel) ||
            !kernel_is_chosen(kernel->name, audit->session->request->kernel_globs))
            continue;
        KernelRow *row = APPEND(audit->result->kernels, kernel_row(audit, kernel, build));
        row->share = figure_as_saved(gain->seconds / total.seconds);
        comparison_set_gain(&row->comparison, is_measured, gain);
        FOR_EACH (site, row->comparison.blame)
            if (program->comparison.verdict >= RUN_DIFFERS && whole)
                add_blame(&program->comparison, site);
        FOR_EACH (sighting, late)
            if (own && math_sites_have(own->sites, sighting->site))
                add_blame(&row->comparison, guilty_site(sighting, build->variant));
    }
    FOR_EACH (sighting, late)
        add_blame(&program->comparison, guilty_site(sighting, build->variant));
    audit->untouched_share = untouched / total.seconds;
    if (whole)
        comparison_set_gain(&program->comparison, is_measured, &total);
}

// `execution` is NULL for a variant that did not run.
static ProgramRow *add_program(ProgramAudit *audit, const ProgramBuild *build,
                               const Execution *execution) {
    ProgramRow *row = RECORD(ProgramRow, build->name, .kernel_seconds = NAN,
                             .comparison = comparison_new(RUN_NOT_COMPARED, NULL),
                             .speedup_at_this_size = NAN, .no_fma_difference = NAN);
    if (execution) {
        row->exit = execution->end.exit;
        row->stdout_sha256 = execution->end.stdout_sha256;
        row->copies_sha256 = execution->trace->copies_sha256;
        row->kernel_seconds = figure_as_saved(execution->kernel_seconds);
        add_caveats(audit, execution->trace->caveats);
    }
    return APPEND(audit->result->programs, row);
}

// Precise is only one way of rounding. Where another is as far from it, the flag is not the cause.
static bool measure_conditioning(ProgramAudit *audit, ProgramRow *row, GError **error) {
    enum { SAME_ORDER = 10 };
    RunSession *session = audit->session;
    Variant *variant = variant_named("no-fma", NULL);
    ProgramBuild **builds = NULL;
    APPEND(builds, RECORD(ProgramBuild, "no-fma", .variant = variant));
    const Execution *unfused = user_program_compile(session->program, builds, error)
                                   ? run_build(session, builds[0], NULL, NULL, error)
                                   : NULL;
    RunComparison comparison;
    if (!unfused || !executions_compare(session->precise, unfused, session->again,
                                        &session->request->limits.tolerance, &comparison, error))
        return false;
    execution_drop_copies(unfused);
    row->no_fma_difference = comparison.difference;
    row->is_ill_conditioned =
        comparison.verdict == RUN_DIFFERS &&
        SAME_ORDER * comparison.difference >= row->comparison.difference &&
        SAME_ORDER * comparison.integers_changed >= row->comparison.integers_changed;
    return true;
}

// What shows only end to end may start in a launch that the default did not choose.
static bool compare_remaining_launches(ProgramAudit *audit, const ProgramBuild *build,
                                       RunVerdict verdict, bool has_late_blame, GError **error) {
    bool has_more = false;
    FOR_EACH (kernel, audit->replays->trace->kernels) {
        const VariantTrace *replays = replays_of(audit, kernel, build);
        if (replays && replays->difference.verdict >= verdict && !has_late_blame)
            return true;
        has_more |= replays && kernel->compared < kernel->work.launches;
    }
    if (!has_more || audit->session->request->launches != LAUNCHES_DEFAULT)
        return true;
    const Execution *all = run_every_launch(audit->session, error);
    if (all && !execution_failure_beside(all, audit->session->precise))
        audit->replays = all;
    return all != NULL;
}

static bool explain_difference(ProgramAudit *audit, ProgramBuild *build, const Execution *whole,
                               ProgramRow *row, SiteSighting ***late, GError **error) {
    if (row->comparison.verdict == RUN_DIFFERS && variant_mode(build->variant).fma &&
        !measure_conditioning(audit, row, error))
        return false;
    if (row->is_ill_conditioned)
        return true;
    MathSite **known = NULL;
    FOR_EACH (kernel, audit->session->precise->trace->kernels) {
        const VariantTrace *replays = replays_of(audit, kernel, build);
        FOR_EACH (site, replays ? replays->cure : NULL)
            if (!math_sites_have(known, site))
                APPEND(known, site);
    }
    const char *note = NULL;
    bool is_done = blame_end_to_end(audit->session, build, whole, known, late, &note, error);
    list_add_once(&audit->result->environment->notes, note);
    return is_done &&
           compare_remaining_launches(audit, build, row->comparison.verdict, *late != NULL, error);
}

// Why the first run leaves nothing, or not all, to compare; or NULL.
static const char *fault_of_first(const RunSession *session) {
    const Execution *first = session->precise;
    const Stop *stop = first->trace->stop;
    const char *failure = execution_failure(first);
    if (stop && stop->kind == STOP_UNSUPPORTED)
        return failure;
    if (stop ? stop->kind == STOP_TIMEOUT : failure && !first->end.exit.is_known)
        return text_format("%s. If it never ends under %s, the fault is its own; or else raise "
                           "--timeout, or give a smaller input",
                           failure, session->builds[0]->name);
    if (failure && list_length(session->builds) > 1)
        return text_format("it fails under precise too, so the fault is its own: %s", failure);
    if (!failure && !first->trace->processes && session->program->gpu)
        return "the program launches no kernel, or it does so in a process that loses "
               "CUDA_INJECTION64_PATH, as under sudo or in a container: run mathaudit there";
    if (failure || !first->launches)
        return failure ? failure : "the program launches no kernel";
    return list_length(session->builds) < 2 ||
                   FIND(kernel, first->trace->kernels, kernel_has_source(session, kernel))
               ? NULL
               : "no kernel that ran comes from the sources that were given: check that they are "
                 "this program's, and build it again";
}

static bool may_print(const RunSession *session, const KernelTrace *kernel) {
    g_autofree char *ptx = NULL;
    return !kernel_is_foreign(kernel) &&
           g_file_get_contents(session->builds[0]->images[module_of_kernel(kernel)]->ptx, &ptx,
                               NULL, NULL) &&
           strstr(ptx, "vprintf");
}

// Other output proves nothing, as benchmarks print their times. But a GPU's printf may be unseen.
static void doubt_if_blind(ProgramAudit *audit, const Execution *whole, RunComparison *comparison) {
    const RunSession *session = audit->session;
    if (!comparison->is_blind || comparison->reason)
        return;
    if (session->program->gpu &&
        !text_equal(whole->end.stdout_sha256, session->precise->end.stdout_sha256) &&
        FIND(kernel, whole->trace->kernels, may_print(session, kernel)))
        *comparison =
            comparison_new(RUN_UNKNOWN, "its output changes, and it gets results only "
                                        "through printf in a kernel: copy them to the host");
    else
        list_add_once(
            &audit->result->environment->notes,
            "the host gets nothing back from the device, so only single launches were compared");
}

static bool audit_variant(ProgramAudit *audit, ProgramBuild *build, GError **error) {
    RunSession *session = audit->session;
    if (fault_of_first(session)) {
        ProgramRow *row = add_program(audit, build, NULL);
        row->comparison = comparison_new(RUN_UNKNOWN, audit->result->reason);
        add_kernels(audit, build, NULL, NULL, row);
        return true;
    }
    const Execution *whole = session->latest = run_build(session, build, NULL, NULL, error);
    ProgramRow *row = whole ? add_program(audit, build, whole) : NULL;
    SiteSighting **late = NULL;
    if (!row || !run_judge(session, whole, &row->comparison, error) ||
        (row->comparison.verdict >= RUN_DIFFERS && !session->is_trial &&
         !explain_difference(audit, build, whole, row, &late, error)))
        return false;
    execution_drop_copies(whole);
    doubt_if_blind(audit, whole, &row->comparison);
    if (row->comparison.skips_waits)
        list_add_once(&audit->result->environment->notes,
                      "what managed and mapped memory holds at a wait depends on the order of the "
                      "host's threads, so end to end it was "
                      "compared only as it was freed, or at exit");
    add_kernels(audit, build, whole, late, row);
    if (execution_failure_beside(whole, session->precise))
        return true;
    if (!session->program->gpu)
        row->speedup_at_this_size =
            figure_as_saved(seconds_at_this_size(session->precise) / seconds_at_this_size(whole));
    return find_unreached(session, build, whole, row, error);
}

static bool check_globs(const RunSession *session, GError **error) {
    KernelTrace **kernels = session->precise->trace->kernels;
    FOR_EACH (glob, session->request->kernel_globs) {
        if (FIND(kernel, kernels, kernel_is_chosen(kernel->name, (const char *[]){glob, NULL})))
            continue;
        g_autoptr(GString) names = g_string_new(NULL);
        FOR_EACH (kernel, kernels)
            g_string_append_printf(names, "\n  %s", kernel->name);
        return fail_input(error, "--kernel '%s' matches none of the kernels that ran:%s", glob,
                          names->str);
    }
    return true;
}

// What was launched before a call that is not modelled can still be compared.
static bool compare_launches(ProgramAudit *audit, GError **error) {
    RunSession *session = audit->session;
    RunResult *result = audit->result;
    const Stop *stop = session->precise->trace->stop;
    if (list_length(session->builds) < 2 || !session->precise->launches ||
        (result->reason && !(stop && stop->kind == STOP_UNSUPPORTED)))
        return true;
    if ((!result->reason && !check_globs(session, error)) ||
        !(audit->replays = run_launches(session, error)))
        return false;
    add_caveats(audit, audit->replays->trace->caveats);
    result->reason = fault_of_first(session); // a race has it run anew
    const char *failure = execution_failure_beside(audit->replays, session->precise);
    if (failure && !result->reason)
        result->reason = text_format("not every launch was compared, since %s%s", failure,
                                     audit->replays->end.exit.is_known ? "" : ": raise --timeout");
    return true;
}

static int by_falling_seconds(const void *left, const void *right) {
    double a = ((const KernelTrace *)left)->work.seconds;
    double b = ((const KernelTrace *)right)->work.seconds;
    return (a < b) - (a > b);
}

// A framework launches hundreds, with names of a thousand characters.
static void note_untouched(ProgramAudit *audit) {
    enum { MOST_NAMED = 3, WIDTH = 60 };
    KernelTrace **kernels = NULL;
    FOR_EACH (kernel, audit->session->precise->trace->kernels)
        if (!kernel_has_source(audit->session, kernel))
            APPEND(kernels, kernel);
    if (!kernels)
        return;
    list_sort(kernels, by_falling_seconds);
    const char **names = NULL;
    FOR_EACH (kernel, kernels)
        if (kernel_index < MOST_NAMED)
            APPEND(names, text_valid(text_format("%.*s%s", WIDTH, kernel->name,
                                                 strlen(kernel->name) > WIDTH ? "..." : "")));
    if (list_length(kernels) > MOST_NAMED)
        APPEND(names, text_format("and %zu more", list_length(kernels) - MOST_NAMED));
    APPEND(audit->result->environment->notes,
           text_format(
               "kernels with no source%s ran as they were built and are not audited: %s",
               isnan(audit->untouched_share)
                   ? ""
                   : text_format(", which take %.0f%% of the time,", 100 * audit->untouched_share),
               text_join("; ", names)));
}

static void note_guesses(RunResult *result) {
    const char **names = NULL;
    FOR_EACH (row, result->kernels)
        if (row->comparison.verdict == RUN_CLOSE && row->comparison.rests_on_guess)
            list_add_once(&names, row->name);
    FOR_EACH (row, result->programs)
        if (row->comparison.verdict == RUN_CLOSE && row->comparison.rests_on_guess)
            list_add_once(&names, "the whole program");
    if (names)
        APPEND(result->environment->notes,
               text_format(
                   "\"close\" rests on a guess for %s: values that were only selected or "
                   "moved have no type, and were read as floats. If they are integers, it differs",
                   text_join("; ", names)));
}

// A kernel's own noise has its caveat already.
static void note_host_noise(const ProgramAudit *audit) {
    const RunSession *session = audit->session;
    if (!session->program->gpu && session->again &&
        !text_equal(session->again->trace->copies_sha256, session->precise->trace->copies_sha256) &&
        !FIND(row, audit->result->kernels, row->comparison.noise > 0))
        list_add_once(&audit->result->caveats,
                      "two runs of precise gave the host different bytes: it may seed from the "
                      "clock, or read memory that it never set");
}

// A kernel with neither source nor PTX has no trace.
static void add_stranger(ProgramAudit *audit, const ProgramBuild *build) {
    const Trace *trace = audit->session->precise->trace;
    const Stop *stop = trace->stop;
    if (stop && stop->kernel &&
        !FIND(kernel, trace->kernels, text_equal(kernel->name, stop->kernel)))
        APPEND(audit->result->kernels,
               RECORD(KernelRow, stop->kernel, build->name, 1, .share = NAN,
                      .comparison = comparison_new(RUN_UNKNOWN, stop->text)));
}

RunResult *run_compare(RunSession *session, GError **error) {
    const RunRequest *request = session->request;
    const UserProgram *program = session->program;
    ProgramAudit audit = {.session = session, .untouched_share = NAN};
    RunResult *result = audit.result =
        RECORD(RunResult, run_environment(program->gpu), request->subject,
               .reason = fault_of_first(session), .limits = request->limits);
    add_caveats(&audit, program->caveats);
    if (!compare_launches(&audit, error))
        return NULL;
    add_program(&audit, session->builds[0], session->precise);
    for (ProgramBuild **build = session->builds + 1; *build; build++) {
        if (!audit_variant(&audit, *build, error))
            return NULL;
        add_stranger(&audit, *build);
    }
    note_untouched(&audit);
    note_guesses(result);
    note_host_noise(&audit);
    run_note_sources(result, program);
    run_conclude(result);
    return result;
}

static RunSite **all_blamed(const RunResult *result) {
    RunSite **sites = NULL;
    FOR_EACH (row, result->kernels)
        FOR_EACH (site, row->comparison.blame)
            APPEND(sites, site);
    FOR_EACH (row, result->programs)
        FOR_EACH (site, row->comparison.blame)
            APPEND(sites, site);
    return sites;
}

RunResult *run_audit(const RunRequest *request, GError **error) {
    g_autoptr(UserProgram) program = user_program_open(&request->program, error);
    RunSession session = {request, .program = program};
    RunResult *result = program && run_begin(&session, error) ? run_compare(&session, error) : NULL;
    RunSite **blamed = result ? all_blamed(result) : NULL;
    bool is_in_doubt = false;
    if (blamed && !run_correct_lines(&session, blamed, &is_in_doubt, error))
        return NULL;
    result = is_in_doubt ? run_compare(&session, error) : result;
    FOR_EACH (doubt, result ? session.doubts_of_lines : NULL)
        list_add_once(&result->environment->notes, doubt);
    return result;
}
