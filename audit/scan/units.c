#include "scan/units.h"

#include "compile/compiler.h"
#include "compile/nvcc.h"
#include "scan/scan.h"

enum { PRECISE, FAST, VARIANTS };

// What is needed until a ScannedUnit has its contents.
typedef struct {
    ScannedUnit *scanned;
    GPtrArray *builds;      // all those of its unit, or NULL
    const UnitBuild *build; // NULL if there is nothing to compile
    bool is_guess;          // the user named no target
    bool did_not_compile;
    Compiled compiled[VARIANTS];
    GError *failures[VARIANTS];
    int finished;
} UnitJob;

bool unit_is_ptx(const Unit *unit) {
    return g_str_has_suffix(unit->file, ".ptx");
}

bool project_needs_nvcc(const Project *project) {
    for (guint i = 0; i < project->units->len; i++)
        if (!unit_is_ptx(project->units->pdata[i]))
            return true;
    return false;
}

static void scanned_unit_free(gpointer data) {
    ScannedUnit *scanned = data;
    unit_contents_clear(&scanned->contents);
    g_array_unref(scanned->same_targets);
    g_array_unref(scanned->targets_left_out);
    g_free(scanned->failure);
    g_free(scanned);
}

static void job_free(gpointer data) {
    UnitJob *job = data;
    g_clear_pointer(&job->scanned, scanned_unit_free);
    g_clear_pointer(&job->builds, g_ptr_array_unref);
    g_free(job);
}

static UnitJob *add_job(GPtrArray *jobs, const Unit *unit) {
    UnitJob *job = g_new0(UnitJob, 1);
    job->scanned = g_new(ScannedUnit, 1);
    *job->scanned =
        (ScannedUnit){.unit = unit,
                      .same_targets = g_array_new(false, false, sizeof(Architecture)),
                      .targets_left_out = g_array_new(false, false, sizeof(Architecture))};
    g_ptr_array_add(jobs, job);
    return job;
}

static void note_targets_left_out(ScannedUnit *scanned) {
    g_autoptr(GPtrArray) own = builds_of_unit(scanned->unit, NULL, NULL);
    for (guint b = 0; own && b < own->len; b++) {
        Architecture target = ((const UnitBuild *)own->pdata[b])->target;
        if (target.number != scanned->target.number)
            g_array_append_val(scanned->targets_left_out, target);
    }
}

// A file that was named without a target may be built for any.
static GPtrArray *jobs_of(const Unit *unit, const Architecture *only, bool was_named) {
    GPtrArray *jobs = g_ptr_array_new();
    bool is_guess = was_named && !*unit->targets;
    Unit widened = *unit;
    widened.targets = is_guess && !only ? (char *[]){"all-major", NULL} : unit->targets;
    GError *failure = NULL;
    g_autoptr(GPtrArray) builds =
        unit_is_ptx(unit) ? NULL : builds_of_unit(&widened, only, &failure);
    if (!builds) {
        add_job(jobs, unit)->failures[PRECISE] = failure;
        return jobs;
    }
    for (guint b = 0; b < builds->len; b++)
        ((UnitBuild *)builds->pdata[b])->unit = unit;
    g_autofree guint *chosen = representatives_of(builds);
    for (guint b = 0; b < builds->len; b++) {
        if (chosen[b] != b)
            continue;
        UnitJob *job = add_job(jobs, unit);
        job->builds = g_ptr_array_ref(builds);
        job->build = builds->pdata[b];
        job->is_guess = is_guess;
        job->scanned->target = job->build->target;
        for (guint other = 0; other < builds->len; other++) {
            if (chosen[other] == b && other != b)
                g_array_append_val(job->scanned->same_targets,
                                   ((const UnitBuild *)builds->pdata[other])->target);
            job->scanned->is_one_of_several |= chosen[other] != b;
        }
        if (only && !is_guess)
            note_targets_left_out(job->scanned);
    }
    return jobs;
}

static bool compile_with(const UnitJob *job, const char *first, const char *second,
                         Compiled *compiled, GError **error) {
    g_auto(GStrv) options = scan_options_of(
        job->build, (const char *[]){first ? first : second, first ? second : NULL, NULL});
    if (nvcc_compile_file(job->scanned->unit->file, (const char *const *)options, compiled, error))
        return true;
    diagnostics_trim(*error);
    return false;
}

static void compile_variant(UnitJob *job, int variant, const char *option) {
    const Unit *unit = job->scanned->unit;
    if (unit_is_ptx(unit) && variant == FAST)
        job->compiled[FAST].ptx = read_build_text(unit->file, &job->failures[FAST]);
    if (job->build)
        compile_with(job, variant == FAST ? "--use_fast_math" : NULL, option,
                     &job->compiled[variant], &job->failures[variant]);
}

static bool check_unit_is_whole(const UnitJob *job, const char *option, GError **error) {
    if (!diagnostics_suspect_dropped_code(&job->compiled[PRECISE], NULL))
        return true;
    Compiled unoptimised = {0};
    bool is_whole = compile_with(job, "-G", option, &unoptimised, error) &&
                    diagnostics_check_dropped_code(&unoptimised, NULL, error);
    compiled_clear(&unoptimised);
    return is_whole;
}

static void contents(UnitJob *job, const char *option) {
    ScannedUnit *scanned = job->scanned;
    job->did_not_compile = job->failures[PRECISE] || job->failures[FAST];
    // What is left of a unit whose code was dropped still has its sites.
    if (!job->did_not_compile &&
        unit_contents_read(scanned->unit, &job->compiled[PRECISE], job->compiled[FAST].ptx,
                           &scanned->contents, &job->failures[FAST]))
        check_unit_is_whole(job, option, &job->failures[FAST]);
    for (int variant = 0; variant < VARIANTS; variant++) {
        if (job->failures[variant] && !scanned->failure)
            scanned->failure = g_strdup(job->failures[variant]->message);
        g_clear_error(&job->failures[variant]);
        compiled_clear(&job->compiled[variant]);
    }
}

// A named file without a kernel is a library, whose functions are what the user asks about.
static void finish(UnitJob *job, bool was_named) {
    static const char keep[] = "--keep-device-functions";
    ScannedUnit *scanned = job->scanned;
    contents(job, NULL);
    if (!was_named || !job->build || scanned->failure || scanned->contents.has_device_code ||
        scanned->contents.definitions->len == 0)
        return;
    unit_contents_clear(&scanned->contents);
    for (int variant = 0; variant < VARIANTS; variant++)
        compile_variant(job, variant, keep);
    contents(job, keep);
}

// Each variant is a task, and whichever ends last reads the unit, so little PTX is held at once.
static void run_jobs(const GPtrArray *jobs, const ScanRequest *request) {
    int done = 0;
#pragma omp parallel for schedule(dynamic)
    for (guint task = 0; task < jobs->len * VARIANTS; task++) {
        UnitJob *job = jobs->pdata[task / VARIANTS];
        compile_variant(job, (int)(task % VARIANTS), NULL);
        if (g_atomic_int_add(&job->finished, 1) < VARIANTS - 1)
            continue;
        finish(job, request->names_files);
        g_autofree char *name = g_filename_display_basename(job->scanned->unit->file);
#pragma omp critical
        if (request->show_progress)
            request->show_progress(request->context, (double)++done / jobs->len, name);
    }
}

// Code that does not compile for a target that was only guessed is not meant for it. Where it
// compiles for none, one failure says why.
static void collect(GPtrArray *all, const GPtrArray *jobs) {
    const UnitJob *main = jobs->pdata[0];
    for (guint j = 0; j < jobs->len; j++)
        if (!((const UnitJob *)jobs->pdata[j])->did_not_compile)
            main = jobs->pdata[j];
    ScannedUnit *kept = main->scanned;
    for (guint j = 0; j < jobs->len; j++) {
        UnitJob *job = jobs->pdata[j];
        const GArray *same = job->scanned->same_targets;
        if (job == main || !job->is_guess || !job->did_not_compile) {
            g_ptr_array_add(all, g_steal_pointer(&job->scanned));
            continue;
        }
        g_array_append_vals(kept->targets_left_out, same->data, same->len);
        g_array_append_val(kept->targets_left_out, job->scanned->target);
    }
}

static void scan_these(GPtrArray *all, const GPtrArray *units, const Architecture *only,
                       const ScanRequest *request) {
    g_autofree GPtrArray **by_unit = g_new(GPtrArray *, units->len + 1);
#pragma omp parallel for schedule(dynamic)
    for (guint u = 0; u < units->len; u++)
        by_unit[u] = jobs_of(units->pdata[u], only, request->names_files);
    g_autoptr(GPtrArray) jobs = g_ptr_array_new_with_free_func(job_free);
    for (guint u = 0; u < units->len; u++)
        g_ptr_array_extend(jobs, by_unit[u], NULL, NULL);
    run_jobs(jobs, request);
    for (guint u = 0; u < units->len; u++) {
        collect(all, by_unit[u]);
        g_ptr_array_unref(by_unit[u]);
    }
}

static bool is_included(const GPtrArray *all, const Unit *header) {
    const char *file = g_intern_string(header->file);
    for (guint i = 0; i < all->len; i++) {
        const ScannedUnit *scanned = all->pdata[i];
        if (scanned->unit != header && scanned->contents.files &&
            g_hash_table_contains(scanned->contents.files, file))
            return true;
    }
    return false;
}

static bool check_compiler(const Project *project, const char *arch, Architecture *only,
                           GError **error) {
    if (!project_needs_nvcc(project))
        return true;
    if (!nvcc_open(error))
        return false;
    if (!arch)
        return true;
    if (!architecture_parse(arch, only))
        return fail_input(error, "--arch %s: give a target such as sm_90", arch);
    return nvcc_supports(only->number) ||
           fail_input(error, "--arch %s: nvcc %s has no such target; see `nvcc --list-gpu-code`",
                      arch, nvcc_version());
}

GPtrArray *scan_units(const Project *project, const ScanRequest *request, GError **error) {
    Architecture only = {0};
    if (!check_compiler(project, request->arch, &only, error))
        return NULL;
    GPtrArray *all = g_ptr_array_new_with_free_func(scanned_unit_free);
    for (int of_headers = 0; of_headers < 2; of_headers++) {
        g_autoptr(GPtrArray) units = g_ptr_array_new();
        for (guint u = 0; u < project->units->len; u++) {
            Unit *unit = project->units->pdata[u];
            bool is_header = request->names_files && is_header_name(unit->file);
            if (is_header == of_headers && !(is_header && is_included(all, unit)))
                g_ptr_array_add(units, unit);
        }
        scan_these(all, units, only.number ? &only : NULL, request);
    }
    // A file need not compile by itself if it was seen inside another.
    for (guint i = all->len; request->names_files && i-- > 0;) {
        const ScannedUnit *scanned = all->pdata[i];
        if (!scanned->contents.approximate && is_included(all, scanned->unit))
            g_ptr_array_remove_index(all, i);
    }
    return all;
}
