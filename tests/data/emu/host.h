// Lets the host compiler run the kernels of this folder, with a coroutine for each thread. The
// program writes the input, and then each case's name, shape and output.
#pragma once

#define QUALIFIERS static inline // of cuRAND's functions
#include <cuda_runtime.h>

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <curand_kernel.h>
#include <ucontext.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <map>
#include <vector>

// cuRAND declares these two as constants.
#define threadIdx thread_index
#define blockDim block_shape
#undef __shared__
#define __shared__ static
#define __noinline__
using std::max;
using std::min;

enum { WORDS = 1 << 14 };
static uint3 threadIdx, blockIdx;
static dim3 blockDim, gridDim;
static ucontext_t scheduler, threads[1024];
static unsigned self, living, words[1024], out_words[WORDS];
static bool has_ended[1024];
static float in_words[WORDS];
static void (*running)(const float *, unsigned *);

struct Meeting {
    unsigned arrived, round;
};
static std::map<std::pair<unsigned, unsigned>, Meeting> meetings;

template <class Expected> static void meet(Meeting &meeting, Expected expected) {
    meeting.arrived++;
    for (unsigned round = meeting.round; round == meeting.round;) {
        if (meeting.arrived >= expected())
            meeting = {0, round + 1};
        else
            swapcontext(&threads[self], &scheduler);
    }
}

static void __syncthreads() {
    meet(meetings[{~0u, 0}], [] { return living; });
}

static void __syncwarp(unsigned mask = ~0u) {
    meet(meetings[{self / 32, mask}], [=] { return (unsigned)__builtin_popcount(mask); });
}

static void __threadfence() {}

static int __syncthreads_count(int holds) {
    words[self] = holds != 0;
    __syncthreads();
    int count = std::count(words, words + blockDim.x * blockDim.y * blockDim.z, 1u);
    __syncthreads();
    return count;
}

// Each lane of the mask gives a word, and `take` makes a result of the warp's words.
template <class Take> static unsigned exchange(unsigned mask, unsigned word, Take take) {
    words[self] = word;
    __syncwarp(mask);
    unsigned result = take(words + self / 32 * 32);
    __syncwarp(mask);
    return result;
}

template <class To, class From> static To bits_as(From from) {
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

template <class T> static T from_lane(unsigned mask, T value, unsigned lane, int width) {
    lane = lane / width == self % 32 / width ? lane : self % 32;
    return bits_as<T>(exchange(mask, bits_as<unsigned>(value), [=](unsigned *w) { return w[lane]; }));
}

#define SHUFFLE(name, source)                                                                      \
    template <class T> static T name(unsigned mask, T value, unsigned n, int width = 32) {         \
        unsigned lane = self % 32;                                                                 \
        return from_lane(mask, value, source, width);                                              \
    }
SHUFFLE(__shfl_sync, lane / width * width + n % width)
SHUFFLE(__shfl_up_sync, lane - n)
SHUFFLE(__shfl_down_sync, lane + n)
SHUFFLE(__shfl_xor_sync, lane ^ n)

#define FOLD(name, start, step)                                                                    \
    static unsigned name(unsigned mask, int own) {                                                 \
        return exchange(mask, own, [=](unsigned *w) {                                              \
            unsigned r = start;                                                                    \
            for (unsigned l = 0; l < 32; l++)                                                      \
                r = mask >> l & 1 ? step : r;                                                      \
            return r;                                                                              \
        });                                                                                        \
    }
FOLD(__ballot_sync, 0, r | (w[l] != 0) << l)
FOLD(__all_sync, 1, r && w[l])
FOLD(__any_sync, 0, r || w[l])
FOLD(__match_any_sync, 0, r | ((int)w[l] == own) << l)
FOLD(__reduce_add_sync, 0, r + w[l])
FOLD(__reduce_min_sync, 0x7fffffff, min((int)r, (int)w[l]))

#define ATOMIC(name, result)                                                                       \
    template <class T> static T name(T *place, T value) {                                          \
        T old = *place;                                                                            \
        *place = result;                                                                           \
        return old;                                                                                \
    }
ATOMIC(atomicAdd, old + value)
ATOMIC(atomicMin, min(old, value))
ATOMIC(atomicMax, max(old, value))
ATOMIC(atomicXor, old ^ value)
ATOMIC(atomicInc, old >= value ? 0 : old + 1)
ATOMIC(atomicDec, !old || old > value ? value : old - 1)
ATOMIC(atomicExch, value)

template <class T> static T atomicCAS(T *place, T expected, T value) {
    return atomicExch(place, *place == expected ? value : *place);
}

#define __float_as_uint bits_as<unsigned, float>

static void run_block() {
    static std::vector<char> stacks(1024 << 15);
    unsigned count = living = blockDim.x * blockDim.y * blockDim.z;
    for (unsigned t = 0; t < count; t++) {
        has_ended[t] = false;
        getcontext(&threads[t]);
        threads[t].uc_stack = {&stacks[t << 15], 0, 1 << 15};
        threads[t].uc_link = &scheduler;
        makecontext(&threads[t], [] { running(in_words, out_words), has_ended[self] = true, living--; }, 0);
    }
    for (self = 0; living; self = (self + 1) % count) {
        threadIdx = {self % blockDim.x, self / blockDim.x % blockDim.y, self / blockDim.x / blockDim.y};
        if (!has_ended[self])
            swapcontext(&scheduler, &threads[self]);
    }
}

static int run_case(const char *name, decltype(running) kernel, dim3 grid, dim3 block) {
    if (!running) {
        for (unsigned i = 0, seed = 1; i < WORDS; i++)
            in_words[i] = (int)(seed = seed * 1664525 + 1013904223) * 0x1p-28f;
        fwrite(in_words, sizeof in_words, 1, stdout);
    }
    running = kernel, gridDim = grid, blockDim = block;
    memset(out_words, 0, sizeof out_words);
    for (unsigned b = 0; b < grid.x * grid.y * grid.z; b++) {
        blockIdx = {b % grid.x, b / grid.x % grid.y, b / grid.x / grid.y};
        run_block();
    }
    char padded[40] = {};
    fwrite(strncpy(padded, name, sizeof padded - 1), sizeof padded, 1, stdout);
    fwrite(&grid, sizeof grid, 1, stdout);
    fwrite(&block, sizeof block, 1, stdout);
    return fwrite(out_words, sizeof out_words, 1, stdout);
}

#define CASE(name, grid, block)                                                                    \
    static void name(const float *in, unsigned *out);                                              \
    static int ran_##name = run_case(#name, name, grid, block);                                    \
    static void name(const float *in, unsigned *out)

int main() {}
