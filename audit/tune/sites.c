// Ties what the plain flag did to the project: which units are guilty and which gain, and which
// text in their files a site stands for.
#include "tune/tuner.h"

#include "core/strings.h"

// A kernel counts as slowed down below the first, if its share of the time is above the second.
#define SLOWER 0.95
#define NOTICEABLE_SHARE 0.02

Parts part_of_site(const MathSite *site) {
    static const Parts parts[] = {[SITE_FTZ] = PARTS_FTZ,
                                  [SITE_DIV] = PARTS_DIV,
                                  [SITE_SQRT] = PARTS_SQRT,
                                  [SITE_INTRINSICS] = PARTS_INTRINSICS};
    return parts[site->cause];
}

static void add_unit(Tuner *tuner, const ProgramSource *source) {
    const char *file = source->build->unit->file;
    TunedUnit *unit = FIND(known, tuner->units, text_equal(known->file, file));
    if (!unit)
        unit = APPEND(tuner->units, RECORD(TunedUnit, list_length(tuner->units), .file = file));
    if (!FIND(known, unit->sources, known == source))
        APPEND(unit->sources, source);
    // With --kernel, the others have no rows to tell their gain.
    unit->saving = list_length(tuner->request->commands[0]->kernel_globs) ? NAN : 0;
    list_add_once(&unit->files, file);
    FOR_EACH (path, source->files)
        list_add_once(&unit->files, path);
}

// Units that -rdc links together share their kernels.
static bool unit_has_kernel(const TunedCommand *command, const TunedUnit *unit, const char *name) {
    const RunSession *session = &command->session;
    return FIND(kernel, session->precise->trace->kernels,
                text_equal(kernel->name, name) && kernel_has_source(session, kernel) &&
                    FIND(source, session->program->modules[module_of_kernel(kernel)]->sources,
                         text_equal(source->build->unit->file, unit->file)));
}

static void add_guilt(TunedUnit *unit, MathSite *site) {
    if (unit_reads(unit, site->file) && !math_sites_have(unit->guilty, site))
        APPEND(unit->guilty, site);
}

MathSite *math_site_of(const RunSite *site) {
    return RECORD(MathSite, text_take(resolved_path(".", site->file)), site->line, site->cause,
                  site->cause == SITE_FTZ ? NULL : site->operation);
}

static void read_kernel(Tuner *tuner, const TunedCommand *command, const KernelRow *row) {
    double speedup = row->comparison.speedup;
    bool is_slowed = run_proven_speedup(&row->comparison) < SLOWER && row->share > NOTICEABLE_SHARE;
    FOR_EACH (unit, tuner->units) {
        if (!unit_has_kernel(command, unit, row->name))
            continue;
        unit->saving += row->share * (1 - 1 / speedup) / (double)list_length(tuner->commands);
        unit->has_slowed_kernel |= is_slowed;
        FOR_EACH (site, row->comparison.blame)
            if (run_status(command->flagged) != STATUS_OK)
                add_guilt(unit, math_site_of(site));
    }
    FOR_EACH (kernel, command->fast_run->trace->kernels)
        FOR_EACH (site, is_slowed && text_equal(kernel->name, row->name) ? kernel->sites : NULL)
            APPEND(tuner->slowed, site);
}

void find_units(Tuner *tuner) {
    FOR_EACH (command, tuner->commands)
        FOR_EACH (source, command->session.program->sources)
            add_unit(tuner, source);
    FOR_EACH (command, tuner->commands) {
        FOR_EACH (row, command->fast_run ? command->flagged->kernels : NULL)
            read_kernel(tuner, command, row);
        FOR_EACH (kernel, command->fast_run ? command->fast_run->trace->kernels : NULL)
            FOR_EACH (unit, tuner->units)
                FOR_EACH (site, unit_has_kernel(command, unit, kernel->name) ? kernel->sites : NULL)
                    unit->relevant |= part_of_site(site);
        FOR_EACH (site, command->late)
            FOR_EACH (unit, tuner->units)
                add_guilt(unit, site);
    }
}

// Why the file has to stay as it is, or NULL.
static const char *obstacle_in_file(const Tuner *tuner, const char *file) {
    if (!path_is_within(file, tuner->folder))
        return "its file is outside the working folder";
    for (const char *folder = file;
         path_is_within(folder = text_take(g_path_get_dirname(folder)), tuner->folder);)
        if (g_file_test(text_format("%s/CMakeCache.txt", folder), G_FILE_TEST_EXISTS))
            return "its file is in a build folder";
    return NULL;
}

static MathUse **uses_of(Tuner *tuner, const MathSite *site) {
    FOR_EACH (unit, tuner->units)
        FOR_EACH (file, unit_reads(unit, site->file) ? unit->files : NULL)
            source_set_add(&tuner->sources, file, NULL);
    return site->operation ? uses_at(&tuner->sources, site->file, site->line, site->operation)
                           : NULL;
}

void prepare_sites(Tuner *tuner, MathSite **sites, UseForm first, UseForm last) {
    MathUse **asked = NULL;
    FOR_EACH (site, sites) {
        MathUse **uses = uses_of(tuner, site);
        FOR_EACH (use, uses) {
            use->obstacle = obstacle_in_file(tuner, use->file->path) ?: use->obstacle;
            meet_neighbours(tuner, use);
            for (UseForm form = first; form <= last && !use->has_floats; form++)
                if (use_has_form(&tuner->sources, use, form) && form_needs_floats(use, form) &&
                    !FIND(known, asked, known == use))
                    APPEND(asked, use);
        }
    }
    FOR_EACH (unit, tuner->units)
        FOR_EACH (source, unit->sources) {
            const char **options =
                LIST_JOINED(source->build->options, TEXTS(build_arch_option(source->build)));
            if (!tuner->failure)
                ask_types(asked, unit->file, unit->files, options, &tuner->failure);
        }
}

// A safe form needs its header on the include path of every unit that would read it.
static bool finds_safe_header(const Tuner *tuner, const MathUse *use) {
    FOR_EACH (unit, tuner->units)
        FOR_EACH (source, unit_reads(unit, use->file->path) ? unit->sources : NULL) {
            const char **option = source->build->unit->includes;
            while (*option &&
                   !(strchr(*option, '/') &&
                     g_file_test(text_format("%s/mathaudit/safe.cuh", strchr(*option, '/')),
                                 G_FILE_TEST_EXISTS)))
                option++;
            if (!*option)
                return false;
        }
    return true;
}

// A division of integers on the same line is none of the site's, and is passed over. What other
// programs share is never made approximate, since their data were not seen.
static bool can_take(const Tuner *tuner, const MathUse *use, UseForm form) {
    return use_can_take(&tuner->sources, use, form) &&
           !(use->is_in_others == ANSWER_YES && (form == AS_INTRINSIC || form == AS_SAFE)) &&
           (form != AS_SAFE || tuner->request->adds_header || finds_safe_header(tuner, use));
}

UseEdit **site_edits(Tuner *tuner, const MathSite *site, UseForm form) {
    MathUse **uses = uses_of(tuner, site);
    UseEdit **edits = NULL;
    FOR_EACH (use, uses)
        if (can_take(tuner, use, form))
            APPEND(edits, RECORD(UseEdit, use, form));
    return edits;
}

static const char *why_left_alone(Tuner *tuner, const MathSite *site) {
    MathUse **uses = uses_of(tuner, site);
    const MathUse *use = FIND(blocked, uses, blocked->obstacle) ?: ITEM_AT(uses, 0);
    if (!use)
        return obstacle_in_file(tuner, site->file) ?: "it is inside a function of a library";
    return use->obstacle                              ? use->obstacle
           : use->is_for_host_too && use->head->macro ? "it is in a macro that host code uses too"
           : use->is_in_others == ANSWER_YES
               ? "units outside this program have it too, with other data"
           : use->is_overloaded && use->has_floats == ANSWER_NO
               ? "its operands are not always floats"
           : use->is_overloaded && use->has_floats != ANSWER_YES
               ? "the types of its operands could not be learnt"
               : "it has no form that the flag leaves precise";
}

void leave_site_alone(Tuner *tuner, const MathSite *site) {
    const char *file = tuner_path(tuner, site->file);
    if (!FIND(known, tuner->result->left_alone,
              known->line == site->line && text_equal(known->file, file) &&
                  text_equal(known->operation, site->operation)))
        APPEND(tuner->result->left_alone,
               RECORD(LineRemark, file, site->line, site->operation, why_left_alone(tuner, site)));
}

const UseEdit *edit_of_site(Tuner *tuner, const MathMix *mix, const MathSite *site) {
    MathUse **uses = mix->edits ? uses_of(tuner, site) : NULL;
    return FIND(edit, mix->edits, FIND(use, uses, use == edit->use));
}
