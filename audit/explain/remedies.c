// Ranks the changes that cure a build by their speed, and sets them down as text to paste.
#include "explain/explain.h"

#include "bench/throughput.h"
#include "core/fields.h"
#include "core/strings.h"
#include "measure/file_inputs.h"
#include "sweep/fault.h"

// A file's rows are drawn while it is swept.
static bool draw_timing_inputs(Experiment *experiment, FileSummary *summary) {
    const Runner *runner = &experiment_audited(experiment)->runner;
    if (!experiment->request.inputs) {
        summary->sample = timing_inputs_draw(experiment->domain, runner->build->subject);
        return true;
    }
    g_autofree Tally *tally = tally_new(&experiment->domain->signature, experiment->domain->lead);
    Sweep sweep = {
        .domain = experiment->domain,
        .swept_count = 1,
        .swept = {{.runner = runner, .criteria = {.limits = LIMITS_NONE}, .tally = tally}}};
    double seconds = 0;
    return sweep_file(&sweep, &experiment->request, summary, &seconds, &experiment->failure);
}

// Evaluations a second, compute-bound.
static void find_rates(Experiment *experiment, TrialCode **codes, bool measured, double *rates) {
    size_t count = list_length(codes);
    g_autofree Runner *runners = g_new(Runner, count);
    g_autofree Throughput *throughputs = g_new0(Throughput, count);
    FOR_EACH (code, codes)
        runners[code_index] = code->runner;
    FileSummary summary = {0};
    if (draw_timing_inputs(experiment, &summary) && measured &&
        check_returns(runners, count, &summary.sample, &experiment->failure))
        throughput_measure(runners, count, &summary.sample, throughputs, &experiment->failure);
    for (size_t c = 0; c < count && !experiment->failure; c++) {
        bool is_known =
            measured || (!codes[c]->faults &&
                         throughput_estimate(&runners[c], &summary.sample, &throughputs[c]));
        rates[c] = is_known ? throughputs[c].compute.per_second : NAN;
    }
    file_summary_clear(&summary);
}

// Such as "ftz and div off".
static void add_parts(GString *words, Parts parts, const char *state) {
    const char *joint = words->len ? ", and " : "";
    FOR_EACH_PART (part, parts) {
        g_string_append_printf(words, "%s%s", joint, part_name(part));
        joint = " and ";
    }
    g_string_append(words, parts ? state : "");
}

static char *description_of(const Experiment *experiment, const Candidate *candidate) {
    Parts before = parts_of(experiment->accused);
    Parts after = candidate->trial->parts;
    GString *words = g_string_new(candidate->changes);
    if (after == PARTS_PRECISE && (before != after || !words->len)) {
        bool only_drops = before != after && (before & PARTS_FMA);
        g_string_append_printf(words, "%s%s", words->len ? ", and " : "",
                               only_drops ? "no fast-math flag" : "default flags");
    } else {
        add_parts(words, before & ~after, " off");
        add_parts(words, after & ~before, " on");
    }
    return g_string_free(words, FALSE);
}

static char *command_of(const Experiment *experiment, const Trial *trial, const char *options) {
    const Subject *subject = trial_subject(experiment, trial);
    const char *flags = variant_flags_text(trial->variant);
    g_autofree char *definition = g_strconcat("remedy=", flags, NULL);
    g_autofree char *word = shell_word(definition);
    // A remedy for a vector holds for all its components.
    const char *component = list_length(experiment->request.subjects) > 1
                                ? g_strrstr(subject->selector, " --component ")
                                : NULL;
    g_autoptr(GString) selector = g_string_new(subject->selector);
    if (component)
        g_string_erase(selector, component - subject->selector, strlen(" --component x"));
    return g_strdup_printf("mathaudit %s%s --flags %s --gate remedy", selector->str, options, word);
}

static Remedy *remedy_of(const Experiment *experiment, const Candidate *candidate,
                         const char *options) {
    const Trial *trial = candidate->trial;
    const Subject *subject = trial_subject(experiment, trial);
    bool is_safe = trial->rewritten && !trial->patch && strstr(subject->name, "safe_");
    return RECORD(Remedy, .description = text_take(description_of(experiment, candidate)),
                  .passes = trial->code->outcome == TRIAL_PASSES, .patch = trial->patch,
                  .expr = trial->patch                        ? trial->expr
                          : trial->rewritten || subject->expr ? text_keep(subject->name)
                                                              : NULL,
                  .flags = parts_flags(experiment->accused, trial->parts),
                  .include = is_safe ? "mathaudit/safe.cuh" : NULL,
                  .command = text_take(command_of(experiment, trial, options)),
                  .breach = trial->code->breach);
}

// What the limits let through is worth knowing too.
static void add_accuracy(Remedy *remedy, const TrialCode *code) {
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        remedy->max[metric] = largest_error(code, metric).error;
    remedy->yardstick_nan = code->results[0]->yardstick_nan;
    FOR_EACH (result, code->results)
        FOR_EACH (finding, result->findings) {
            const char *kind = kind_name(finding->kind);
            KindCount *total = FIND(known, remedy->findings, text_equal(known->kind, kind));
            total = total ?: APPEND(remedy->findings, RECORD(KindCount, .kind = kind));
            total->count += finding->count;
        }
}

// One of unknown speed comes last.
static int by_falling_speed(gconstpointer a, gconstpointer b) {
    double lead = fmax(((const Remedy *)b)->speedup, 0) - fmax(((const Remedy *)a)->speedup, 0);
    return (lead > 0) - (lead < 0);
}

// Trials that compile to the same code are timed once, so that noise cannot set them apart.
static size_t place_among(TrialCode ***codes, const Trial *trial) {
    FOR_EACH (code, *codes)
        if (code == trial->code)
            return code_index;
    APPEND(*codes, trial->code);
    return list_length(*codes) - 1;
}

void rank_remedies(Experiment *experiment, bool timed, const char *options,
                   Explanation *explanation) {
    TrialCode **codes = NULL;
    size_t precise = place_among(&codes, experiment_build(experiment, PARTS_PRECISE));
    size_t accused =
        place_among(&codes, experiment_build(experiment, parts_of(experiment->accused)));
    FOR_EACH (candidate, experiment->candidates)
        if (experiment_passes(experiment, candidate->trial))
            place_among(&codes, candidate->trial);
    if (experiment->failure)
        return;
    // Code that may not return cannot be timed.
    bool measured = timed && experiment->backend->is_hardware && !FIND(code, codes, code->faults);
    g_autofree double *rates = g_new0(double, list_length(codes));
    find_rates(experiment, codes, measured, rates);
    Diagnosis *diagnosis = explanation->diagnosis;
    diagnosis->speed_source = measured ? "measured" : "estimated";
    diagnosis->speedup = figure_as_saved(rates[accused] / rates[precise]);
    FOR_EACH (candidate, experiment->candidates) {
        Remedy *remedy = remedy_of(experiment, candidate, options);
        if (!remedy->passes) {
            APPEND(diagnosis->rejected, remedy);
            continue;
        }
        double rate = rates[place_among(&codes, candidate->trial)];
        add_accuracy(remedy, candidate->trial->code);
        remedy->speedup = figure_as_saved(rate / rates[precise]);
        remedy->throughput = measured ? figure_as_saved(rate) : NAN;
        APPEND(explanation->remedies, remedy);
    }
    list_sort((void *)explanation->remedies, by_falling_speed);
}
