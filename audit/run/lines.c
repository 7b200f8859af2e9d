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
                         GArray *doubted, GError **error) {
    Provenance provenance = {unit->folder, unit->file, unit->includes, toolkit_include_dir(),
                             false};
    g_autofree char *ptx = NULL;
    g_autofree char *unmoved = NULL;
    if (!g_file_get_contents(path, &ptx, NULL, error) ||
        !g_file_get_contents(unmoved_path, &unmoved, NULL, error))
        return false;
    g_autofree char *text = ptx_with_true_lines(ptx, unmoved, &provenance, doubted);
    return !text || g_file_set_contents(path, text, -1, error);
}

static bool is_doubted(const RunSite *site, const GArray *doubted, bool is_corrected) {
    g_autofree char *path = resolved_path(".", site->file);
    bool is_mode = site->cause == SITE_FTZ || site->cause == SITE_FMA;
    FOR_EACH_ELEMENT (const FalsePlace, was, doubted)
        if (was->place.line == site->line && text_equal(was->place.file, path) &&
            was->is_corrected == is_corrected && (is_mode || was->is_approximable))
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
        list_add_once(&session->doubts_of_lines,
                      "this nvcc could not tell the lines of code that it moves "
                      "out of loops, so such code may be named by a line near it");
        return !scratch_is_interrupted() || errors_propagate_first(&refusal, 1, error);
    }
    g_autoptr(GArray) doubted = g_array_new(false, false, sizeof(FalsePlace));
    FOR_EACH (build, session->builds) {
        guint before = doubted->len;
        FOR_EACH (source, sources)
            if (!correct_file(source->build->unit, program_ptx(program, build, source),
                              program_ptx(program, twins[build_index], source), doubted, error))
                return false;
        // Only the other builds' lines are shown.
        for (guint d = doubted->len; !build_index && d-- > before;)
            if (!g_array_index(doubted, FalsePlace, d).is_corrected)
                g_array_remove_index_fast(doubted, d);
    }
    *is_in_doubt = FIND(site, blamed, is_doubted(site, doubted, true)) != NULL;
    FOR_EACH (site, blamed)
        if (is_doubted(site, doubted, false))
            list_add_once(
                &session->doubts_of_lines,
                text_format("nvcc merged code of several lines, such as the arms of an `if`, and "
                            "kept no line for it: %s:%d may only use its result",
                            site->file, site->line));
    // Units that -rdc links are linked anew.
    return !doubted->len || user_program_compile(program, session->builds, error);
}
