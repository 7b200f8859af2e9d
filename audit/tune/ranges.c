// One run is no proof, so each operation that is left fast is swept over the whole range of the
// operands that it met, which probes in the fast build's PTX report.
#include "tune/tuner.h"

#include "compile/nvcc.h"
#include "core/number.h"
#include "core/strings.h"
#include "measure/measure.h"

enum { SAMPLES = 1 << 16 };

#define DEFAULT_LIMIT 1e-4

static bool has_form(Tuner *tuner, const MathMix *mix, const MathSite *site, UseForm form) {
    const UseEdit *edit = mix ? edit_of_site(tuner, mix, site) : NULL;
    return edit && edit->form == form;
}

// Whether the mix leaves it approximate, but without the NaN that it has in the unpatched source.
static bool is_mended(Tuner *tuner, const MathMix *mix, const MathSite *site) {
    return has_form(tuner, mix, site, AS_SAFE) || has_form(tuner, mix, site, AS_MAGNITUDE);
}

// The flags under which a site's operation is what the mix makes of it, or precise ones.
static Parts parts_at(Tuner *tuner, const MathMix *mix, const MathSite *site) {
    const UseEdit *edit = mix ? edit_of_site(tuner, mix, site) : NULL;
    Parts parts = PARTS_PRECISE;
    FOR_EACH (unit, mix ? tuner->units : NULL)
        parts |= unit_reads(unit, site->file) ? mix->parts[unit->number] : 0;
    if (edit && edit->form == AS_INTRINSIC)
        return parts | PARTS_INTRINSICS | PARTS_DIV;
    return (edit ? is_mended(tuner, mix, site) : parts & part_of_site(site)) ? parts
                                                                             : PARTS_PRECISE;
}

static void add_sighting(SiteSighting ***all, SiteSighting *sighting) {
    SiteSighting *known = FIND(other, *all, math_sites_equal(other->site, sighting->site));
    if (!known) {
        APPEND(*all, sighting);
        return;
    }
    known->executed += sighting->executed;
    if (!list_length(known->low)) {
        known->low = sighting->low;
        known->high = sighting->high;
    }
    for (size_t o = 0; o < list_length(sighting->low); o++) {
        if (g_ascii_strtod(sighting->low[o], NULL) < g_ascii_strtod(known->low[o], NULL))
            known->low[o] = sighting->low[o];
        if (g_ascii_strtod(sighting->high[o], NULL) > g_ascii_strtod(known->high[o], NULL))
            known->high[o] = sighting->high[o];
    }
}

static const Execution *probe_command(Tuner *tuner, TunedCommand *command, const MathMix *mix) {
    ProgramRow row = {0};
    sort_sites(&command->session, command->fast, command->fast_run->trace->kernels, &row);
    FOR_EACH (site, row.unreached)
        APPEND(row.reached, site);
    MathSite **precise = NULL;
    MathSite **probed = NULL;
    FOR_EACH (place, row.reached) {
        MathSite *site = math_site_of(place);
        bool is_fast = parts_at(tuner, mix, site) != PARTS_PRECISE;
        if (!is_fast || is_mended(tuner, mix, site))
            APPEND(precise, site);
        if (is_fast || !mix)
            APPEND(probed, site);
    }
    FOR_EACH (kernel, command->fast_run->trace->kernels)
        FOR_EACH (site, kernel->sites)
            if (site->cause == SITE_FTZ && parts_at(tuner, mix, site) == PARTS_PRECISE)
                APPEND(precise, site);
    command->session.program->command = command->words;
    return probed ? run_build(&command->session, command->fast, precise, probed, &tuner->failure)
                  : NULL;
}

SiteSighting **probe_mix(Tuner *tuner, const MathMix *mix) {
    SiteSighting **all = NULL;
    FOR_EACH (command, tuner->commands) {
        const Execution *run = tuner->failure ? NULL : probe_command(tuner, command, mix);
        FOR_EACH (sighting, run ? run->trace->sightings : NULL) {
            sighting->operation = sighting->site->operation;
            add_sighting(&all, sighting);
        }
        if (run && mix && execution_failure(run))
            APPEND(tuner->result->notes,
                   text_format("The ranges are incomplete: in the run that probes them, %s.",
                               execution_failure(run)));
    }
    return all;
}

static Request *request_for(const char *function, Parts parts, GError **error) {
    Request *request = request_new();
    const CatalogueRow **rows = NULL;
    if (!catalogue_find(function, &(Type){TYPE_F32}, &rows, error))
        return NULL;
    APPEND(request->subjects, subject_of_row_stored_as(rows[0], TYPE_F32));
    APPEND(request->variants, variant_named("precise", NULL));
    APPEND(request->variants,
           parts == PARTS_FAST
               ? variant_named("fast", NULL)
               : variant_of_definition(text_format("tuned=%s", flags_of_parts(parts)), NULL));
    request->samples = SAMPLES;
    request->timed = false;
    return request;
}

// The gravest finding that the precise build does not share.
static RangeTrap *finding_inside(const Result *precise, const Result *fast, bool is_absolute) {
    const Finding *found =
        FIND(finding, fast->findings,
             finding->kind < (is_absolute ? MARK_SPURIOUS_ZERO : MARK_ZERO_SIGN) &&
                 !finding_of_kind(precise->findings, finding->kind));
    return found ? RECORD(RangeTrap, kind_name(found->kind), found->witness.at, found->witness.got,
                          found->witness.want)
                 : NULL;
}

static const char *decimal_of(const char *hex) {
    return text_keep(number_decimal(TYPE_F32, value_from_text(TYPE_F32, hex)).text);
}

static void take_magnitude(const char **low, const char **high) {
    float from = (float)g_ascii_strtod(*low, NULL);
    float to = (float)g_ascii_strtod(*high, NULL);
    *low = value_to_text(TYPE_F32, float_bits(from > 0 ? from : to < 0 ? -to : 0));
    *high = value_to_text(TYPE_F32, float_bits(fmaxf(fabsf(from), fabsf(to))));
}

static bool sweep_line(Tuner *tuner, const SiteSighting *sighting, GError **error) {
    const MathSite *site = sighting->site;
    const char *function = has_form(tuner, tuner->best, site, AS_SAFE)
                               ? text_format("safe_%s", site->operation)
                           : text_equal(site->operation, "rsqrt") ? "rsqrtf"
                                                                  : site->operation;
    Parts parts = parts_at(tuner, tuner->best, site);
    g_autoptr(Request) request = request_for(function, parts, error);
    if (!request)
        return false;
    bool is_of_magnitude = has_form(tuner, tuner->best, site, AS_MAGNITUDE);
    if (is_of_magnitude)
        take_magnitude(&sighting->low[0], &sighting->high[0]);
    FastLine *line =
        RECORD(FastLine, tuner_path(tuner, site->file), site->line, .operation = function);
    g_autoptr(GString) command = g_string_new(text_format("mathaudit --func %s", function));
    const char **ranges = NULL;
    FOR_EACH (low, sighting->low) {
        const char *high = sighting->high[low_index];
        const char *name = low_index ? "y" : "x";
        APPEND(line->met, argument_range_new(name, TYPE_F32, value_from_text(TYPE_F32, low),
                                             value_from_text(TYPE_F32, high)));
        shell_append_option(
            command, "--range",
            APPEND(ranges, text_format("%s=%s:%s", name, decimal_of(low), decimal_of(high))));
    }
    if (parts != PARTS_FAST)
        shell_append_option(command, "--flags", text_format("tuned=%s", flags_of_parts(parts)));
    line->command = text_keep(command->str);
    request->ranges = list_of_texts(ranges);
    request->compilers[COMPILER_NVRTC] = parts != PARTS_FAST && nvrtc_open(NULL);
    request->compilers[COMPILER_NVCC] = !request->compilers[COMPILER_NVRTC];
    const Document *document = audit_run(request, tuner->backend, (Reporter){0}, error);
    g_autoptr(Plan) plan = document ? plan_new(request, tuner->backend, true, error) : NULL;
    if (!plan)
        return false;
    const Result *fast = document->audit->results[1];
    line->inputs = fast->inputs;
    line->exhaustive = fast->exhaustive;
    line->max_ulp = result_error(fast, METRIC_ULP);
    line->max_abs = result_error(fast, METRIC_ABS);
    // Sines and logarithms pass through 0, where only an absolute error means anything.
    bool is_absolute = g_regex_match_simple("sinf|cosf|tanf|log", function, 0, 0);
    line->inside = finding_inside(document->audit->results[0], fast, is_absolute);
    double tolerance = tuner->commands[0]->request.limits.tolerance.tolerance;
    double limit =
        fmax(isnan(tolerance) ? DEFAULT_LIMIT : tolerance,
             4 * fmin(result_error(fast, METRIC_REL), is_absolute ? line->max_abs : INFINITY));
    const Runner *runners = plan_runners(plan, 0);
    APPEND(tuner->result->ranges, line);
    return find_trap(&runners[0], &runners[1], line, is_of_magnitude, limit, is_absolute,
                     &line->trap, error);
}

// The mix makes these approximate too, and no command has put them to the test.
static void name_unreached(Tuner *tuner) {
    enum { MOST_NAMED = 6 };
    const char **places = NULL;
    FOR_EACH (command, tuner->commands)
        FOR_EACH (site, command->flagged->programs[1]->unreached)
            if (parts_at(tuner, tuner->best, math_site_of(site)) != PARTS_PRECISE &&
                !FIND(other, tuner->commands,
                      FIND(met, other->flagged->programs[1]->reached, run_sites_equal(met, site))))
                list_add_once(&places,
                              text_format("%s at %s:%d", site->operation, site->file, site->line));
    size_t count = list_length(places);
    if (count > MOST_NAMED) {
        places[MOST_NAMED - 1] = text_format("and %zu more", count - MOST_NAMED + 1);
        places[MOST_NAMED] = NULL;
    }
    if (count)
        APPEND(tuner->result->notes, text_format("Made approximate, but never ran and so not "
                                                 "judged: %s. Cover such lines with --also.",
                                                 text_join(", ", places)));
}

void sweep_fast_lines(Tuner *tuner) {
    name_unreached(tuner);
    const RunProgress *progress = &tuner->commands[0]->request.progress;
    SiteSighting **sightings = probe_mix(tuner, tuner->best);
    // The program has run for the last time, so it will not miss the GPU's memory.
    const RunGpu *gpu = tuner->request->commands[0]->program.gpu;
    g_autoptr(Backend) backend = tuner->backend = tuner->failure || !sightings ? NULL
                                                  : gpu
                                                      ? gpu_backend_new(gpu->index, &tuner->failure)
                                                      : emu_backend_new();
    FOR_EACH (sighting, sightings) {
        if (progress->show)
            progress->show(progress->context,
                           (double)sighting_index / (double)list_length(sightings),
                           "sweeping the lines left fast");
        if (!tuner->failure && scratch_is_interrupted())
            fail_measure(&tuner->failure, "interrupted");
        if (!tuner->failure && list_length(sighting->low))
            sweep_line(tuner, sighting, &tuner->failure);
    }
    // The mix has passed all the same.
    if (tuner->failure && !scratch_is_interrupted())
        APPEND(tuner->result->notes,
               text_format("Not every range could be swept: %s", tuner->failure->message));
    g_clear_error(&tuner->failure);
}
