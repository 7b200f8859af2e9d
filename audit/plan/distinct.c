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
    g_autofree char *root = build_symbol(build, "subject");
    g_autofree char *code = ptx_fingerprint(build->ptx, root, NULL);
    FloatMode mode = variant_mode(build->variant);
    g_string_append_printf(text, "\n%d",
                           ptxas_may_fuse((const char *const *)build->variant->flags));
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
    for (char **flag = build->variant->flags; *flag; flag++)
        g_string_append_printf(text, " %s", *flag);
    if (!build->subject->path)
        return true;
    const Build *owner = plan->builds; // builds with the same code share that of the first
    while (owner->ptx != build->ptx)
        owner++;
    g_autofree char *include = toolkit_include_dir();
    if (!include || !owner->compiled.preprocessed)
        return false;
    g_autofree char *toolkit = resolved_path(".", include);
    g_autoptr(GArray) passages = passages_of(owner->compiled.preprocessed, "/");
    for (guint p = 0; p < passages->len; p++) {
        const Passage *passage = &g_array_index(passages, Passage, p);
        if (!path_is_within(passage->file, toolkit) ||
            path_is_within(build->subject->path, toolkit))
            g_string_append_len(text, passage->text, (gssize)passage->length);
    }
    return true;
}

static Build *builds_of(const Plan *plan, size_t subject) {
    return &plan->builds[subject * plan->builds_per_subject];
}

static Build *oracles_of(const Plan *plan, size_t subject) {
    return &builds_of(plan, plan->request->subjects->len)[subject * plan->compiler_count];
}

static bool is_other_build(const Subject *a, const Subject *b) {
    return a != b && a->built.name && g_str_equal(a->name, b->name);
}

static bool has_other_builds(const GPtrArray *subjects, const Subject *subject) {
    for (guint s = 0; s < subjects->len; s++)
        if (is_other_build(subject, subjects->pdata[s]))
            return true;
    return false;
}

// NULL if it is to be swept in any case.
static char *checksum_of(const Plan *plan, guint s,
                         bool (*describe)(GString *, const Plan *, const Build *)) {
    const Subject *subject = plan->request->subjects->pdata[s];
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
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1);
}

// The builds that are left out may own code that the others share, so the plan keeps them.
static void keep_only(Plan *plan, GPtrArray *kept) {
    const GPtrArray *all = plan->request->subjects;
    GArray *builds = g_array_new(false, false, sizeof(Build));
    for (int oracles = 0; oracles < 2; oracles++)
        for (guint s = 0; s < all->len; s++)
            g_array_append_vals(g_ptr_array_find(kept, all->pdata[s], NULL) ? builds
                                                                            : plan->unswept,
                                oracles ? oracles_of(plan, s) : builds_of(plan, s),
                                (guint)(oracles ? plan->compiler_count : plan->builds_per_subject));
    g_free(plan->builds);
    plan->builds = (Build *)(void *)g_array_free(builds, false);
    plan->distinct = *plan->request;
    plan->distinct.subjects = kept;
    plan->request = &plan->distinct;
}

static void note_builds(const Plan *plan, const Subject *subject) {
    enum { MOST_NAMED = 8 };
    const GPtrArray *same = g_hash_table_lookup(plan->same_code, subject);
    if (!subject->built.name ||
        (same->len == 1 && has_other_builds(plan->request->subjects, subject)))
        return; // its label names it
    GString *note =
        g_string_new(same->len > 1 ? "these builds have the same code, so one sweep serves: "
                                   : "the build audited is ");
    for (guint s = 0; s < MIN(same->len, MOST_NAMED); s++)
        g_string_append_printf(note, "%s%s", s ? "; " : "",
                               ((const Subject *)same->pdata[s])->built.name);
    if (same->len > MOST_NAMED)
        g_string_append_printf(note, "; and %u more", same->len - MOST_NAMED);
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
    bool has_other = false;
    for (guint s = 0; s < plan->request->subjects->len; s++)
        has_other |= subject_target(plan->request->subjects->pdata[s], &plan->target).arch !=
                     plan->backend->arch;
    if (has_other && !plan->backend->is_hardware)
        list_add_once(
            plan->notes,
            text_format("the emulator runs the code of every target as an sm_%d GPU would; on "
                        "another, ptxas may fuse other products",
                        plan->backend->arch));
}

// A GPU cannot run a newer target's code, so an earlier build of the same source stands in for it.
// `by_source` has the names of those that it can run.
static bool has_stand_in(const Plan *plan, guint s, GHashTable *by_source) {
    const Subject *subject = plan->request->subjects->pdata[s];
    char *source = plan->backend->is_hardware ? checksum_of(plan, s, describe_source) : NULL;
    if (source && check_target(plan, subject, NULL)) {
        g_hash_table_insert(by_source, source, subject->built.name);
        return false;
    }
    const char *other = source ? g_hash_table_lookup(by_source, source) : NULL;
    g_free(source);
    if (other)
        list_add_once(plan->notes,
                      text_format("the %s cannot run %s. Its source is that of %s, which was "
                                  "audited in its place; --backend emu audits both",
                                  plan->backend->device, subject->built.name, other));
    return other != NULL;
}

bool plan_keep_distinct(Plan *plan, GError **error) {
    const GPtrArray *all = plan->request->subjects;
    g_autoptr(GHashTable) by_code = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GPtrArray *kept = g_ptr_array_new();
    g_autoptr(GHashTable) by_source = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint s = 0; s < all->len; s++) {
        char *code = checksum_of(plan, s, describe_build);
        GPtrArray *same = code ? g_hash_table_lookup(by_code, code) : NULL;
        if (!same && has_stand_in(plan, s, by_source)) {
            g_free(code);
            continue;
        }
        if (!same) {
            same = g_ptr_array_new();
            g_hash_table_insert(plan->same_code, all->pdata[s], same);
            g_ptr_array_add(kept, all->pdata[s]);
        }
        g_ptr_array_add(same, all->pdata[s]);
        if (code)
            g_hash_table_insert(by_code, code, same);
    }
    keep_only(plan, kept);
    for (guint s = 0; s < kept->len; s++) {
        if (!check_target(plan, kept->pdata[s], error))
            return false;
        note_builds(plan, kept->pdata[s]);
    }
    for (guint n = 0; plan->request->notes && n < plan->request->notes->len; n++)
        list_add_once(plan->notes, text_keep(plan->request->notes->pdata[n]));
    note_other_targets(plan);
    return true;
}

const char **plan_build_names(const Plan *plan, const Subject *subject) {
    const GPtrArray *same = g_hash_table_lookup(plan->same_code, subject);
    const char **names = NULL;
    for (guint s = 0; subject->built.name && s < same->len; s++)
        APPEND(names, text_keep(((const Subject *)same->pdata[s])->built.name));
    return names;
}

const char *plan_label(const Plan *plan, const Subject *subject) {
    return has_other_builds(plan->request->subjects, subject)
               ? text_format("%s in %s", subject->name, subject->built.name)
               : NULL;
}
