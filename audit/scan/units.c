#include "scan/units.h"

#include "compile/compiler.h"
#include "compile/nvcc.h"
#include "scan/scan.h"

enum { PRECISE, FAST, VARIANTS };

// What is needed until a ScannedUnit has its contents.
typedef struct {
    ScannedUnit *scanned;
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
    return FIND(unit, project->units, !unit_is_ptx(unit)) != NULL;
}

static UnitJob *add_job(UnitJob ***jobs, const Unit *unit) {
    return APPEND(*jobs,
                  RECORD(UnitJob, .scanned = RECORD(ScannedUnit, unit, .same_targets = EMPTY_LIST,
                                                    .targets_left_out = EMPTY_LIST)));
}

static void note_targets_left_out(ScannedUnit *scanned) {
    UnitBuild **own = builds_of_unit(scanned->unit, NULL, NULL);
    FOR_EACH (build, own)
        if (build->target.number != scanned->target.number)
            APPEND(scanned->targets_left_out, target_name(build->target));
}

// A file that was named without a target may be built for any.
static UnitJob **jobs_of(const Unit *unit, const Architecture *only, bool was_named) {
    UnitJob **jobs = NULL;
    bool is_guess = was_named && !*unit->targets;
    Unit widened = *unit;
    widened.targets = is_guess && !only ? TEXTS("all-major") : unit->targets;
    GError *failure = NULL;
    UnitBuild **builds = unit_is_ptx(unit) ? NULL : builds_of_unit(&widened, only, &failure);
    if (!builds) {
        add_job(&jobs, unit)->failures[PRECISE] = failure;
        return jobs;
    }
    FOR_EACH (build, builds)
        build->unit = unit;
    g_autofree size_t *chosen = representatives_of(builds);
    FOR_EACH (build, builds) {
        if (chosen[build_index] != build_index)
            continue;
        UnitJob *job = add_job(&jobs, unit);
        job->build = build;
        job->is_guess = is_guess;
        job->scanned->target = job->build->target;
        FOR_EACH (other, builds) {
            if (chosen[other_index] == build_index && other != build)
                APPEND(job->scanned->same_targets, target_name(other->target));
            job->scanned->is_one_of_several |= chosen[other_index] != build_index;
        }
        if (only && !is_guess)
            note_targets_left_out(job->scanned);
    }
    return jobs;
}

static bool compile_with(const UnitJob *job, const char *first, const char *second,
                         Compiled *compiled, GError **error) {
    const char **options = scan_options_of(
        job->build, (const char *[]){first ? first : second, first ? second : NULL, NULL});
    if (nvcc_compile_file(job->scanned->unit->file, options, compiled, error))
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
    g_auto(Compiled) unoptimised = {0};
    return compile_with(job, "-G", option, &unoptimised, error) &&
           diagnostics_check_dropped_code(&unoptimised, NULL, error);
}

static void read_contents(UnitJob *job, const char *option) {
    ScannedUnit *scanned = job->scanned;
    job->did_not_compile = job->failures[PRECISE] || job->failures[FAST];
    // What is left of a unit whose code was dropped still has its sites.
    if (!job->did_not_compile &&
        unit_contents_read(scanned->unit, &job->compiled[PRECISE], job->compiled[FAST].ptx,
                           &scanned->contents, &job->failures[FAST]))
        check_unit_is_whole(job, option, &job->failures[FAST]);
    for (int variant = 0; variant < VARIANTS; variant++) {
        if (job->failures[variant] && !scanned->failure)
            scanned->failure = text_keep(job->failures[variant]->message);
        g_clear_error(&job->failures[variant]);
        compiled_clear(&job->compiled[variant]);
    }
}

// A named file without a kernel is a library, whose functions are what the user asks about.
static void finish(UnitJob *job, bool was_named) {
    static const char keep[] = "--keep-device-functions";
    ScannedUnit *scanned = job->scanned;
    read_contents(job, NULL);
    if (!was_named || !job->build || scanned->failure || scanned->contents.has_device_code ||
        scanned->contents.definitions->len == 0)
        return;
    unit_contents_clear(&scanned->contents);
    for (int variant = 0; variant < VARIANTS; variant++)
        compile_variant(job, variant, keep);
    read_contents(job, keep);
}

// Each variant is a task, and whichever ends last reads the unit, so little PTX is held at once.
static void run_jobs(UnitJob **jobs, const ScanRequest *request) {
    int done = 0;
#pragma omp parallel for schedule(dynamic)
    for (size_t task = 0; task < list_length(jobs) * VARIANTS; task++) {
        UnitJob *job = jobs[task / VARIANTS];
        compile_variant(job, (int)(task % VARIANTS), NULL);
        if (g_atomic_int_add(&job->finished, 1) < VARIANTS - 1)
            continue;
        finish(job, request->names_files);
        g_autofree char *name = g_filename_display_basename(job->scanned->unit->file);
#pragma omp critical
        if (request->show_progress)
            request->show_progress(request->context, ++done / (double)list_length(jobs), name);
    }
}

// Code that does not compile for a target that was only guessed is not meant for it. Where it
// compiles for none, one failure says why.
static void collect(ScannedUnit ***all, UnitJob **jobs) {
    const UnitJob *main = jobs[0];
    FOR_EACH (job, jobs)
        if (!job->did_not_compile)
            main = job;
    ScannedUnit *kept = main->scanned;
    FOR_EACH (job, jobs)
        if (job == main || !job->is_guess || !job->did_not_compile)
            APPEND(*all, job->scanned);
        else
            kept->targets_left_out = LIST_JOINED(kept->targets_left_out, job->scanned->same_targets,
                                                 TEXTS(target_name(job->scanned->target)));
}

static void scan_these(ScannedUnit ***all, Unit **units, const Architecture *only,
                       const ScanRequest *request) {
    g_autofree UnitJob ***by_unit = g_new0(UnitJob **, list_length(units) + 1);
#pragma omp parallel for schedule(dynamic)
    for (size_t u = 0; u < list_length(units); u++)
        by_unit[u] = jobs_of(units[u], only, request->names_files);
    UnitJob **jobs = NULL;
    FOR_EACH (own, by_unit)
        FOR_EACH (job, own)
            APPEND(jobs, job);
    run_jobs(jobs, request);
    FOR_EACH (own, by_unit)
        collect(all, own);
}

static bool is_included(ScannedUnit **all, const Unit *header) {
    const char *file = g_intern_string(header->file);
    return FIND(scanned, all,
                scanned->unit != header && scanned->contents.files &&
                    g_hash_table_contains(scanned->contents.files, file)) != NULL;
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

ScannedUnit **scan_units(const Project *project, const ScanRequest *request, GError **error) {
    Architecture only = {0};
    if (!check_compiler(project, request->arch, &only, error))
        return NULL;
    ScannedUnit **all = NULL;
    for (int of_headers = 0; of_headers < 2; of_headers++) {
        Unit **units = NULL;
        FOR_EACH (unit, project->units) {
            bool is_header = request->names_files && is_header_name(unit->file);
            if (is_header == of_headers && !(is_header && is_included(all, unit)))
                APPEND(units, unit);
        }
        scan_these(&all, units, only.number ? &only : NULL, request);
    }
    // A file need not compile by itself if it was seen inside another.
    ScannedUnit **kept = EMPTY_LIST;
    FOR_EACH (scanned, all)
        if (!request->names_files || scanned->contents.approximate ||
            !is_included(all, scanned->unit))
            APPEND(kept, scanned);
    return kept;
}
