#include "core/tally.h"

#include <glib.h>

static size_t size_for(Type lead) {
    return sizeof(Tally) + (size_t)binade_count(lead) * sizeof(Binade);
}

Tally *tally_new(const Signature *signature, int lead) {
    Tally *tally = g_malloc0(size_for(signature->arguments[lead]));
    tally->signature = *signature;
    tally->lead = lead;
    return tally;
}

size_t tally_size(const Tally *tally) {
    return size_for(tally->signature.arguments[tally->lead]);
}

int tally_binade_count(const Tally *tally) {
    return binade_count(tally->signature.arguments[tally->lead]);
}

uint64_t tally_inputs(const Tally *tally) {
    uint64_t inputs = 0;
    for (int b = 0; b < tally_binade_count(tally); b++)
        inputs += tally->binades[b].inputs;
    return inputs;
}

uint64_t tally_count(const Tally *tally, Mark mark) {
    uint64_t count = tally->counts[mark];
    for (int b = 0; (int)mark < LOCATED_MARK_COUNT && b < tally_binade_count(tally); b++)
        count += tally->binades[b].cells[mark].count;
    return count;
}

static inline void offer(Witness *witness, uint64_t rank, const Input *input) {
    if (outranks(rank, input, witness))
        *witness = (Witness){.rank = rank, .input = *input};
}

PORTABLE void widen_hull(Cell *cell, const Signature *signature, const Input *input) {
    for (int a = 0; a < signature->arity; a++) {
        uint64_t ordinal = ordinal_of(signature->arguments[a], input->bits[a]);
        cell->inverted_low[a] = MAX(cell->inverted_low[a], ~ordinal);
        cell->high[a] = MAX(cell->high[a], ordinal);
    }
}

static Binade *binade_for(Tally *tally, const Input *input) {
    return &tally->binades[binade_of(tally->signature.arguments[tally->lead],
                                     input->bits[tally->lead])];
}

// `verdict` gives the excesses, where a mark has one.
PORTABLE void add_as(Tally *tally, const Signature *signature, int lead, const Input *input,
                     uint32_t marks, const uint64_t *ranks, const Verdict *verdict) {
    Binade *binade = &tally->binades[binade_of(signature->arguments[lead], input->bits[lead])];
    binade->inputs++;
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        if (ranks[metric])
            offer(&binade->worst[metric], ranks[metric], input);
    for (; marks; marks &= marks - 1) {
        int mark = __builtin_ctz(marks);
        if (mark >= LOCATED_MARK_COUNT) {
            tally->counts[mark]++;
            continue;
        }
        Cell *cell = &binade->cells[mark];
        cell->count++;
        widen_hull(cell, signature, input);
        bool has_excess = mark == MARK_OVER_LIMIT || mark == MARK_OVER_DOCUMENTED;
        offer(&cell->witness,
              has_excess ? mark_rank(tally, (Mark)mark, input, verdict)
                         : plainness_rank(signature, lead, input),
              input);
    }
}

// Two floats are the usual case, and worth folding in.
static void add(Tally *tally, const Input *input, uint32_t marks, const uint64_t *ranks,
                const Verdict *verdict) {
    const Signature *signature = &tally->signature;
    if (signature->arity == 2 && tally->lead == 0 && signature->arguments[0] == TYPE_F32 &&
        signature->arguments[1] == TYPE_F32)
        add_as(tally, &(Signature){2, {TYPE_F32, TYPE_F32}, TYPE_F32, 0}, 0, input, marks, ranks,
               verdict);
    else
        add_as(tally, signature, tally->lead, input, marks, ranks, verdict);
}

void tally_add_ranked(Tally *tally, const Input *input, uint32_t marks, const uint64_t *ranks) {
    static const Verdict no_excess;
    add(tally, input, marks, ranks, &no_excess);
}

void tally_add(Tally *tally, const Input *input, const Verdict *verdict) {
    uint64_t ranks[METRIC_COUNT];
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        ranks[metric] = verdict->errors[metric] >= 0 ? error_rank(verdict->errors[metric]) : 0;
    add(tally, input, verdict->marks, ranks, verdict);
}

static Input run_input(const Domain *domain, const Input *member, uint32_t fraction) {
    Input input = *member;
    input.bits[domain->lead] =
        (input.bits[domain->lead] & ~UINT64_C(0x7fffff)) | (fraction & 0x7fffff);
    complete_input(domain, &input);
    return input;
}

static void offer_run_rank(Witness *witness, const Domain *domain, const Input *member,
                           uint64_t rank) {
    Input input = run_input(domain, member, ~(uint32_t)rank);
    if (rank != 0)
        offer(witness, (rank >> RANK_SPARE_BITS << RANK_SPARE_BITS) | 1, &input);
}

void tally_add_run(Tally *tally, const Domain *domain, const Input *member, uint64_t inputs,
                   const RunTally *run) {
    Binade *binade = binade_for(tally, member);
    binade->inputs += inputs;
    tally->digest += run->digest;
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        offer_run_rank(&binade->worst[metric], domain, member, run->worst[metric]);
    for (int mark = LOCATED_MARK_COUNT; mark < MARK_COUNT; mark++)
        tally->counts[mark] += run->counts[mark];
    // An unsettled input of a run is judged again, on its own.
    for (int mark = 0; mark < MARK_UNSETTLED; mark++) {
        if (run->counts[mark] == 0)
            continue;
        Cell *cell = &binade->cells[mark];
        Input lowest = run_input(domain, member, ~run->inverted_low[mark]);
        Input highest = run_input(domain, member, run->high[mark]);
        cell->count += run->counts[mark];
        widen_hull(cell, &tally->signature, &lowest);
        widen_hull(cell, &tally->signature, &highest);
        if (mark < KIND_COUNT)
            offer(&cell->witness, plainness_rank(&tally->signature, tally->lead, &lowest), &lowest);
        else
            offer_run_rank(&cell->witness, domain, member, run->most_over[mark - KIND_COUNT]);
    }
}

static void merge_witness(Witness *into, const Witness *from) {
    if (outranks(from->rank, &from->input, into))
        *into = *from;
}

void cell_merge(Cell *into, const Cell *from) {
    into->count += from->count;
    for (int a = 0; a < MAX_ARGUMENTS; a++) {
        into->inverted_low[a] = MAX(into->inverted_low[a], from->inverted_low[a]);
        into->high[a] = MAX(into->high[a], from->high[a]);
    }
    merge_witness(&into->witness, &from->witness);
}

void tally_merge(Tally *into, const Tally *from) {
    into->digest += from->digest;
    for (int mark = 0; mark < MARK_COUNT; mark++)
        into->counts[mark] += from->counts[mark];
    for (int b = 0; b < tally_binade_count(into); b++) {
        const Binade *source = &from->binades[b];
        Binade *binade = &into->binades[b];
        if (source->inputs == 0)
            continue;
        binade->inputs += source->inputs;
        for (int metric = 0; metric < METRIC_COUNT; metric++)
            merge_witness(&binade->worst[metric], &source->worst[metric]);
        for (int mark = 0; mark < LOCATED_MARK_COUNT; mark++)
            if (source->cells[mark].count > 0)
                cell_merge(&binade->cells[mark], &source->cells[mark]);
    }
}
