// The functions that launch/mix.c pastes into a variant's PTX: precise math, and the probe.
#include "core/floats.h"
#include "launch/probe.h"

#define ROUTINE extern "C" __device__ __noinline__

// All take two arguments, so that there is one form of call.
#define PRECISE(name)                                                                              \
    ROUTINE float mathaudit_##name(float x, float) {                                               \
        return name(x);                                                                            \
    }

PRECISE(sinf)
PRECISE(cosf)
PRECISE(tanf)
PRECISE(tanhf)
PRECISE(expf)
PRECISE(exp10f)
PRECISE(logf)
PRECISE(log2f)
PRECISE(log10f)

ROUTINE float mathaudit_powf(float x, float y) {
    return powf(x, y);
}

static __device__ __forceinline__ float badness(float got, float want, uint32_t measure) {
    if (isnan(got) || isnan(want))
        return 0x1p102f;
    if (isinf(got) || isinf(want))
        return 0x1p101f;
    if (measure == PROBE_TRUNCATED && truncf(got) != truncf(want) && fabsf(want) < 0x1p20f)
        return 0x1p100f;
    float size = fmaxf(fabsf(want), measure == PROBE_ABSOLUTE ? 1 : 0x1p-149f);
    // Among errors in the last place, one that misses a whole number is the likeliest to matter.
    float least = want == truncf(want) && fabsf(want) < 0x1p10f ? 0x1p-18f : 0;
    return fminf(fmaxf(fabsf(got - want) / size, least), 0x1p99f);
}

static __device__ __forceinline__ void keep_larger(uint32_t *largest, uint32_t value) {
    if (value > *largest)
        atomicMax(largest, value);
}

// A GPU takes atomics on one address in turn, which would slow a kernel a thousandfold. So in a
// large grid a sample counts for all.
static __device__ __forceinline__ void count_execution(ProbeRow *row, uint32_t hash) {
    uint32_t block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    uint32_t thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    uint32_t size = blockDim.x * blockDim.y * blockDim.z;
    uint64_t threads = (uint64_t)gridDim.x * gridDim.y * gridDim.z * size;
    uint32_t weight = (uint32_t)min(threads / PROBE_EXACT_THREADS + 1, (uint64_t)1 << 16);
    keep_larger(&row->has_run, 1);
    if (__umulhi((hash + block * size + thread) * 0x9e3779b1u, weight) == 0)
        atomicAdd(&row->executed, weight);
}

ROUTINE void mathaudit_probe(ProbeRow *row, uint32_t edit, uint32_t measure, float x, float y,
                             float z, float got, float want) {
    float at[PROBE_OPERANDS] = {x, y, z};
    uint32_t hash = edit;
#pragma unroll
    for (int i = 0; i < PROBE_OPERANDS; i++) {
        hash = (hash ^ float_bits(at[i])) * 0x9e3779b1u;
        hash ^= hash >> 15;
        if (!isnan(at[i])) {
            uint32_t ordinal = (uint32_t)ordinal_of(TYPE_F32, float_bits(at[i]));
            keep_larger(&row->high[i], ordinal);
            keep_larger(&row->low[i], ~ordinal);
        }
    }
    count_execution(row, hash);
    if (float_bits(got) == float_bits(want) || (isnan(got) && isnan(want)))
        return;
    unsigned long long rank = (float_bits(badness(got, want, measure)) + 1ull) << 32 | hash;
    if (rank > row->best_rank && atomicMax(&row->best_rank, rank) < rank)
        row->candidates[hash % PROBE_CANDIDATES] = {rank,
                                                    edit,
                                                    {float_bits(x), float_bits(y), float_bits(z)},
                                                    float_bits(got),
                                                    float_bits(want)};
}
