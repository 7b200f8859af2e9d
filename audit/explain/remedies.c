#include "explain/remedies.h"

#include "bench/throughput.h"
#include "core/shell.h"
#include "explain/cost.h"
#include "explain/fault.h"
#include "measure/file_inputs.h"
#include "sweep/fault.h"

// A file's rows are drawn while it is swept.
static bool draw_timing_inputs(Experiment *experiment, FileSummary *survey) {
    const Runner *runner = &experiment_audited(experiment)->runner;
    if (!experiment->request.inputs) {
        survey->sample = timing_inputs_draw(experiment->domain, runner->build->subject);
        return true;
    }
    g_autofree Tally *tally = tally_new(&experiment->domain->signature, experiment->domain->lead);
    Sweep sweep = {
        .domain = experiment->domain,
        .swept_count = 1,
        .swept = {{.runner = runner, .criteria = {.limits = LIMITS_NONE}, .tally = tally}}};
    double seconds = 0;
    return sweep_file(&sweep, &experiment->request, survey, &seconds, &experiment->failure);
}

// Evaluations a second where they are measured, and else in no unit.
static void find_rates(Experiment *experiment, const GPtrArray *trials, bool measured,
                       double *rates) {
    g_autofree Runner *runners = g_new(Runner, trials->len);
    g_autofree Throughput *throughputs = g_new0(Throughput, trials->len);
    for (guint t = 0; t < trials->len; t++)
        runners[t] = ((const Trial *)trials->pdata[t])->code->runner;
    FileSummary survey = {0};
    if (draw_timing_inputs(experiment, &survey) && measured &&
        check_returns(runners, trials->len, &survey.sample, &experiment->failure))
        throughput_measure(runners, trials->len, &survey.sample, throughputs, &experiment->failure);
    for (guint t = 0; t < trials->len && !experiment->failure; t++) {
        const TrialCode *code = ((const Trial *)trials->pdata[t])->code;
        rates[t] = measured       ? throughputs[t].compute.per_second
                   : code->faults ? NAN
                                  : 1 / cost_estimate(&code->build, &survey.sample);
    }
    file_summary_clear(&survey);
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
    g_autofree char *flags = variant_flags_text(trial->variant);
    g_autofree char *definition = g_strconcat("remedy=", flags, NULL);
    g_autofree char *word = shell_word(definition);
    // A remedy for a vector holds for all its components.
    const char *component = experiment->request.subjects->len > 1
                                ? g_strrstr(subject->selector, " --component ")
                                : NULL;
    g_autoptr(GString) selector = g_string_new(subject->selector);
    if (component)
        g_string_erase(selector, component - subject->selector, strlen(" --component x"));
    return g_strdup_printf("mathaudit %s%s --flags %s --gate remedy", selector->str, options, word);
}

static json_t *candidate_value(const Experiment *experiment, const Candidate *candidate,
                               const char *options) {
    const Trial *trial = candidate->trial;
    const Subject *subject = experiment->request.subjects->pdata[0];
    const char *text = trial->rewritten ? trial->rewritten->name : NULL;
    json_t *value = json_object();
    put(value, "description", text_taken(description_of(experiment, candidate)));
    put(value, "passes", json_boolean(trial->code->outcome == TRIAL_PASSES));
    put(value, "expr", text_value(text || !subject->expr ? text : subject->name));
    put(value, "flags", text_taken(parts_flags(experiment->accused, trial->parts)));
    put(value, "include", text_value(text && strstr(text, "safe_") ? "mathaudit/safe.cuh" : NULL));
    put(value, "command", text_taken(command_of(experiment, trial, options)));
    return value;
}

// What the limits let through is worth knowing too.
static void put_accuracy(json_t *remedy, const TrialCode *code) {
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        put(remedy, metric_key(metric),
            figure_value(figure_at(largest_error(code, metric), "error")));
    const json_t *first = json_array_get(code->results, 0);
    put(remedy, "yardstick_nan", json_incref(member_at(first, "yardstick_nan")));
    json_t *findings = put_object(remedy, "findings");
    for (size_t r = 0; r < json_array_size(code->results); r++) {
        JSON_FOR_EACH (finding, json_array_get(code->results, r), "findings") {
            const char *kind = text_at(finding, "kind");
            put(findings, kind, count_value(count_at(findings, kind) + count_at(finding, "count")));
        }
    }
}

static void insert_by_speed(json_t *remedies, json_t *remedy) {
    size_t place = 0;
    double speedup = fmax(figure_at(remedy, "speedup"), 0); // last, if it is unknown
    while (place < json_array_size(remedies) &&
           fmax(figure_at(json_array_get(remedies, place), "speedup"), 0) >= speedup)
        place++;
    json_array_insert_new(remedies, place, remedy);
}

// Trials that compile to the same code are timed once, so that noise cannot set them apart.
static guint place_among(GPtrArray *trials, Trial *trial) {
    for (guint t = 0; t < trials->len; t++)
        if (((const Trial *)trials->pdata[t])->code == trial->code)
            return t;
    g_ptr_array_add(trials, trial);
    return trials->len - 1;
}

void put_remedies(Experiment *experiment, GArray *candidates, bool timed, const char *options,
                  json_t *document) {
    g_autoptr(GPtrArray) trials = g_ptr_array_new();
    guint precise = place_among(trials, experiment_build(experiment, PARTS_PRECISE));
    guint accused =
        place_among(trials, experiment_build(experiment, parts_of(experiment->accused)));
    for (guint c = 0; c < candidates->len; c++)
        if (experiment_passes(experiment, g_array_index(candidates, Candidate, c).trial))
            place_among(trials, g_array_index(candidates, Candidate, c).trial);
    if (experiment->failure)
        return;
    bool measured = timed && experiment->backend->is_hardware;
    for (guint t = 0; t < trials->len; t++) // code that may not return cannot be timed
        measured &= !((const Trial *)trials->pdata[t])->code->faults;
    g_autofree double *rates = g_new0(double, trials->len);
    find_rates(experiment, trials, measured, rates);
    put(document, "speed_source", json_string(measured ? "measured" : "estimated"));
    put(document, "speedup", figure_value(rates[accused] / rates[precise]));

    json_t *remedies = put_array(document, "remedies");
    json_t *rejected = put_array(document, "rejected");
    for (guint c = 0; c < candidates->len; c++) {
        const Candidate *candidate = &g_array_index(candidates, Candidate, c);
        const TrialCode *code = candidate->trial->code;
        json_t *value = candidate_value(experiment, candidate, options);
        if (code->outcome != TRIAL_PASSES) {
            put(value, "breach", json_incref(code->breach));
            json_array_append_new(rejected, value);
            continue;
        }
        double rate = rates[place_among(trials, candidate->trial)];
        put_accuracy(value, code);
        put(value, "speedup", figure_value(rate / rates[precise]));
        put(value, "throughput", measured ? figure_value(rate) : NULL);
        insert_by_speed(remedies, value);
    }
}
