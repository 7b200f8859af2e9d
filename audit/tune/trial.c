// Builds a mix from edited copies of the source, and runs every command with it.
#include "tune/tuner.h"

#include "compile/nvcc.h"

bool unit_reads(const TunedUnit *unit, const char *file) {
    return FIND(path, unit->files, text_equal(path, file)) != NULL;
}

Unit **project_units(const Tuner *tuner) {
    const Project *project = tuner->commands[0]->request.program.project;
    return project ? project->units : NULL;
}

bool unit_is_tuned(const Tuner *tuner, const Unit *unit) {
    return FIND(tuned, tuner->units, FIND(source, tuned->sources, source->build->unit == unit));
}

const char *flags_of_parts(Parts parts) {
    return parts_flags(&(Variant){.flags = EMPTY_LIST}, parts);
}

const char *tuner_path(const Tuner *tuner, const char *file) {
    return text_valid(path_is_within(file, tuner->folder) ? file + strlen(tuner->folder) + 1
                                                          : file);
}

double speedup_of_all(RunResult **results) {
    double time = 0;
    FOR_EACH (result, results)
        time += 1 / result->programs[1]->comparison.speedup;
    return (double)list_length(results) / time;
}

double spread_of_all(RunResult **results) {
    double sum = 0;
    FOR_EACH (result, results) {
        const RunComparison *found = &result->programs[1]->comparison;
        if (text_equal(found->speedup_source, "measured"))
            sum += isnan(found->speedup_spread) ? WORTHWHILE_GAIN - 1 : found->speedup_spread;
    }
    return sum / (double)list_length(results);
}

MathMix *mix_with(const Tuner *tuner, const MathMix *mix, const TunedUnit *unit, Parts parts,
                  UseEdit **edits) {
    MathMix *next = RECORD(MathMix, .speedup = NAN);
    FOR_EACH (other, tuner->units)
        APPEND(next->parts, other == unit ? parts : mix->parts[other_index]);
    FOR_EACH (edit, mix->edits)
        APPEND(next->edits, edit);
    FOR_EACH (edit, edits)
        if (!FIND(known, next->edits, known->use == edit->use))
            APPEND(next->edits, edit);
    return next;
}

// A unit that no change touches is compiled where it lies, and the same changes make one copy.
static SourceRecipe *recipe_of(Tuner *tuner, UserProgram *program, const ProgramSource *source,
                               const MathMix *mix, GError **error) {
    const TunedUnit *unit =
        FIND(known, tuner->units, text_equal(known->file, source->build->unit->file));
    g_auto(GStrv) flags = g_strsplit(flags_of_parts(mix->parts[unit->number]), " ", -1);
    SourceRecipe *recipe = RECORD(SourceRecipe, source, unit->file,
                                  .flags = list_of_texts((const char *const *)flags));
    FileChange **changes = NULL;
    FOR_EACH (change, mix->changes)
        if (unit_reads(unit, change->file->path) || (changes && !change->file->length))
            APPEND(changes, change);
    if (!changes)
        return recipe;
    const char *key = text_format("%p %s", (const void *)source, patch_of(changes, tuner->folder));
    const UnitCopy *copy = g_hash_table_lookup(tuner->copies, key);
    if (!copy &&
        !(copy = unit_copy(unit->file, unit->files, (const char *const *)source->build->options,
                           changes, user_program_new_path(program, ""), error)))
        return NULL;
    g_hash_table_insert(tuner->copies, (void *)key, (void *)copy);
    return RECORD(SourceRecipe, source, copy->file, recipe->flags, copy->options, copy->replaced);
}

// Without the path of the copy, which will be gone.
static const char *first_error(const char *message) {
    const char *start = strstr(message, "error: ") ?: strstr(message, ": ") ?: message;
    start += strcspn(start, " ");
    start += *start == ' ';
    return text_format("%.*s", (int)strcspn(start, "\n"), start);
}

// NULL if it does not compile, or with the tuner's failure set.
static RunResult *run_mix(Tuner *tuner, TunedCommand *command, const MathMix *mix) {
    RunSession *session = &command->session;
    ProgramBuild *build = RECORD(ProgramBuild, "tuned", .variant = command->fast->variant);
    FOR_EACH (source, session->program->sources)
        if (!APPEND(build->recipes,
                    recipe_of(tuner, session->program, source, mix, &tuner->failure)))
            return NULL;
    session->builds[1] = build;
    session->program->command = command->words;
    g_autoptr(GError) error = NULL;
    if (user_program_compile(session->program, session->builds, &error)) {
        RunResult *result = run_compare(session, &tuner->failure);
        // Other work on the GPU may have spoilt the timing of this trial alone.
        FOR_EACH (doubt, result && session->program->gpu && session->replays
                             ? session->replays->trace->caveats
                             : NULL)
            list_add_once(&tuner->result->environment->notes, with_short_paths(doubt));
        return result;
    }
    if (!mix->changes || status_of_error(error) != STATUS_BAD_INPUT || scratch_is_interrupted())
        tuner->failure = g_steal_pointer(&error);
    else
        list_add_once(&tuner->result->notes,
                      text_format("A rewrite was dropped, as it did not compile: %s",
                                  first_error(error->message)));
    return NULL;
}

static void tell_outcome(const Tuner *tuner, const MathMix *mix) {
    const RunProgress *progress = &tuner->commands[0]->request.progress;
    int lines = replaced_lines(mix->changes);
    if (progress->tell && !tuner->failure)
        progress->tell(
            progress->context,
            text_format("trial %d, %s: %s", (int)tuner->result->trial_builds,
                        lines ? text_format("with %d line%s changed", lines, lines > 1 ? "s" : "")
                              : "flags alone",
                        mix->passes ? text_format("passes, at %.2fx", mix->speedup) : "fails"));
}

const MathMix *mix_note(Tuner *tuner, MathMix *mix) {
    mix->changes = changes_of_edits(mix->edits, tuner->request->adds_header);
    GString *key = g_string_new(patch_of(mix->changes, tuner->folder));
    FOR_EACH (unit, tuner->units)
        g_string_append_printf(key, " %u", mix->parts[unit->number]);
    const char *name = text_take(g_string_free(key, false));
    const MathMix *known = g_hash_table_lookup(tuner->trials, name);
    if (!known)
        g_hash_table_insert(tuner->trials, (void *)name, mix);
    return known;
}

// The copy of a file has the whole path of the original at the end of its own.
static void note_blame(const Tuner *tuner, MathMix *mix, const RunSite *blamed) {
    MathSite *site = math_site_of(blamed);
    const char *original = "";
    FOR_EACH (unit, tuner->units)
        FOR_EACH (path, unit->files)
            if (g_str_has_suffix(site->file, path) && strlen(path) > strlen(original))
                original = path;
    const FileChange *change = FIND(file, mix->changes, text_equal(file->file->path, original));
    site->file = original;
    site->line = change ? unchanged_line(change, site->line) : site->line;
    if (*original && site->line)
        APPEND(mix->blamed, site);
}

bool mix_try(Tuner *tuner, MathMix *mix) {
    const MathMix *known = mix_note(tuner, mix);
    if (known) {
        mix->speedup = known->speedup;
        mix->spread = known->spread;
        mix->blamed = known->blamed;
        return mix->passes = known->passes;
    }
    tuner->result->trial_builds += !tuner->failure;
    RunResult **results = NULL;
    mix->passes = true;
    FOR_EACH (command, tuner->commands) {
        RunResult *result = mix->passes && !tuner->failure ? run_mix(tuner, command, mix) : NULL;
        if ((mix->passes = result && run_status(result) == STATUS_OK))
            APPEND(results, result);
        else if (result && run_status(result) == STATUS_NOT_MEASURED)
            tuner->result->reason = run_gap(result);
        FOR_EACH (kernel, result && !mix->passes ? result->kernels : NULL)
            FOR_EACH (site, kernel->comparison.blame)
                note_blame(tuner, mix, site);
    }
    mix->speedup = mix->passes ? speedup_of_all(results) : NAN;
    mix->spread = mix->passes ? spread_of_all(results) : 0;
    tell_outcome(tuner, mix);
    return mix->passes;
}
