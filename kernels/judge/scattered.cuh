// Makes and judges inputs of any domain, straight into whole tallies in device memory.
#pragma once

#include "common.cuh"

PORTABLE void fill_inputs(const JudgeTile &tile) {
    Batch inputs = tile.inputs;
    for (uint32_t row = first_row_of_warp() + lane_index(); row < end_row_of_warp(tile);
         row += WARP) {
        Input input = domain_input(tile.domain, tile.first_index + row);
        batch_set(&tile.domain->signature, &inputs, row, &input);
    }
}

// A sequence lock: the version is odd while a thread writes. Nearly every offer loses on its rank
// alone, which only grows, and so never comes near the lock.
static __device__ __noinline__ void contest(Witness *slot, uint64_t rank, const Input &input) {
    volatile Witness *witness = slot;
    while (rank >= witness->rank) {
        uint32_t version = witness->version;
        __threadfence();
        bool wins = outranks(rank, &input, witness);
        __threadfence();
        if (version % 2 == 1 || version != witness->version)
            continue;
        if (!wins)
            return;
        if (atomicCAS(&slot->version, version, version + 1) != version)
            continue;
        for (int a = 0; a < MAX_ARGUMENTS; a++)
            witness->input.bits[a] = input.bits[a];
        witness->rank = rank;
        __threadfence();
        witness->version = version + 2;
        return;
    }
}

PORTABLE void offer(Witness *witness, uint64_t rank, const Input &input) {
    if (rank >= witness->rank)
        contest(witness, rank, input);
}

// One atomic for all the lanes that count the same thing.
PORTABLE void count_one(uint64_t *count) {
    uint32_t peers = __match_any_sync(__activemask(), reinterpret_cast<uintptr_t>(count));
    if (lane_index() == __ffs(peers) - 1)
        atomic_add(count, __popc(peers));
}

PORTABLE void add_to_tally(Tally *tally, const Domain &domain, const Input &input,
                           const Verdict &verdict) {
    const Signature &signature = domain.signature;
    Binade *binade =
        &tally->binades[binade_of(signature.arguments[domain.lead], input.bits[domain.lead])];
    count_one(&binade->inputs);
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        if (verdict.errors[metric] >= 0)
            offer(&binade->worst[metric], error_rank(verdict.errors[metric]), input);
    for (uint32_t marks = verdict.marks; marks; marks &= marks - 1) {
        int mark = __ffs(marks) - 1;
        if (mark >= LOCATED_MARK_COUNT) {
            count_one(&tally->counts[mark]);
            continue;
        }
        Cell *cell = &binade->cells[mark];
        count_one(&cell->count);
        for (int a = 0; a < signature.arity; a++) {
            uint64_t ordinal = ordinal_of(signature.arguments[a], input.bits[a]);
            atomic_raise(&cell->inverted_low[a], ~ordinal);
            atomic_raise(&cell->high[a], ordinal);
        }
        offer(&cell->witness, mark_rank(tally, static_cast<Mark>(mark), &input, &verdict), input);
    }
}

PORTABLE void judge_row(const JudgeTile &tile, uint32_t row, const Input &input) {
    const Signature &signature = tile.domain->signature;
    Target target = target_of_estimate(signature.result, stored_estimate(tile, row));
    for (int b = 0; b < tile.builds; b++) {
        const Criteria &criteria = tile.criteria[b];
        const double got = value_of(signature.result, tile.results[b][row]);
        Verdict verdict = judge(signature.result, &criteria, &target, got,
                                circumstances_of(&signature, &criteria, &input));
        if (verdict.marks == MARK_BIT(MARK_UNSETTLED))
            queue_doubt(tile.doubts, tile.first_index + row, b);
        else
            add_to_tally(tile.tallies[b], *tile.domain, input, verdict);
        for_each_bit(census_of_result(signature.result, &criteria.limits, &target, got,
                                      verdict.marks, tile.oracle_results),
                     [&](int count) { count_one(&tile.censuses[b * CENSUS_COUNTS + count]); });
    }
}

PORTABLE void judge_rows(const JudgeTile &tile) {
    const Signature &signature = tile.domain->signature;
    uint64_t digests[JUDGE_BUILDS] = {};
    for (uint32_t row = first_row_of_warp() + lane_index(); row < end_row_of_warp(tile);
         row += WARP) {
        Input input = batch_get(&signature, &tile.inputs, row);
        uint64_t key = domain_input_key(tile.domain, &tile.inputs, row);
        for (int b = 0; b < JUDGE_BUILDS; b++)
            digests[b] += digest_term(key, signature.result, tile.results[b][row]);
        if (tile.estimates)
            judge_row(tile, row, input);
    }
    for (int b = 0; b < tile.builds; b++)
        warp_add(&tile.tallies[b]->digest, digests[b]);
}
