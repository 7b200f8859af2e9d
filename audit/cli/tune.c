// `mathaudit tune`: reads its options, searches, and changes the user's files if it is told to.
#include "tune/tune.h"
#include "cli/command.h"
#include "cli/run.h"
#include "core/strings.h"
#include "rewrite/patch.h"

static bool check_options(const Options *options, GError **error) {
    static const char *const chosen[] = {"flags", "unit-flags", "gate"};
    for (size_t o = 0; o < G_N_ELEMENTS(chosen); o++)
        if (options_has(options, chosen[o]))
            return fail_input(error, "tune chooses the builds itself: drop --%s", chosen[o]);
    const char *variants = options_text(options, "variants");
    const char *patch = options_text(options, "patch");
    if (patch && !g_str_has_suffix(patch, ".patch") && !g_str_has_suffix(patch, ".diff") &&
        g_file_test(patch, G_FILE_TEST_EXISTS))
        return fail_input(
            error, "--patch '%s' would overwrite that file: name a .patch or .diff file", patch);
    if (patch && !g_file_test(text_take(g_path_get_dirname(patch)), G_FILE_TEST_IS_DIR))
        return fail_input(error, "--patch '%s': there is no such folder", patch);
    return !variants || text_equal(variants, "precise,fast") ||
           fail_input(error, "tune chooses the builds itself: drop --variants");
}

static bool read_commands(const Options *options, RunRequest *first, TuneRequest *request,
                          GError **error) {
    first->limits.fail_on = first->limits.fail_on ?: FAIL_ON_DIFFERS;
    APPEND(request->commands, first);
    for (const char *const *text = options_texts(options, "also"); *text; text++) {
        g_auto(GStrv) words = NULL;
        if ((**text || first->program.project) && !g_shell_parse_argv(*text, NULL, &words, error))
            return fail_within(error, "--also '%s': ", *text);
        RunRequest *other = APPEND(request->commands, record_copy(first, sizeof *first));
        other->program.words = list_of_texts((const char *const *)words);
    }
    static const char *const repeated[] = {"p",       "directory", "tolerance", "max-ulp",
                                           "max-abs", "max-rel",   "allow",     "min-speedup",
                                           "kernel",  "launches",  "timeout",   "nvcc"};
    for (size_t o = 0; o < G_N_ELEMENTS(repeated); o++)
        for (const char *const *text = options_texts(options, repeated[o]); *text; text++)
            APPEND(request->options, RECORD(NamedText, repeated[o], text_keep(*text)));
    request->adds_header = options_has(options, "add-header");
    return true;
}

static TuneResult *search(const Options *options, FileChange ***changes, GError **error) {
    g_auto(RunRequest) first = {0};
    TuneRequest request = {0};
    ProgressBar bar;
    if (!run_request_read(options, &first, error))
        return NULL;
    first.progress = run_progress_start(&bar);
    TuneResult *result = read_commands(options, &first, &request, error)
                             ? tune_program(&request, changes, error)
                             : NULL;
    progress_bar_finish(&bar);
    return result;
}

// The search may have been long, so its result is shown even if it cannot be saved or applied.
static Status deliver(const Options *options, TuneResult *result, FileChange **changes) {
    const char *path = options_text(options, "patch");
    const char *directory = options_text(options, "directory");
    if (directory && *result->patch)
        APPEND(result->notes,
               text_format("The patch's paths start from %s: run patch -p1 there.", directory));
    g_autoptr(GError) error = NULL;
    if (path && result->passes && !g_file_set_contents(path, result->patch, -1, &error))
        say("--patch: %s", error->message);
    else if (changes && options_has(options, "apply") && result->interrupted)
        say("the search was interrupted, so no file was changed");
    else if (changes && options_has(options, "apply") &&
             !(result->applied = changes_apply(changes, &error)))
        say("%s, so no file was changed", error->message);
    return error ? STATUS_BAD_INPUT : STATUS_OK;
}

static Document *run(const Options *options, Status *status, GError **error) {
    FileChange **changes = NULL;
    TuneResult *result = check_options(options, error) ? search(options, &changes, error) : NULL;
    if (!result)
        return NULL;
    Status found = result->passes   ? STATUS_OK
                   : result->advice ? STATUS_LIMIT_BROKEN
                                    : STATUS_NOT_MEASURED;
    if (found == STATUS_NOT_MEASURED)
        say("%s", result->reason);
    *status = status_worst(found, deliver(options, result, changes));
    return RECORD(Document, DOCUMENT_TUNE, verdict_of_status(found), .tune = result);
}

const Command tune_command = {
    .name = "tune",
    .usage = "tune FILE... [--build-flags 'FLAGS'] [OPTIONS] [-- ARGUMENT...]\n"
             "       mathaudit tune -p BUILD_DIR [OPTIONS] -- COMMAND...",
    .summary = "Finds the fastest mix of fast and precise math that passes, as a patch and flags.",
    .examples =
        "  mathaudit tune examples/train.cu -- 20\n"
        "  mathaudit tune -p build --tolerance 1e-5 --apply -- ./build/sim small.cfg\n"
        "  mathaudit tune -p build --also './build/sim stiff.cfg' -- ./build/sim small.cfg\n",
    .groups = GROUP_RUN | GROUP_RUN_LIMITS | GROUP_TUNE | GROUP_MACHINE,
    .takes_operands = true,
    .run = run,
};
