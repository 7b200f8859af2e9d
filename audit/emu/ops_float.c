// Floating-point loops. The processor's mode gives them their rounding and flushing.
#include "emu/ops.h"

#include <float.h>

// A NaN loses to a number, and -0 is below +0.
#define EXTREME(bits, beats, on_tie)                                                               \
    (a != a ? bits(b) : b beats a ? bits(b) : a == b ? bits(a) on_tie bits(b) : bits(a))

#define FLOAT_LOOPS(T, Bits, f)                                                                    \
    BINARY(add_##T, T, T, a + b)                                                                   \
    BINARY(sub_##T, T, T, a - b)                                                                   \
    BINARY(mul_##T, T, T, (a) * (b))                                                               \
    OP_LOOP(fma_##T, T, T, T, T, fma##f(a, b, c))                                                  \
    OP_LOOP(fms_##T, T, T, T, T, fma##f(a, b, -c))                                                 \
    OP_LOOP(fnma_##T, T, T, T, T, fma##f(-a, b, c))                                                \
    BINARY(div_##T, T, T, a / b)                                                                   \
    UNARY(sqrt_##T, T, T, sqrt##f(a))                                                              \
    BINARY(min_##T, Bits, T, EXTREME(T##_bits, <, |))                                              \
    BINARY(max_##T, Bits, T, EXTREME(T##_bits, >, &))                                              \
    UNARY(round_##T, T, T, nearbyint##f(a))                                                        \
    UNARY(saturate_##T, T, T, a > 0 ? (a < 1 ? a : 1) : 0)                                         \
    PREDICATE(equal_##T, T, a == b)                                                                \
    PREDICATE(less_##T, T, a < b)                                                                  \
    PREDICATE(less_equal_##T, T, a <= b)                                                           \
    PREDICATE(less_greater_##T, T, (a < b) | (a > b))                                              \
    PREDICATE(ordered_##T, T, !isunordered(a, b))                                                  \
    UNARY(T##_of_i32, T, int32_t, a)                                                               \
    UNARY(T##_of_u32, T, uint32_t, a ? (T)a : 0)                                                   \
    UNARY(T##_of_u64, T, uint64_t, a ? (T)a : 0)                                                   \
    UNARY(i64_of_##T, int64_t, T, i64_of(a))                                                       \
    UNARY(u64_of_##T, uint64_t, T, u64_of(a))

// NaN converts to the top bit alone, except from 32 bits to 32, where it gives 0.
PORTABLE int64_t i64_of(double a) {
    return a >= 0x1p63 ? INT64_MAX : a > -0x1p63 ? (int64_t)a : INT64_MIN;
}

PORTABLE uint64_t u64_of(double a) {
    if (a != a)
        return UINT64_C(1) << 63;
    return a >= 0x1p64 ? UINT64_MAX : a > 0 ? (uint64_t)a : 0;
}

PORTABLE int32_t i32_of(float a) {
    float low = a > -0x1p31f ? a : -0x1p31f;
    int32_t whole = (int32_t)(low < 0x1.fffffep30f ? low : 0x1.fffffep30f);
    return (whole | (a >= 0x1p31f ? INT32_MAX : 0)) & (a == a ? -1 : 0);
}

PORTABLE double clamp(double a, double low, double high) {
    double raised = a > low ? a : low;
    return raised < high ? raised : high;
}

FLOAT_LOOPS(float, uint32_t, f)
FLOAT_LOOPS(double, uint64_t, )

// AVX2 cannot convert 64-bit integers. Both halves convert exactly, so the sum is the one rounding.
PORTABLE double double_of_halves(uint64_t a) {
    double low = fabs(double_of_bits(double_bits(0x1p52) | (a & UINT32_MAX)) - 0x1p52);
    double high = double_of_bits(double_bits(0x1p84) | ((a >> 32) ^ 0x80000000)) - 0x1.000008p84;
    return a ? high + low : 0;
}

UNARY(float_of_i64, float, int64_t, a)
UNARY(double_of_i64, double, uint64_t, double_of_halves(a))
UNARY(i32_of_float, int32_t, float, i32_of(a))
UNARY(u32_of_float, uint32_t, float, clamp(a, 0, UINT32_MAX))
UNARY(i32_of_double, int32_t, double, clamp(a, INT32_MIN, INT32_MAX))
UNARY(u32_of_double, uint32_t, double, a != a ? 0x1p31 : clamp(a, 0, UINT32_MAX))
UNARY(float_of_double, float, double, a)
UNARY(double_of_float, double, float, a)

OP_LOOP(mul_scaled_float, float, float, float, float, (double)a *b *c)
UNARY(neg_float, float, float, -a)
UNARY(abs_float, float, float, fabsf(a))

// Hopper negates a double by an addition, which only quietens a NaN.
static const uint64_t quiet_bit = UINT64_C(1) << 51;
UNARY(neg_double, uint64_t, double, a != a ? double_bits(a) | quiet_bit : double_bits(-a))
UNARY(abs_double, uint64_t, double, a != a ? double_bits(a) | quiet_bit : double_bits(fabs(a)))

PORTABLE uint32_t widen_half(uint32_t half) {
    uint32_t magnitude = half & 0x7fff;
    uint32_t normal = (magnitude << 13) + (magnitude < 0x7c00 ? 112u << 23 : 224u << 23);
    uint32_t subnormal = float_bits((float)(int32_t)magnitude * 0x1p-24f);
    uint32_t bits = (magnitude < 0x400 ? subnormal : normal) | (half & 0x8000) << 16;
    return magnitude > 0x7c00 ? 0x7fffffff : bits;
}

// These two round to nearest only.
PORTABLE uint32_t narrow_to_half(uint32_t bits) {
    int32_t magnitude = (int32_t)(bits & 0x7fffffff);
    // Adding 0.5 leaves a half's subnormal steps in the low bits.
    uint32_t subnormal = float_bits(fabsf(float_of_bits(bits)) + 0.5f) - float_bits(0.5f);
    uint32_t normal = ((uint32_t)magnitude - (112u << 23) + 0xfff + (bits >> 13 & 1)) >> 13;
    uint32_t half = magnitude < 113 << 23 ? subnormal : normal < 0x7c00 ? normal : 0x7c00;
    return magnitude > 0x7f800000 ? 0x7fff : half | (bits >> 16 & 0x8000);
}

PORTABLE uint32_t narrow_to_bfloat(uint32_t bits) {
    return (bits & 0x7fffffff) > 0x7f800000 ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

// Rounds in the processor's mode, by adding and taking away a number whose spacing is the type's.
PORTABLE uint64_t narrow_double(Type type, double a) {
    double limit = power_of_two(type_max_exponent(type) + 1);
    uint64_t sign = signbit(a) ? type_sign_bit(type) : 0;
    uint64_t quiet = a != a ? type_min_normal_bits(type) / 2 : 0;
    if (!isfinite(a))
        return sign | quiet | (double_bits(a) >> (53 - type_precision(type)) & type_nan_bits(type));
    double rounded = a;
    if (fabs(a) < limit) {
        int exponent = spacing_exponent(type, a) + 53 - type_precision(type);
        double shift = copysign(power_of_two(exponent), a);
        rounded = (a + shift) - shift;
    }
    if (fabs(rounded) < limit)
        return sign | bits_of(type, fabs(rounded));
    bool overflows_to_infinity = isinf((float)copysign(DBL_MAX, a));
    return sign | (type_infinity_bits(type) - !overflows_to_infinity);
}

UNARY(float_of_half, uint32_t, uint32_t, widen_half(a))
UNARY(double_of_half, double, uint32_t, half_value(a))
UNARY(float_of_bfloat, uint32_t, uint32_t, a << 16)
UNARY(half_of_float, uint32_t, uint32_t, narrow_to_half(a))
UNARY(bfloat_of_float, uint32_t, uint32_t, narrow_to_bfloat(a))
UNARY(half_of_double, uint32_t, double, narrow_double(TYPE_F16, a))
UNARY(bfloat_of_double, uint32_t, double, narrow_double(TYPE_BF16, a))

#define ARITHMETIC(name)                                                                           \
    {                                                                                              \
        [TYPE_F32] = {name##_float, false}, [TYPE_F64] = { name##_double, true }                   \
    }
#define GIVING(wide, name)                                                                         \
    {                                                                                              \
        [TYPE_F32] = {name##_float, wide}, [TYPE_F64] = { name##_double, wide }                    \
    }

const OpTable float_loops = {
    [OP_ADD] = ARITHMETIC(add),
    [OP_SUB] = ARITHMETIC(sub),
    [OP_MUL] = ARITHMETIC(mul),
    [OP_MUL_SCALED] = {[TYPE_F32] = {mul_scaled_float, false}},
    [OP_FMA] = ARITHMETIC(fma),
    [OP_FMS] = ARITHMETIC(fms),
    [OP_FNMA] = ARITHMETIC(fnma),
    [OP_DIV] = ARITHMETIC(div),
    [OP_SQRT] = ARITHMETIC(sqrt),
    [OP_MIN] = ARITHMETIC(min),
    [OP_MAX] = ARITHMETIC(max),
    [OP_NEG] = ARITHMETIC(neg),
    [OP_ABS] = ARITHMETIC(abs),
    [OP_ROUND] = ARITHMETIC(round),
    [OP_SATURATE] = ARITHMETIC(saturate),
    [OP_EQUAL] = GIVING(false, equal),
    [OP_LESS] = GIVING(false, less),
    [OP_LESS_EQUAL] = GIVING(false, less_equal),
    [OP_LESS_GREATER] = GIVING(false, less_greater),
    [OP_ORDERED] = GIVING(false, ordered),
    [OP_TO_I32] = GIVING(false, i32_of),
    [OP_TO_U32] = GIVING(false, u32_of),
    [OP_TO_I64] = GIVING(true, i64_of),
    [OP_TO_U64] = GIVING(true, u64_of),
    [OP_TO_F16] = GIVING(false, half_of),
    [OP_TO_BF16] = GIVING(false, bfloat_of),
    [OP_TO_F32] = {[TYPE_F16] = {float_of_half, false},
                   [TYPE_BF16] = {float_of_bfloat, false},
                   [TYPE_F64] = {float_of_double, false},
                   [TYPE_I32] = {float_of_i32, false},
                   [TYPE_U32] = {float_of_u32, false},
                   [TYPE_I64] = {float_of_i64, false},
                   [TYPE_U64] = {float_of_u64, false}},
    [OP_TO_F64] = {[TYPE_F16] = {double_of_half, true},
                   [TYPE_F32] = {double_of_float, true},
                   [TYPE_I32] = {double_of_i32, true},
                   [TYPE_U32] = {double_of_u32, true},
                   [TYPE_I64] = {double_of_i64, true},
                   [TYPE_U64] = {double_of_u64, true}},
};
