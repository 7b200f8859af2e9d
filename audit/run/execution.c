// Hands a job to the program, follows its heartbeat, and reads what it left.
#include "run/execution.h"

#include "compile/toolkit.h"
#include "core/number.h"
#include "core/strings.h"
#include "launch/copies.h"

#include <glib/gstdio.h>
#include <stdlib.h>

enum { FIRST_WORD_SECONDS = 10, LONG_SECONDS = 20, GRACE_SECONDS = 1 };

typedef struct {
    const ExecutionRequest *request;
    Execution *execution;
    ProcessRequest *process;
    double moved; // when it last went on to another launch or variant
    bool has_warned;
} RunWatch;

// Nothing is known of a first run but its pace.
static void warn_if_long(RunWatch *watch, double seconds) {
    const Heartbeat *now = &watch->execution->last;
    double launch = (seconds - watch->moved) / now->share_done;
    bool launch_is_long = now->phase == PHASE_LAUNCH && now->share_done > 0 &&
                          seconds - watch->moved > 2 && launch > LONG_SECONDS;
    if (watch->has_warned || !watch->request->progress.tell || watch->request->earlier ||
        !(launch_is_long || seconds > FIRST_WORD_SECONDS))
        return;
    watch->has_warned = true;
    watch->request->progress.tell(
        watch->request->progress.context,
        text_format(
            "this will take long: %s%s. A smaller input gives the answer sooner",
            launch_is_long ? text_format("one launch of %.100s needs about %.0f s on the emulator",
                                         now->kernel, launch)
                           : text_format("the first run has taken %.0f s so far", seconds),
            watch->request->job.logs_copies ? ", and the program runs 3 times or more" : ""));
}

static bool watch_run(double seconds, void *context) {
    RunWatch *watch = context;
    const ExecutionRequest *request = watch->request;
    Heartbeat *now = &watch->execution->last;
    Heartbeat before = *now;
    heartbeat_read(watch->execution->folder, now);
    if (now->launches != before.launches || now->phase != before.phase ||
        now->variant != before.variant)
        watch->moved = seconds;
    double done = (double)now->launches - (now->phase == PHASE_HOST ? 0 : 1 - now->share_done);
    double all = (double)(request->earlier ? request->earlier->launches : now->launches);
    if (request->progress.show)
        request->progress.show(request->progress.context, all > 0 ? done / all : 0, request->title);
    warn_if_long(watch, seconds);
    if (request->patience > 0 && now->phase >= PHASE_REPLAY &&
        seconds - watch->moved > request->patience * (now->phase == PHASE_BLAME ? 10 : 1))
        watch->process->timeout = 0;
    return watch->moved == seconds || now->phase != PHASE_HOST;
}

static RunJob job_of(UserProgram *program, const ExecutionRequest *request) {
    RunJob job = request->job;
    job.folder = user_program_new_path(program, "");
    job.toolkit = toolkit_include_dir();
    job.units_in_link_order = !program->is_prebuilt;
    if (program->gpu) {
        job.arch = program->gpu->device.arch;
        job.cupti = program->gpu->cupti;
        job.ptxas = text_take(toolkit_find(TEXTS("bin/ptxas")));
        job.cache = text_format("%s/cache", program->folder);
        g_mkdir(job.cache, 0700);
    }
    job.earlier = request->earlier ? request->earlier->folder : NULL;
    FOR_EACH (build, request->builds)
        APPEND(job.variants, build->name);
    FOR_EACH (module, program->modules) {
        const Unit *first = module->sources ? module->sources[0]->build->unit : NULL;
        JobUnit *unit = APPEND(job.units, RECORD(JobUnit, first ? first->file : module->binary,
                                                 .folder = first ? first->folder : "/"));
        FOR_EACH (source, module->sources)
            FOR_EACH (word, source->build->unit->includes)
                APPEND(unit->includes, word);
        FOR_EACH (build, request->builds)
            APPEND(unit->images, build->images[module_index]);
    }
    return job;
}

static void add_mentions(const char ***places, const char *file, const GRegex *call) {
    g_autofree char *text = NULL;
    g_auto(GStrv) lines =
        g_file_get_contents(file, &text, NULL, NULL) ? g_strsplit(text, "\n", -1) : NULL;
    for (int i = 0; lines && lines[i]; i++)
        if (g_regex_match(call, lines[i], 0, NULL))
            list_add_once(places, text_format("%s:%d", text_valid(file), i + 1));
}

// Host code has no line tables, so the sources are searched for a call that is not modelled.
static void place_call(const UserProgram *program, Stop *stop) {
    enum { MOST_PLACES = 3 };
    g_auto(GStrv) parts = g_regex_split_simple(
        "^the program calls (\\w+?)(?:_v\\d|_pt[sd][sz])*\\b", stop->text, 0, 0);
    if (g_strv_length(parts) < 3)
        return;
    g_autofree char *pattern =
        g_strdup_printf("^(?!\\s*/?\\*)(?:(?!//).)*\\b%s(_v\\d)?\\s*\\(", parts[1]);
    g_autoptr(GRegex) call = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    const char **places = NULL;
    FOR_EACH (source, program->sources) {
        add_mentions(&places, source->build->unit->file, call);
        FOR_EACH (file, source->files)
            add_mentions(&places, file, call);
    }
    FOR_EACH (word, program->link)
        if (g_regex_match_simple("\\.(c|cc|cpp|cxx)$", word, G_REGEX_RAW, 0))
            add_mentions(&places, word, call);
    FOR_EACH (place, places)
        if (place_index < MOST_PLACES)
            stop->text = text_format("%s%s %s", stop->text, place_index ? " or" : ", at", place);
    if (list_length(places) > MOST_PLACES)
        stop->text = text_format("%s or elsewhere", stop->text);
}

const Execution *execute(UserProgram *program, const ExecutionRequest *request, GError **error) {
    RunJob job = job_of(program, request);
    // Only a first run has nothing to tell it an endless loop. The emulator gets a moment to say
    // where it was.
    double timeout = request->timeout;
    if (!program->gpu && !request->earlier && isfinite(timeout)) {
        job.deadline = (double)g_get_monotonic_time() / G_USEC_PER_SEC + timeout;
        timeout += GRACE_SECONDS;
    }
    g_mkdir(job.folder, 0700);
    g_auto(GStrv) environment =
        job_environment(&job, run_gpu_environment(program->gpu, g_get_environ()), error);
    Execution *execution = RECORD(Execution, .folder = job.folder);
    RunWatch watch = {request, .execution = execution};
    ProcessRequest process = {program->command, environment, timeout, watch_run, &watch};
    watch.process = &process;
    if (!environment || !process_run(&process, &execution->end, error) ||
        !(execution->trace = trace_read(job.folder, error)))
        return NULL;
    if (execution->trace->stop)
        place_call(program, execution->trace->stop);
    heartbeat_read(job.folder, &execution->last);
    execution->stuck_seconds = execution->end.seconds - watch.moved;
    FOR_EACH (kernel, execution->trace->kernels) {
        execution->launches += kernel->work.launches;
        execution->kernel_seconds += kernel->work.seconds;
    }
    return execution;
}

void execution_drop_copies(const Execution *execution) {
    for (int process = 0; process < execution->trace->processes; process++)
        g_remove(text_format("%s/bytes.%d", execution->folder, process));
}

const char *with_short_paths(const char *message) {
    g_autofree char *here = resolved_path(".", ".");
    g_autofree char *prefix = g_strconcat(" ", here, "/", NULL);
    g_autofree char *own =
        text_replaced(message, "\\S+/targets/[^/]+/include/\\S+, inlined at ", "");
    GString *text = g_string_new(own ? own : message);
    g_string_replace(text, prefix, " ", 0);
    return text_take(g_string_free(text, false));
}

const char *execution_failure(const Execution *execution) {
    const Stop *stop = execution->trace->stop;
    const ProcessEnd *end = &execution->end;
    const char *kernel = execution->last.kernel;
    if (stop && stop->kernel)
        return text_format("%s: %s", stop->kernel, with_short_paths(stop->text));
    if (stop && stop->kind == STOP_FAULT && *kernel)
        return text_format("%s, by the launch of %s", stop->text, kernel);
    if (stop)
        return with_short_paths(stop->text);
    const char *where = !*kernel                              ? ""
                        : execution->last.phase == PHASE_HOST ? ", after a launch of "
                                                              : ", in a launch of ";
    if (!end->exit.is_known)
        return text_format("the program had not ended after %s s%s%s",
                           number_rounded(end->seconds, 3).text, where, kernel);
    if (!end->exit.value)
        return NULL;
    const char *words = end->last_words ? text_format(", saying \"%s\"", end->last_words) : "";
    if (end->signal)
        return text_format("the program ends with signal %d (%s)%s%s%s", end->signal,
                           g_strsignal(end->signal), where, kernel, words);
    return text_format("the program exits with status %d%s", (int)end->exit.value, words);
}

bool kernel_is_foreign(const KernelTrace *kernel) {
    return *kernel->key == '-';
}

size_t module_of_kernel(const KernelTrace *kernel) {
    return kernel_is_foreign(kernel) ? SIZE_MAX : strtoul(kernel->key, NULL, 10);
}

RunComparison comparison_new(RunVerdict verdict, const char *reason) {
    return (RunComparison){verdict, reason, NAN, NAN, .speedup = NAN, .speedup_spread = NAN};
}

RunComparison comparison_of(const Difference *difference, double noise) {
    return (RunComparison){.verdict = difference->verdict,
                           .difference = figure_as_saved(difference->difference),
                           .noise = figure_as_saved(noise),
                           .new_nan = difference->new_nan,
                           .new_inf = difference->new_inf,
                           .specials_lost = difference->specials_lost,
                           .integers_changed = difference->integers_changed,
                           .over_limit = difference->over_limit,
                           .rests_on_guess = difference->guessed > 0,
                           .speedup = NAN,
                           .speedup_spread = NAN};
}

const char *execution_failure_beside(const Execution *execution, const Execution *precise) {
    const char *failure = execution_failure(execution);
    // A script or a pipe hides the status of what it starts.
    if (failure || execution->trace->finished || !precise->trace->finished)
        return failure;
    const char *kernel = execution->last.kernel;
    return text_format("a process of the program ends abnormally%s%s",
                       *kernel ? ", after a launch of " : "", kernel);
}

// A run that mathaudit cut short or gave up on says nothing of the program's noise.
static bool shows_noise(const Execution *again) {
    const Stop *stop = again ? again->trace->stop : NULL;
    return again && again->end.exit.is_known && !(stop && stop->kind == STOP_UNSUPPORTED);
}

static RunVerdict verdict_of_failure(const Execution *precise, const Execution *other,
                                     const Execution *again) {
    enum { SLOWER_THAN_ANY_BUILD = 3 };
    const Stop *stop = other->trace->stop;
    // Other work may have slowed the machine since the first run.
    double usual = fmax(precise->end.seconds, again ? again->end.seconds : 0);
    bool had_little_time =
        !stop && !other->end.exit.is_known && other->end.seconds < SLOWER_THAN_ANY_BUILD * usual;
    if (had_little_time || (stop && stop->kind == STOP_UNSUPPORTED))
        return RUN_UNKNOWN;
    return shows_noise(again) && execution_failure_beside(again, precise) ? RUN_NOISY : RUN_BREAKS;
}

bool executions_compare(const Execution *precise, const Execution *other, const Execution *again,
                        const Tolerance *tolerance, RunComparison *comparison, GError **error) {
    EndToEnd found;
    bool has_noise = shows_noise(again);
    if (!copies_compare(precise->folder, other->folder, has_noise ? again->folder : NULL, tolerance,
                        &found, error))
        return false;
    *comparison = comparison_of(&found.difference, has_noise ? found.noise.difference : NAN);
    comparison->is_blind = !found.compared;
    comparison->is_threaded = found.is_threaded;
    comparison->skips_waits = found.skips_waits;
    if ((comparison->reason = execution_failure_beside(other, precise))) {
        comparison->verdict = verdict_of_failure(precise, other, again);
    } else if (again && !has_noise && comparison->verdict == RUN_DIFFERS) {
        comparison->verdict = RUN_UNKNOWN;
        comparison->reason = text_format("it differs, but its noise could not be measured: %s",
                                         execution_failure(again));
    } else if (found.skips_waits && comparison->verdict == RUN_NOISY && !found.unmatched &&
               found.noise.verdict < RUN_DIFFERS) {
        comparison->verdict = RUN_UNKNOWN;
        comparison->reason = "the managed buffers of the host's threads end with other values, but "
                             "that may come from which thread took which work: try it with one";
    } else if (found.unmatched) {
        comparison->reason = text_format(
            "the program takes another path: %s of its copies from the device are in one run only",
            number_grouped(found.unmatched).text);
    }
    if (!found.compared && comparison->reason)
        comparison->difference = NAN;
    return true;
}
