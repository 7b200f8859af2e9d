// Loops on integers and bit patterns. All are total: idle lanes hold anything.
#include "emu/ops.h"

PORTABLE uint32_t reverse_bits(uint32_t a) {
    a = (a & 0x55555555) << 1 | (a >> 1 & 0x55555555);
    a = (a & 0x33333333) << 2 | (a >> 2 & 0x33333333);
    return __builtin_bswap32((a & 0x0f0f0f0f) << 4 | (a >> 4 & 0x0f0f0f0f));
}

// Each nibble of `selector` picks a byte of b:a, or with its top bit that byte's sign.
PORTABLE uint32_t permute_bytes(uint32_t a, uint32_t b, uint32_t selector) {
    uint32_t result = 0;
    for (int i = 0; i < 4; i++) {
        uint32_t nibble = selector >> 4 * i;
        uint32_t byte = (nibble & 4 ? b : a) >> 8 * (nibble & 3) & 0xff;
        result |= (nibble & 8 ? (byte >> 7) * 0xff : byte) << 8 * i;
    }
    return result;
}

// E4M3 has no infinity, so its largest number is one step below its NaN.
PORTABLE uint32_t narrow_to_fp8(uint32_t bits, uint32_t fraction) {
    uint32_t magnitude = bits & 0x7fffffff;
    uint32_t lowest = fraction == 3 ? 121 : 113; // the float exponent of the smallest normal number
    uint32_t exponent = magnitude >> 23;
    uint32_t below = exponent < lowest ? lowest - exponent : 0;
    uint32_t shift = 23 - fraction + (below < 8 ? below : 8);
    uint32_t scaled = below ? (magnitude & 0x7fffff) | 0x800000 : magnitude - ((lowest - 1) << 23);
    uint32_t rounded = (scaled + (1U << (shift - 1)) - 1 + (scaled >> shift & 1)) >> shift;
    uint32_t largest = fraction == 3 ? 0x7e : 0x7b;
    return magnitude > 0x7f800000 ? 0x7f
                                  : (rounded < largest ? rounded : largest) | (bits >> 24 & 0x80);
}

PORTABLE uint32_t half_of_fp8(uint32_t bits, uint32_t fraction) {
    uint32_t magnitude = bits & 0x7f;
    if (magnitude > (fraction == 3 ? 0x7eU : 0x7cU))
        return 0x7fff;
    uint32_t half = fraction == 2   ? magnitude << 8
                    : magnitude > 7 ? (magnitude << 7) + 0x2000
                    : magnitude     ? (float_bits((float)magnitude) >> 13) - (121 << 10)
                                    : 0;
    return half | (bits & 0x80) << 8;
}

#define INTEGER_LOOPS(n, U, I, WideU, WideI)                                                       \
    BINARY(add_##n, U, U, a + b)                                                                   \
    BINARY(sub_##n, U, U, a - b)                                                                   \
    BINARY(mul_##n, U, U, (a) * (b))                                                               \
    BINARY(and_##n, U, U, (a) & (b))                                                               \
    BINARY(or_##n, U, U, a | b)                                                                    \
    BINARY(xor_##n, U, U, a ^ b)                                                                   \
    UNARY(not_##n, U, U, ~a)                                                                       \
    UNARY(copy_##n, U, U, a)                                                                       \
    OP_LOOP(select_##n, U, U, U, int32_t, c < 0 ? a : b)                                           \
    BINARY(pick_odd_##n, U, U, a & 1 ? a : b)                                                      \
    PREDICATE(equal_##n, U, a == b)                                                                \
    OP_LOOP(shift_left_##n, U, U, uint32_t, char, b < (n) ? a << (U)(b % (n)) : 0)                 \
    OP_LOOP(shift_right_u##n, U, U, uint32_t, char, b < (n) ? a >> (U)(b % (n)) : 0)               \
    OP_LOOP(shift_right_i##n, I, I, uint32_t, char, a >> (b < (n) ? b : (n)-1))                    \
    BINARY(mul_high_u##n, U, U, ((WideU)a * b) >> (n))                                             \
    BINARY(mul_high_i##n, I, I, ((WideI)a * b) >> (n))                                             \
    BINARY(min_u##n, U, U, a < b ? a : b)                                                          \
    BINARY(min_i##n, I, I, a < b ? a : b)                                                          \
    BINARY(max_u##n, U, U, a > b ? a : b)                                                          \
    BINARY(max_i##n, I, I, a > b ? a : b)                                                          \
    PREDICATE(less_u##n, U, a < b)                                                                 \
    PREDICATE(less_i##n, I, a < b)                                                                 \
    UNARY(leading_zeros_##n, uint32_t, U, a ? __builtin_clzll(a) - (64 - (n)) : (n))               \
    UNARY(population_##n, uint32_t, U, __builtin_popcountll(a))

INTEGER_LOOPS(32, uint32_t, int32_t, uint64_t, int64_t)
INTEGER_LOOPS(64, uint64_t, int64_t, __uint128_t, __int128_t)

// A double's quotient is near enough in any rounding mode, and unlike an integer's it vectorises.
PORTABLE uint32_t quotient_u32(uint32_t a, uint32_t b) {
    return (uint32_t)(int32_t)(trunc((double)a / (b + !b)) - 0x1p31) ^ 1U << 31;
}

PORTABLE uint32_t quotient_i32(int32_t a, int32_t b) {
    uint32_t quotient = (uint32_t)(int32_t)((double)a / (b == -1 || !b ? 1 : b));
    return b == -1 ? -quotient : quotient;
}

// Division by zero gives all ones, as Hopper's routines do.
BINARY(div_u32, uint32_t, uint32_t, quotient_u32(a, b) | -(uint32_t)!b)
BINARY(div_i32, uint32_t, int32_t, quotient_i32(a, b) | -(uint32_t)!b)
BINARY(remainder_u32, uint32_t, uint32_t, (a - quotient_u32(a, b) * b) | -(uint32_t)!b)
BINARY(remainder_i32, uint32_t, int32_t,
       ((uint32_t)a - quotient_i32(a, b) * (uint32_t)b) | -(uint32_t)!b)
BINARY(div_u64, uint64_t, uint64_t, b ? a / b : ~b)
BINARY(div_i64, uint64_t, int64_t, b == -1 ? -(uint64_t)a : (uint64_t)(b ? a / b : ~b))
BINARY(remainder_u64, uint64_t, uint64_t, b ? a % b : ~b)
BINARY(remainder_i64, int64_t, int64_t, b == -1 ? 0 : b ? a % b : ~b)

// AVX2 is slow to give each 64-bit lane a count of its own, and most counts are constants.
#define SHIFT_64(name, by_lane, shift)                                                             \
    VECTORIZED static void name(void *out, const Row *a, const Row *b, const Row *c, size_t first, \
                                size_t end) {                                                      \
        const uint32_t count = *(const uint32_t *)b->data;                                         \
        if (b->stride || !a->stride || count >= 64) {                                              \
            by_lane(out, a, b, c, first, end);                                                     \
            return;                                                                                \
        }                                                                                          \
        const uint64_t *from = (const uint64_t *)a->data;                                          \
        _Pragma("omp simd") for (size_t i = first * CHUNK_LANES; i < end * CHUNK_LANES;            \
                                 i++)((uint64_t *)out)[i] = from[i] shift count;                   \
    }
SHIFT_64(quick_shift_left, shift_left_64, <<)
SHIFT_64(quick_shift_right, shift_right_u64, >>)

BINARY(mul_wide_u32, uint64_t, uint32_t, (uint64_t)a *b)
BINARY(mul_wide_i32, int64_t, int32_t, (int64_t)a *b)
UNARY(reverse_32, uint32_t, uint32_t, reverse_bits(a))
OP_LOOP(permute, uint32_t, uint32_t, uint32_t, uint32_t, permute_bytes(a, b, c))
UNARY(zero_extend, uint64_t, uint32_t, a)
UNARY(sign_extend, int64_t, int32_t, a)
UNARY(low_word, uint32_t, uint64_t, a)
UNARY(high_word, uint32_t, uint64_t, a >> 32)
BINARY(join_words, uint64_t, uint32_t, (uint64_t)b << 32 | a)
BINARY(join_halves, uint32_t, uint32_t, b << 16 | a)
BINARY(to_fp8, uint32_t, uint32_t, narrow_to_fp8(a, b == 3 ? 3 : 2))
BINARY(from_fp8, uint32_t, uint32_t, half_of_fp8(a, b))
UNARY(flush, uint32_t, uint32_t, a & 0x7f800000 ? a : a & 0x80000000)
UNARY(canonical_nan, int32_t, int32_t, (a & 0x7fffffff) > 0x7f800000 ? 0x7fffffff : a)

#define EITHER_SIGN(name, wide)                                                                    \
    {                                                                                              \
        [TYPE_U32] = {name##_32, false}, [TYPE_U64] = { name##_64, wide }                          \
    }
#define BY_SIGN(name, wide)                                                                        \
    {                                                                                              \
        [TYPE_U32] = {name##_u32, false}, [TYPE_I32] = {name##_i32, false},                        \
        [TYPE_U64] = {name##_u64, wide}, [TYPE_I64] = {name##_i64, wide},                          \
    }

const OpTable integer_loops = {
    [OP_ADD] = EITHER_SIGN(add, true),
    [OP_SUB] = EITHER_SIGN(sub, true),
    [OP_MUL] = EITHER_SIGN(mul, true),
    [OP_AND] = EITHER_SIGN(and, true),
    [OP_OR] = EITHER_SIGN(or, true),
    [OP_XOR] = EITHER_SIGN(xor, true),
    [OP_NOT] = EITHER_SIGN(not, true),
    [OP_COPY] = EITHER_SIGN(copy, true),
    [OP_SELECT] = EITHER_SIGN(select, true),
    [OP_PICK_ODD] = EITHER_SIGN(pick_odd, true),
    [OP_SHIFT_LEFT] = {[TYPE_U32] = {shift_left_32, false}, [TYPE_U64] = {quick_shift_left, true}},
    [OP_EQUAL] = EITHER_SIGN(equal, false),
    [OP_LEADING_ZEROS] = EITHER_SIGN(leading_zeros, false),
    [OP_POPULATION] = EITHER_SIGN(population, false),
    [OP_SHIFT_RIGHT] = {[TYPE_U32] = {shift_right_u32, false},
                        [TYPE_I32] = {shift_right_i32, false},
                        [TYPE_U64] = {quick_shift_right, true},
                        [TYPE_I64] = {shift_right_i64, true}},
    [OP_MUL_HIGH] = BY_SIGN(mul_high, true),
    [OP_DIV] = BY_SIGN(div, true),
    [OP_REMAINDER] = BY_SIGN(remainder, true),
    [OP_MIN] = BY_SIGN(min, true),
    [OP_MAX] = BY_SIGN(max, true),
    [OP_LESS] = BY_SIGN(less, false),
    [OP_MUL_WIDE] = {[TYPE_U32] = {mul_wide_u32, true}, [TYPE_I32] = {mul_wide_i32, true}},
    [OP_TO_U64] = {[TYPE_U32] = {zero_extend, true}, [TYPE_I32] = {sign_extend, true}},
    [OP_TO_U32] = {[TYPE_U64] = {low_word, false}},
    [OP_HIGH_WORD] = {[TYPE_U64] = {high_word, false}},
    [OP_JOIN_WORDS] = {[TYPE_U32] = {join_words, true}},
    [OP_JOIN_HALVES] = {[TYPE_U32] = {join_halves, false}},
    [OP_TO_FP8] = {[TYPE_U32] = {to_fp8, false}},
    [OP_FROM_FP8] = {[TYPE_U32] = {from_fp8, false}},
    [OP_REVERSE] = {[TYPE_U32] = {reverse_32, false}},
    [OP_PERMUTE] = {[TYPE_U32] = {permute, false}},
    [OP_FLUSH] = {[TYPE_U32] = {flush, false}},
    [OP_CANONICAL_NAN] = {[TYPE_U32] = {canonical_nan, false}},
};
