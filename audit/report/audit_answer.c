// The answer that an audit opens with: whether the flag is safe here, what breaks first, what is
// gained, and what to do next.
#include "core/integer_judge.h"
#include "core/sampling.h"
#include "core/strings.h"
#include "report/audit_page.h"
#include "report/gate_page.h"
#include "result/summary.h"

// A wrong zero or sign is no more than an inaccuracy, where all errors are under this.
#define SMALL_ERROR 1e-4

// An error counts as a loss above both of these: so many ULP, and so many times that of precise.
enum { MOST_HARMLESS_ULP = 4, MOST_HARMLESS_GROWTH = 2 };

Finding **ordinary_findings(const Result *result) {
    return result->ordinary ? result->ordinary->findings : result->findings;
}

double ordinary_error(const Result *result, Metric metric) {
    const Maximum *maximum = result->ordinary ? result->ordinary->max[metric] : result->max[metric];
    return maximum ? maximum->error : NAN;
}

const Result *precise_beside(const SubjectView *view, const Result *result) {
    return audit_find(view->audit, result, "precise", result->compiler);
}

static bool precise_has_too(const SubjectView *view, const Result *result, const Finding *finding) {
    const Result *precise = precise_beside(view, result);
    const Finding *whole = finding_of_kind(result->findings, finding->kind);
    return precise && precise != result && whole &&
           finding_of_kind(ordinary_findings(precise), finding->kind) &&
           (whole->cause == BLAME_PRECISE ||
            (finding->witness_may_be_shared && whole->witness_may_be_shared));
}

static bool is_grave(const Result *result, const Finding *finding) {
    if (finding->kind == MARK_SPURIOUS_ZERO || finding->kind == MARK_WRONG_SIGN)
        return !(ordinary_error(result, METRIC_ABS) < SMALL_ERROR);
    return finding_tone(finding) == TONE_BAD;
}

static bool is_loss(double own, double precise) {
    return own > MOST_HARMLESS_ULP && !(own <= MOST_HARMLESS_GROWTH * precise);
}

static uint64_t unjudged_count(const Result *result) {
    return result->unsettled.value + result->yardstick_nan.value;
}

static Assessment assess_build(const SubjectView *view, const Result *result) {
    const Result *precise = precise_beside(view, result);
    precise = precise == result ? NULL : precise;
    Finding **findings = ordinary_findings(result);
    const Finding *finding = NULL;
    if ((finding = FIND(f, findings, is_grave(result, f) && !precise_has_too(view, result, f))))
        return (Assessment){SAFETY_BROKEN, result, finding};
    if ((finding = FIND(f, findings, is_grave(result, f))))
        return (Assessment){SAFETY_BROKEN_ANYWAY, result, finding};
    if (unjudged_count(result) > 0 || result->shard || result->inputs == 0)
        return (Assessment){SAFETY_UNDECIDED, result, NULL};
    double ulps = ordinary_error(result, METRIC_ULP);
    if ((finding = FIND(f, findings, finding_tone(f) == TONE_BAD)) ||
        is_loss(ulps, precise ? ordinary_error(precise, METRIC_ULP) : NAN))
        return (Assessment){SAFETY_LESS_ACCURATE, result, finding};
    if (is_loss(ulps, NAN))
        return (Assessment){SAFETY_INACCURATE_ANYWAY, result, NULL};
    finding = FIND(f, result->findings, finding_tone(f) == TONE_BAD);
    if (finding || is_loss(result_error(result, METRIC_ULP), NAN))
        return (Assessment){SAFETY_ORDINARY_ONLY, result, finding};
    finding = ITEM_AT(findings, 0) ?: ITEM_AT(result->findings, 0);
    return (Assessment){finding ? SAFETY_NEARLY_SAFE : SAFETY_SAFE, result, finding};
}

Assessment assess_subject(const SubjectView *view) {
    bool has_other = FIND(result, view->shown, !is_precise(result));
    Assessment worst = {0};
    FOR_EACH (result, view->shown) {
        Assessment one = assess_build(view, result);
        if (is_precise(result) != has_other && (!worst.result || one.safety > worst.safety))
            worst = one;
    }
    return worst;
}

Tone safety_tone(Safety safety) {
    return safety >= SAFETY_BROKEN_ANYWAY ? TONE_BAD
           : safety == SAFETY_SAFE        ? TONE_GOOD
                                          : TONE_WARNING;
}

// "fast powf", or "fast" where the subject is too long to repeat and is the only one.
static const char *build_in_words(const SubjectView *view, const Result *result) {
    enum { LONGEST_NAME = 24 };
    const char *name = result_name(result);
    const char *label = build_label(view, result);
    return strlen(name) > LONGEST_NAME && audit_has_one_subject(view->audit)
               ? text_format("the %s build", label)
               : text_format("%s %s", label, name);
}

static const char *fault_in_words(const SubjectView *view, Assessment found) {
    const Result *result = found.result;
    const Finding *finding = found.finding;
    return text_format("%s gives %s%s%s: %s", build_in_words(view, result),
                       type_is_fp8(result->type) ? "another code" : kind_in_words(finding->kind),
                       result->ordinary ? " for " : "", result->ordinary ? finding->where : "",
                       witness_in_words(result, &finding->witness));
}

static const char *accuracy_in_words(const SubjectView *view, const Result *result) {
    const Result *precise = precise_beside(view, result);
    bool is_relative = reference_is_build(result->reference);
    if (isnan(ordinary_error(result, METRIC_ULP)))
        return text_format("%s gives %s", build_in_words(view, result),
                           type_is_float(result->type) ? "no wrong NaN, infinity, zero or sign"
                           : type_is_fp8(result->type) ? "no changed code"
                                                       : "no changed integer");
    if (is_relative && ordinary_error(result, METRIC_ABS) == 0 &&
        !list_length(ordinary_findings(result)))
        return text_format("%s gives the same values as %s", build_in_words(view, result),
                           reference_name(result));
    return text_format("%s is off%s%s by up to %s ULP%s", build_in_words(view, result),
                       is_relative ? " from " : "", is_relative ? reference_name(result) : "",
                       error_in_words(ordinary_error(result, METRIC_ULP)).text,
                       precise && precise != result
                           ? text_format(", and precise by %s",
                                         error_in_words(ordinary_error(precise, METRIC_ULP)).text)
                           : "");
}

static const char *verdict_of(const SubjectView *view, Assessment found) {
    const Result *result = found.result;
    const Finding *finding = found.finding;
    const char *scope = result->inputs_file  ? "at your inputs"
                        : result->exhaustive ? "in these ranges"
                                             : "at the inputs sampled";
    const char *accuracy = accuracy_in_words(view, result);
    const char *ordinary = result->ordinary ? " at ordinary inputs" : "";
    bool is_partial =
        unjudged_count(result) < result->inputs && !isnan(ordinary_error(result, METRIC_ULP));
    const Finding *whole = finding ? finding_of_kind(result->findings, finding->kind) : NULL;
    if (found.safety > SAFETY_ORDINARY_ONLY && whole && whole->cause != BLAME_PRECISE &&
        finding_may_be_right(result, whole->kind))
        return text_format("The builds disagree, and either may be right: %s",
                           witness_in_words(result, &finding->witness));
    if (is_precise(result) && found.safety < (finding ? SAFETY_LESS_ACCURATE : SAFETY_UNDECIDED))
        return text_format("The flag was not judged, as only precise was built: %s%s", accuracy,
                           found.safety >= SAFETY_ORDINARY_ONLY ? ordinary : "");
    if (result->earlier && !precise_beside(view, result) && found.safety > SAFETY_ORDINARY_ONLY &&
        found.safety != SAFETY_UNDECIDED)
        return text_format("The results have changed, by an edit or by the flag: %s",
                           finding ? fault_in_words(view, found) : accuracy);
    switch (found.safety) {
    case SAFETY_BROKEN:
        return text_format("Not safe: %s", fault_in_words(view, found));
    case SAFETY_BROKEN_ANYWAY:
        return text_format("Not safe, and nor is precise: %s", fault_in_words(view, found));
    case SAFETY_UNDECIDED:
        if (result->shard)
            return "Undecided: this is one shard, so merge them all for a verdict";
        return text_format("Undecided: nothing says what is right at %s of %s%s%s",
                           number_grouped(unjudged_count(result)).text,
                           counted(result->inputs, "input"),
                           !is_partial        ? ""
                           : result->ordinary ? ". At other ordinary ones, "
                                              : ". At the others, ",
                           is_partial ? accuracy : "");
    case SAFETY_LESS_ACCURATE:
        if (finding)
            return text_format("Safe%s only if an absolute error of %s will do: in %s, %s",
                               ordinary, error_in_words(ordinary_error(result, METRIC_ABS)).text,
                               build_label(view, result),
                               witness_in_words(result, &finding->witness));
        return text_format("Less accurate%s: %s", ordinary, accuracy);
    case SAFETY_INACCURATE_ANYWAY:
        return text_format("Inaccurate with or without the flag: %s%s", accuracy, ordinary);
    case SAFETY_ORDINARY_ONLY:
        return text_format("Safe at ordinary inputs only%s: %s",
                           result->exhaustive ? "" : ", by a sample", accuracy);
    case SAFETY_NEARLY_SAFE:
        return text_format("Safe %s, unless %s: %s", scope,
                           finding->kind == MARK_FLUSHED ? "subnormal results matter"
                                                         : "the sign of zero matters",
                           accuracy);
    default:
        return text_format("Safe %s: %s", scope, accuracy);
    }
}

static const char *speed_source_in_words(const Throughput *timed) {
    // "NVIDIA H100 80GB HBM3" is an H100.
    g_autofree char *device = g_strdup(timed->device ?: "a GPU");
    char *memory = strstr(device, "GB HBM");
    while (memory && memory > device && *memory != ' ')
        memory--;
    if (memory)
        *memory = '\0';
    return text_format("%s %s %s", timed->source,
                       text_equal(timed->source, "estimated") ? "for" : "on", device);
}

static const char *ratio_in_words(Speedup speedup, const char *source) {
    if (text_equal(source, "estimated"))
        return text_format("about %.1f times as fast", speedup.ratio);
    return speedup.within_noise
               ? "as fast"
               : text_format("%.*f times as fast", speedup.ratio < 2 ? 2 : 1, speedup.ratio);
}

static void add_gain(Page *page, const SubjectView *view, const Result *result) {
    const Throughput *timed = result->throughput;
    const Speedups *gain = timed ? timed->speedup : NULL;
    if (!gain || isnan(gain->compute.ratio)) {
        if (!is_precise(result))
            page_add(page, BLOCK_LINE, TONE_PLAIN, "Its gain in speed was not measured.");
        return;
    }
    page_add(page, BLOCK_LINE, TONE_PLAIN, "%s is %s as precise%s (%s).",
             list_length(view->shown) > 2 || result->gate ? build_label(view, result) : "It",
             ratio_in_words(gain->compute, timed->source),
             isnan(gain->memory.ratio)
                 ? ""
                 : text_format(", or %.1f if bound by memory", gain->memory.ratio),
             speed_source_in_words(timed));
}

// Only where the substitute's own audit had no finding of the kind, at any input.
static void add_substitute(Page *page, Assessment found) {
    const Substitute *substitute = found.result->substitute;
    if (substitute && found.finding && found.safety > SAFETY_ORDINARY_ONLY &&
        !FIND(kind, substitute->findings, text_equal(kind, kind_name(found.finding->kind))))
        page_add(page, BLOCK_LINE, TONE_PLAIN,
                 "mathaudit::%s is %.1f times as fast as precise, and has no such fault (both "
                 "recorded).",
                 substitute->name, substitute->speedup);
}

// The options that give this build the same inputs again; or NULL for inputs from a pipe.
static const char *same_audit(const Result *result) {
    static const char start[] = "mathaudit eval ";
    const char *file = result->inputs_file;
    if (!g_str_has_prefix(result->replay, start) ||
        (file && (g_str_equal(file, "-") || g_str_has_prefix(file, "/dev/"))))
        return NULL;
    GString *options = g_string_new(result->replay + strlen(start));
    if (file)
        shell_append_option(options, "--inputs", file);
    FOR_EACH (argument, result->arguments)
        if (argument->range && argument->is_default != ANSWER_YES &&
            !(file && range_is_span(argument->range)))
            shell_append_option(options, "--range",
                                text_format("%s=%s", argument->name, argument->range));
    uint64_t swept = result->inputs - (result->search ? result->search->inputs : 0);
    const char *seed = result->sample ? result->sample->seed : NULL;
    if (seed && swept != DEFAULT_SAMPLES)
        g_string_append_printf(options, " --samples %" G_GUINT64_FORMAT, swept);
    if (seed && !g_str_equal(seed, "1"))
        shell_append_option(options, "--seed", seed);
    if (result->exhaustive && !file && swept > DEFAULT_SAMPLES)
        g_string_append(options, " --exhaustive");
    return text_take(g_string_free(options, FALSE));
}

static const char *limit_options(const Result *result) {
    const GateLimits *limits = &result->gate->limits;
    static const char *const names[METRIC_COUNT] = {"--max-ulp", "--max-abs", "--max-rel"};
    GString *options = g_string_new(limits->within_documented ? " --within-documented" : "");
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        if (!isnan(limits->max[metric]))
            shell_append_option(options, names[metric],
                                number_decimal(TYPE_F64, double_bits(limits->max[metric])).text);
    if (list_length(limits->allow))
        shell_append_option(options, "--allow", text_join(",", limits->allow));
    if (list_length(limits->deny))
        shell_append_option(options, "--deny", text_join(",", limits->deny));
    if (limits->assertion)
        shell_append_option(options, "--assert", limits->assertion);
    if (result->builds || !text_equal(result->variant, "fast"))
        shell_append_option(options, "--gate", result->variant);
    return text_take(g_string_free(options, FALSE));
}

static void add_explain(Page *page, const Result *result, const char *limits) {
    if (!same_audit(result) || result->shard)
        return;
    page_add(page, BLOCK_LINE, TONE_PLAIN, "Next, find the cause and get tested remedies:");
    page_add(page, BLOCK_COMMAND, TONE_PLAIN, "mathaudit explain %s%s", same_audit(result), limits);
}

static void add_next_step(Page *page, const SubjectView *view, Assessment found) {
    const Result *result = found.result;
    if (found.safety == SAFETY_UNDECIDED && result->unsettled_inputs) {
        page_add(page, BLOCK_LINE, TONE_PLAIN, "Next, look at one of them:");
        page_add(page, BLOCK_COMMAND, TONE_PLAIN, "%s", result->unsettled_inputs->witness.replay);
    } else if (found.safety == SAFETY_UNDECIDED && !result->shard) {
        page_add(page, BLOCK_LINE, TONE_PLAIN,
                 "Next, narrow the ranges, or name a double version with --reference.");
    } else if (found.safety != SAFETY_SAFE) {
        // Left to itself, explain takes the worst kind, wherever that lies.
        bool is_first = !found.finding || finding_of_kind(result->findings, found.finding->kind) ==
                                              ITEM_AT(result->findings, 0);
        add_explain(page, result,
                    is_first ? "" : text_format(" --deny %s", kind_name(found.finding->kind)));
    } else if (same_audit(result)) {
        double most = 0;
        FOR_EACH (build, view->shown)
            most = fmax(most, result_error(build, METRIC_ULP));
        page_add(page, BLOCK_LINE, TONE_PLAIN, "Next, keep it so with a limit that CI can check:");
        page_add(page, BLOCK_COMMAND, TONE_PLAIN, "mathaudit %s --gate %s %s", same_audit(result),
                 result->variant,
                 type_is_float(result->type) ? text_format("--max-ulp %g", floor(most) + 1)
                                             : "--deny integer_change");
    }
}

// Where precise differs from the earlier source, an edit is the news, and not the flag.
static bool add_edit(Page *page, const SubjectView *view) {
    const Result *precise = FIND(result, view->shown, is_precise(result) && result->earlier);
    if (!precise || !(list_length(precise->findings) || result_error(precise, METRIC_ABS) > 0))
        return false;
    const WitnessText *witness = result_error(precise, METRIC_ABS) > 0
                                     ? &precise->max[METRIC_ABS]->witness
                                     : &precise->findings[0]->witness;
    page_add(page, BLOCK_ANSWER, TONE_WARNING,
             "The results have changed, even without the flag: %s.",
             witness_in_words(precise, witness));
    page_add(page, BLOCK_COMMAND, TONE_PLAIN, "%s", witness->replay);
    return true;
}

static void add_subject_answer(Page *page, const SubjectView *view) {
    if (add_edit(page, view))
        return;
    Assessment found = assess_subject(view);
    page_add(page, BLOCK_ANSWER, safety_tone(found.safety), "%s.", verdict_of(view, found));
    add_gain(page, view, found.result);
    add_substitute(page, found);
    const Result *doubted = FIND(result, view->shown, result->caveat);
    if (doubted)
        page_add(page, BLOCK_LINE, TONE_WARNING,
                 "A real GPU may give other bits, as noted below: confirm this on one.");
    add_next_step(page, view, found);
}

static gint worst_first(gconstpointer a, gconstpointer b) {
    return (gint)assess_subject(b).safety - (gint)assess_subject(a).safety;
}

static void add_overview_answer(Page *page, SubjectView **views) {
    enum { MOST_NAMED = 6 };
    const char **named = NULL;
    size_t counts[SAFETY_BROKEN + 1] = {0};
    FOR_EACH (view, views) {
        Safety safety = assess_subject(view).safety;
        counts[safety]++;
        if (safety >= SAFETY_BROKEN_ANYWAY && view_index < MOST_NAMED)
            APPEND(named, result_name(view->first));
    }
    size_t broken = counts[SAFETY_BROKEN] + counts[SAFETY_BROKEN_ANYWAY];
    page_add(page, BLOCK_ANSWER, safety_tone(assess_subject(views[0]).safety),
             "%zu of %zu functions give gravely wrong results at %s%s%s.", broken,
             list_length(views),
             FIND(view, views, view->first->ordinary) ? "ordinary inputs" : "some input tried",
             broken > MOST_NAMED ? ", such as "
             : broken            ? ": "
                                 : "",
             text_join(", ", named));
    page_add(page, BLOCK_LINE, TONE_PLAIN,
             "Of the others, %zu are inaccurate, %zu fail only at extremes, and %zu are undecided.",
             counts[SAFETY_LESS_ACCURATE] + counts[SAFETY_INACCURATE_ANYWAY],
             counts[SAFETY_ORDINARY_ONLY] + counts[SAFETY_NEARLY_SAFE], counts[SAFETY_UNDECIDED]);
    const char *worst = same_audit(views[0]->first);
    if (!worst || views[0]->first->shard)
        return;
    page_add(page, BLOCK_LINE, TONE_PLAIN, "Next, look at one function alone:");
    page_add(page, BLOCK_COMMAND, TONE_PLAIN, "mathaudit %s", worst);
}

void add_audit_answer(Page *page, const Document *document) {
    const Audit *audit = document->audit;
    SubjectView **views = subject_views(audit);
    if (audit->results[0]->gate) {
        add_limits(page, document);
        const Result *failed = NULL;
        FOR_EACH (result, audit->results)
            if (result_breaks_limit(result) && (result->gate->broken || result->gate->refuted) &&
                (!failed || is_precise(failed)))
                failed = result;
        if (list_length(views) == 1 && any_throughput(views[0]))
            add_gain(page, views[0], assess_subject(views[0]).result);
        if (failed)
            add_explain(page, failed, limit_options(failed));
        return;
    }
    if (!audit->results[0]->reference) {
        page_add(page, BLOCK_ANSWER, TONE_PLAIN, "Digests only: no accuracy was judged.");
        return;
    }
    list_sort(views, worst_first);
    if (list_length(views) > MOST_IN_DETAIL)
        add_overview_answer(page, views);
    else
        FOR_EACH (view, views)
            add_subject_answer(page, view);
}
