// The kernels that make inputs for double results, and triage those results for the host.
#include "gpu/double_tile.h"

constexpr unsigned WHOLE_WARP = 0xffffffff;
constexpr unsigned WARP = 32;

PORTABLE void add(uint64_t *sum, uint64_t value) {
    atomicAdd(reinterpret_cast<unsigned long long *>(sum), value);
}

PORTABLE uint32_t lanes_sharing(const void *address) {
    return __match_any_sync(__activemask(), reinterpret_cast<uintptr_t>(address));
}

PORTABLE bool leads(uint32_t lanes) {
    return threadIdx.x % WARP == __ffs(lanes) - 1;
}

// One atomic serves all the lanes that raise the same maximum.
static __device__ __noinline__ void raise_together(uint64_t *maximum, uint64_t value) {
#if __CUDA_ARCH__ >= 800
    const uint32_t lanes = lanes_sharing(maximum);
    const uint32_t high = __reduce_max_sync(lanes, static_cast<uint32_t>(value >> 32));
    const uint32_t low = value >> 32 == high ? static_cast<uint32_t>(value) : 0;
    value = uint64_t{high} << 32 | __reduce_max_sync(lanes, low);
    if (!leads(lanes))
        return;
#endif
    atomicMax(reinterpret_cast<unsigned long long *>(maximum), value);
}

// A stale read is safe, since the maximum only grows.
PORTABLE void raise_to(uint64_t *maximum, uint64_t value) {
    if (value > *maximum)
        raise_together(maximum, value);
}

struct BlockCounts {
    uint32_t inputs[MAX_BINADES];
    uint32_t counts[TRIAGE_BUILDS][COUNT_KINDS];
};

// Reads a row's arguments where they lie, so that no array of them goes to local memory.
struct Row {
    const DoubleTile &tile;
    uint32_t number;

    __device__ Type type(int argument) const {
        return tile.domain->signature.arguments[argument];
    }

    __device__ uint64_t bits(int argument) const {
        return column_get(type(argument), tile.inputs.columns[argument], number);
    }

    // A function that has exact values or a documented bound takes only doubles.
    __device__ double value(int argument) const {
        return double_of_bits(bits(argument));
    }

    __device__ double result(int build) const {
        return double_of_bits(tile.results[build][number]);
    }
};

PORTABLE PairTarget target_at(Row row) {
    const DoubleTile &tile = row.tile;
    if (tile.has_yardstick)
        return {target_of_value(TYPE_F64, row.result(tile.builds)), 0};
    double arguments[MAX_FUNCTION_ARITY];
    for (int a = 0; a < MAX_FUNCTION_ARITY; a++)
        arguments[a] = a < tile.call.arity ? row.value(a) : 0;
    return pair_target(tile.tables, &tile.call, arguments);
}

PORTABLE void leave_to_host(Row row) {
    const DoubleTile &tile = row.tile;
    const int results = tile.builds + tile.has_yardstick;
    uint64_t *entry = tile.doubts + uint64_t{atomicAdd(tile.doubt_count, 1)} * (1 + results);
    entry[0] = tile.first_index + row.number;
    for (int b = 0; b < results; b++)
        entry[1 + b] = tile.results[b][row.number];
}

PORTABLE void count_over_limit(Row row, OverLimit *over) {
    const uint32_t lanes = lanes_sharing(over);
    if (leads(lanes))
        add(&over->count, __popc(lanes));
#pragma unroll 1
    for (int a = 0; a < row.tile.domain->signature.arity; a++) {
        const uint64_t ordinal = ordinal_of(row.type(a), row.bits(a));
        raise_to(&over->inverted_low[a], ~ordinal);
        raise_to(&over->high[a], ordinal);
    }
}

// Returns whether the row is left open for the second pass.
PORTABLE bool triage_row(Row row, BlockCounts &block) {
    const DoubleTile &tile = row.tile;
    const PairTarget exact = target_at(row);
    const uint64_t lead = row.bits(tile.domain->lead);
    const int binade = binade_of(TYPE_F64, lead);
    bool subnormal = false;
#pragma unroll 1
    for (int a = 0; a < tile.domain->signature.arity; a++)
        subnormal |= row.type(a) == TYPE_F64 ? bits_are_subnormal(TYPE_F64, row.bits(a))
                                             : bits_are_subnormal(row.type(a), row.bits(a));
    uint64_t counted[TRIAGE_BUILDS];
    bool is_sure = true;
    bool may_win = false;
#pragma unroll 1
    for (int b = 0; b < tile.builds && is_sure; b++) {
        const Criteria &criteria = tile.criteria[b];
        const Circumstances input = {row.value(criteria.documented.argument), subnormal};
        const Prognosis prognosis = predict(&criteria, &exact, row.result(b), input, lead);
        is_sure = prognosis.is_sure;
        counted[b] = prognosis.counted;
        if (tile.has_yardstick)
            counted[b] |= yardstick_bits(&exact.target, prognosis.counted);
        uint64_t *floors = tile.triaged->builds[b].floors[binade];
        for (int c = 0; c < CONTEST_COUNT && is_sure; c++) {
            if (prognosis.most[c] == 0 || prognosis.most[c] < floors[c])
                continue;
            may_win = true;
            raise_to(&floors[c], prognosis.least[c]);
        }
    }
    if (is_sure && may_win && !tile.is_second)
        return true;
    if (!is_sure || may_win) {
        leave_to_host(row);
        return false;
    }
    atomicAdd(&block.inputs[binade], 1);
#pragma unroll 1
    for (int b = 0; b < tile.builds; b++) {
        for (uint64_t left = counted[b]; left; left &= left - 1)
            atomicAdd(&block.counts[b][__ffsll(static_cast<long long>(left)) - 1], 1);
        if (counted[b] & MARK_BIT(MARK_OVER_LIMIT))
            count_over_limit(row, &tile.triaged->builds[b].over_limit[binade]);
    }
    return false;
}

template <class Visit>
PORTABLE void for_rows_of_thread(Visit visit) {
    uint32_t row = blockIdx.x * TRIAGE_BLOCK * TRIAGE_ROWS_PER_THREAD + threadIdx.x;
#pragma unroll 1
    for (int n = 0; n < TRIAGE_ROWS_PER_THREAD; n++, row += TRIAGE_BLOCK)
        visit(row);
}

#define TRIAGE_KERNEL(name, resident_blocks)                                                       \
    extern "C" __global__ __launch_bounds__(TRIAGE_BLOCK, resident_blocks) void name(              \
        const __grid_constant__ DoubleTile tile)

TRIAGE_KERNEL(make_inputs, 4) {
    const Domain *__restrict__ domain = tile.domain;
    // One argument needs no Input, which would lie in local memory.
    const bool is_plain = domain->kind == DOMAIN_PIECES && domain->signature.arity == 1;
    for_rows_of_thread([&](uint32_t row) {
        if (row >= tile.inputs.count)
            return;
        const uint64_t index = tile.first_index + row;
        if (is_plain) {
            column_set(TYPE_F64, tile.inputs.columns[0], row,
                       piece_bits(&domain->pieces[piece_at(domain, index)], domain->seed, index));
            return;
        }
        const Input input = domain_input(domain, index);
#pragma unroll 1
        for (int a = 0; a < domain->signature.arity; a++)
            column_set(domain->signature.arguments[a], tile.inputs.columns[a], row, input.bits[a]);
    });
}

TRIAGE_KERNEL(sum_digests, 4) {
    uint64_t digest = 0;
    const unsigned blocks = gridDim.x / tile.builds;
    const unsigned build = blockIdx.x / blocks;
#pragma unroll 4
    for (uint32_t row = blockIdx.x % blocks * TRIAGE_BLOCK + threadIdx.x; row < tile.inputs.count;
         row += blocks * TRIAGE_BLOCK)
        digest += digest_term(domain_input_key(tile.domain, &tile.inputs, row), TYPE_F64,
                              tile.results[build][row]);
    for (unsigned distance = WARP / 2; distance > 0; distance /= 2)
        digest += __shfl_xor_sync(WHOLE_WARP, digest, distance);
    if (leads(WHOLE_WARP))
        add(&tile.triaged->builds[build].digest, digest);
}

TRIAGE_KERNEL(triage, 3) {
    __shared__ BlockCounts block;
    for (unsigned n = threadIdx.x; n < sizeof block / sizeof(uint32_t); n += TRIAGE_BLOCK)
        reinterpret_cast<uint32_t *>(&block)[n] = 0;
    __syncthreads();
    for_rows_of_thread([&](uint32_t row) {
        uint32_t *open = &tile.open[row / WARP];
        const bool is_due = tile.is_second ? *open >> row % WARP & 1 : row < tile.inputs.count;
        const uint32_t left = __ballot_sync(WHOLE_WARP, is_due && triage_row({tile, row}, block));
        if (!tile.is_second && leads(WHOLE_WARP))
            *open = left;
    });
    __syncthreads();
    for (unsigned n = threadIdx.x; n < MAX_BINADES; n += TRIAGE_BLOCK)
        if (block.inputs[n])
            add(&tile.triaged->inputs[n], block.inputs[n]);
    for (int b = 0; b < tile.builds; b++)
        if (threadIdx.x < COUNT_KINDS && block.counts[b][threadIdx.x])
            add(&tile.triaged->builds[b].counts[threadIdx.x], block.counts[b][threadIdx.x]);
}
