// Under -p a subject comes once for each build of the project. Those whose code is the same in
// every variant are swept once, and the result names them all.
#include "plan/plan.h"

#include "compile/nvcc.h"
#include "compile/toolkit.h"
#include "core/strings.h"
#include "ptx/text.h"

// All that the subject reaches, whatever else its unit holds. False where that cannot be told.
static bool describe_build(GString *text, const Plan *plan G_GNUC_UNUSED, const Build *build) {
    if (!build->subject)
        return true;
    g_autofree char *code = ptx_fingerprint(build->ptx, build_symbol(build, "subject"), NULL);
    FloatMode mode = variant_mode(build->variant);
    g_string_append_printf(text, "\n%d", ptxas_may_fuse(build->variant->flags));
    if (build->subject->row) // whose documented bound depends on the flags
        g_string_append_printf(text, "%d%d%d%d", mode.intrinsics, mode.ftz, mode.approx_div,
                               mode.approx_sqrt);
    g_string_append(text, code ? code : "");
    return code != NULL;
}

// What the compiler is given, apart from the target and the toolkit's headers.
static bool describe_source(GString *text, const Plan *plan, const Build *build) {
    if (!build->subject)
        return true;
    FOR_EACH (flag, build->variant->flags)
        g_string_append_printf(text, " %s", flag);
    if (!build->subject->path)
        return true;
    const Build *owner = plan->builds; // builds with the same code share that of the first
    while (owner->ptx != build->ptx)
        owner++;
    const char *toolkit = toolkit_include_dir();
    if (!toolkit || !owner->compiled.preprocessed)
        return false;
    g_autoptr(GArray) passages = passages_of(owner->compiled.preprocessed, "/");
    FOR_EACH_ELEMENT (const Passage, passage, passages)
        if (!path_is_within(passage->file, toolkit) ||
            path_is_within(build->subject->path, toolkit))
            g_string_append_len(text, passage->text, (gssize)passage->length);
    return true;
}

static Build *builds_of(const Plan *plan, size_t subject) {
    return &plan->builds[subject * plan->builds_per_subject];
}

static Build *oracles_of(const Plan *plan, size_t subject) {
    return &builds_of(plan, list_length(plan->request->subjects))[subject * plan->compiler_count];
}

static bool has_other_builds(Subject **subjects, const Subject *subject) {
    return subject->built.name &&
           FIND(other, subjects, other != subject && g_str_equal(other->name, subject->name));
}

// NULL if it is to be swept in any case.
static const char *checksum_of(const Plan *plan, size_t s,
                               bool (*describe)(GString *, const Plan *, const Build *)) {
    const Subject *subject = plan->request->subjects[s];
    if (!has_other_builds(plan->request->subjects, subject))
        return NULL;
    g_autoptr(GString) text = g_string_new(subject->name);
    g_string_append(text, subject->definition);
    for (size_t b = 0; b < plan->builds_per_subject + plan->compiler_count; b++)
        if (!describe(text, plan,
                      b < plan->builds_per_subject
                          ? &builds_of(plan, s)[b]
                          : &oracles_of(plan, s)[b - plan->builds_per_subject]))
            return NULL;
    return text_take(g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1));
}

// The builds that are left out may own code that the others share, so the plan keeps them.
static void keep_only(Plan *plan, Subject **kept) {
    Subject **all = plan->request->subjects;
    GArray *builds = g_array_new(false, false, sizeof(Build));
    for (int oracles = 0; oracles < 2; oracles++)
        for (size_t s = 0; all[s]; s++)
            g_array_append_vals(FIND(subject, kept, subject == all[s]) ? builds : plan->unswept,
                                oracles ? oracles_of(plan, s) : builds_of(plan, s),
                                (guint)(oracles ? plan->compiler_count : plan->builds_per_subject));
    g_free(plan->builds);
    plan->builds = (Build *)(void *)g_array_free(builds, false);
    plan->distinct = *plan->request;
    plan->distinct.subjects = kept;
    plan->request = &plan->distinct;
}

static void note_builds(const Plan *plan, Subject **same) {
    enum { MOST_NAMED = 8 };
    const Subject *subject = same[0];
    size_t count = list_length(same);
    if (!subject->built.name || (count == 1 && has_other_builds(plan->request->subjects, subject)))
        return; // its label names it
    GString *note =
        g_string_new(count > 1 ? "these builds have the same code, so one sweep serves: "
                               : "the build audited is ");
    for (size_t s = 0; s < MIN(count, MOST_NAMED); s++)
        g_string_append_printf(note, "%s%s", s ? "; " : "", same[s]->built.name);
    if (count > MOST_NAMED)
        g_string_append_printf(note, "; and %zu more", count - MOST_NAMED);
    list_add_once(plan->notes, text_take(g_string_free(note, FALSE)));
}

static bool check_target(const Plan *plan, const Subject *subject, GError **error) {
    const Backend *backend = plan->backend;
    int arch = subject_target(subject, &plan->target).arch;
    return arch <= backend->arch || !backend->is_hardware ||
           fail_measure(error,
                        "code for sm_%d cannot run on the %s, which is sm_%d: give --backend emu, "
                        "or --arch sm_%d to audit that target alone",
                        arch, backend->device, backend->arch, backend->arch);
}

static void note_other_targets(const Plan *plan) {
    if (FIND(subject, plan->request->subjects,
             subject_target(subject, &plan->target).arch != plan->backend->arch) &&
        !plan->backend->is_hardware)
        list_add_once(
            plan->notes,
            text_format("the emulator runs the code of every target as an sm_%d GPU would; on "
                        "another, ptxas may fuse other products",
                        plan->backend->arch));
}

// A GPU cannot run a newer target's code, so an earlier build of the same source stands in for it.
// `by_source` has the names of those that it can run.
static bool has_stand_in(const Plan *plan, size_t s, GHashTable *by_source) {
    const Subject *subject = plan->request->subjects[s];
    const char *source = plan->backend->is_hardware ? checksum_of(plan, s, describe_source) : NULL;
    if (source && check_target(plan, subject, NULL)) {
        g_hash_table_insert(by_source, (char *)source, (char *)subject->built.name);
        return false;
    }
    const char *other = source ? g_hash_table_lookup(by_source, source) : NULL;
    if (other)
        list_add_once(plan->notes,
                      text_format("the %s cannot run %s. Its source is that of %s, which was "
                                  "audited in its place; --backend emu audits both",
                                  plan->backend->device, subject->built.name, other));
    return other != NULL;
}

bool plan_keep_distinct(Plan *plan, GError **error) {
    g_autoptr(GHashTable) by_source = g_hash_table_new(g_str_hash, g_str_equal);
    Subject **kept = NULL;
    const char **codes = NULL; // of those kept
    FOR_EACH (subject, plan->request->subjects) {
        const char *code = checksum_of(plan, subject_index, describe_build);
        size_t k = 0;
        while (k < list_length(kept) && !(code && text_equal(code, codes[k])))
            k++;
        if (k == list_length(kept)) {
            if (has_stand_in(plan, subject_index, by_source))
                continue;
            APPEND(kept, subject);
            APPEND(codes, code);
            APPEND(plan->same_code, EMPTY_LIST);
        }
        APPEND(plan->same_code[k], subject);
    }
    keep_only(plan, kept);
    FOR_EACH (same, plan->same_code) {
        if (!check_target(plan, same[0], error))
            return false;
        note_builds(plan, same);
    }
    FOR_EACH (note, plan->request->notes)
        list_add_once(plan->notes, note);
    note_other_targets(plan);
    return true;
}

const char **plan_build_names(const Plan *plan, const Subject *subject) {
    Subject **same = FIND(list, plan->same_code, list[0] == subject);
    const char **names = NULL;
    FOR_EACH (other, same)
        if (subject->built.name)
            APPEND(names, other->built.name);
    return names;
}

const char *plan_label(const Plan *plan, const Subject *subject) {
    return has_other_builds(plan->request->subjects, subject)
               ? text_format("%s in %s", subject->name, subject->built.name)
               : NULL;
}
