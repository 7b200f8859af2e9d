// Noise, comparison and blame of one launch. Blame is by experiment: make some sites precise,
// replay, and keep the fewest that cure it.
#include "launch/replay.h"
#include "ptx/speed.h"

typedef struct {
    LaunchAuditor *auditor;
    AuditedKernel *kernel;
    uint64_t max_steps;
    GArray *noise; // a Difference for each buffer
    int variant;
    const char *name; // of the kernel in that variant
    RunVerdict fault; // a cure has to do better than this
} Replay;

uint64_t steps_allowed(uint64_t precise_steps) {
    enum { FACTOR = 100, SPARE = 1 << 22 };
    return FACTOR * precise_steps + SPARE;
}

Stop *stop_kept(const LaunchResult *result, const AuditedKernel *kernel) {
    Place place = {0};
    if (result->instruction && result->instruction->location) {
        const PtxFunction *function = result->function;
        Provenance provenance = unit_provenance(kernel->unit);
        g_autoptr(Locator) locator = locator_new(&provenance, result->ptx, function->body_text);
        g_autoptr(Flow) flow = flow_new(function->body);
        g_autofree Origin *origins = locator_origins(locator, function, flow);
        place = origins[result->instruction - function->body->instructions].place;
    }
    return RECORD(Stop, result->stop->kind, kernel->name, place.file, place.line,
                  text_keep(result->stop->text));
}

void workload_add_result(Workload *total, const LaunchResult *result) {
    workload_add(total, &result->work);
    for (guint i = 0; result->counts && i < result->counts->len; i++) {
        const EmuCount *count = &g_array_index(result->counts, EmuCount, i);
        if (!count->threads)
            continue;
        InstructionCount *sum =
            workload_count(total, instruction_kind(count->function, count->instruction));
        sum->threads += count->threads;
        sum->warps += count->warps;
    }
}

static void note_site(KernelTrace *trace, MathSite *site) {
    if (site && !FIND(known, trace->sites, known == site))
        APPEND(trace->sites, site);
}

void note_sites_run(AuditedKernel *kernel, int variant, const GArray *counts) {
    const Mixer *mixer = unit_mixer(kernel->unit, variant, NULL);
    const char *name = unit_name(kernel->unit, variant, kernel->key, NULL);
    if (!mixer || !name)
        return;
    MathSite **all = counts || kernel->trace->sites ? NULL : mixer_sites(mixer, name);
    FOR_EACH (site, all)
        note_site(kernel->trace, site);
    FOR_EACH_ELEMENT (const EmuCount, count, counts) {
        int index = (int)(count->instruction - count->function->body->instructions);
        const MathEdit *edit =
            count->threads ? mixer_edit_at(mixer, count->function->name, index) : NULL;
        if (edit) {
            note_site(kernel->trace, edit->site);
            note_site(kernel->trace, edit->mode_site);
        }
    }
}

static bool is_same_code(AuditedKernel *kernel, int variant) {
    if (!kernel->is_kept)
        kernel->is_kept =
            record_copy(NULL, list_length(kernel->unit->job->variants) * sizeof(Answer));
    if (kernel->is_kept[variant] == ANSWER_UNKNOWN)
        kernel->is_kept[variant] = ANSWER(unit_keeps_kernel(kernel->unit, variant, kernel->key));
    return kernel->is_kept[variant] == ANSWER_YES;
}

static LaunchResult run_again(const Replay *replay, LaunchAttempt attempt) {
    LaunchMachine *machine = replay->auditor->machine;
    attempt.kernel = replay->name;
    attempt.is_replay = true;
    attempt.is_like_precise =
        replay->variant == 0 ||
        (replay->auditor->job->arch && is_same_code(replay->kernel, replay->variant) &&
         attempt.module == replay->kernel->unit->images[replay->variant].module);
    attempt.max_steps = replay->max_steps;
    replay->auditor->writer.heartbeat->variant = replay->variant;
    machine->restore(machine);
    return machine->launch(machine, &attempt);
}

// Each buffer is judged beside its own noise, so that a noisy one hides nothing in a quiet one.
static Difference judged(const Replay *replay) {
    LaunchMachine *machine = replay->auditor->machine;
    Difference total = {0};
    BufferPair pair;
    for (guint i = 0; machine->read(machine, i, &pair); i++) {
        Difference found = buffers_compare(&pair, &replay->auditor->job->tolerance);
        if (i < replay->noise->len)
            found = difference_beside_noise(found, &g_array_index(replay->noise, Difference, i));
        difference_add(&total, &found);
    }
    return total;
}

// Keeps the worst that each buffer has shown.
static void measure_noise(Replay again, bool reordered) {
    Replay *replay = &again;
    replay->variant = 0;
    LaunchMachine *machine = replay->auditor->machine;
    AuditedKernel *kernel = replay->kernel;
    replay->name = unit_name(kernel->unit, 0, kernel->key, NULL);
    LaunchAttempt attempt = {.module = unit_module(kernel->unit, 0, NULL), .reordered = reordered};
    LaunchResult result = run_again(replay, attempt);
    if (result.stop) {
        g_autofree char *caveat = g_strdup_printf(
            "%s %s, so its noise is not known", kernel->name,
            replay->auditor->job->arch ? "was stopped when it ran again under precise"
                                       : "does not end with its blocks and warps in another order");
        trace_add_caveat(&replay->auditor->writer.trace, caveat);
    }
    BufferPair pair;
    for (guint i = 0; !result.stop && machine->read(machine, i, &pair); i++) {
        Difference noise = buffers_compare(&pair, &replay->auditor->job->tolerance);
        g_array_set_size(replay->noise, MAX(replay->noise->len, i + 1));
        difference_add(&g_array_index(replay->noise, Difference, i), &noise);
        difference_add(&kernel->trace->noise, &noise);
    }
}

static void note_race(const Replay *replay) {
    KernelTrace *kernel = replay->kernel->trace;
    for (guint i = 0; i < replay->noise->len; i++)
        kernel->has_race |= g_array_index(replay->noise, Difference, i).changed > 0;
    if (!kernel->has_race)
        return;
    g_autofree char *caveat = g_strdup_printf(
        "%s has a race: its results depend on the order of its threads, and a GPU takes another",
        kernel->name);
    trace_add_caveat(&replay->auditor->writer.trace, caveat);
}

static bool cures(MathSite **precise, void *context) {
    const Replay *replay = context;
    LaunchMachine *machine = replay->auditor->machine;
    LoadedModule *module = machine->is_lost ? NULL
                                            : unit_load_mix(replay->kernel->unit, replay->variant,
                                                            precise, NULL, NULL);
    if (!module)
        return false;
    bool passes = !run_again(replay, (LaunchAttempt){.module = module}).stop &&
                  judged(replay).verdict < replay->fault;
    machine->unload(machine, module);
    return passes;
}

static SiteSighting **probe(const Replay *replay, const Mixer *mixer, MathSite **precise,
                            MathSite **probed) {
    LaunchMachine *machine = replay->auditor->machine;
    LoadedModule *module =
        unit_load_mix(replay->kernel->unit, replay->variant, precise, probed, NULL);
    if (!module)
        return NULL;
    run_again(replay, (LaunchAttempt){.module = module});
    const void *table = machine->read_variable(machine, module, PROBE_TABLE);
    SiteSighting **sightings = table ? mixer_sightings(mixer, probed, table) : NULL;
    machine->unload(machine, module);
    return sightings;
}

// The instances of a template tend to share their fault, and on a GPU each trial waits for ptxas.
static MathSite **convicted_elsewhere(const Replay *replay, MathSite **sites) {
    MathSite **suspects = NULL;
    FOR_EACH (kernel, replay->auditor->writer.trace.kernels) {
        const VariantTrace *other = ITEM_AT(kernel->variants, (size_t)replay->variant - 1);
        FOR_EACH (site, other && kernel != replay->kernel->trace ? sites : NULL)
            if (math_sites_have(other->cure, site))
                APPEND(suspects, site);
    }
    return suspects;
}

// Returns whether the trace changed.
static bool blame(Replay *replay, VariantTrace *trace, bool is_worse) {
    replay->auditor->writer.heartbeat->phase = PHASE_BLAME;
    replay->fault = RUN_DIFFERS;
    if ((trace->is_incurable && !is_worse) || (trace->cure && cures(trace->cure, replay)))
        return false;
    const Mixer *mixer = unit_mixer(replay->kernel->unit, replay->variant, NULL);
    MathSite **sites = mixer ? mixer_sites(mixer, replay->name) : NULL;
    MathSite **cure = smallest_cure(convicted_elsewhere(replay, sites), trace->cure, cures, replay)
                          ?: smallest_cure(sites, trace->cure, cures, replay);
    trace->is_incurable |= !cure;
    // A difference that no site explains need not hide the cause of a NaN.
    replay->fault = RUN_BREAKS;
    if (!cure && trace->difference.verdict == RUN_BREAKS && !cures(trace->cure, replay))
        cure = smallest_cure(sites, trace->cure, cures, replay);
    if (!cure || replay->auditor->machine->is_lost)
        return true;
    FOR_EACH (site, cure)
        APPEND(trace->cure, site);
    SiteSighting **as_built = probe(replay, mixer, NULL, trace->cure);
    bool all_seen =
        list_length(as_built) == list_length(trace->cure) && !FIND(seen, as_built, !seen->got);
    SiteSighting **guilty = blame_of_cure(
        trace->cure, as_built, all_seen ? NULL : probe(replay, mixer, trace->cure, trace->cure));
    FOR_EACH (sighting, guilty)
        if (math_sites_have(cure, sighting->site))
            APPEND(trace->blame, sighting);
    return true;
}

static VariantTrace *trace_of(const LaunchAuditor *auditor, KernelTrace *kernel, int variant) {
    while (list_length(kernel->variants) < (size_t)variant)
        APPEND(kernel->variants,
               RECORD(VariantTrace,
                      .variant = auditor->job->variants[list_length(kernel->variants) + 1]));
    return kernel->variants[variant - 1];
}

// Returns whether the verdict got worse.
static bool note(VariantTrace *trace, const AuditedKernel *kernel, Difference found,
                 const LaunchResult *result) {
    const Stop *stop = result->stop;
    if (stop)
        found.verdict = stop->kind == STOP_UNSUPPORTED ? RUN_UNKNOWN : RUN_BREAKS;
    bool is_worse = found.verdict > trace->difference.verdict;
    if (is_worse)
        trace->first_launch = kernel->trace->work.launches;
    if (stop && (!trace->stop || is_worse))
        trace->stop = stop_kept(result, kernel);
    difference_add(&trace->difference, &found);
    return is_worse;
}

// On a GPU, one more run of precise may by chance have taken the same order. So before a difference
// is held against a variant, precise gets some more chances to show it too, in other orders.
static Difference judged_with_more_noise(const Replay *replay, LoadedModule *module) {
    enum { MORE_RUNS = 4 };
    for (int run = 0; run < MORE_RUNS; run++)
        measure_noise(*replay, run > 0);
    Difference found = {.verdict = RUN_UNKNOWN};
    if (!run_again(replay, (LaunchAttempt){.module = module}).stop)
        found = judged(replay);
    if (found.verdict >= RUN_DIFFERS && is_same_code(replay->kernel, replay->variant))
        found.verdict = RUN_NOISY;
    return found;
}

static void time_variant(const Replay *replay, LoadedModule *module, VariantTrace *trace) {
    enum { MOST_TIMED = 2 * DEFAULT_LAUNCH_COUNT };
    LaunchMachine *machine = replay->auditor->machine;
    AuditedKernel *kernel = replay->kernel;
    LaunchAttempt attempts[] = {{unit_module(kernel->unit, 0, NULL),
                                 .kernel = unit_name(kernel->unit, 0, kernel->key, NULL)},
                                {module, .kernel = replay->name}};
    if (machine->time && trace->work.launches <= MOST_TIMED)
        machine->time(machine, attempts, (Workload *[]){&trace->precise_work, &trace->work});
}

static bool replay_variant(Replay *replay, const LaunchResult *precise) {
    AuditedKernel *kernel = replay->kernel;
    VariantTrace *trace = trace_of(replay->auditor, kernel->trace, replay->variant);
    g_autoptr(GError) error = NULL;
    replay->auditor->writer.heartbeat->phase = PHASE_REPLAY;
    replay->name = unit_name(kernel->unit, replay->variant, kernel->key, &error);
    LoadedModule *module = replay->name ? unit_module(kernel->unit, replay->variant, &error) : NULL;
    if (!module)
        return note(trace, kernel, (Difference){0}, NOT_RUN(error->message));
    LaunchResult result = run_again(replay, (LaunchAttempt){.module = module, .counts = true});
    g_autoptr(GArray) counts = result.counts;
    Difference found = result.stop ? (Difference){0} : judged(replay);
    if (replay->auditor->job->arch) {
        if (!is_same_code(kernel, replay->variant))
            note_sites_run(kernel, replay->variant, counts);
        if (found.verdict >= RUN_DIFFERS && found.verdict > trace->difference.verdict)
            found = judged_with_more_noise(replay, module);
    }
    bool is_new = note(trace, kernel, found, &result);
    if (!result.stop) {
        workload_add_result(&trace->work, &result);
        workload_add_result(&trace->precise_work, precise);
        time_variant(replay, module, trace);
    }
    if (result.stop ? result.stop->kind == STOP_UNSUPPORTED : found.verdict < RUN_DIFFERS)
        return is_new;
    // The search may outlast the user's patience, and the verdict is known already.
    if (is_new)
        trace_save(&replay->auditor->writer, true, NULL);
    return blame(replay, trace, is_new);
}

bool replay_launch(LaunchAuditor *auditor, AuditedKernel *kernel, const LaunchResult *precise) {
    g_autoptr(GArray) noise = g_array_new(false, true, sizeof(Difference));
    Replay replay = {auditor, kernel, steps_allowed(precise->longest), .noise = noise};
    auditor->writer.heartbeat->phase = PHASE_REPLAY;
    measure_noise(replay, !auditor->job->arch);
    if (!precise->order_matters && !auditor->job->arch)
        note_race(&replay);
    kernel->trace->compared++;
    bool is_new = false;
    for (replay.variant = 1; auditor->job->variants[replay.variant] && !auditor->machine->is_lost;
         replay.variant++)
        is_new |= replay_variant(&replay, precise);
    return is_new;
}

bool replay_refuse(LaunchAuditor *auditor, AuditedKernel *kernel, const char *reason) {
    bool is_new = false;
    for (int variant = 1; auditor->job->variants[variant]; variant++) {
        VariantTrace *trace = trace_of(auditor, kernel->trace, variant);
        if (!is_same_code(kernel, variant))
            is_new |= note(trace, kernel, (Difference){0}, NOT_RUN(reason));
    }
    return is_new;
}
