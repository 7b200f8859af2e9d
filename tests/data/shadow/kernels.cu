// Kernels for tests/support/shadow_suite.c. Each takes (in, out, n), where in[i] is i + 1 and `out`
// has n floats. With CHANGED defined they stand for the fast build.
#include <cassert>
#include <cstdio>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>

#ifdef CHANGED
#define EITHER(precise, changed) (changed)
#else
#define EITHER(precise, changed) (precise)
#endif

#define CASE(name) extern "C" __global__ void name(const float *in, float *out, int n)
#define I ((int)(blockIdx.x * blockDim.x + threadIdx.x))
#define FOR_EACH(i, count) for (int i = I; i < (count); i += gridDim.x * blockDim.x)
#define NUDGE EITHER(1.0f, 1.000001f)

CASE(in_place) {
    FOR_EACH(i, n) out[i] = out[i] * NUDGE + sinf(in[i % 64] * 1e9f);
}

CASE(unchanged) {
    FOR_EACH(i, n) out[i] += in[i % 64];
}

CASE(by_blocks) {
    for (int i = blockIdx.x * 2048 + threadIdx.x; i < min(n, blockIdx.x * 2048 + 2048); i += 128)
        out[i] *= 3 * NUDGE;
}

CASE(one_nan) {
    FOR_EACH(i, n) out[i] = i == n - 1 ? sqrtf(EITHER(1, -1) * in[0]) : in[i % 64] * 2;
}

struct Mixed {
    float real;
    int index;
    double wide;
    __half2 halves;
    __nv_bfloat16 brain;
    unsigned char flags[2];
};

CASE(structs) {
    FOR_EACH(i, n / 6) {
        float x = in[i % 64] * EITHER(1.0f, 1.01f);
        ((Mixed *)out)[i] = {x / 3, (int)x, x * 0.1, __floats2half2_rn(x, -x), x, {x > 60.1f, 7}};
    }
}

CASE(vectors) {
    FOR_EACH(i, n / 8) {
        float x = in[i % 64] * NUDGE;
        ((float4 *)out)[2 * i] = {x + 1, __int_as_float((int)(x * 1e6f)), in[3], x * x};
    }
}

CASE(scatters) {
    out[I * 1021 % n] = in[I % 64] * NUDGE;
    atomicAdd((int *)out + n - 1, (int)EITHER(in[0], in[1]));
}

CASE(writes_more) {
    FOR_EACH(i, EITHER(100, n)) out[i] = in[i % 64] * 3;
}

static __device__ __noinline__ void put(float *to, float value) {
    *to = value * NUDGE;
}

CASE(generic) {
    __shared__ float staged[128];
    float own[4];
    put(staged + threadIdx.x, in[I % 64]);
    put(own + I % 4, in[1]);
    __syncthreads();
    put(out + I, staged[threadIdx.x ^ 33] + own[I % 4]);
}

// The precise build strays too, so that is no fault of the flag's.
CASE(always_strays) {
    __shared__ float staged[128];
    staged[threadIdx.x] = in[I % 64];
    __syncthreads();
    out[I] = staged[threadIdx.x] + (I == 0 && in[(int)in[63]] == 1e30f);
}

CASE(prints) {
    if (I % 100 == 0)
        printf("%s %5d%% %ld %*.2f\n", "at", I, 5l, 3, in[I % 64] * EITHER(1.0f, 1.5f));
}

CASE(wild_load) {
    out[I] = in[(long long)(in[0] * EITHER(1, 1e11f))]; // wild_load
}

CASE(just_past) {
    if (I == 130)
        out[n - EITHER(1, 0)] = in[0] * 2; // just_past
}

CASE(misaligned) {
    *(float *)((char *)out + (int)in[EITHER(3, 1)]) = 2; // misaligned
}

CASE(shared_index) {
    __shared__ float staged[128];
    staged[threadIdx.x] = in[1];
    __syncthreads();
    out[I] = staged[(int)(in[0] * EITHER(1, 1e6f))]; // shared_index
}

CASE(local_index) {
    float own[40] = {};
    own[(int)(in[0] * EITHER(1, 1e7f))] = 1; // local_index
    out[I] = own[I % 40];
}

CASE(asserts) {
    assert(in[0] < EITHER(2, 1)); // asserts
}

// The other threads wait at the barrier for the one that never comes.
CASE(endless) {
    float x = in[0];
    while (I == 5 && x > 1e-3f) x *= in[0] * EITHER(0.5f, 1.0f); // endless
    __syncthreads();
    out[I] = x;
}

CASE(allocates) {
    *(void **)out = malloc(n);
}

// Never run: its guarded copy has only to assemble.
CASE(unusual) {
    using namespace nvcuda::wmma;
    __shared__ float staged[256];
    fragment<accumulator, 16, 16, 16, float> tile;
    load_matrix_sync(tile, in, 16, mem_row_major);
    store_matrix_sync(out, tile, 16, mem_row_major);
    atomicAdd((float4 *)out, {1, 2, 3, 4});
    asm volatile("{ .reg .pred p; setp.ne.s32 p, %2, 0; @!p st.shared.f32 [%0+8], %1; }" ::"r"(
                     (unsigned)__cvta_generic_to_shared(staged)),
                 "f"(in[1]), "r"(n));
    if (staged[n] > 1)
        __trap();
}
