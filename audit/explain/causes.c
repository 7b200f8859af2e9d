// Finds which parts of a build's flags are at fault, by turning each on alone and off alone.
#include "explain/explain.h"

// The accused build with these parts turned off or, for FMA that was off, on.
static Trial *switched(Experiment *experiment, Parts parts) {
    return experiment_build(experiment, parts_of(experiment->accused) ^ parts);
}

// FMA is on in the precise build already.
static Trial *alone(Experiment *experiment, Parts part) {
    return experiment_build(experiment, PARTS_PRECISE | part);
}

static void try_each_part(Experiment *experiment) {
    Trial **trials = NULL;
    APPEND(trials, experiment_build(experiment, PARTS_PRECISE));
    APPEND(trials, experiment_build(experiment, 0));
    FOR_EACH_PART (part, parts_of(experiment->accused)) {
        APPEND(trials, switched(experiment, part));
        APPEND(trials, alone(experiment, part));
    }
    experiment_decide(experiment, trials);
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

// The trials that pass with `size` of the suspects switched. Each becomes a candidate.
static Trial **cures_of_size(Experiment *experiment, Parts suspects, int size) {
    Trial **trials = EMPTY_LIST;
    for (Parts set = 1; set <= (PARTS_FAST | PARTS_HOST); set++)
        if ((set & ~suspects) == 0 && __builtin_popcount(set) == size)
            APPEND(trials, switched(experiment, set));
    experiment_decide(experiment, trials);
    Trial **cures = NULL;
    FOR_EACH (trial, trials)
        if (experiment_passes(experiment, trial))
            experiment_add_candidate(experiment, APPEND(cures, trial), NULL);
    return cures;
}

static Trial **smallest_cures(Experiment *experiment, Parts suspects) {
    Trial **cures = NULL;
    for (int size = 1; !cures && size <= __builtin_popcount(suspects); size++)
        cures = cures_of_size(experiment, suspects, size);
    return cures;
}

// Every part that is a cure alone or, if none is, those of the first cure.
static void name_causes(Experiment *experiment, Explanation *explanation, Trial **cures) {
    Parts guilty = 0;
    bool takes_several = false;
    for (size_t c = 0; c < list_length(cures) && !takes_several; c++) {
        Parts cure = parts_of(experiment->accused) ^ cures[c]->parts;
        takes_several = __builtin_popcount(cure) > 1;
        guilty |= cure;
    }
    explanation->causes = NULL;
    FOR_EACH_PART (part, guilty)
        APPEND(explanation->causes, part_name(part));
    if (!guilty && experiment_build(experiment, 0)->code->outcome == TRIAL_FAILS)
        APPEND(explanation->causes, "formula");
    if (list_length(explanation->causes) > 1)
        explanation->diagnosis->relation = takes_several ? "each" : "together";
}

void find_causes(Experiment *experiment, Explanation *explanation) {
    try_each_part(experiment);
    if (experiment->failure)
        return;
    Parts accused = parts_of(experiment->accused);
    Parts suspects = parts_that_change_code(experiment);
    Trial **cures = smallest_cures(experiment, suspects);
    if (!cures && !(accused & PARTS_FMA))
        cures = smallest_cures(experiment, suspects | PARTS_FMA);
    Diagnosis *diagnosis = explanation->diagnosis = RECORD(Diagnosis, 0);
    FOR_EACH_PART (part, accused)
        APPEND(diagnosis->parts, RECORD(PartEffect, part_name(part), (suspects & part) != 0,
                                        alone(experiment, part)->code->outcome,
                                        switched(experiment, part)->code->outcome));
    name_causes(experiment, explanation, cures);
    // Where they are no cause, the division that comes without them may still be the quickest cure.
    if (accused & ~suspects & PARTS_INTRINSICS)
        cures_of_size(experiment, PARTS_INTRINSICS, 1);
    TrialOutcome precise = experiment_build(experiment, PARTS_PRECISE)->code->outcome;
    if (precise != TRIAL_UNDECIDED)
        diagnosis->dropping_the_flag_helps = ANSWER(precise == TRIAL_PASSES);
}
