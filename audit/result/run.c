// The verdict and the exit status that the rows of a whole program's result add up to.
#include "result/run.h"

#include "core/strings.h"

RunSource *run_source_read(const char *path, const char *root) {
    g_autofree char *text = NULL;
    gsize length = 0;
    if (!g_file_get_contents(path, &text, &length, NULL))
        return NULL;
    g_autofree char *shown = path_is_within(path, root) ? path_shown(root, path) : g_strdup(path);
    return RECORD(
        RunSource, text_valid(shown),
        text_take(g_compute_checksum_for_data(G_CHECKSUM_SHA256, (guchar *)text, length)));
}

bool run_sites_equal(const RunSite *a, const RunSite *b) {
    return a->line == b->line && a->cause == b->cause && text_equal(a->file, b->file) &&
           text_equal(a->operation, b->operation);
}

const char *run_verdict_name(RunVerdict verdict) {
    return verdict == RUN_NOT_COMPARED ? "not compared" : RUN_VERDICT_NAMES[verdict];
}

RunVerdict run_verdict_of(const RunResult *result, const ProgramRow *program) {
    RunVerdict verdict = program->comparison.verdict;
    FOR_EACH (kernel, result->kernels)
        if (text_equal(kernel->variant, program->variant))
            verdict = MAX(verdict, kernel->comparison.verdict);
    return verdict;
}

KernelRow **run_rows(const RunResult *result) {
    KernelRow **rows = NULL;
    FOR_EACH (kernel, result->kernels)
        APPEND(rows, kernel);
    FOR_EACH (program, result->programs)
        if (program->comparison.verdict != RUN_NOT_COMPARED)
            APPEND(rows, RECORD(KernelRow, WHOLE_PROGRAM, program->variant, .share = NAN,
                                .comparison = program->comparison));
    return rows;
}

bool run_limits_are_set(const RunLimits *limits) {
    return limits->fail_on != FAIL_ON_NOTHING || !isnan(limits->min_speedup);
}

bool run_is_gated(const RunLimits *limits, const char *variant) {
    return !list_length(limits->gated) || g_strv_contains(limits->gated, variant);
}

bool run_fails_on(const RunLimits *limits, const char *variant, RunVerdict verdict) {
    return limits->fail_on && run_is_gated(limits, variant) &&
           verdict >= (limits->fail_on == FAIL_ON_BREAKS ? RUN_BREAKS : RUN_DIFFERS);
}

double run_proven_speedup(const RunComparison *comparison) {
    return spread_is_too_wide(comparison->speedup_spread) ? NAN
           : comparison->within_noise                     ? 1
                                                          : comparison->speedup;
}

const char *run_speed_in_words(const RunComparison *comparison) {
    double spread = comparison->speedup_spread;
    const char *how =
        !text_equal(comparison->speedup_source, "measured") ? "estimated for a fully loaded H100"
        : isnan(spread)                                     ? "measured in one run of each"
        : spread_is_too_wide(spread)                        ? "measured, but too uneven to rely on"
                                     : text_format("measured, +/-%.1f%%", 100 * spread);
    return text_format("%.2f times as fast (%s%s)", comparison->speedup, how,
                       comparison->within_noise ? ": within noise" : "");
}

static void check_limits(RunResult *result, const ProgramRow *program) {
    const RunLimits *limits = &result->limits;
    RunVerdict verdict = run_verdict_of(result, program);
    if (run_fails_on(limits, program->variant, verdict))
        APPEND(result->failures,
               text_format("%s %s", program->variant,
                           verdict == RUN_BREAKS ? "breaks the program" : "differs from precise"));
    if (run_proven_speedup(&program->comparison) < limits->min_speedup)
        APPEND(result->failures,
               text_format("%s is %s, and --min-speedup is %g", program->variant,
                           run_speed_in_words(&program->comparison), limits->min_speedup));
}

void run_conclude(RunResult *result) {
    bool compares = list_length(result->programs) > 1;
    result->verdict = result->reason ? RUN_UNKNOWN : compares ? RUN_SAME : RUN_NOT_COMPARED;
    result->failures = NULL;
    FOR_EACH (program, result->programs) {
        if (program->comparison.verdict == RUN_NOT_COMPARED)
            continue;
        result->verdict = MAX(result->verdict, run_verdict_of(result, program));
        if (run_is_gated(&result->limits, program->variant))
            check_limits(result, program);
    }
}

// A worse verdict hides a noisy one in the summary, but not from a limit.
static const char *gap_of(const RunLimits *limits, const char *name, const char *variant,
                          const RunComparison *comparison) {
    if (comparison->verdict == RUN_UNKNOWN)
        return text_format("%s could not be compared: %s", name, comparison->reason);
    if (comparison->verdict == RUN_NOISY && run_limits_are_set(limits) &&
        run_is_gated(limits, variant))
        return text_format("%s differs from itself under precise, so no limit can pass: make it "
                           "repeatable, or raise --tolerance above its noise",
                           name);
    return NULL;
}

const char *run_gap(const RunResult *result) {
    const RunLimits *limits = &result->limits;
    const char *gap = result->reason;
    FOR_EACH (kernel, result->kernels)
        gap = gap ? gap : gap_of(limits, kernel->name, kernel->variant, &kernel->comparison);
    FOR_EACH (program, result->programs) {
        gap = gap ? gap : gap_of(limits, "the program", program->variant, &program->comparison);
        if (!gap && program_index && !isnan(limits->min_speedup) &&
            isnan(run_proven_speedup(&program->comparison)) &&
            run_is_gated(limits, program->variant))
            gap = text_format("the speed of %s is not known", program->variant);
    }
    return gap;
}

Status run_status(const RunResult *result) {
    return list_length(result->failures) ? STATUS_LIMIT_BROKEN
           : run_gap(result)             ? STATUS_NOT_MEASURED
                                         : STATUS_OK;
}
