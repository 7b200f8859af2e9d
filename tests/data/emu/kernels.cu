// Each CASE gives the same words from nvcc's PTX on the emulator as from the host compiler.
#ifdef __CUDACC__
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_scan.cuh>
#include <cuda/barrier>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <cuda_pipeline_primitives.h>
#include <curand_kernel.h>
#define CASE(name, grid, block) extern "C" __global__ void name(const float *in, unsigned *out)
#define EITHER(device, host) (device)
namespace cg = cooperative_groups;
#else
#include "host.h"
#define EITHER(device, host) (host)
#endif

#define T (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z))
#define B (blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z))
#define I (B * blockDim.x * blockDim.y * blockDim.z + T)
#define WORD(i) __float_as_uint(in[i])

CASE(numbers_in_three_dimensions, dim3(3, 5, 2), dim3(5, 3, 3)) {
    out[I] = threadIdx.x | threadIdx.y << 4 | threadIdx.z << 8 | blockIdx.x << 12 | blockIdx.y << 16 |
             blockIdx.z << 20 | gridDim.z << 24;
}

__constant__ short weights[] = {3, -5, 7};

CASE(loads_of_every_width, 4, 200) {
    float4 v = ((const float4 *)in)[799 - I];
    ((uint2 *)out)[I] = {__float_as_uint(v.x * v.y + v.w), (unsigned)((const signed char *)in)[I * 7]};
    ((short *)(out + 2000))[I] = ((const short *)in)[I] * weights[I % 3];
    ((char *)(out + 3000))[I ^ 5] = (char)I;
    ((double *)(out + 4000))[I] = ((const long long *)in)[I / 32] * 0.5;
}

CASE(tiles_of_a_matrix, dim3(2, 2), dim3(32, 32)) {
    __shared__ float a[32][33], b[32][32];
    float sum = 0;
    for (int k = 0; k < 64; k += 32) {
        a[threadIdx.y][threadIdx.x] = in[(blockIdx.y * 32 + threadIdx.y) * 64 + k + threadIdx.x];
        b[threadIdx.x][threadIdx.y] = in[(k + threadIdx.x) * 64 + blockIdx.x * 32 + threadIdx.y];
        __syncthreads();
        for (int j = 0; j < 32; j++)
            sum += a[threadIdx.y][j] * b[j][threadIdx.x];
        __syncthreads();
    }
    out[I] = __float_as_uint(sum);
}

CASE(barriers_after_an_early_return, 3, 160) {
    __shared__ unsigned s[160];
    s[T] = WORD(I);
    __syncthreads();
    if (T >= 70) {
        atomicAdd(out + 1000, s[T]);
        return;
    }
    for (int step = 1; step < 70; step *= 2) {
        unsigned other = s[(T + step) % 70];
        __syncthreads();
        s[T] += other;
        __syncthreads();
    }
    out[I] = s[T];
}

CASE(warps_work_together, 2, 96) {
    unsigned x = WORD(I), *o = out + 16 * I;
    o[0] = __shfl_up_sync(~0u, x, 3, 8) + 3 * __shfl_down_sync(~0u, x, 5, 16);
    o[1] = __shfl_xor_sync(~0u, x, 9) + 3 * __shfl_sync(~0u, x, x, 4);
    o[2] = __all_sync(~0u, T != 40) + 2 * __any_sync(~0u, T == 70);
    o[3] = __match_any_sync(~0u, (int)(x >> 8 & 3));
    o[4] = __syncthreads_count(x >> 9 & 1);
    unsigned odd = o[5] = __ballot_sync(~0u, x >> 7 & 1);
    if (x >> 7 & 1)
        o[6] = __reduce_add_sync(odd, (int)x);
    else
        o[7] = __reduce_min_sync(~odd, (int)x);
    __shared__ unsigned s[96];
    if (T % 2) {
        s[T] = x * 3;
        __syncwarp();
        o[8] = s[T - 1];
        o[10] = __shfl_xor_sync(~0u, x + 1, 3);
    } else {
        s[T] = x / 7;
        __syncwarp();
        o[9] = s[T + 1] + 1;
        o[11] = __shfl_xor_sync(~0u, x / 3, 5) * 9;
    }
}

CASE(atomics_that_commute, 40, 100) {
    __shared__ unsigned bins[8];
    if (T < 8)
        bins[T] = 0;
    __syncthreads();
    atomicAdd(&bins[WORD(I) >> 6 & 7], 1u);
    __syncthreads();
    if (T < 8)
        atomicAdd(out + T, bins[T]);
    atomicMin((int *)out + 8, (int)WORD(I));
    atomicMax(out + 9, WORD(I));
    atomicXor(out + 10, WORD(I));
    atomicInc(out + 11, 76u);
    atomicDec(out + 12, 76u);
    atomicAdd((float *)out + 13, floorf(in[I]));
    atomicAdd((double *)out + 7, (double)floorf(in[I] * 99));
    atomicAdd(out + 100 + I, 5u);
    out[5000 + I] = out[100 + I];
    unsigned long long *sum = (unsigned long long *)out + 8, seen = 0, old;
    while (T < 9 && (old = atomicCAS(sum, seen, seen + WORD(I))) != seen)
        seen = old;
}

CASE(a_lock_within_a_warp, 5, 64) {
    while (atomicCAS(out, 0u, 1u))
        continue;
    __threadfence();
    ((volatile unsigned *)out)[1] += I;
    __threadfence();
    atomicExch(out, 0u);
}

CASE(blocks_wait_for_earlier_ones, 40, 64) {
    __shared__ unsigned before;
    volatile unsigned *sums = out + 4000;
    if (T == 0) {
        while (B && !sums[B - 1])
            continue;
        before = B ? sums[B - 1] : 0;
        sums[B] = before + 1 + (WORD(B) & 255);
    }
    __syncthreads();
    out[I] = before;
}

struct Shape {
    __device__ virtual float area(float) const = 0;
};
struct Square : Shape {
    __device__ float area(float x) const override { return x * x; }
};
struct Strip : Shape {
    __device__ float area(float x) const override { return x + 1; }
};
__device__ __noinline__ float area_of(const Shape &shape, float x) { return shape.area(x); }
__device__ __noinline__ unsigned fibonacci(unsigned n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__device__ unsigned twice(unsigned n) { return 2 * n; }
__device__ unsigned (*functions[])(unsigned) = {fibonacci, twice};

CASE(calls_through_pointers, 2, 50) {
    Square square;
    Strip strip;
    out[I] = functions[WORD(I) >> 9 & 1](T % 9);
    out[100 + I] = __float_as_uint(area_of(T % 3 ? (Shape &)square : strip, in[I]));
    unsigned *piece = (unsigned *)malloc(4 * (T + 1));
    for (unsigned i = 0; i <= T; i++)
        piece[i] = i * I;
    out[200 + I] = piece[WORD(I) % (T + 1)];
    free(piece);
}

CASE(narrow_floats, 8, 256) {
    float x = ldexpf(in[I], I % 40 - 22), y = T % 2 ? in[I + 1] : (int)T / 16.0f;
    __half2 h = __hmul2(__floats2half2_rn(x, y), __floats2half2_rn(y, 3));
    __nv_bfloat162 b = __hadd2(__floats2bfloat162_rn(x, y), __floats2bfloat162_rn(y, 3));
    memcpy(out + 6 * I, &h, 4);
    memcpy(out + 6 * I + 1, &b, 4);
    for (int e = 0; e < 2; e++) {
        auto format = e ? __NV_E5M2 : __NV_E4M3;
        __half2_raw wide = __nv_cvt_fp8x2_to_halfraw2(T * 256 + (T ^ 85), format);
        out[6 * I + 2 + e] = __nv_cvt_float2_to_fp8x2({x, y}, __NV_SATFINITE, format) |
                             __nv_cvt_halfraw2_to_fp8x2(h, __NV_SATFINITE, format) << 16;
        out[6 * I + 4 + e] = wide.x | wide.y << 16;
    }
}

#define PARTS(count, Part, term)                                                                   \
    [=] {                                                                                          \
        unsigned r = 0;                                                                            \
        for (int shift = 0; shift < 32; shift += 32 / count) {                                     \
            int a = (Part)(x >> shift), b = (Part)(y >> shift);                                    \
            r += term;                                                                             \
        }                                                                                          \
        return r;                                                                                  \
    }()

static __device__ unsigned nth_bit(unsigned x, int base, int n) {
    for (int step = n < 0 ? -1 : 1; base >= 0 && base < 32; base += step)
        if (x >> base & 1 ? !n || !(n -= step) : !n)
            return x >> base & 1 ? base : ~0u;
    return ~0u;
}

CASE(packed_integers, 2, 256) {
    unsigned x = WORD(I) * 2654435761u, y = WORD(I + 600) * 40503u, *o = out + 8 * I;
    o[0] = EITHER(__dp4a((int)x, (int)y, 5), 5 + PARTS(4, signed char, a * b));
    o[1] = EITHER(__dp2a_hi(x, y, 0u), (x & 65535) * (y >> 16 & 255) + (x >> 16) * (y >> 24));
    o[2] = EITHER(__vabsdiffu4(x, y), PARTS(4, unsigned char, abs(a - b) << shift));
    o[3] = EITHER(__vsads4(x, y), PARTS(4, signed char, abs(a - b)));
    o[4] = EITHER(__vmaxs2(x, y), PARTS(2, short, (max(a, b) & 65535u) << shift));
    o[5] = EITHER(__vaddus4(x, y), PARTS(4, unsigned char, (unsigned)min(a + b, 255) << shift));
    o[6] = EITHER(__vadd2(x, y), PARTS(2, short, (a + b & 65535u) << shift));
    o[7] = EITHER(__fns(x, y >> 27, (int)T % 15 - 7), nth_bit(x, y >> 27, (int)T % 15 - 7));
}

#define PTX(text, a, b, c)                                                                         \
    [=] {                                                                                          \
        unsigned r;                                                                                \
        asm volatile(text : "=r"(r) : "r"(a), "r"(b), "r"(c));                                     \
        return r;                                                                                  \
    }()
#define BYTES(byte) PARTS(4, unsigned, (((unsigned long long)y << 32 | x) >> 8 * (byte) & 255) << shift)

CASE(rare_instructions, 1, 64) {
    unsigned x = WORD(I) * 2654435761u, y = WORD(I + 99) * 40503u, *o = out + 16 * I + 16;
    int n = T % 4, bits = T % 31 + 1;
    o[0] = EITHER(PTX("prmt.b32.f4e %0, %1, %2, %3;", x, y, T), BYTES(n + shift / 8));
    o[1] = EITHER(PTX("prmt.b32.b4e %0, %1, %2, %3;", x, y, T), BYTES(n - shift / 8 & 7));
    o[2] = EITHER(PTX("prmt.b32.ecl %0, %1, %2, %3;", x, y, T), BYTES(max(n, shift / 8)));
    o[3] = EITHER(PTX("prmt.b32.ecr %0, %1, %2, %3;", x, y, T), BYTES(min(n, shift / 8)));
    o[4] = EITHER(PTX("bmsk.wrap.b32 %0, %1, %2;", x, bits, 0), (1u << bits) - 1 << x % 32);
    o[5] = EITHER(PTX("szext.clamp.s32 %0, %1, %2;", x, bits, 0), (int)(x << 32 - bits) >> 32 - bits);
    o[6] = EITHER(PTX("{.reg .pred p; elect.sync %0|p, %1;}", ~0u, 0, 0), 0);
    o[7] = EITHER(__syncthreads_and(T != 9) + 2 * __syncthreads_or(T == 40) + 4 * __syncthreads_and(1), 6);
    o[8] = EITHER(__match_all_sync(~0u, 1ull << 40 | T / 40, &n) + 2 * __uni_sync(~0u, T > 50), T < 32);
#ifdef __CUDACC__
    atomicAdd((__half2 *)out, __floats2half2_rn(1, T % 2));
    atomicAdd((__nv_bfloat16 *)(out + 1), __float2bfloat16(2));
    if (T % 3 == 0)
        asm volatile("exit;");
#else
    out[0] = 0x50005400; // 32 and 64
    out[1] = 0x4300;     // 128
    if (T % 3 == 0)
        return;
#endif
    o[9] = 1;
}

CASE(integer_division, 8, 256) {
    unsigned x = WORD(I) * 2654435761u, y = (int)(WORD(I + 9) * 40503u) >> T % 32 | (B & 1), *o = out + 4 * I;
    x = T % 5 ? x : y * (x % 7) - T % 2;
    if (!y || (x == 1u << 31 && y == ~0u))
        return;
    o[0] = x / y;
    o[1] = (int)x / (int)y;
    o[2] = (x ^ 1) % y;
    o[3] = (int)(x | 1) % (int)y;
}

CASE(random_numbers, 2, 40) {
    curandStatePhilox4_32_10_t philox;
    curandStateXORWOW_t xorwow;
    curand_init(7, I, 3, &philox);
    curand_init(7, T % 3, I % 5, &xorwow);
    out[I] = curand(&philox) ^ curand(&xorwow);
}

CASE(sorting_and_groups, 2, 128) {
    unsigned *o = out + 8 * I;
#ifdef __CUDACC__
    __shared__ cub::BlockRadixSort<unsigned, 128, 1>::TempStorage sorting;
    __shared__ cub::BlockScan<unsigned, 128>::TempStorage scanning;
    __shared__ uint4 copied[128];
    unsigned keys[] = {WORD(I)};
    cub::BlockRadixSort<unsigned, 128, 1>(sorting).Sort(keys);
    o[0] = keys[0];
    cub::BlockScan<unsigned, 128>(scanning).ExclusiveSum(WORD(I), o[1]);
    cg::thread_block block = cg::this_thread_block();
    o[2] = cg::reduce(cg::tiled_partition<8>(block), WORD(I), cg::plus<unsigned>());
    o[3] = cg::reduce(cg::tiled_partition<64>(block), WORD(I), cg::plus<unsigned>());
    if (T % 4 == 1)
        o[4] = cg::coalesced_threads().thread_rank();
    __pipeline_memcpy_async(copied + T, in + 4 * I, 16, 6);
    __pipeline_commit();
    __pipeline_wait_prior(0);
    block.sync();
    o[5] = copied[127 - T].z + copied[127 - T].w;
#else
    std::vector<unsigned> keys((const unsigned *)in + I - T, (const unsigned *)in + I - T + 128);
    for (unsigned t = 0; t < 128; t++) {
        o[1] += t < T ? keys[t] : 0;
        o[2] += t / 8 == T / 8 ? keys[t] : 0;
        o[3] += t / 64 == T / 64 ? keys[t] : 0;
    }
    std::sort(keys.begin(), keys.end());
    o[0] = keys[T];
    o[4] = T % 4 == 1 ? T % 32 / 4 : 0;
    o[5] = WORD(4 * (I - T + 127 - T) + 2) & 65535;
#endif
}

CASE(barriers_in_shared_memory, 3, 96) {
#ifdef __CUDACC__
#pragma nv_diag_suppress static_var_with_dynamic_init
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    __shared__ alignas(16) unsigned s[96];
    if (T == 0)
        init(&barrier, 96);
    __syncthreads();
    for (int round = 0; round < 3; round++) {
        if (T == 70)
            cuda::memcpy_async(s, in + 96 * (B + round), cuda::aligned_size_t<16>(sizeof s), barrier);
        barrier.arrive_and_wait();
        out[I] += s[95 - T];
        barrier.arrive_and_wait();
    }
    // Warp 0 hands a word to warp 1 at a numbered barrier, and does not wait.
    if (T < 32) {
        s[T] = T * T;
        asm volatile("bar.arrive 3, 64;" ::: "memory");
    } else if (T < 64) {
        asm volatile("bar.sync 3, 64;" ::: "memory");
        out[I] += s[T - 32];
    }
#else
    for (int round = 0; round < 3; round++)
        out[I] += WORD(96 * (B + round) + 95 - T);
    out[I] += T / 32 == 1 ? (T - 32) * (T - 32) : 0;
#endif
}

// For the random kernels that the test appends.
__device__ __noinline__ float neighbours(float *s, float x, unsigned step) {
    s[T] = x;
    __syncthreads();
    x = s[(T + step) % blockDim.x];
    __syncthreads();
    return x;
}
