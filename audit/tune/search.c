// Chooses the mixes to try. It starts from the precise build and improves one unit at a time, those
// that gain most first, so that the best so far always passes. Blame has found the guilty lines
// without compiling anything, so a unit takes only a few builds, however many sites it has.
#include "tune/tuner.h"

// A smaller share of the time in kernels is no gain. It is also what a changed line has to earn.
#define LEVEL 0.01

// A longer patch has to be this much faster than a short one, which must keep less than this share
// of what the flag saves.
enum { SHORT_PATCH = 3 };
#define LONG_PATCH_GAIN 1.1
#define MOST_OF_THE_SAVING 0.8

// Double is slow on most GPUs, and a safe form needs a header.
static double cost_of(const MathMix *mix) {
    enum { MOST_COUNTED = 10 };
    // Guards make a patch longer but no harder to read, so they count only in a short one.
    int lines = MAX(MIN(changed_lines(mix->changes), SHORT_PATCH),
                    MIN(replaced_lines(mix->changes), MOST_COUNTED));
    bool is_foreign = FIND(edit, mix->edits, edit->form == AS_SAFE || edit->form == AS_DOUBLE);
    return (1 + LEVEL * (lines + 2 * is_foreign)) / mix->speedup;
}

// Uneven times are still the best guide that there is, and the answer says how uneven they were.
static double noise_of(const MathMix *mix) {
    return spread_is_too_wide(mix->spread) ? WORTHWHILE_GAIN - 1 : mix->spread;
}

static bool keeps_most(const Tuner *tuner, const MathMix *mix) {
    return 1 - 1 / mix->speedup >= MOST_OF_THE_SAVING * (1 - 1 / tuner->result->full_speedup);
}

static bool is_better(const Tuner *tuner, const MathMix *mix) {
    const MathMix *best = tuner->best;
    double needed = tuner->request->commands[0]->limits.min_speedup;
    if (best->speedup < needed || mix->speedup < needed)
        return mix->speedup > best->speedup;
    if (changed_lines(mix->changes) > SHORT_PATCH && changed_lines(best->changes) <= SHORT_PATCH)
        return !keeps_most(tuner, best) && mix->speedup > LONG_PATCH_GAIN * best->speedup;
    return cost_of(mix) * (1 + fmax(LEVEL / 2, hypot(noise_of(mix), noise_of(best)))) <
           cost_of(best);
}

// Returns whether it passes, and keeps it if it is the best so far.
static bool offer(Tuner *tuner, MathMix *mix) {
    if (mix_try(tuner, mix) && is_better(tuner, mix))
        tuner->best = mix;
    return mix->passes;
}

// The search of one unit, while the others stay as in `start`.
typedef struct {
    Tuner *tuner;
    const TunedUnit *unit;
    const MathMix *start;
} UnitSearch;

static bool offer_unit(const UnitSearch *search, Parts parts, UseEdit **edits) {
    return offer(search->tuner, mix_with(search->tuner, search->start, search->unit, parts, edits));
}

// Whether the plain flag would be no faster there than the best mix is.
static bool is_exhausted(const UnitSearch *search) {
    double left =
        1 / search->tuner->best->speedup - (1 / search->start->speedup - search->unit->saving);
    return search->tuner->failure || left < LEVEL / search->tuner->best->speedup;
}

// Returns the parts that pass: those with no guilty line or, failing that, as many as trials allow.
static Parts search_flags(const UnitSearch *search) {
    Parts innocent = PARTS_FAST;
    FOR_EACH (site, search->unit->guilty)
        innocent &= ~part_of_site(site);
    // A sub-flag with nothing to act on would only change code that was never judged.
    if (innocent != PARTS_FAST)
        innocent &= ~((PARTS_DIV | PARTS_SQRT) & ~search->unit->relevant);
    if (innocent == PARTS_PRECISE || offer_unit(search, innocent, NULL))
        return innocent;
    Parts passing = PARTS_PRECISE;
    FOR_EACH_PART (part, innocent & ~(Parts)PARTS_PRECISE)
        passing |= offer_unit(search, passing | part, NULL) ? part : 0;
    return passing;
}

static void append_edits(UseEdit ***all, UseEdit **edits) {
    FOR_EACH (edit, edits)
        if (!FIND(known, *all, known->use == edit->use))
            APPEND(*all, edit);
}

// The flag with exceptions. Each guilty call has its most preferred form from `first` on, and a
// part of the flag is off if one of its lines has none, or if `parts` lack it. Blame cannot tell
// apart the calls on one line, so `spares_others` leaves the rest where some have a cheap form.
static MathMix *with_exceptions(const UnitSearch *search, UseForm first, bool spares_others,
                                Parts parts) {
    MathSite **guilty = search->unit->guilty;
    UseEdit ***by_site = NULL;
    FOR_EACH (site, guilty) {
        UseEdit **edits = NULL;
        for (UseForm form = AS_MAGNITUDE; form <= AS_DOUBLE; form++)
            if ((form >= first || form == AS_ROUNDED) &&
                !(spares_others && edits && form > AS_ROUNDED))
                append_edits(&edits, site_edits(search->tuner, site, form));
        if (!APPEND(by_site, edits))
            parts &= ~part_of_site(site);
        if (!edits && site->operation && first <= AS_PRODUCT)
            leave_site_alone(search->tuner, site);
    }
    UseEdit **edits = NULL;
    FOR_EACH (site, guilty)
        append_edits(&edits, parts & part_of_site(site) ? by_site[site_index] : NULL);
    return mix_with(search->tuner, search->start, search->unit, parts, edits);
}

static bool has_own_code(const Tuner *tuner, const MathSite *site) {
    return FIND(
        command, tuner->commands,
        FIND(kernel, command->fast_run->trace->kernels, math_sites_have(kernel->sites, site)));
}

// nvcc computes equal calls once, so the second has code, and blame, only once the first is mended.
static bool finds_hidden_guilt(const UnitSearch *search, const MathMix *failed) {
    TunedUnit *unit = search->tuner->units[search->unit->number];
    MathSite **hidden = NULL;
    FOR_EACH (site, failed->blamed)
        if (site->operation && unit_reads(unit, site->file) &&
            !math_sites_have(unit->guilty, site) && !has_own_code(search->tuner, site))
            APPEND(hidden, APPEND(unit->guilty, site));
    prepare_sites(search->tuner, hidden, AS_MAGNITUDE, AS_DOUBLE);
    return hidden != NULL;
}

static void search_exceptions(const UnitSearch *search) {
    static const UseForm firsts[] = {AS_MAGNITUDE, AS_MAGNITUDE, AS_PRODUCT, AS_SAFE, AS_DOUBLE};
    enum { MOST_RETRIES = 6 };
    int retries = 0;
    prepare_sites(search->tuner, search->unit->guilty, AS_MAGNITUDE, AS_DOUBLE);
    for (size_t f = 0; f < G_N_ELEMENTS(firsts); f++) {
        MathMix *mix = NULL;
        do {
            retries += mix != NULL;
            mix = with_exceptions(search, firsts[f], f == 0, PARTS_FAST);
        } while (!offer(search->tuner, mix) && retries < MOST_RETRIES &&
                 finds_hidden_guilt(search, mix));
        if (!mix->passes)
            continue;
        // A sub-flag may do the work of most of a long patch.
        if (changed_lines(mix->changes) > SHORT_PATCH &&
            FIND(edit, mix->edits, edit->form == AS_ROUNDED))
            offer(search->tuner, with_exceptions(search, firsts[f], f == 0,
                                                 PARTS_FAST & ~(PARTS_DIV | PARTS_SQRT)));
        return;
    }
}

// Roughly the instructions that its intrinsic would save, which only ranks the sites.
static double weight_of(const SiteSighting *sighting) {
    const char *operation = sighting->operation;
    double each = text_equal(operation, "powf")        ? 60
                  : g_str_has_prefix(operation, "exp") ? 6
                  : sighting->site->cause == SITE_DIV  ? 12
                                                       : 25;
    return each * (double)sighting->executed;
}

static int by_falling_weight(const void *a, const void *b) {
    return (weight_of(a) < weight_of(b)) - (weight_of(a) > weight_of(b));
}

// The sites that `parts` leave precise for no fault of their own, and where nearly all of the time
// in such sites goes; the busiest first.
static MathSite **busy_sites(const UnitSearch *search, Parts parts) {
    Tuner *tuner = search->tuner;
    const TunedUnit *unit = search->unit;
    tuner->seen = tuner->seen ?: probe_mix(tuner, NULL);
    list_sort(tuner->seen, by_falling_weight);
    SiteSighting **open = NULL;
    double total = 0;
    FOR_EACH (sighting, tuner->seen) {
        const MathSite *site = sighting->site;
        if (unit_reads(unit, site->file) && !(part_of_site(site) & (parts | PARTS_SQRT)) &&
            !math_sites_have(tuner->slowed, site) &&
            !FIND(other, tuner->units, math_sites_have(other->guilty, site)))
            total += weight_of(APPEND(open, sighting));
    }
    MathSite **sites = NULL;
    double left = total;
    FOR_EACH (sighting, open)
        if (left > 2 * LEVEL * total) {
            APPEND(sites, sighting->site);
            left -= weight_of(sighting);
        }
    return sites;
}

// No flag, or what passes of it, and intrinsics by hand: on a few lines, and then on all.
static void search_intrinsics(const UnitSearch *search, Parts parts) {
    enum { MOST_REFUSALS = 3 };
    Tuner *tuner = search->tuner;
    MathSite **sites = busy_sites(search, parts);
    prepare_sites(tuner, sites, AS_INTRINSIC, AS_INTRINSIC);
    UseEdit **few = NULL;
    UseEdit **all = NULL;
    FOR_EACH (site, sites) {
        UseEdit **edits = site_edits(tuner, site, AS_INTRINSIC);
        if (!edits)
            leave_site_alone(tuner, site);
        append_edits(&all, edits);
        if (changed_lines(changes_of_edits(all, false)) <= SHORT_PATCH)
            append_edits(&few, edits);
    }
    bool passes = !few || offer_unit(search, parts, few);
    if (passes && (!all || is_exhausted(search) || offer_unit(search, parts, all)))
        return;
    // Blame has missed a line, so they are added one by one.
    MathMix *mix = mix_with(tuner, search->start, search->unit, parts, passes ? few : NULL);
    for (size_t s = 0, refusals = 0;
         sites && sites[s] && s < 3 * SHORT_PATCH && refusals < MOST_REFUSALS; s++) {
        MathMix *more = mix_with(tuner, mix, NULL, 0, site_edits(tuner, sites[s], AS_INTRINSIC));
        mix = offer(tuner, more) ? more : mix;
        refusals += mix != more;
    }
}

static bool passes_with_precise(MathSite **sites, void *context) {
    const UnitSearch *search = context;
    UseEdit **edits = NULL;
    FOR_EACH (site, sites) {
        append_edits(&edits, site_edits(search->tuner, site, AS_ROUNDED));
        append_edits(&edits, site_edits(search->tuner, site, AS_DOUBLE));
    }
    return edits && offer_unit(search, PARTS_FAST, edits);
}

// Small errors add up, so blame's cure is one of several. Where it names a busy line, the lines
// that seldom run may be another, at no cost in time.
static void search_rare_sites(UnitSearch *search) {
    enum { MOST_SITES = 8 };
    Tuner *tuner = search->tuner;
    tuner->seen = tuner->seen ?: probe_mix(tuner, NULL);
    double total = 0;
    FOR_EACH (sighting, tuner->seen)
        total += weight_of(sighting);
    MathSite **rare = NULL;
    bool blames_busy = false;
    FOR_EACH (sighting, tuner->seen)
        if (weight_of(sighting) > LEVEL * total)
            blames_busy |= math_sites_have(search->unit->guilty, sighting->site);
        else if (sighting->operation && unit_reads(search->unit, sighting->site->file) &&
                 list_length(rare) < MOST_SITES)
            APPEND(rare, sighting->site);
    if (!blames_busy)
        return;
    prepare_sites(tuner, rare, AS_ROUNDED, AS_DOUBLE);
    smallest_cure(rare, NULL, passes_with_precise, search);
}

static void search_unit(Tuner *tuner, const TunedUnit *unit) {
    UnitSearch search = {tuner, unit, tuner->best};
    if (is_exhausted(&search))
        return;
    Parts passing = search_flags(&search);
    if (is_exhausted(&search))
        return;
    search_exceptions(&search);
    if (!is_exhausted(&search))
        search_rare_sites(&search);
    if (!is_exhausted(&search))
        search_intrinsics(&search, passing);
}

// Gives the flag to all of some units at once, and halves a group that fails.
static void search_group(Tuner *tuner, TunedUnit **units, size_t count) {
    MathMix *mix = tuner->best;
    double saving = 0;
    for (size_t u = 0; u < count; u++) {
        mix = mix_with(tuner, mix, units[u], PARTS_FAST, NULL);
        saving += units[u]->saving;
    }
    if (saving < LEVEL || tuner->failure || offer(tuner, mix))
        return;
    if (count == 1) {
        search_unit(tuner, units[0]);
        return;
    }
    search_group(tuner, units, count / 2);
    search_group(tuner, units + count / 2, count - count / 2);
}

// A unit has one set of flags, so its other kernels keep their gain only through intrinsics.
static void spare_slowed_kernels(Tuner *tuner, const TunedUnit *unit) {
    UnitSearch search = {tuner, unit, tuner->best};
    offer_unit(&search, PARTS_PRECISE, NULL);
    search_intrinsics(&search, PARTS_PRECISE);
}

static int by_falling_saving(const void *left, const void *right) {
    double a = fmin(((const TunedUnit *)left)->saving, 1);
    double b = fmin(((const TunedUnit *)right)->saving, 1);
    return (a < b) - (a > b);
}

static void search_failing(Tuner *tuner) {
    TunedUnit **innocent = NULL;
    TunedUnit **guilty = NULL;
    FOR_EACH (unit, tuner->units)
        if (unit->guilty)
            APPEND(guilty, unit);
        else if (unit->saving != 0 && !(unit->saving < 0))
            APPEND(innocent, unit);
    list_sort(innocent, by_falling_saving);
    list_sort(guilty, by_falling_saving);
    search_group(tuner, innocent, list_length(innocent));
    FOR_EACH (unit, guilty)
        search_unit(tuner, unit);
}

// A gain within noise is none.
static bool gains(const MathMix *mix, double worthwhile) {
    return !((fabs(mix->speedup - 1) <= noise_of(mix) ? 1 : mix->speedup) < worthwhile);
}

void search_mixes(Tuner *tuner) {
    TuneResult *result = tuner->result;
    MathMix *precise = tuner->best;
    MathMix *flag = RECORD(MathMix, .passes = result->flag_passes, .speedup = result->full_speedup,
                           .spread = fmax(result->full_speedup_spread, 0));
    FOR_EACH (unit, tuner->units)
        APPEND(flag->parts, (Parts)PARTS_FAST);
    double worthwhile = fmin(WORTHWHILE_GAIN, tuner->request->commands[0]->limits.min_speedup);
    if (!gains(flag, worthwhile) && !tuner->slowed)
        return;
    mix_note(tuner, flag);
    if (flag->passes)
        tuner->best = flag;
    else
        search_failing(tuner);
    FOR_EACH (unit, tuner->units)
        if (unit->has_slowed_kernel && tuner->best->parts[unit->number] != PARTS_PRECISE)
            spare_slowed_kernels(tuner, unit);
    if (!gains(tuner->best, worthwhile))
        tuner->best = precise;
}
