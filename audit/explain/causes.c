#include "explain/causes.h"

// The accused build with these parts turned off or, for FMA that was off, on.
static Trial *switched(Experiment *experiment, Parts parts) {
    return experiment_build(experiment, parts_of(experiment->accused) ^ parts);
}

// FMA is on in the precise build already.
static Trial *alone(Experiment *experiment, Parts part) {
    return experiment_build(experiment, PARTS_PRECISE | part);
}

static void try_each_part(Experiment *experiment) {
    g_autoptr(GPtrArray) trials = g_ptr_array_new();
    g_ptr_array_add(trials, experiment_build(experiment, PARTS_PRECISE));
    g_ptr_array_add(trials, experiment_build(experiment, 0));
    FOR_EACH_PART (part, parts_of(experiment->accused)) {
        g_ptr_array_add(trials, switched(experiment, part));
        g_ptr_array_add(trials, alone(experiment, part));
    }
    g_ptr_array_add(trials, NULL);
    experiment_decide(experiment, (Trial **)trials->pdata);
}

static bool code_differs(const Trial *a, const Trial *b) {
    return a->code != b->code;
}

// Turning off the intrinsics also changes how the flag divides, which is not their doing. So for
// them it counts only whether they change the precise build's code.
static Parts parts_that_change_code(Experiment *experiment) {
    Parts changing = 0;
    FOR_EACH_PART (part, parts_of(experiment->accused))
        if (code_differs(alone(experiment, part),
                         experiment_build(experiment, PARTS_PRECISE & ~part)) ||
            (part != PARTS_INTRINSICS &&
             code_differs(switched(experiment, part), switched(experiment, 0))))
            changing |= part;
    return changing;
}

// Adds the trials that pass with `size` of the suspects switched.
static void add_cures(Experiment *experiment, Parts suspects, int size, GPtrArray *cures) {
    g_autoptr(GPtrArray) trials = g_ptr_array_new();
    for (Parts set = 1; set <= (PARTS_FAST | PARTS_HOST); set++)
        if ((set & ~suspects) == 0 && __builtin_popcount(set) == size)
            g_ptr_array_add(trials, switched(experiment, set));
    g_ptr_array_add(trials, NULL);
    experiment_decide(experiment, (Trial **)trials->pdata);
    for (Trial **trial = (Trial **)trials->pdata; *trial; trial++)
        if (experiment_passes(experiment, *trial))
            g_ptr_array_add(cures, *trial);
}

static void add_smallest_cures(Experiment *experiment, Parts suspects, GPtrArray *cures) {
    for (int size = 1; cures->len == 0 && size <= __builtin_popcount(suspects); size++)
        add_cures(experiment, suspects, size, cures);
}

static json_t *outcome_value(const Trial *trial) {
    static const char *const names[] = {"undecided", "fails", "passes", "undecided"};
    return json_string(names[trial->code->outcome]);
}

static void put_parts(Experiment *experiment, json_t *document, Parts suspects) {
    json_t *parts = put_array(document, "parts");
    FOR_EACH_PART (part, parts_of(experiment->accused))
        json_array_append_new(parts, json_pack("{s:s, s:b, s:o, s:o}", "name", part_name(part),
                                               "changes_code", (suspects & part) != 0, "on_alone",
                                               outcome_value(alone(experiment, part)), "off_alone",
                                               outcome_value(switched(experiment, part))));
}

// Every part that is a cure alone or, if none is, those of the first cure.
static void put_causes(Experiment *experiment, json_t *document, const GPtrArray *cures) {
    Parts guilty = 0;
    bool takes_several = false;
    for (guint c = 0; c < cures->len && !takes_several; c++) {
        Parts cure = parts_of(experiment->accused) ^ ((const Trial *)cures->pdata[c])->parts;
        takes_several = __builtin_popcount(cure) > 1;
        guilty |= cure;
    }
    json_t *causes = put_array(document, "causes");
    FOR_EACH_PART (part, guilty)
        json_array_append_new(causes, json_string(part_name(part)));
    if (!guilty && experiment_build(experiment, 0)->code->outcome == TRIAL_FAILS)
        json_array_append_new(causes, json_string("formula"));
    const char *relation = takes_several ? "each" : "together";
    put(document, "relation", text_value(json_array_size(causes) > 1 ? relation : NULL));
}

GPtrArray *find_causes(Experiment *experiment, json_t *document) {
    GPtrArray *cures = g_ptr_array_new();
    try_each_part(experiment);
    if (experiment->failure)
        return cures;
    Parts accused = parts_of(experiment->accused);
    Parts suspects = parts_that_change_code(experiment);
    add_smallest_cures(experiment, suspects, cures);
    if (!(accused & PARTS_FMA))
        add_smallest_cures(experiment, suspects | PARTS_FMA, cures);
    put_parts(experiment, document, suspects);
    put_causes(experiment, document, cures);
    // Where they are no cause, the division that comes without them may still be the quickest cure.
    if (accused & ~suspects & PARTS_INTRINSICS)
        add_cures(experiment, PARTS_INTRINSICS, 1, cures);
    TrialOutcome precise = experiment_build(experiment, PARTS_PRECISE)->code->outcome;
    put(document, "dropping_the_flag_helps",
        precise == TRIAL_UNDECIDED ? NULL : json_boolean(precise == TRIAL_PASSES));
    return cures;
}
