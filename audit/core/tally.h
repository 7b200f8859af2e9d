// What a sweep learns of one build. Tallies merge, in any order, to the same result.
// The data and its order are compiled for host and device.
#pragma once

#include "core/domain.h"

// The best input so far for some purpose: the highest rank, and then the lowest bits.
typedef struct {
    uint64_t rank; // 0 while there is none
    Input input;
    uint32_t version; // the GPU's lock
    // Filled in when the witness is confirmed.
    uint64_t got;
    uint64_t want;
    double error;
} Witness;

// The inputs of one binade that bear one mark.
typedef struct {
    uint64_t count;
    uint64_t inverted_low[MAX_ARGUMENTS]; // ~ordinal, so that zeroed memory is an empty hull
    uint64_t high[MAX_ARGUMENTS];
    Witness witness;
} Cell;

typedef struct {
    uint64_t inputs;
    Witness worst[METRIC_COUNT];
    Cell cells[LOCATED_MARK_COUNT];
} Binade;

typedef struct {
    uint64_t digest;
    uint64_t counts[MARK_COUNT]; // of the marks that are not located
    Signature signature;
    int lead;
    Binade binades[]; // of the lead argument, in order of value
} Tally;

enum { RANK_SPARE_BITS = 29 };

// What a run of inputs adds to a tally, where only a float32 lead varies, within one binade.
// A rank's spare bits hold the inverted fraction of its input, so a plain maximum finds both.
typedef struct {
    uint64_t digest;
    uint64_t worst[METRIC_COUNT];
    uint64_t most_over[2]; // the limits, and the documented bound
    uint32_t counts[MARK_COUNT];
    uint32_t inverted_low[LOCATED_MARK_COUNT]; // bit patterns of the lead
    uint32_t high[LOCATED_MARK_COUNT];
} RunTally;

// Errors are ranked at 24 bits, so that the noise of a cheap reference does not break ties.
PORTABLE uint64_t error_rank(double error) {
    uint64_t rounded = double_bits(error) + (UINT64_C(1) << (RANK_SPARE_BITS - 1));
    return (rounded >> RANK_SPARE_BITS << RANK_SPARE_BITS) | 1;
}

PORTABLE uint64_t rank_in_run(uint64_t rank, uint32_t lead_bits) {
    return (rank - 1) | (~(lead_bits & 0x7fffff) & ((1U << RANK_SPARE_BITS) - 1));
}

// 0 for an error that is NOT_COVERED.
PORTABLE uint64_t run_rank(double error, uint32_t lead_bits) {
    return error >= 0 ? rank_in_run(error_rank(error), lead_bits) : 0;
}

// An integer counts as the float nearest to it.
PORTABLE int binade_count(Type type) {
    return type_is_float(type) ? 1 << (type_bits(type) - type_precision(type) + 1) : 512;
}

PORTABLE int binade_of(Type type, uint64_t bits) {
    if (type_is_float(type))
        return (int)(ordinal_of(type, bits) >> (type_precision(type) - 1));
    return (int)(ordinal_of(TYPE_F32, bits_of(TYPE_F32, value_of(type, bits))) >> 23);
}

// How hard a value is to read and retype. 2 is the easiest, then other short numbers near it.
PORTABLE uint64_t awkwardness(Type type, uint64_t bits) {
    double value = value_of(type, bits);
    if (value == 0 || !is_finite(value))
        return 200;
    int exponent = (int)(double_bits(value) >> 52 & 0x7ff) - 1023;
    uint64_t score = (uint64_t)(exponent > 1 ? exponent - 1 : 1 - exponent) * 2 + (value < 0);
    uint64_t fraction = double_bits(value) << 12;
    score += fraction ? (fraction << 4 ? 150 : 5) : 0;
    return score + (fabs(value) == 1 ? 4 : 0); // at 1 many functions are a special case
}

// A finding's witness is the input whose other arguments are the easiest to read.
PORTABLE uint64_t plainness_rank(const Signature *signature, int lead, const Input *input) {
    uint64_t rank = 1 << 20;
    for (int a = 0; a < signature->arity; a++)
        rank -= a == lead ? 0 : awkwardness(signature->arguments[a], input->bits[a]);
    return rank;
}

PORTABLE uint64_t mark_rank(const Tally *tally, Mark mark, const Input *input,
                            const Verdict *verdict) {
    return mark == MARK_OVER_LIMIT        ? error_rank(verdict->limit_excess)
           : mark == MARK_OVER_DOCUMENTED ? error_rank(verdict->documented_excess)
                                          : plainness_rank(&tally->signature, tally->lead, input);
}

PORTABLE bool outranks(uint64_t rank, const Input *input, const volatile Witness *witness) {
    if (rank != witness->rank)
        return rank > witness->rank;
    for (int a = 0; a < MAX_ARGUMENTS; a++)
        if (input->bits[a] != witness->input.bits[a])
            return input->bits[a] < witness->input.bits[a];
    return false;
}

#ifndef __CUDACC__
// Free it with g_free().
Tally *tally_new(const Signature *signature, int lead);
size_t tally_size(const Tally *tally);
int tally_binade_count(const Tally *tally);

uint64_t tally_inputs(const Tally *tally);
uint64_t tally_count(const Tally *tally, Mark mark);

// Leaves the digest alone: the caller sums that.
void tally_add(Tally *tally, const Input *input, const Verdict *verdict);
// The same, for ranks in place of errors (0 where not covered), and marks that carry no excess.
void tally_add_ranked(Tally *tally, const Input *input, uint32_t marks, const uint64_t *ranks);

void tally_merge(Tally *into, const Tally *from);
void cell_merge(Cell *into, const Cell *from);

// `member` is any input of the run, and `inputs` is how many of them it judged.
void tally_add_run(Tally *tally, const Domain *domain, const Input *member, uint64_t inputs,
                   const RunTally *run);
#endif
