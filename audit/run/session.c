// The runs of one audit: how each is set up, how long it may take, and when noise is measured.
#include "run/run.h"

#include <string.h>

static ExecutionRequest request_for(const RunSession *session, const char *title) {
    // A host loop that waits for convergence may never end in another build.
    enum { SLOWDOWN = 10, SPARE_SECONDS = 10 };
    const RunRequest *request = session->request;
    ExecutionRequest run = {.job = {.threads = session->is_serial ? 1 : request->threads,
                                    .logs_copies = list_length(session->builds) > 1,
                                    .tolerance = request->limits.tolerance},
                            .earlier = session->precise,
                            .timeout = request->timeout,
                            .title = title,
                            .progress = request->progress};
    if (isnan(run.timeout))
        run.timeout =
            session->precise ? SLOWDOWN * session->precise->end.seconds + SPARE_SECONDS : INFINITY;
    APPEND(run.builds, session->builds[0]);
    return run;
}

// The sources that are known to be in the program, or once it has run, those whose kernels ran.
static bool check_fresh(const RunSession *session, GError **error) {
    const UserProgram *program = session->program;
    FOR_EACH (module, program->modules) {
        bool has_run = session->precise && FIND(kernel, session->precise->trace->kernels,
                                                module_of_kernel(kernel) == module_index);
        FOR_EACH (source, module->sources)
            if ((has_run || source->binary) && !user_program_check_fresh(program, source, error))
                return false;
    }
    return true;
}

bool kernel_has_source(const RunSession *session, const KernelTrace *kernel) {
    return !kernel_is_foreign(kernel) &&
           session->program->modules[module_of_kernel(kernel)]->sources != NULL;
}

// A GPU runs any kernel. Those of a vendor's library are no reason to compile more units.
static bool lacks_source(const RunSession *session) {
    const Trace *trace = session->precise->trace;
    BinaryFile **binaries = NULL;
    FOR_EACH (path,
              FIND(kernel, trace->kernels, kernel_is_foreign(kernel)) ? trace->binaries : NULL)
        binaries_add(&binaries, path);
    FOR_EACH (kernel, trace->kernels)
        if (kernel_is_foreign(kernel) &&
            FIND(binary, binaries, binary_has_kernel(binary, kernel->key + strlen("-:"))))
            return true;
    const Stop *stop = trace->stop;
    return stop && stop->kind == STOP_UNSUPPORTED && strstr(stop->text, "none of the sources");
}

bool run_begin(RunSession *session, GError **error) {
    FOR_EACH (variant, session->request->variants)
        APPEND(session->builds, RECORD(ProgramBuild, text_keep(variant->name), .variant = variant));
    ExecutionRequest first =
        request_for(session, text_format("running %s", session->builds[0]->name));
    for (bool has_changed = true; has_changed;) {
        session->precise = NULL;
        if (!user_program_compile(session->program, session->builds, error) ||
            !check_fresh(session, error) ||
            !(session->precise = execute(session->program, &first, error)) ||
            !user_program_learn(session->program, session->precise->trace->binaries,
                                lacks_source(session), &has_changed, error))
            return false;
    }
    return check_fresh(session, error);
}

const Execution *run_build(const RunSession *session, ProgramBuild *build, MathSite **precise,
                           MathSite **probed, GError **error) {
    double probe_slowdown = session->program->gpu ? 1000 : 10;
    ExecutionRequest run =
        request_for(session, precise || probed ? "finding the guilty lines"
                                               : text_format("running %s", build->name));
    APPEND(run.builds, build);
    run.job.driving = 1;
    run.job.precise_sites = precise;
    run.job.probed_sites = probed;
    run.job.logs_copies = !probed;
    if (probed && isnan(session->request->timeout))
        run.timeout += probe_slowdown * session->precise->kernel_seconds;
    return execute(session->program, &run, error);
}

static ExecutionRequest request_for_replays(const RunSession *session, int launches) {
    ExecutionRequest run = request_for(session, "comparing launches");
    run.builds = session->builds;
    run.job.logs_copies = false;
    run.job.compares = true;
    run.job.launches = launches;
    run.job.kernel_globs = session->request->kernel_globs;
    return run;
}

const Execution *run_launches(RunSession *session, GError **error) {
    ExecutionRequest run = request_for_replays(session, session->request->launches);
    // The host follows precise, and the back end itself ends a replay that goes on and on. On a GPU
    // that may fail, and a replay may have to wait for those of other audits.
    enum { SLOWDOWN = 100, SPARE_SECONDS = 120 };
    const RunGpu *gpu = session->program->gpu;
    if (isnan(session->request->timeout)) {
        run.timeout = INFINITY;
        run.patience = gpu ? SLOWDOWN * session->precise->end.seconds + SPARE_SECONDS : 0;
    }
    const Execution *replays = session->replays = execute(session->program, &run, error);
    if (!replays || gpu || run.job.threads == 1 ||
        !FIND(kernel, replays->trace->kernels,
              kernel->has_race && kernel->work.blocks > kernel->work.launches))
        return replays;
    session->is_serial = true;
    execution_drop_copies(session->precise);
    session->precise = NULL;
    run = request_for(session, "running precise on one thread, as it has a race");
    session->precise = execute(session->program, &run, error);
    return session->precise ? run_launches(session, error) : NULL;
}

const Execution *run_every_launch(const RunSession *session, GError **error) {
    ExecutionRequest run = request_for_replays(session, LAUNCHES_ALL);
    return execute(session->program, &run, error);
}

// The second run of precise comes after the one that differed, so that a seed from the clock has
// changed for it too.
bool run_judge(RunSession *session, const Execution *other, RunComparison *comparison,
               GError **error) {
    const Tolerance *tolerance = &session->request->limits.tolerance;
    if (!executions_compare(session->precise, other, session->again, tolerance, comparison, error))
        return false;
    // One that came earlier and saw no noise proves nothing: the clock may have ticked since.
    if (comparison->verdict < RUN_DIFFERS)
        return true;
    // With host threads, or on a GPU if a kernel has noise, each run is only one draw of it.
    enum { MOST_DRAWS = 4 };
    bool has_noise = session->replays &&
                     FIND(kernel, session->replays->trace->kernels, kernel->noise.changed > 0);
    bool is_threaded = comparison->is_threaded;
    ExecutionRequest run = request_for(session, "running precise again, for its noise");
    run.job.reorders = true;
    for (int draw = 0;
         draw < (is_threaded || (session->program->gpu && has_noise) ? MOST_DRAWS : 1); draw++) {
        const Execution *again = execute(session->program, &run, error);
        RunComparison found;
        if (!again || !executions_compare(session->precise, other, again, tolerance, &found, error))
            return false;
        bool is_noisier = !draw || found.verdict < RUN_DIFFERS || found.noise > comparison->noise;
        if (session->again)
            execution_drop_copies(is_noisier ? session->again : again);
        if (is_noisier) {
            session->again = again;
            *comparison = found;
        }
        has_noise |= found.noise > 0;
        if (comparison->verdict < RUN_DIFFERS || execution_failure(other))
            break;
    }
    return true;
}
