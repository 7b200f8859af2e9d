// Compares two results of `mathaudit run`, kernel by kernel and end to end.
#include "diff/diff.h"

#include "core/number.h"
#include "result/run.h"

// Two runs of one program seldom differ from precise by just the same amount.
#define REGRESSION_FACTOR 2

static const char *blame_beyond(const RunComparison *old, const RunComparison *new) {
    // Lines move, so a site is known by its text.
    const RunSite *site =
        FIND(now, new->blame,
             !FIND(then, old->blame,
                   then->cause == now->cause && text_equal(then->source, now->source)));
    return site ? text_format("%s:%d is guilty now too", site->file, site->line) : NULL;
}

// Of a verdict that was `differs` or `breaks` already.
static const char *growth_of(const RunComparison *old, const RunComparison *new) {
    const struct {
        const char *name;
        uint64_t old, new;
    } counts[] = {{"new NaNs", old->new_nan, new->new_nan},
                  {"new infinities", old->new_inf, new->new_inf},
                  {"changed NaNs or infinities", old->specials_lost, new->specials_lost},
                  {"changed integers", old->integers_changed, new->integers_changed},
                  {"values beyond the limit", old->over_limit, new->over_limit}};
    for (size_t c = 0; c < G_N_ELEMENTS(counts); c++)
        if (counts[c].new > counts[c].old)
            return text_format("%s: %s, was %s", counts[c].name, number_grouped(counts[c].new).text,
                               number_grouped(counts[c].old).text);
    if (new->reason && !old->reason)
        return new->reason;
    if (old->difference > 0 && new->difference > REGRESSION_FACTOR * old->difference)
        return text_format("a difference of %s, was %s", number_rounded(new->difference, 2).text,
                           number_rounded(old->difference, 2).text);
    return blame_beyond(old, new);
}

static bool proves_nothing(const RunComparison *comparison) {
    return comparison->verdict == RUN_UNKNOWN || comparison->verdict == RUN_NOISY;
}

// `old` and `new` may each be NULL.
static ComparedState state_of(const RunComparison *old, const RunComparison *new,
                              const char **reason) {
    if (!new) {
        *reason = "only the old result has it";
        return COMPARED_MISSING;
    }
    const char *verdict = run_verdict_name(new->verdict);
    *reason = old ? text_format("%s, was %s", verdict, run_verdict_name(old->verdict))
                  : text_format("it is new, with the verdict %s", verdict);
    if (new->verdict >= RUN_DIFFERS &&
        (!old || (old->verdict < new->verdict && !proves_nothing(old))))
        return COMPARED_REGRESSED;
    if (proves_nothing(new) || (old && proves_nothing(old) && new->verdict >= RUN_DIFFERS))
        return COMPARED_INCOMPARABLE;
    if (!old || old->verdict != new->verdict)
        return old ? COMPARED_CHANGED : COMPARED_ADDED;
    if ((*reason = new->verdict >= RUN_DIFFERS ? growth_of(old, new) : NULL))
        return COMPARED_REGRESSED;
    if (!(fabs(old->difference - new->difference) > 0) && old->new_nan == new->new_nan &&
        old->new_inf == new->new_inf && old->integers_changed == new->integers_changed)
        return COMPARED_SAME;
    *reason = text_format("still %s, with a difference of %s; it was %s", verdict,
                          number_rounded(new->difference, 2).text,
                          number_rounded(old->difference, 2).text);
    return COMPARED_CHANGED;
}

static ResultComparison *add_row(ResultComparison ***comparisons, const char *gate,
                                 const KernelRow *old, const KernelRow *new) {
    const KernelRow *row = new ? new : old;
    ResultComparison *compared =
        RECORD(ResultComparison, gate, row->name, .variant = row->variant, .compiler = "nvcc");
    compared->state =
        state_of(old ? &old->comparison : NULL, new ? &new->comparison : NULL, &compared->reason);
    return APPEND(*comparisons, compared);
}

static void check_speed(ResultComparison *compared, const KernelRow *old, const KernelRow *new,
                        const RunResult *result) {
    double least = result->limits.min_speedup;
    if (!(run_proven_speedup(&new->comparison) < least) ||
        (old && run_proven_speedup(&old->comparison) < least) ||
        !run_is_gated(&result->limits, new->variant))
        return;
    compared->state = COMPARED_REGRESSED;
    compared->reason = text_format("now less than %gx as fast as precise", least);
}

void compare_runs(ResultComparison ***comparisons, const char *gate, const RunResult *old,
                  const RunResult *new) {
    const char *doubt = new ? new->reason : NULL;
    if (old && new &&
        !fields_equal(SCHEMA_OF(Tolerance)(), &old->limits.tolerance, &new->limits.tolerance)) {
        APPEND(*comparisons,
               RECORD(ResultComparison, gate, WHOLE_PROGRAM, .variant = "all", .compiler = "nvcc",
                      .state = COMPARED_INCOMPARABLE, .reason = "the tolerances are not the same"));
        return;
    }
    KernelRow **olds = old ? run_rows(old) : NULL;
    KernelRow **news = new ? run_rows(new) : NULL;
    // Static kernels of two units may share a name, and are then paired in order.
    g_autofree bool *is_taken = g_new0(bool, list_length(olds) + 1);
    FOR_EACH (row, news) {
        const KernelRow *before =
            FIND(other, olds,
                 !is_taken[other_index] && text_equal(other->name, row->name) &&
                     text_equal(other->variant, row->variant) && (is_taken[other_index] = true));
        ResultComparison *compared = add_row(comparisons, gate, before, row);
        if (!text_equal(row->name, WHOLE_PROGRAM))
            continue;
        compared->caveat = new->caveats &&*new->caveats ? text_join("; ", new->caveats) : NULL;
        if (doubt && compared->state != COMPARED_REGRESSED) {
            compared->state = COMPARED_INCOMPARABLE;
            compared->reason = doubt;
        }
        check_speed(compared, before, row, new);
    }
    FOR_EACH (row, olds)
        if (!is_taken[row_index])
            add_row(comparisons, gate, row, NULL);
}
