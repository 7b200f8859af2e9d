// Wraps a subject in the three things that a build holds. This text is compiled with the flags
// under audit, by nvcc or NVRTC, so it does no floating-point arithmetic of its own.
//
//   ma_subject_ID    the function. It is never inlined, so the emulator runs the very code that
//                    the GPU runs, and no argument is ever a constant.
//   ma_evaluate_ID   the kernel that fills a tile of results
//   ma_time_ID       the kernel that is timed, with the function inlined as users would have it
#ifndef MATHAUDIT_ABI_H
#include "abi.h"
#endif

#define MA_INLINE static __device__ __forceinline__

template <class T, int N>
struct ma_results {
    T v[N];
};

template <class T>
struct alignas(sizeof(T) < 4 ? MA_PACK * sizeof(T) : 16) ma_pack {
    T v[MA_PACK];
};

template <bool Wide>
struct ma_slot_of {
    typedef unsigned type;
};

template <>
struct ma_slot_of<true> {
    typedef unsigned long long type;
};

template <class T>
using ma_slot = typename ma_slot_of<sizeof(T) == 8>::type;

template <class T>
MA_INLINE T ma_from_bits(ma_slot<T> bits) {
    T value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

template <class T>
MA_INLINE ma_slot<T> ma_to_bits(T value) {
    ma_slot<T> bits = 0;
    memcpy(&bits, &value, sizeof value);
    return bits;
}

template <int... I>
struct ma_indices {};

template <int N, int... I>
struct ma_count_to : ma_count_to<N - 1, N - 1, I...> {};

template <int... I>
struct ma_count_to<0, I...> : ma_indices<I...> {};

template <class T>
MA_INLINE ma_pack<ma_slot<T>> ma_counted(const ma_column &column, unsigned first_row) {
    ma_pack<ma_slot<T>> pack;
#pragma unroll
    for (int i = 0; i < MA_PACK; i++)
        pack.v[i] = i ? pack.v[i - 1] + column.step : column.first + first_row * column.step;
    return pack;
}

// Past the end the last row is repeated: other inputs might trap.
template <class T>
MA_INLINE ma_pack<ma_slot<T>> ma_arguments(const ma_column &column, unsigned first_row,
                                           unsigned last_row) {
    ma_pack<ma_slot<T>> pack;
#pragma unroll
    for (int i = 0; i < MA_PACK; i++) {
        unsigned row = min(first_row + i, last_row);
        pack.v[i] = column.values ? static_cast<const ma_slot<T> *>(column.values)[row]
                                  : column.first + row * column.step;
    }
    return pack;
}

template <class Function>
struct ma_kernels;

template <class R, int N, class... A>
struct ma_kernels<ma_results<R, N>(A...)> {
    typedef ma_results<R, N> (*Function)(A...);
    typedef ma_count_to<sizeof...(A)> Indices;

    template <Function F>
    MA_INLINE ma_pack<ma_slot<R>> apply(unsigned component, ma_pack<ma_slot<A>>... arguments) {
        ma_pack<ma_slot<R>> out;
#pragma unroll
        for (int i = 0; i < MA_PACK; i++)
            out.v[i] = ma_to_bits(F(ma_from_bits<A>(arguments.v[i])...).v[N > 1 ? component : 0]);
        return out;
    }

    template <Function F, int... I>
    MA_INLINE void evaluate_strip(const ma_tile &tile, unsigned strip, unsigned lane) {
        ma_pack<ma_slot<R>> *line =
            static_cast<ma_pack<ma_slot<R>> *>(tile.results) + strip * (MA_STRIP / MA_PACK) + lane;
        unsigned row = strip * tile.strip_pitch + lane * MA_PACK;
        ma_strip seen = {0, 0, 0, 0};
        unsigned expected = 0;
#pragma unroll 1
        for (unsigned nth = 1; nth != 0; nth <<= 1, row += MA_LINE, line += MA_WARP) {
            ma_pack<ma_slot<R>> out =
                apply<F>(tile.component, ma_counted<A>(tile.arguments[I], row)...);
            if (nth == 1) {
                seen.first = __shfl_sync(~0U, unsigned(out.v[0]), 0);
                seen.step = __shfl_sync(~0U, unsigned(out.v[1]), 0) - seen.first;
                expected = seen.first + lane * MA_PACK * seen.step;
            }
            bool differs = false;
#pragma unroll
            for (int i = 0; i < MA_PACK; i++)
                differs |= out.v[i] != expected + i * seen.step;
            expected += MA_LINE * seen.step;
            if (__any_sync(~0U, differs)) {
                *line = out;
                seen.stored |= nth;
            }
        }
        if (lane == 0)
            tile.strips[strip] = seen;
    }

    template <Function F, int... I>
    MA_INLINE void evaluate(const ma_tile &tile, ma_indices<I...>) {
        if (sizeof(R) == 4 && tile.strips) {
            unsigned strip = (blockIdx.x * MA_BLOCK + threadIdx.x) / MA_WARP;
            if (strip < tile.count / MA_STRIP)
                evaluate_strip<F, I...>(tile, strip, threadIdx.x % MA_WARP);
            return;
        }
        unsigned pack = blockIdx.x * MA_BLOCK * MA_PACKS_PER_THREAD + threadIdx.x;
        unsigned end = min((blockIdx.x + 1) * MA_BLOCK * MA_PACKS_PER_THREAD,
                           (tile.count + MA_PACK - 1) / MA_PACK);
#pragma unroll 1
        for (; pack < end; pack += MA_BLOCK)
            static_cast<ma_pack<ma_slot<R>> *>(tile.results)[pack] =
                apply<F>(tile.component,
                         ma_arguments<A>(tile.arguments[I], pack * MA_PACK, tile.count - 1)...);
    }

    // Every argument of a round depends on the last result, so no work can be hoisted or dropped.
    template <Function F>
    MA_INLINE R step(unsigned zero, A &...arguments) {
        ma_results<R, N> results = F(arguments...);
        ma_slot<R> bits = 0;
#pragma unroll
        for (int i = 0; i < N; i++)
            bits ^= ma_to_bits(results.v[i]);
        unsigned nothing = static_cast<unsigned>(bits ^ (bits >> 16 >> 16)) & zero;
        int expand[] = {(arguments = ma_from_bits<A>(ma_to_bits(arguments) ^ nothing), 0)...};
        (void)expand;
        return ma_from_bits<R>(bits);
    }

    template <Function F>
    MA_INLINE ma_pack<R> repeat(const ma_timing &timing, ma_pack<A>... arguments) {
        ma_pack<R> out;
        unsigned rounds = timing.rounds;
#pragma unroll 1
        do {
#pragma unroll
            for (int i = 0; i < MA_PACK; i++)
                out.v[i] = step<F>(timing.zero, arguments.v[i]...);
        } while (--rounds > 0);
        return out;
    }

    template <Function F, int... I>
    MA_INLINE void time(const ma_timing &timing, ma_indices<I...>) {
        unsigned pack = blockIdx.x * MA_BLOCK + threadIdx.x;
        static_cast<ma_pack<R> *>(timing.results)[pack] = repeat<F>(
            timing,
            static_cast<const ma_pack<A> *>(timing.arguments[I])[pack & timing.masks[I]]...);
    }
};

// `parameters` is a list in parentheses; the rest is a body that returns ma_results<R, N>.
#define MA_SUBJECT(id, R, N, parameters, ...)                                                      \
    MA_INLINE ma_results<R, N> ma_inline_##id parameters {                                         \
        __VA_ARGS__                                                                                \
    }                                                                                              \
    extern "C" __device__ __noinline__ __attribute__((used)) ma_results<R, N> ma_subject_##id      \
        parameters {                                                                               \
        __VA_ARGS__                                                                                \
    }                                                                                              \
    extern "C" __global__ void ma_evaluate_##id(const ma_tile tile) {                              \
        typedef ma_kernels<decltype(ma_subject_##id)> Kernels;                                     \
        Kernels::evaluate<ma_subject_##id>(tile, Kernels::Indices());                              \
    }                                                                                              \
    extern "C" __global__ void ma_time_##id(const ma_timing timing) {                              \
        typedef ma_kernels<decltype(ma_subject_##id)> Kernels;                                     \
        Kernels::time<ma_inline_##id>(timing, Kernels::Indices());                                 \
    }

#define MA_PARAMETERS_1(T) (T x)
#define MA_PARAMETERS_2(T) (T x, T y)
#define MA_PARAMETERS_3(T) (T x, T y, T z)
#define MA_PARAMETERS_4(T) (T x, T y, T z, T w)
#define MA_PARAMETERS_WITH_INTEGER(T) (T x, int y)

// A catalogue row. The three variables receive the outputs of functions such as sincosf.
#define MA_FUNCTION(id, T, arity, expression)                                                      \
    MA_SUBJECT(id, T, 1, MA_PARAMETERS_##arity(T), [[maybe_unused]] T first;                       \
               [[maybe_unused]] T second; [[maybe_unused]] int quotient; return {{expression}};)
