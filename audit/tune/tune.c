// Tuning from start to end: audit the plain flag, search, sweep what is left fast, and set down the
// result.
#include "tune/tuner.h"

#include "compile/nvcc.h"
#include "core/strings.h"

// Programs of files differ only in their arguments, so they are compiled once.
static TunedCommand *open_command(Tuner *tuner, const RunRequest *request, GError **error) {
    TunedCommand *command = RECORD(TunedCommand, .request = *request);
    command->request.limits.min_speedup = NAN;
    const TunedCommand *first = request->program.project ? NULL : ITEM_AT(tuner->commands, 0);
    UserProgram *program =
        first ? first->session.program : user_program_open(&request->program, error);
    if (!program)
        return NULL;
    command->session = (RunSession){&command->request, .program = program};
    APPEND(tuner->commands, command);
    if (first) {
        APPEND(command->words, program->command[0]);
        FOR_EACH (word, request->program.words)
            APPEND(command->words, word);
        program->command = command->words;
    }
    command->words = program->command;
    return command;
}

// `run` blames no line where any rounding would move the result, but some lines may not feed that.
static bool blame_anyway(TunedCommand *command, GError **error) {
    const ProgramRow *row = command->flagged->programs[1];
    SiteSighting **blame = NULL;
    const char *note = NULL;
    if (row->is_ill_conditioned && run_status(command->flagged) != STATUS_OK &&
        !blame_end_to_end(&command->session, command->fast, command->fast_run, NULL, &blame, &note,
                          error))
        return false;
    FOR_EACH (sighting, blame)
        APPEND(command->late, sighting->site);
    FOR_EACH (site, row->comparison.blame)
        if (run_status(command->flagged) != STATUS_OK &&
            !FIND(kernel, command->flagged->kernels,
                  FIND(own, kernel->comparison.blame, run_sites_equal(own, site))))
            APPEND(command->late, math_site_of(site));
    return true;
}

static bool audit_flag(Tuner *tuner, TunedCommand *command, GError **error) {
    RunSession *session = &command->session;
    session->program->command = command->words;
    command->fast = session->builds[1];
    if (!run_correct_lines(session, NULL, &(bool){false}, error) ||
        !(command->flagged = run_compare(session, error)))
        return false;
    FOR_EACH (doubt, session->doubts_of_lines)
        list_add_once(&tuner->result->environment->notes, doubt);
    command->fast_run = session->latest;
    session->is_trial = true;
    TuneResult *result = tuner->result;
    result->flag_passes &= run_status(command->flagged) == STATUS_OK;
    result->speedup_source =
        command->flagged->programs[1]->comparison.speedup_source ?: result->speedup_source;
    FOR_EACH (note, command->flagged->environment->notes)
        list_add_once(&result->environment->notes, note);
    FOR_EACH (caveat, command->flagged->caveats)
        list_add_once(&result->caveats, caveat);
    if (run_status(command->flagged) == STATUS_NOT_MEASURED || !command->fast_run)
        result->reason = run_gap(command->flagged);
    return result->reason || blame_anyway(command, error);
}

static bool audit_commands(Tuner *tuner, GError **error) {
    TuneResult *result = tuner->result;
    FOR_EACH (request, tuner->request->commands) {
        TunedCommand *command = open_command(tuner, request, error);
        if (!command || !run_begin(&command->session, error))
            return false;
        if (execution_failure(command->session.precise) || !command->session.precise->launches)
            result->reason = "";
    }
    RunResult **flagged = NULL;
    bool has_run = !result->reason;
    result->reason = NULL;
    FOR_EACH (command, tuner->commands)
        if (!tuner->failure && !result->reason && audit_flag(tuner, command, &tuner->failure))
            APPEND(flagged, command->flagged);
    bool is_whole = list_length(flagged) == list_length(tuner->commands);
    result->flag_passes &= is_whole;
    result->full_speedup = is_whole ? figure_as_saved(speedup_of_all(flagged)) : NAN;
    if (is_whole && tuner->request->commands[0]->program.gpu)
        result->full_speedup_spread = figure_as_saved(spread_of_all(flagged));
    return has_run || errors_propagate_first(&tuner->failure, 1, error);
}

static void suggest_header(Tuner *tuner) {
    TuneResult *result = tuner->result;
    const char **places = NULL;
    FOR_EACH (unit, result->speedup < 0.9 * result->full_speedup ? tuner->units : NULL)
        FOR_EACH (site, unit->guilty) {
            SourceSet *set = &tuner->sources;
            MathUse **uses =
                site->operation ? uses_at(set, site->file, site->line, site->operation) : NULL;
            const MathUse *use =
                FIND(other, uses,
                     use_has_form(set, other, AS_SAFE) && !use_can_take(set, other, AS_PRODUCT) &&
                         !use_can_take(set, other, AS_MAGNITUDE));
            if (use && use->is_in_others != ANSWER_YES && !site_edits(tuner, site, AS_SAFE))
                list_add_once(&places, text_format("%s at %s:%d", form_name(use, AS_SAFE),
                                                   tuner_path(tuner, site->file), site->line));
        }
    if (places)
        APPEND(result->notes,
               text_format("%s might be faster. That needs a header, which --add-header lets the "
                           "patch add.",
                           text_join(", ", places)));
}

// The compiler told the types of this build only.
static void doubt_types(Tuner *tuner) {
    const char **places = NULL;
    FOR_EACH (edit, tuner->best->edits)
        if (edit->use->is_overloaded && edit->form != AS_PRODUCT)
            list_add_once(&places, text_format("%s:%d", tuner_path(tuner, edit->use->file->path),
                                               edit->use->head->line));
    if (places &&
        FIND(file, tuner->sources.files,
             g_regex_match_simple("(typedef|using\\s+\\w+\\s*=|define\\s+\\w+)\\s+double\\b",
                                  file->text, G_REGEX_RAW, 0)))
        APPEND(tuner->result->notes,
               text_format("The patch computes in float at %s. If another configuration of yours "
                           "has doubles there, keep the old text for it.",
                           text_join(", ", places)));
}

static void set_down(Tuner *tuner) {
    TuneResult *result = tuner->result;
    const MathMix *best = tuner->best;
    Parts any = 0;
    Parts all = PARTS_FAST;
    FOR_EACH (unit, tuner->units) {
        any |= best->parts[unit->number];
        all &= best->parts[unit->number];
        APPEND(result->flags, RECORD(NamedText, tuner_path(tuner, unit->file),
                                     flags_of_parts(best->parts[unit->number])));
    }
    double needed = tuner->request->commands[0]->limits.min_speedup;
    if (best->passes && !isnan(needed) &&
        spread_is_too_wide(fmax(best->spread, result->full_speedup_spread))) {
        result->reason =
            "the times were too uneven to judge --min-speedup: run again on an idle GPU";
        return;
    }
    if (!best->passes)
        return;
    result->advice = best->edits            ? TUNED_MIX
                     : any == PARTS_PRECISE ? TUNED_LEAVE_OFF
                     : all == PARTS_FAST    ? TUNED_FLAG
                                            : TUNED_MIX;
    result->patch = patch_of(best->changes, tuner->folder);
    result->speedup = figure_as_saved(best->speedup);
    result->speedup_spread = best->spread > 0 ? figure_as_saved(best->spread) : NAN;
    FOR_EACH (edit, best->edits)
        APPEND(result->changes,
               RECORD(LineRemark, tuner_path(tuner, edit->use->file->path), edit->use->head->line,
                      edit->use->operation, form_name(edit->use, edit->form)));
    if (FIND(edit, best->edits, edit->form == AS_DOUBLE))
        APPEND(
            result->notes,
            "The patch computes in double, which is quick on data-centre GPUs and slow on others.");
    doubt_types(tuner);
    suggest_header(tuner);
    result->passes = !(result->speedup < needed);
    result->reason =
        result->passes
            ? NULL
            : text_format("no build that passes is %g times as fast, as --min-speedup asks",
                          needed);
    write_advice(tuner);
}

static bool tune(Tuner *tuner, GError **error) {
    TuneResult *result = tuner->result;
    if (!audit_commands(tuner, error))
        return false;
    find_units(tuner);
    MathMix *precise = tuner->best = RECORD(MathMix, .passes = !result->reason, .speedup = 1);
    FOR_EACH (unit, tuner->units)
        APPEND(precise->parts, (Parts)PARTS_PRECISE);
    if (precise->passes && !tuner->failure)
        search_mixes(tuner);
    // Where trials could not be judged, the precise build may not pass against itself either.
    if (tuner->best == precise && precise->passes && result->reason && !tuner->failure)
        mix_try(tuner, precise);
    if (tuner->best != precise && !tuner->failure)
        sweep_fast_lines(tuner);
    result->interrupted = scratch_is_interrupted();
    if (result->interrupted)
        g_clear_error(&tuner->failure);
    set_down(tuner);
    return errors_propagate_first(&tuner->failure, 1, error);
}

TuneResult *tune_program(const TuneRequest *request, FileChange ***changes, GError **error) {
    g_autoptr(GHashTable) copies = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) trials = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) includes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    TuneResult *result =
        RECORD(TuneResult, run_environment(request->commands[0]->program.gpu),
               .subject = request->commands[0]->subject, .patch = "", .speedup = NAN,
               .speedup_spread = NAN, .full_speedup_spread = NAN, .flag_passes = true,
               .speedup_source = request->commands[0]->program.gpu ? "measured" : "estimated");
    Tuner tuner = {request,
                   text_take(resolved_path(".", ".")),
                   .includes = includes,
                   .copies = copies,
                   .trials = trials,
                   .result = result};
    bool is_done = tune(&tuner, error);
    g_clear_error(&tuner.failure);
    if (is_done)
        scratch_forget_interruption();
    FOR_EACH (command, tuner.commands)
        if (!command_index || command->session.program != tuner.commands[0]->session.program)
            user_program_close(command->session.program);
    *changes = is_done && result->passes ? tuner.best->changes : NULL;
    return is_done ? result : NULL;
}
