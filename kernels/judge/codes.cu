// The GPU's judge of integer, bool and 8-bit floating results. It tallies the changed ones too,
// since a bad build may have billions.
#include "core/integer_judge.h"
#include "gpu/code_tile.h"
#include "scattered.cuh"

// A candidate for a witness. Its rank is 0 while there is none.
struct RankedRow {
    uint64_t rank;
    uint32_t row;
};

// What a thread has found in one binade. The masks have a bit for each of its rows.
struct Found {
    int binade;
    uint32_t judged;
    uint32_t changed;
    uint32_t over_limit;
    uint32_t refuting; // the assertion
    RankedRow worst;
    RankedRow most_over;
};

// A warp takes consecutive rows, one for each lane at a time.
PORTABLE uint32_t nth_row(int n) {
    return (blockIdx.x * CODE_BLOCK + threadIdx.x - lane_index()) * CODE_ROWS_PER_THREAD +
           n * WARP + lane_index();
}

PORTABLE uint64_t argument_bits(const CodeTile &tile, int argument, uint32_t row) {
    return column_get(tile.signature.arguments[argument], tile.inputs.columns[argument], row);
}

// As outranks() orders them.
PORTABLE RankedRow better_of(const CodeTile &tile, RankedRow a, RankedRow b) {
    if (a.rank != b.rank || a.rank == 0)
        return a.rank > b.rank ? a : b;
#pragma unroll 1
    for (int argument = 0; argument < tile.signature.arity; argument++) {
        const uint64_t of_a = argument_bits(tile, argument, a.row);
        const uint64_t of_b = argument_bits(tile, argument, b.row);
        if (of_a != of_b)
            return of_a < of_b ? a : b;
    }
    return a;
}

// Adds to the tally for a whole warp at once, if `is_warp`, or else for one thread.
struct Adder {
    const CodeTile &tile;
    bool is_warp;

    __device__ bool leads() const {
        return !is_warp || lane_index() == 0;
    }

    // Whether any row was counted.
    __device__ bool count(uint64_t *sum, uint32_t rows) const {
        uint32_t count = __popc(rows);
        if (is_warp)
            count = warp_reduce(count, [](uint32_t a, uint32_t b) { return a + b; });
        if (leads() && count)
            atomic_add(sum, count);
        return count > 0;
    }

    __device__ void raise(uint64_t *maximum, uint64_t value) const {
        if (is_warp)
            value = warp_reduce(value, [](uint64_t a, uint64_t b) { return a > b ? a : b; });
        if (leads())
            atomic_raise(maximum, value);
    }

    __device__ __noinline__ void propose(Witness *witness, RankedRow best) const {
#pragma unroll 1
        for (unsigned distance = WARP / 2; is_warp && distance > 0; distance /= 2)
            best = better_of(tile, best,
                             {__shfl_xor_sync(WHOLE_WARP, best.rank, distance),
                              __shfl_xor_sync(WHOLE_WARP, best.row, distance)});
        if (leads() && best.rank > 0 && best.rank >= witness->rank)
            contest(witness, best.rank, batch_get(&tile.signature, &tile.inputs, best.row));
    }

    __device__ __noinline__ void locate(Cell *cell, uint32_t rows, RankedRow witness) const {
        if (!count(&cell->count, rows))
            return;
#pragma unroll 1
        for (int a = 0; a < tile.signature.arity; a++) {
            uint64_t inverted_low = 0;
            uint64_t high = 0;
            for (uint32_t left = rows; left; left &= left - 1) {
                const uint64_t ordinal = ordinal_of(
                    tile.signature.arguments[a], argument_bits(tile, a, nth_row(__ffs(left) - 1)));
                inverted_low = max(inverted_low, ~ordinal);
                high = max(high, ordinal);
            }
            raise(&cell->inverted_low[a], inverted_low);
            raise(&cell->high[a], high);
        }
        propose(&cell->witness, witness);
    }
};

template <class Rank>
PORTABLE RankedRow best_of(const CodeTile &tile, uint32_t rows, Rank rank) {
    RankedRow best = {};
    for (; rows; rows &= rows - 1) {
        const uint32_t row = nth_row(__ffs(rows) - 1);
        best = better_of(tile, best, {rank(row), row});
    }
    return best;
}

PORTABLE bool has_oracle(const CodeTile &tile) {
    return tile.estimates || tile.yardstick;
}

static __device__ __noinline__ void add_found(const CodeTile &tile, Found found, bool is_warp) {
    const Adder adder = {tile, is_warp};
    if (has_oracle(tile)) {
        Binade *binade = &tile.tally->binades[found.binade];
        adder.count(&binade->inputs, found.judged);
        adder.propose(&binade->worst[METRIC_ABS], found.worst);
        adder.locate(&binade->cells[MARK_INTEGER_CHANGE], found.changed,
                     best_of(tile, found.changed, [&](uint32_t row) {
                         const Input input = batch_get(&tile.signature, &tile.inputs, row);
                         return plainness_rank(&tile.signature, tile.lead, &input);
                     }));
        adder.locate(&binade->cells[MARK_OVER_LIMIT], found.over_limit, found.most_over);
    }
    if (tile.conditions) {
        Binade *binade = &tile.asserted->binades[found.binade];
        adder.count(&binade->inputs, found.judged);
        adder.locate(&binade->cells[MARK_OVER_LIMIT], found.refuting,
                     best_of(tile, found.refuting, [](uint32_t) { return error_rank(INFINITY); }));
    }
}

// Whether the assertion holds. Beyond 2^53 a double would round the result.
PORTABLE Truth truth_at(const CodeTile &tile, uint32_t row) {
    if (!tile.conditions)
        return TRUTH_TRUE;
    const Estimate condition = tile.conditions[row];
    if (fabs(tile.widened[row]) >= 0x1p53)
        return TRUTH_UNKNOWN;
    if (fabs(condition.value) > condition.radius)
        return TRUTH_TRUE;
    return condition.value == 0 && condition.radius == 0 ? TRUTH_FALSE : TRUTH_UNKNOWN;
}

PORTABLE bool has_subnormal_argument(const CodeTile &tile, uint32_t row) {
    bool found = false;
#pragma unroll 1
    for (int a = 0; a < tile.signature.arity; a++)
        found |= bits_are_subnormal(tile.signature.arguments[a], argument_bits(tile, a, row));
    return found;
}

extern "C" __global__
__launch_bounds__(CODE_BLOCK) void make_inputs(const __grid_constant__ CodeTile tile) {
#pragma unroll 1
    for (int n = 0; n < CODE_ROWS_PER_THREAD && nth_row(n) < tile.inputs.count; n++) {
        const Input input = domain_input(tile.domain, tile.first_index + nth_row(n));
#pragma unroll 1
        for (int a = 0; a < tile.signature.arity; a++)
            column_set(tile.signature.arguments[a], tile.inputs.columns[a], nth_row(n),
                       input.bits[a]);
    }
}

extern "C" __global__
__launch_bounds__(CODE_BLOCK) void widen_results(const __grid_constant__ CodeTile tile) {
    const Type type = tile.signature.result;
#pragma unroll 1
    for (int n = 0; n < CODE_ROWS_PER_THREAD && nth_row(n) < tile.inputs.count; n++)
        tile.widened[nth_row(n)] = code_value(type, column_get(type, tile.results, nth_row(n)));
}

extern "C" __global__ __launch_bounds__(CODE_BLOCK,
                                        3) void judge_codes(const __grid_constant__ CodeTile tile) {
    const Type type = tile.signature.result;
    const Limits &limits = tile.limits;
    Found found = {};
    uint64_t digest = 0;
    uint32_t exempt = 0;
    uint32_t yardstick_nan = 0;
    uint32_t unjudged = 0;
#pragma unroll 1
    for (int n = 0; n < CODE_ROWS_PER_THREAD && nth_row(n) < tile.inputs.count; n++) {
        const uint32_t row = nth_row(n);
        const uint32_t bit = 1U << n;
        const uint64_t got = column_get(type, tile.results, row);
        const uint64_t lead = argument_bits(tile, tile.lead, row);
        const uint64_t wanted =
            tile.yardstick ? column_get(tile.yardstick_type, tile.yardstick, row) : 0;
        const Target target = tile.yardstick ? target_of_code(type, tile.yardstick_type, wanted)
                              : tile.estimates
                                  ? target_of_stored_estimate(type, tile.estimates[row])
                                  : Target{};
        const Truth truth = truth_at(tile, row);
        if (target.slack > 0 || truth == TRUTH_UNKNOWN) {
            tile.doubts[atomicAdd(tile.doubt_count, 1)] = row;
            continue;
        }
        digest += digest_term(tile.has_short_key ? lead << 32
                                                 : domain_input_key(tile.domain, &tile.inputs, row),
                              type, got);
        if (!has_oracle(tile) && !tile.conditions)
            continue;

        const int binade = binade_of(tile.signature.arguments[tile.lead], lead);
        if (binade != found.binade) {
            if (found.judged)
                add_found(tile, found, false);
            found = {binade};
        }
        found.judged |= bit;
        const bool subnormal = limits.allows_subnormal_input && has_subnormal_argument(tile, row);
        const bool refutes = truth == TRUTH_FALSE && !subnormal;
        if (!has_oracle(tile)) {
            found.refuting |= refutes ? bit : 0;
            continue;
        }
        if (tile.yardstick && isnan(code_value(tile.yardstick_type, wanted))) {
            const bool is_allowed =
                limits.allowed_kinds & MARK_BIT(MARK_MISSED_NAN) && !isnan(code_value(type, got));
            yardstick_nan |= bit;
            unjudged |= is_allowed || subnormal ? 0 : bit;
        }
        const Verdict verdict = judge_code(type, &limits, &target, got, subnormal);
        found.changed |= verdict.marks & MARK_BIT(MARK_INTEGER_CHANGE) ? bit : 0;
        if (verdict.marks & MARK_BIT(MARK_EXEMPT))
            exempt |= bit;
        else if (refutes)
            found.refuting |= bit;
        if (verdict.errors[METRIC_ABS] >= 0)
            found.worst =
                better_of(tile, found.worst, {error_rank(verdict.errors[METRIC_ABS]), row});
        if (verdict.marks & MARK_BIT(MARK_OVER_LIMIT)) {
            found.over_limit |= bit;
            found.most_over =
                better_of(tile, found.most_over, {error_rank(verdict.limit_excess), row});
        }
    }
    warp_add(&tile.tally->digest, digest);
    const Adder warp = {tile, true};
    warp.count(&tile.tally->counts[MARK_EXEMPT], exempt);
    warp.count(&tile.census->yardstick_nan, yardstick_nan);
    warp.count(&tile.census->unjudged, unjudged);
    add_found(tile, found,
              __all_sync(WHOLE_WARP, found.binade == __shfl_sync(WHOLE_WARP, found.binade, 0)));
}
