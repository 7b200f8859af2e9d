// Measures a subject's builds at ordinary inputs alone. A tally sorts inputs by one argument, so
// where several vary, a share of the sweep's own inputs is judged again: the ordinary ones of it.
#include "measure/measurement.h"

#include "result/summary.h"
#include "sweep/sweep.h"

enum { MOST_DRAWN = 1 << 16 };

// The same in every shard.
static GArray *ordinary_inputs(const Domain *domain, const Ordinary *ordinary) {
    GArray *inputs = g_array_new(FALSE, FALSE, sizeof(Input));
    uint64_t drawn = MIN(domain->count, MOST_DRAWN);
    for (uint64_t i = 0; i < drawn; i++) {
        Input input = domain_input(domain, stratified(domain->count, drawn, i, random_at(0, i)));
        if (input_is_ordinary(ordinary, &domain->signature, &input))
            g_array_append_val(inputs, input);
    }
    return inputs;
}

static void add_tallies(const Sweep *sweep, Result **results) {
    const SweptBuild *precise = precise_swept(sweep);
    const Subject *subject = sweep->swept[0].runner->build->subject;
    for (int b = 0; b < sweep->swept_count; b++)
        ordinary_add_tally(results[b],
                           &(TallyView){sweep->swept[b].tally, sweep->domain->axes,
                                        (const char *const *)subject->argument_names},
                           precise ? precise->tally : NULL);
}

static bool sweep_again(const Sweep *whole, Result **results, GError **error) {
    const Domain *domain = whole->domain;
    g_autoptr(GArray) inputs = ordinary_inputs(domain, results[0]->ordinary);
    Sweep sweep = {.domain = domain, .oracle = whole->oracle, .swept_count = whole->swept_count};
    for (int b = 0; b < sweep.swept_count; b++) {
        sweep.swept[b] = (SweptBuild){whole->swept[b].runner,
                                      {.limits = LIMITS_NONE},
                                      tally_new(&domain->signature, domain->lead),
                                      NULL};
        results[b]->ordinary->sampled = inputs->len;
    }
    bool sound = sweep_list(&sweep, (const Input *)inputs->data, inputs->len, error) &&
                 confirm_witnesses(&sweep, error);
    if (sound)
        add_tallies(&sweep, results);
    for (int b = 0; b < sweep.swept_count; b++)
        g_free(sweep.swept[b].tally);
    return sound;
}

bool add_ordinary(const Sweep *sweep, const Request *request, Result **results, GError **error) {
    if (request->inputs || !oracle_is_set(&sweep->oracle))
        return true;
    const Subject *subject = sweep->swept[0].runner->build->subject;
    Ordinary *first = ordinary_new(results[0], sweep->domain->axes, subject->typical);
    if (!FIND(range, first->ranges, range->from > 0 || !isnan(range->below)))
        return true;
    for (int b = 0; b < sweep->swept_count; b++)
        results[b]->ordinary = record_copy(first, sizeof *first);
    if (sweep->domain->free_count > 1 && !sweep_again(sweep, results, error))
        return false;
    if (!request->is_shard) // merge adds the tallies of the whole
        add_tallies(sweep, results);
    return true;
}
