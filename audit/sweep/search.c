// A search for the largest ULP error in a domain too large to exhaust. What it finds is a lower
// bound.
//
// An error is a sum of roundings, each as good as random, under an envelope that has narrow peaks:
// at the end of a reduction's interval, or where the result crosses a power of two. So a climb
// weeds out binades on equal terms, closes in on the peaks of those that are left, and draws there
// until the roundings line up.
#include "sweep/sweep.h"

#include "core/sampling.h"
#include "reference/pair_tier.h"

// A round draws around the worst inputs of the rounds before it.
typedef struct {
    int repeats;
    int centres;    // 0 for a fresh sample of the whole domain
    int per_binade; // the most centres that one binade may supply, or 0 for random centres
    int widest;     // as Domain has them
    int narrowest;
} Stage;

static const Stage climb_stages[] = {
    {1, 0, 0, 0, 0},   {1, 256, 0, 0, 1},        {1, 256, 1, 0, 3},
    {1, 64, 1, 1, 3},  {2, 16, 1, 1, 4},         {2, 24, 3, 3, 8},
    {2, 16, 4, 5, 12}, {3, 8, 3, 7, NEAR_ZOOMS}, {0},
};

// A climb can settle on a lesser peak, so there are several. These go on from the best of all.
static const Stage summit_stages[] = {
    {8, 32, 16, 4, 16}, {8, 16, 8, 6, 24}, {16, 6, 4, 8, NEAR_ZOOMS}, {0}};

enum { CLIMBS = 4 };

typedef struct {
    const Sweep *sweep;
    const Interval *typical;
    Sweep round;               // its tallies hold one round at a time
    GArray *worst[MAX_BUILDS]; // Witness: of each binade in each round, the worst first
    uint64_t inputs_left;
    uint64_t rounds_left;
    double seconds;
} Search;

static int worst_first(const void *a, const void *b) {
    const Witness *left = a;
    const Witness *right = b;
    return outranks(right->rank, &right->input, left) - outranks(left->rank, &left->input, right);
}

static int binade_of_input(const Domain *domain, const Input *input) {
    return binade_of(domain->signature.arguments[domain->lead], input->bits[domain->lead]);
}

static void add_centres(Domain *domain, const GArray *worst, int most, int per_binade) {
    uint8_t taken[MAX_BINADES] = {0};
    for (guint w = 0; w < worst->len && most > 0 && domain->centre_count < MAX_CENTRES; w++) {
        const Witness *witness = &g_array_index(worst, Witness, w);
        uint8_t *count = &taken[binade_of_input(domain, &witness->input)];
        if (*count == per_binade || (w > 0 && worst_first(witness, witness - 1) == 0))
            continue;
        ++*count;
        most--;
        domain->centres[domain->centre_count++] = witness->input;
    }
}

// A sample has few arguments between the typical ones and the extremes, where reductions begin and
// results reach the ends of their range.
static void add_moderate_centres(Domain *domain, int count) {
    enum { OCTAVES = 14 };
    for (uint64_t draw = 0; domain->centre_count < count; domain->centre_count++) {
        for (int a = 0; a < domain->signature.arity; a++) {
            const Axis *axis = &domain->axes[a];
            uint64_t random = random_at(domain->seed + 1, draw++);
            double size = power_of_two((int)multiply_high(random, 2 * OCTAVES + 1) - OCTAVES);
            if (axis_is_free(axis))
                domain->centres[domain->centre_count].bits[a] =
                    axis_bits_near(axis, random & 1 ? size : -size);
        }
    }
}

static Domain *domain_of_round(const Search *search, const Stage *stage) {
    const Domain *sample = search->sweep->domain;
    int builds = search->sweep->swept_count;
    Domain *domain = domain_new(&sample->signature, sample->axes, search->typical,
                                search->inputs_left / search->rounds_left,
                                random_at(sample->seed, search->rounds_left));
    if (stage->per_binade == 0)
        add_moderate_centres(domain, stage->centres);
    for (int b = 0; stage->per_binade > 0 && b < builds; b++)
        add_centres(domain, search->worst[b], MIN(stage->centres, MAX_CENTRES / builds),
                    stage->per_binade);
    domain->kind = domain->centre_count > 0 ? DOMAIN_NEAR : domain->kind;
    domain->widest = stage->widest;
    domain->narrowest = stage->narrowest;
    return domain;
}

// Moves what the round found of a build to the sweep's tally, and notes its worst inputs.
static void harvest(Search *search, int build) {
    enum { MOST_KEPT = 1024 };
    Tally *tally = search->round.swept[build].tally;
    GArray *worst = search->worst[build];
    tally->digest = 0;
    tally_merge(search->sweep->swept[build].tally, tally);
    memset(tally->counts, 0, sizeof tally->counts);
    for (int b = 0; b < tally_binade_count(tally); b++) {
        if (tally->binades[b].worst[METRIC_ULP].rank)
            g_array_append_val(worst, tally->binades[b].worst[METRIC_ULP]);
        if (tally->binades[b].inputs)
            tally->binades[b] = (Binade){0};
    }
    g_array_sort(worst, worst_first);
    g_array_set_size(worst, MIN(worst->len, MOST_KEPT));
}

static bool run_stages(Search *search, const Stage *stages, GError **error) {
    for (const Stage *stage = stages; stage->repeats; stage++) {
        for (int r = 0; r < stage->repeats; r++, search->rounds_left--) {
            g_autofree Domain *domain = domain_of_round(search, stage);
            search->round.domain = domain;
            search->round.count = domain->count;
            search->inputs_left -= domain->count;
            if (!sweep_run(&search->round, &search->seconds, error))
                return false;
            for (int b = 0; b < search->sweep->swept_count; b++)
                harvest(search, b);
        }
    }
    return true;
}

static uint64_t rounds_of(const Stage *stages) {
    uint64_t rounds = 0;
    for (; stages->repeats; stages++)
        rounds += (uint64_t)stages->repeats;
    return rounds;
}

bool search_worst_cases(const Sweep *sweep, const Interval *typical, uint64_t inputs,
                        double *seconds, GError **error) {
    Search search = {.sweep = sweep,
                     .typical = typical,
                     .round = *sweep,
                     .inputs_left = inputs,
                     .rounds_left = CLIMBS * rounds_of(climb_stages) + rounds_of(summit_stages)};
    if (sweep->oracle.exact)
        search.round.oracle.exact = reference_starting_in_pairs(sweep->oracle.exact);
    GArray *of_all_climbs[MAX_BUILDS];
    for (int b = 0; b < sweep->swept_count; b++) {
        search.round.swept[b].tally = tally_new(&sweep->domain->signature, sweep->domain->lead);
        search.worst[b] = g_array_new(FALSE, FALSE, sizeof(Witness));
        of_all_climbs[b] = g_array_new(FALSE, FALSE, sizeof(Witness));
    }
    bool sound = true;
    for (int climb = 0; sound && climb < CLIMBS; climb++) {
        sound = run_stages(&search, climb_stages, error);
        for (int b = 0; b < sweep->swept_count; b++) {
            g_array_append_vals(of_all_climbs[b], search.worst[b]->data, search.worst[b]->len);
            g_array_set_size(search.worst[b], 0);
        }
    }
    for (int b = 0; b < sweep->swept_count; b++) {
        g_array_unref(search.worst[b]);
        g_array_sort(search.worst[b] = of_all_climbs[b], worst_first);
    }
    sound = sound && run_stages(&search, summit_stages, error);
    for (int b = 0; b < sweep->swept_count; b++) {
        g_free(search.round.swept[b].tally);
        g_array_unref(search.worst[b]);
    }
    *seconds += search.seconds;
    return sound;
}
