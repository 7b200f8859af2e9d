// Corrects the lines in a program's PTX for code that the compiler moved out of loops. It takes one
// more compilation of each build, so it is done only where a line is to be named.
#include "run/run.h"

#include "compile/nvcc.h"
#include "compile/toolkit.h"
#include "core/strings.h"
#include "ptx/hoisted.h"

// They switch off two passes of LLVM's. No manual of CUDA's has them, but such code is never run.
#define NO_HOISTING "-Xcicc=--Xopt=-do-licm=0", "-Xcicc=--Xllc=-disable-machine-licm"

static bool site_is_in(const RunSite *site, const ProgramSource *source) {
    g_autofree char *path = resolved_path(".", site->file);
    return text_equal(source->build->unit->file, path) ||
           FIND(file, source->files, text_equal(file, path));
}

// Those with a kernel that ran and, unless `blamed` is NULL, one of those sites.
static ProgramSource **sources_wanted(const RunSession *session, RunSite **blamed) {
    ProgramSource **sources = NULL;
    FOR_EACH (module, session->program->modules)
        FOR_EACH (source, module->sources)
            if (FIND(kernel, session->precise->trace->kernels,
                     module_of_kernel(kernel) == module_index) &&
                (!blamed || FIND(site, blamed, site_is_in(site, source))))
                APPEND(sources, source);
    return sources;
}

static ProgramBuild *without_hoisting(const ProgramBuild *build, ProgramSource **sources) {
    ProgramBuild *twin = RECORD(ProgramBuild, build->name, .variant = build->variant);
    FOR_EACH (source, sources) {
        const char **own = program_recipe(build, source).flags;
        const char **flags = NULL;
        FOR_EACH (flag, own)
            if (!text_matches("^--?fmad=", flag))
                APPEND(flags, flag);
        APPEND(twin->recipes,
               RECORD(SourceRecipe, source, source->build->unit->file,
                      .flags = LIST_JOINED(flags, TEXTS("--fmad=false", NO_HOISTING))));
    }
    return twin;
}

static bool correct_file(const Unit *unit, const char *path, const char *unmoved_path,
                         GArray *corrected, GError **error) {
    Provenance provenance = {unit->folder, unit->file, unit->includes, toolkit_include_dir(),
                             false};
    g_autofree char *ptx = NULL;
    g_autofree char *unmoved = NULL;
    if (!g_file_get_contents(path, &ptx, NULL, error) ||
        !g_file_get_contents(unmoved_path, &unmoved, NULL, error))
        return false;
    g_autofree char *text = ptx_with_true_lines(ptx, unmoved, &provenance, corrected);
    return !text || g_file_set_contents_full(path, text, -1, 0, 0600, error);
}

static bool was_misplaced(const RunSite *site, const GArray *corrected) {
    g_autofree char *path = resolved_path(".", site->file);
    bool is_mode = site->cause == SITE_FTZ || site->cause == SITE_FMA;
    FOR_EACH_ELEMENT (const FalsePlace, was, corrected)
        if (was->place.line == site->line && text_equal(was->place.file, path) &&
            (is_mode || was->is_approximable))
            return true;
    return false;
}

bool run_correct_lines(RunSession *session, RunSite **blamed, bool *is_in_doubt, GError **error) {
    UserProgram *program = session->program;
    ProgramSource **sources = sources_wanted(session, blamed);
    ProgramBuild **twins = NULL;
    FOR_EACH (build, session->builds)
        APPEND(twins, without_hoisting(build, sources));
    g_autoptr(GError) refusal = NULL;
    if (!user_program_compile(program, twins, &refusal)) {
        session->doubt_of_lines = "this nvcc could not tell the lines of code that it moves "
                                  "out of loops, so such code may be named by a line near it";
        return !scratch_is_interrupted() || errors_propagate_first(&refusal, 1, error);
    }
    g_autoptr(GArray) corrected = g_array_new(false, false, sizeof(FalsePlace));
    FOR_EACH (build, session->builds)
        FOR_EACH (source, sources)
            if (!correct_file(source->build->unit, program_ptx(program, build, source),
                              program_ptx(program, twins[build_index], source), corrected, error))
                return false;
    *is_in_doubt = FIND(site, blamed, was_misplaced(site, corrected)) != NULL;
    // Units that -rdc links are linked anew.
    return !corrected->len || user_program_compile(program, session->builds, error);
}
