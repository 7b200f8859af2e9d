#include "explain/causes.h"

static Trial *with_parts(Lab *lab, Parts parts) {
    return lab_trial(lab, NULL, NULL, parts);
}

static Trial *without(Lab *lab, Parts off) {
    return with_parts(lab, parts_of(lab->accused) & ~off);
}

// FMA is on in the precise build already.
static Trial *alone(Lab *lab, Parts part) {
    return with_parts(lab, PARTS_PRECISE | part);
}

static void try_each_part(Lab *lab) {
    g_autoptr(GPtrArray) trials = g_ptr_array_new();
    g_ptr_array_add(trials, with_parts(lab, PARTS_PRECISE));
    g_ptr_array_add(trials, with_parts(lab, 0));
    FOR_EACH_PART (part, parts_of(lab->accused)) {
        g_ptr_array_add(trials, without(lab, part));
        g_ptr_array_add(trials, alone(lab, part));
    }
    g_ptr_array_add(trials, NULL);
    lab_decide(lab, (Trial **)trials->pdata);
}

// Turning off the intrinsics also changes how the flag divides, which is not their doing. So for
// them it counts only whether they change the precise build's code.
static Parts parts_that_change_code(Lab *lab) {
    Parts changing = 0;
    FOR_EACH_PART (part, parts_of(lab->accused)) {
        const Trial *off = with_parts(lab, PARTS_PRECISE & ~part);
        if (alone(lab, part)->evidence != off->evidence ||
            (part != PARTS_INTRINSICS && without(lab, part)->evidence != without(lab, 0)->evidence))
            changing |= part;
    }
    return changing;
}

// The sets of `size` of the suspects whose removal cures the fault, as a bit for each set.
static uint32_t curing_sets(Lab *lab, Parts suspects, int size) {
    g_autoptr(GPtrArray) trials = g_ptr_array_new();
    for (Parts set = 1; set <= PARTS_FAST; set++)
        if ((set & ~suspects) == 0 && __builtin_popcount(set) == size)
            g_ptr_array_add(trials, without(lab, set));
    g_ptr_array_add(trials, NULL);
    lab_decide(lab, (Trial **)trials->pdata);
    uint32_t sets = 0;
    for (Trial **trial = (Trial **)trials->pdata; *trial; trial++)
        if (lab_passes(lab, *trial))
            sets |= UINT32_C(1) << (parts_of(lab->accused) & ~(*trial)->parts);
    return sets;
}

static json_t *outcome_value(const Trial *trial) {
    static const char *const names[] = {"undecided", "fails", "passes", "undecided"};
    return json_string(names[trial->evidence->outcome]);
}

static void put_parts(Lab *lab, json_t *document, Parts suspects) {
    json_t *parts = put_array(document, "parts");
    FOR_EACH_PART (part, parts_of(lab->accused))
        json_array_append_new(parts, json_pack("{s:s, s:b, s:o, s:o}", "name", part_name(part),
                                               "changes_code", (suspects & part) != 0, "on_alone",
                                               outcome_value(alone(lab, part)), "off_alone",
                                               outcome_value(without(lab, part))));
}

static void put_causes(Lab *lab, json_t *document, Parts guilty, const char *relation) {
    json_t *causes = put_array(document, "causes");
    FOR_EACH_PART (part, guilty)
        json_array_append_new(causes, json_string(part_name(part)));
    if (!guilty && with_parts(lab, 0)->evidence->outcome == OUTCOME_FAILS)
        json_array_append_new(causes, json_string("formula"));
    put(document, "relation", text_value(json_array_size(causes) > 1 ? relation : NULL));
}

GPtrArray *find_causes(Lab *lab, json_t *document) {
    GPtrArray *cures = g_ptr_array_new();
    try_each_part(lab);
    if (lab->failure)
        return cures;
    Parts suspects = parts_that_change_code(lab);
    uint32_t sets = 0;
    int size = 0;
    while (!sets && ++size <= __builtin_popcount(suspects))
        sets = curing_sets(lab, suspects, size);

    Parts guilty = 0;
    for (Parts set = 1; set <= PARTS_FAST; set++) {
        if (!(sets >> set & 1))
            continue;
        guilty |= size == 1 || !guilty ? set : 0;
        g_ptr_array_add(cures, without(lab, set));
    }
    put_parts(lab, document, suspects);
    put_causes(lab, document, guilty, size == 1 ? "together" : "each");
    Outcome precise = with_parts(lab, PARTS_PRECISE)->evidence->outcome;
    put(document, "dropping_the_flag_helps",
        precise == OUTCOME_UNDECIDED ? NULL : json_boolean(precise == OUTCOME_PASSES));
    return cures;
}
