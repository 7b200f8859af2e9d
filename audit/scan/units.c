#include "scan/units.h"

#include "compile/nvcc.h"

#include <stdlib.h>
#include <string.h>

enum { PRECISE, FAST, BUILDS };
enum { DEFAULT_ARCHITECTURE = 90 };

typedef struct {
    Compiled compiled[BUILDS];
    GError *failures[BUILDS];
    int finished;
} Work;

bool unit_is_ptx(const Unit *unit) {
    return g_str_has_suffix(unit->file, ".ptx");
}

bool project_needs_nvcc(const Project *project) {
    for (guint i = 0; i < project->units->len; i++)
        if (!unit_is_ptx(project->units->pdata[i]))
            return true;
    return false;
}

// From compute_100 on, the compiler forgets the line of code that it moves out of a loop, so the
// newest target below that is preferred.
static char *target_option(const Unit *unit, const char *arch) {
    enum { FIRST_THAT_LOSES_LINES = 100 };
    if (arch)
        return g_strconcat("-arch=compute", strchr(arch, '_'), NULL);
    int chosen = 0;
    const char *suffix = "";
    for (guint i = 0; i < unit->architectures->len; i++) {
        int number = g_array_index(unit->architectures, int, i);
        if (nvcc_supports(number) && (!chosen || number < FIRST_THAT_LOSES_LINES)) {
            chosen = number;
            suffix = i + 1 == unit->architectures->len ? unit->arch_suffix : "";
        }
    }
    return g_strdup_printf("-arch=compute_%d%s", chosen ? chosen : DEFAULT_ARCHITECTURE, suffix);
}

static void compile_build(const Unit *unit, const char *arch, int build, Work *work) {
    GError **error = &work->failures[build];
    if (unit_is_ptx(unit)) {
        if (build == FAST)
            work->compiled[FAST].ptx = read_build_text(unit->file, error);
        return;
    }
    if (unit->problem) {
        fail_input(error, "%s", unit->problem);
        return;
    }
    g_auto(GStrv) own = unit_options_for_nvcc(unit);
    g_autofree char *target = target_option(unit, arch);
    g_autoptr(GPtrArray) options = g_ptr_array_new();
    for (char **option = own; *option; option++)
        g_ptr_array_add(options, *option);
    g_ptr_array_add(options, target);
    g_ptr_array_add(options, "-lineinfo");
    g_ptr_array_add(options, build == FAST ? "--use_fast_math" : NULL);
    g_ptr_array_add(options, NULL);
    nvcc_compile_file(unit->file, (const char *const *)options->pdata, &work->compiled[build],
                      error);
}

static void finish(ScannedUnit *scanned, Work *work) {
    if (!work->failures[PRECISE] && !work->failures[FAST])
        survey_unit(scanned->unit, work->compiled[PRECISE].ptx, work->compiled[FAST].ptx,
                    &scanned->survey, &work->failures[FAST]);
    for (int build = 0; build < BUILDS; build++) {
        if (work->failures[build] && !scanned->failure)
            scanned->failure = g_strdup(work->failures[build]->message);
        g_clear_error(&work->failures[build]);
        compiled_clear(&work->compiled[build]);
    }
}

static bool check_compiler(const Project *project, const char *arch, GError **error) {
    if (!project_needs_nvcc(project))
        return true;
    if (!nvcc_open(error))
        return false;
    if (!arch)
        return true;
    if (!g_regex_match_simple("^(sm|compute)_\\d{2,3}[af]?$", arch, 0, 0))
        return fail_input(error, "--arch %s: give a target such as sm_90", arch);
    return nvcc_supports((int)strtol(strchr(arch, '_') + 1, NULL, 10)) ||
           fail_input(error, "--arch %s: nvcc %s has no such target; see `nvcc --list-gpu-code`",
                      arch, nvcc_version());
}

static void scanned_unit_clear(gpointer data) {
    ScannedUnit *scanned = data;
    survey_clear(&scanned->survey);
    g_free(scanned->failure);
}

static void report_progress(const ScanRequest *request, double share, const Unit *unit) {
    g_autofree char *name = g_filename_display_basename(unit->file);
    if (request->show_progress)
        request->show_progress(request->context, share, name);
}

GArray *scan_units(const Project *project, const ScanRequest *request, GError **error) {
    if (!check_compiler(project, request->arch, error))
        return NULL;
    int count = (int)project->units->len;
    GArray *all = g_array_new(false, true, sizeof(ScannedUnit));
    g_array_set_clear_func(g_array_set_size(all, (guint)count), scanned_unit_clear);
    g_autofree Work *work = g_new0(Work, (gsize)count);
    int jobs = count * BUILDS;
    int done = 0;
    // Each build is a job, and whichever ends last surveys the unit, so little PTX is held at once.
#pragma omp parallel for schedule(dynamic)
    for (int job = 0; job < jobs; job++) {
        int i = job / BUILDS;
        compile_build(project->units->pdata[i], request->arch, job % BUILDS, &work[i]);
        if (g_atomic_int_add(&work[i].finished, 1) < BUILDS - 1)
            continue;
        ScannedUnit *scanned = &g_array_index(all, ScannedUnit, i);
        scanned->unit = project->units->pdata[i];
        finish(scanned, &work[i]);
#pragma omp critical
        report_progress(request, (double)++done / count, scanned->unit);
    }
    return all;
}
