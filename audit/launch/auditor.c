// Chooses the launches to compare, and keeps the trace of the variant that drives.
#include "launch/names.h"
#include "launch/replay.h"

bool auditor_open(LaunchAuditor *auditor, const RunJob *job, LaunchMachine *machine,
                  GError **error) {
    *auditor = (LaunchAuditor){.job = job, .machine = machine, .units = units_of_job(job, machine)};
    if (job->earlier && !(auditor->earlier = trace_read(job->earlier, error)))
        return false;
    // A variant's data drift from precise's, so any kernel's longest block is allowed for.
    if (auditor->earlier && job->driving > 0)
        FOR_EACH (kernel, auditor->earlier->kernels)
            auditor->max_steps = MAX(auditor->max_steps, steps_allowed(kernel->longest));
    return trace_open(&auditor->writer, job->folder, error);
}

static bool drives_as_built(const RunJob *job) {
    return job->driving > 0 && !list_length(job->precise_sites) && !list_length(job->probed_sites);
}

void auditor_meet(LaunchAuditor *auditor, AuditedKernel *kernel) {
    if (kernel->trace)
        return;
    const char *key = text_format("%d:%s", kernel->unit->number, kernel->key);
    Trace *trace = &auditor->writer.trace;
    kernel->trace = FIND(known, trace->kernels, text_equal(known->key, key));
    if (!kernel->trace)
        kernel->trace =
            APPEND(trace->kernels, RECORD(KernelTrace, .name = kernel->name, .key = key));
    const KernelTrace *earlier =
        auditor->earlier && auditor->earlier->processes == 1
            ? FIND(known, auditor->earlier->kernels, text_equal(known->key, key))
            : NULL;
    kernel->expected = earlier ? earlier->work.launches : 0;
    kernel->is_chosen =
        auditor->job->compares && kernel_is_chosen(kernel->name, auditor->job->kernel_globs);
    if (auditor->job->arch && drives_as_built(auditor->job))
        note_sites_run(kernel, auditor->job->driving, NULL);
}

static const Stop *stopped(LaunchAuditor *auditor, const AuditedKernel *kernel,
                           const LaunchResult *result) {
    Stop *kept = stop_kept(result, kernel);
    Trace *trace = &auditor->writer.trace;
    trace->stop = trace->stop && kept->kind == STOP_FAULT ? trace->stop : kept;
    return kept;
}

const Stop *auditor_launch(LaunchAuditor *auditor, AuditedKernel *kernel) {
    const RunJob *job = auditor->job;
    LaunchMachine *machine = auditor->machine;
    Heartbeat *heartbeat = auditor->writer.heartbeat;
    bool is_new = !kernel->trace;
    auditor_meet(auditor, kernel);
    g_autoptr(GError) error = NULL;
    LaunchAttempt attempt = {.kernel = unit_name(kernel->unit, job->driving, kernel->key, &error),
                             .reordered = job->reorders,
                             .counts = true,
                             .max_steps = auditor->max_steps};
    if (!attempt.kernel || !(attempt.module = unit_module(kernel->unit, job->driving, &error)))
        return stopped(auditor, kernel, NOT_RUN(error->message));

    g_strlcpy(heartbeat->kernel, kernel->name, sizeof heartbeat->kernel);
    heartbeat->launches++;
    heartbeat->variant = job->driving;
    heartbeat->phase = PHASE_LAUNCH;
    int wanted = kernel->is_costly && job->launches == LAUNCHES_DEFAULT ? 2 : job->launches;
    bool compares = kernel->is_chosen &&
                    launch_is_chosen(kernel->trace->work.launches + 1, wanted, kernel->expected);
    g_autoptr(GError) refusal = NULL;
    bool is_saved = compares && machine->save(machine, &refusal);
    LaunchResult result = machine->launch(machine, &attempt);
    g_autoptr(GArray) counts = result.counts;
    workload_add_result(&kernel->trace->work, &result);
    kernel->trace->longest = MAX(kernel->trace->longest, result.longest);
    if (counts && drives_as_built(job))
        note_sites_run(kernel, job->driving, counts);
    if (result.order_matters) {
        g_autofree char *caveat = g_strdup_printf(
            "%s has atomics whose results depend on their order, and a GPU takes another",
            kernel->name);
        trace_add_caveat(&auditor->writer.trace, caveat);
    }
    const Stop *stop = result.stop ? stopped(auditor, kernel, &result) : NULL;
    if (!stop && is_saved && machine->keep(machine, &refusal))
        is_new |= replay_launch(auditor, kernel, &result);
    else if (!stop && compares)
        is_new |= replay_refuse(auditor, kernel, refusal->message);
    if (compares)
        machine->resume(machine);
    heartbeat->phase = PHASE_HOST;
    if (!trace_save(&auditor->writer, is_new || stop, &error))
        return stopped(auditor, kernel, NOT_RUN(error->message));
    return stop;
}

bool auditor_finish(LaunchAuditor *auditor, GError **error) {
    const RunJob *job = auditor->job;
    Trace *trace = &auditor->writer.trace;
    trace->sightings = NULL;
    FOR_EACH (unit, auditor->units) {
        const UnitImage *image = &unit->images[job->driving];
        if (!image->module || !list_length(job->probed_sites))
            continue;
        const void *table =
            auditor->machine->read_variable(auditor->machine, image->module, PROBE_TABLE);
        SiteSighting **sightings =
            table ? mixer_sightings(image->mixer, job->probed_sites, table) : NULL;
        FOR_EACH (sighting, sightings)
            APPEND(trace->sightings, sighting);
    }
    return trace_save(&auditor->writer, true, error);
}
