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
    return session->program->modules[module_of_kernel(kernel)]->sources != NULL;
}

static bool lacks_source(const Execution *execution) {
    const Stop *stop = execution->trace->stop;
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
                                lacks_source(session->precise), &has_changed, error))
            return false;
    }
    return check_fresh(session, error);
}

const Execution *run_build(const RunSession *session, ProgramBuild *build, MathSite **precise,
                           MathSite **probed, GError **error) {
    enum { PROBE_SLOWDOWN = 10 };
    ExecutionRequest run =
        request_for(session, precise || probed ? "finding the guilty lines"
                                               : text_format("running %s", build->name));
    APPEND(run.builds, build);
    run.job.driving = 1;
    run.job.precise_sites = precise;
    run.job.probed_sites = probed;
    run.job.logs_copies = !probed;
    if (probed && isnan(session->request->timeout))
        run.timeout += PROBE_SLOWDOWN * session->precise->kernel_seconds;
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
    // The host follows precise, and the emulator itself ends a replay that goes on and on.
    if (isnan(session->request->timeout))
        run.timeout = INFINITY;
    const Execution *replays = execute(session->program, &run, error);
    if (!replays || run.job.threads == 1 ||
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
    if (session->again)
        execution_drop_copies(session->again);
    ExecutionRequest run = request_for(session, "running precise again, for its noise");
    run.job.reorders = true;
    return (session->again = execute(session->program, &run, error)) &&
           executions_compare(session->precise, other, session->again, tolerance, comparison,
                              error);
}
