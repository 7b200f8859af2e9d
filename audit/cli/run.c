// `mathaudit run`: reads its options, and audits a whole program.
#include "cli/run.h"

#include "cli/command.h"
#include "cli/request.h"
#include "core/strings.h"

#include <errno.h>
#include <glib/gstdio.h>

// Those of the option, split as a shell would, and then those of `more`, which may be NULL.
static const char **words_of(const Options *options, const char *name, const char **more,
                             GError **error) {
    const char *text = options_text(options, name);
    char **split = NULL;
    if (text && text[strspn(text, " \t\r\n")] && !g_shell_parse_argv(text, NULL, &split, error))
        return null_within(error, "--%s: ", name);
    return LIST_JOINED(list_take(split), more);
}

static const char *subject_of(const ProgramRequest *program) {
    bool has_arguments = !program->project && *program->words;
    return text_valid(shell_words(
        LIST_JOINED(program->files, has_arguments ? TEXTS("--") : NULL, program->words)));
}

static bool read_program(const Options *options, ProgramRequest *program, GError **error) {
    const char *build = options_text(options, "p");
    if (!(program->files = words_of(options, "sources", options->operands, error)) ||
        !(program->words = words_of(options, "arguments", options->passthrough, error)) ||
        !(program->build_flags = words_of(options, "build-flags", NULL, error)))
        return false;
    if (!build && !*program->files)
        return fail_input(error, "nothing to run: name a program's .cu files, or give "
                                 "-p BUILD_DIR -- COMMAND");
    if (build && (*program->files || !*program->words))
        return fail_input(error, "with -p the program is built already: give its command after "
                                 "--, as in -p build -- ./build/program");
    program->unit_flags = list_of_texts(options_texts(options, "unit-flags"));
    if (build && (*program->build_flags || list_length(program->unit_flags)))
        return fail_input(error, "with -p the build gives the flags: drop --%s-flags",
                          *program->build_flags ? "build" : "unit");
    return !build || (program->project = project_read(build, error));
}

static bool read_variants(const Options *options, RunRequest *request, GError **error) {
    Variant **own = read_own_variants(options, error);
    if (!own)
        return false;
    const char **names = options_has(options, "variants") ? options_list(options, "variants")
                                                          : TEXTS("precise", "fast");
    Variant **all = NULL;
    for (const char **name = names; *name; name++)
        if (!variant_among(own, *name) && !variant_among(all, *name) &&
            !APPEND(all, g_str_equal(*name, "as-built") ? variant_as_built(NULL)
                                                        : variant_named(*name, error)))
            return false;
    FOR_EACH (variant, own)
        APPEND(all, variant);
    Variant *first = list_length(all) == 1 ? all[0] : variant_among(all, "precise");
    APPEND(request->variants, first ? first : variant_named("precise", NULL));
    FOR_EACH (variant, all)
        if (variant != first)
            APPEND(request->variants, variant);
    return true;
}

static bool read_fail_on(const Options *options, RunLimits *limits, GError **error) {
    const Tolerance *given = &limits->tolerance;
    const char *name = options_text(options, "fail-on");
    bool judges_elements =
        !isnan(given->max_ulp) || !isnan(given->max_abs) || !isnan(given->max_rel);
    if (judges_elements && !isnan(given->tolerance))
        return fail_input(error, "--max-ulp, --max-abs and --max-rel take the place of "
                                 "--tolerance: give one or the other");
    if (name && !g_str_equal(name, "differs") && !g_str_equal(name, "breaks"))
        return fail_input(error, "--fail-on '%s': use differs or breaks", name);
    limits->fail_on = text_equal(name, "breaks")                            ? FAIL_ON_BREAKS
                      : name || judges_elements || !isnan(given->tolerance) ? FAIL_ON_DIFFERS
                                                                            : FAIL_ON_NOTHING;
    return true;
}

static bool read_run_limits(const Options *options, RunRequest *request, GError **error) {
    RunLimits *limits = &request->limits;
    *limits = (RunLimits){.tolerance = DEFAULT_TOLERANCE, .min_speedup = NAN};
    if (!read_figure(options, "tolerance", &limits->tolerance.tolerance, error) ||
        !read_figure(options, "max-ulp", &limits->tolerance.max_ulp, error) ||
        !read_figure(options, "max-abs", &limits->tolerance.max_abs, error) ||
        !read_figure(options, "max-rel", &limits->tolerance.max_rel, error) ||
        !read_figure(options, "min-speedup", &limits->min_speedup, error) ||
        !read_fail_on(options, limits, error))
        return false;
    if (limits->min_speedup == 0)
        return fail_input(error, "--min-speedup 0 asks for nothing: give a ratio, such as 1.5");
    const char **allowed = options_list(options, "allow");
    FOR_EACH (kind, allowed)
        if (!(limits->tolerance.allows_integer_change = g_str_equal(kind, "integer_change")))
            return fail_input(error, "--allow '%s': a program takes only integer_change", kind);
    const char **gated = options_list(options, "gate");
    FOR_EACH (name, gated) {
        if (!variant_among(request->variants, name) || g_str_equal(name, "precise"))
            return fail_input(error, "--gate '%s': name one of --variants other than precise",
                              name);
        APPEND(limits->gated, text_keep(name));
    }
    if (limits->gated && !run_limits_are_set(limits))
        return fail_input(error,
                          "--gate only qualifies a limit: add one, such as --fail-on differs");
    return !run_limits_are_set(limits) || request->variants[1] ||
           fail_input(error, "one variant is compared with nothing, so it takes no limits: give "
                             "--variants precise and one more");
}

static bool read_launches(const Options *options, RunRequest *request, GError **error) {
    const char *text = options_text(options, "launches");
    uint64_t launches = LAUNCHES_DEFAULT;
    if (!text_equal(text, "all") &&
        !options_count(options, "launches", 1, INT_MAX, &launches, NULL))
        return fail_input(error, "--launches '%s': give a whole number from 1, or all", text);
    request->launches = text_equal(text, "all") ? LAUNCHES_ALL : (int)launches;
    request->kernel_globs = list_of_texts(options_texts(options, "kernel"));
    return true;
}

static bool read_machine(const Options *options, RunRequest *request, GError **error) {
    uint64_t threads = 0;
    request->timeout = NAN;
    if (!machine_configure(options, error) ||
        !options_count(options, "threads", 1, INT_MAX, &threads, error) ||
        !read_figure(options, "timeout", &request->timeout, error))
        return false;
    request->threads = (int)threads;
    if (request->timeout == 0)
        return fail_input(error, "--timeout 0 leaves no time: give seconds, such as 60");
    void *found = NULL;
    if (!machine_choose(options, run_gpu_find, &found, error))
        return false;
    RunGpu *gpu = found;
    if (gpu)
        gpu->is_named = options_has(options, "device");
    request->program.gpu = gpu;
    return true;
}

bool run_request_read(const Options *options, RunRequest *request, GError **error) {
    *request = (RunRequest){0};
    if (!read_variants(options, request, error) || !read_run_limits(options, request, error) ||
        !read_launches(options, request, error) || !read_program(options, &request->program, error))
        return false;
    request->subject = subject_of(&request->program);
    if (!read_machine(options, request, error))
        return false;
    const char *directory = options_text(options, "directory");
    request->came_from = directory ? text_take(g_get_current_dir()) : NULL;
    return !directory || g_chdir(directory) == 0 ||
           fail_input(error, "--directory '%s': %s", directory, g_strerror(errno));
}

void run_request_clear(RunRequest *request) {
    if (request->came_from && g_chdir(request->came_from) != 0)
        say("cannot return to %s: %s", request->came_from, g_strerror(errno));
}

static void tell(void *bar, const char *message) {
    progress_bar_finish(bar);
    say("%s", message);
}

RunProgress run_progress_start(ProgressBar *bar) {
    return (RunProgress){progress_bar_start(bar).show, tell, bar};
}

static Document *run(const Options *options, Status *status, GError **error) {
    g_auto(RunRequest) request = {0};
    if (!run_request_read(options, &request, error))
        return NULL;
    ProgressBar bar;
    request.progress = run_progress_start(&bar);
    RunResult *result = run_audit(&request, error);
    progress_bar_finish(&bar);
    if (!result)
        return NULL;
    *status = run_status(result);
    if (*status == STATUS_NOT_MEASURED)
        say("%s", run_gap(result));
    bool is_judged = *status != STATUS_OK || run_limits_are_set(&result->limits);
    return RECORD(Document, DOCUMENT_RUN, is_judged ? verdict_of_status(*status) : VERDICT_NONE,
                  .run = result);
}

const Command run_command = {
    .name = "run",
    .usage = "run FILE... [--build-flags 'FLAGS'] [OPTIONS] [-- ARGUMENT...]\n"
             "       mathaudit run -p BUILD_DIR [OPTIONS] -- COMMAND...",
    .summary = "Runs a whole program with and without --use_fast_math, and compares its kernels.",
    .examples = "  mathaudit run examples/train.cu -- 20\n"
                "  mathaudit run -p build -- ./build/train --steps 20\n"
                "  mathaudit run main.cpp kernels.cu --build-flags '-Iinclude' --tolerance 1e-5\n",
    .groups = GROUP_RUN | GROUP_RUN_LIMITS | GROUP_MACHINE,
    .takes_operands = true,
    .is_gate = true,
    .run = run,
};
