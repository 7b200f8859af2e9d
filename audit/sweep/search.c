// A search for the largest ULP error in a domain too large to exhaust. A sample finds the regions
// where errors are large; each round then draws around the worst inputs so far, in fewer places.
// What it finds is a lower bound.
#include "sweep/sweep.h"

#include "core/sampling.h"

// A climb can settle on a lesser peak, so there are several, each from a fresh sample.
enum { CLIMBS = 4, ROUNDS_PER_CLIMB = 16, FEWEST_CENTRES = 4 };

static int worst_first(const void *a, const void *b) {
    const Witness *left = *(const Witness *const *)a;
    const Witness *right = *(const Witness *const *)b;
    return outranks(right->rank, &right->input, left) - outranks(left->rank, &left->input, right);
}

// The worst inputs of the worst binades. Taking one from each keeps the centres apart.
static void add_centres(Domain *domain, const Tally *tally, int most) {
    g_autoptr(GPtrArray) witnesses = g_ptr_array_new();
    for (int b = 0; b < tally_binade_count(tally); b++)
        if (tally->binades[b].worst[METRIC_ULP].rank)
            g_ptr_array_add(witnesses, (gpointer)&tally->binades[b].worst[METRIC_ULP]);
    g_ptr_array_sort(witnesses, worst_first);
    for (guint w = 0; w < MIN(witnesses->len, (guint)most); w++)
        domain->centres[domain->centre_count++] = ((const Witness *)witnesses->pdata[w])->input;
}

static Domain *domain_of_round(const Sweep *climb, const Domain *sample, const Interval *typical,
                               uint64_t count, uint64_t seed, int round) {
    Domain *domain = domain_new(&sample->signature, sample->axes, typical, count, seed);
    int most = MAX(FEWEST_CENTRES, (MAX_CENTRES / climb->swept_count) >> (round / 2));
    for (int b = 0; round > 0 && b < climb->swept_count; b++)
        add_centres(domain, climb->swept[b].tally, most);
    if (domain->centre_count > 0)
        domain->kind = DOMAIN_NEAR;
    return domain;
}

static bool climb_once(const Sweep *sweep, const Interval *typical, uint64_t inputs, uint64_t seed,
                       double *seconds, GError **error) {
    Sweep climb = *sweep;
    for (int b = 0; b < climb.swept_count; b++)
        climb.swept[b].tally = tally_new(&sweep->domain->signature, sweep->domain->lead);
    bool sound = true;
    for (int round = 0; sound && round < ROUNDS_PER_CLIMB; round++) {
        uint64_t count = inputs / (uint64_t)(ROUNDS_PER_CLIMB - round);
        g_autofree Domain *domain = domain_of_round(&climb, sweep->domain, typical, count,
                                                    random_at(seed, (uint64_t)round), round);
        climb.domain = domain;
        climb.count = domain->count;
        inputs -= count;
        sound = sweep_run(&climb, seconds, error);
    }
    for (int b = 0; b < climb.swept_count; b++) {
        climb.swept[b].tally->digest = 0;
        tally_merge(sweep->swept[b].tally, climb.swept[b].tally);
        g_free(climb.swept[b].tally);
    }
    return sound;
}

bool search_worst_cases(const Sweep *sweep, const Interval *typical, uint64_t inputs,
                        double *seconds, GError **error) {
    for (uint64_t c = 0; c < CLIMBS; c++) {
        uint64_t share = inputs / (CLIMBS - c);
        inputs -= share;
        if (!climb_once(sweep, typical, share, random_at(sweep->domain->seed, c), seconds, error))
            return false;
    }
    return true;
}
