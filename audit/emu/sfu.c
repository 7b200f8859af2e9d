// Hopper's approximate instructions, bit for bit. Each turns its input into a position in a table,
// and the interpolator's sum into a result. They are written as selections so that loops vectorize.
//
// Subnormal floats count as zero, in and out, except in tanh. A NaN result is 0x7fffffff, or 0x7fff
// in 16 bits. The 16-bit forms cut the float result toward zero. Only rsqrt of a power of four and
// lg2 of 1 bypass their tables, so lg2(2^-126) is just above -126.
#include "emu/sfu.h"

#include "core/floats.h"
#include "emu/sfu_tables.h"

#define SIGN 0x80000000U
#define FRACTION 0x007fffffU
#define MIN_NORMAL 0x00800000U
#define ONE 0x3f800000U
#define INF 0x7f800000U
#define NOT_A_NUMBER 0x7fffffffU

#define HIGH_WORD_MIN_NORMAL 0x00100000U
#define HIGH_WORD_ONE 0x3ff00000U
#define HIGH_WORD_INF 0x7ff00000U

typedef struct {
    uint32_t high;
    uint32_t low;
} Sum;

PORTABLE uint32_t pick(bool condition, uint32_t yes, uint32_t no) {
    return condition ? yes : no;
}

// AVX2 compares only signed lanes.
PORTABLE bool below(uint32_t a, uint32_t b) {
    return (int32_t)a < (int32_t)b;
}

PORTABLE uint32_t clamp(int32_t value, int32_t least, int32_t most) {
    value = value < least ? least : value;
    return (uint32_t)(value > most ? most : value);
}

PORTABLE uint32_t magnitude(uint32_t x) {
    return x & ~SIGN;
}

PORTABLE int32_t exponent(uint32_t x) {
    return (int32_t)(magnitude(x) >> 23) - 127;
}

PORTABLE uint32_t ones_if_negative(uint32_t x) {
    return (uint32_t)((int32_t)x >> 31);
}

PORTABLE uint32_t unless_nan(uint32_t x, uint32_t result) {
    return pick(below(INF, magnitude(x)), NOT_A_NUMBER, result);
}

// sum * unit, rounded toward zero. Both parts convert exactly, so the addition's error is known.
PORTABLE uint32_t truncated_float(Sum sum, float unit) {
    float upper = (float)(int32_t)(sum.high >> 6) * 0x1p23F;
    float lower = (float)(int32_t)((sum.high & 63) << SFU_OFFSET_BITS | sum.low);
    float rounded = upper + lower;
    return float_bits(rounded * unit) - (rounded - upper > lower);
}

// The reciprocal and its root serve floats and the high words of doubles alike.
typedef struct {
    int dropped_bits; // how much shorter than a float's the fraction is
    uint32_t min_normal;
    uint32_t one;
    uint32_t infinity;
} Layout;

#define FLOAT ((Layout){0, MIN_NORMAL, ONE, INF})
#define HIGH_WORD ((Layout){3, HIGH_WORD_MIN_NORMAL, HIGH_WORD_ONE, HIGH_WORD_INF})

PORTABLE uint32_t reciprocal(Layout layout, uint32_t x, Sum sum) {
    uint32_t scale = 2 * (layout.one - layout.min_normal) - (x & layout.infinity);
    uint32_t y = scale + (sum.high >> layout.dropped_bits);
    y = pick(below(y, layout.min_normal), 0, y);
    y = pick(below(magnitude(x), layout.min_normal), layout.infinity, y);
    return pick(below(layout.infinity, magnitude(x)), NOT_A_NUMBER, y | (x & SIGN));
}

// The exponent field of 2^floor(e / 2), where e is the exponent of x.
PORTABLE uint32_t halved_exponent(Layout layout, uint32_t x) {
    return (x + layout.one) >> 1 & layout.infinity;
}

// The segments of an odd exponent follow those of an even one.
PORTABLE uint32_t root_position(uint32_t x) {
    return (x ^ MIN_NORMAL) & (MIN_NORMAL | FRACTION);
}

// The special cases of a function that is defined from zero up.
PORTABLE uint32_t on_positives(Layout layout, uint32_t x, uint32_t y, uint32_t at_zero,
                               uint32_t at_infinity) {
    y = pick(x == layout.infinity, at_infinity, y);
    y = pick(x > layout.infinity, NOT_A_NUMBER, y);
    return pick(below(magnitude(x), layout.min_normal), at_zero, y);
}

PORTABLE uint32_t reciprocal_root(Layout layout, uint32_t x, Sum sum) {
    uint32_t significand = pick(root_position(x << layout.dropped_bits) == 0, 1 << 24, sum.high);
    uint32_t scale = 2 * (layout.one - layout.min_normal) - halved_exponent(layout, x);
    uint32_t y = scale + (significand >> layout.dropped_bits);
    return on_positives(layout, x, y, layout.infinity | (x & SIGN), 0);
}

PORTABLE uint32_t rcp_position(uint32_t x) {
    return (x & FRACTION) << 1;
}

PORTABLE uint32_t rcp_result(uint32_t x, Sum sum) {
    return reciprocal(FLOAT, x, sum);
}

PORTABLE uint32_t rcp64_position(uint32_t x) {
    return rcp_position(x << HIGH_WORD.dropped_bits);
}

PORTABLE uint32_t rcp64_result(uint32_t x, Sum sum) {
    return reciprocal(HIGH_WORD, x, sum);
}

PORTABLE uint32_t rsqrt_result(uint32_t x, Sum sum) {
    return reciprocal_root(FLOAT, x, sum);
}

PORTABLE uint32_t rsqrt64_position(uint32_t x) {
    return root_position(x << HIGH_WORD.dropped_bits);
}

PORTABLE uint32_t rsqrt64_result(uint32_t x, Sum sum) {
    return reciprocal_root(HIGH_WORD, x, sum);
}

PORTABLE uint32_t sqrt_result(uint32_t x, Sum sum) {
    uint32_t y = halved_exponent(FLOAT, x) - MIN_NORMAL + sum.high;
    return on_positives(FLOAT, x, y, x & SIGN, INF);
}

// x with 23 fraction bits. The unit negates by one's complement, whole numbers aside.
PORTABLE uint32_t ex2_fixed_point(uint32_t x) {
    uint32_t limited = clamp((int32_t)magnitude(x), 0x30000000, 0x43000000); // 2^-31 to 128
    uint32_t fixed = (uint32_t)(int32_t)float_of_bits(limited + (23 << 23));
    uint32_t negative = ones_if_negative(x);
    return (fixed ^ negative) - pick((fixed & FRACTION) == 0, negative, 0);
}

// `whole` is the fixed point's whole part.
PORTABLE uint32_t ex2_result(uint32_t x, uint32_t whole, uint32_t high) {
    uint32_t y = whole + (ONE - MIN_NORMAL) + high;
    return unless_nan(x, pick(below(y, MIN_NORMAL), 0, y));
}

PORTABLE uint32_t lg2_position(uint32_t x) {
    return x & FRACTION;
}

PORTABLE uint32_t lg2_result(uint32_t x, Sum sum) {
    uint32_t high = (x & INF) - ONE + sum.high;
    uint32_t negative = ones_if_negative(high);
    Sum size = {high ^ negative, (sum.low ^ negative) & 0x1fff0};
    uint32_t y = truncated_float(size, 0x1p-40F) | (high & SIGN);
    return on_positives(FLOAT, x, pick(x == ONE, 0, y), SIGN | INF, INF);
}

// |x| as a number of quadrants with 23 fraction bits, modulo 4 in its low 25 bits.
PORTABLE uint32_t phase(uint32_t x) {
    int32_t shift = exponent(x) + 2;
    return ((x & FRACTION) | MIN_NORMAL) << clamp(shift, 0, 31) >> clamp(-shift, 0, 31);
}

// Odd quadrants run through the table backwards.
PORTABLE uint32_t wave_position(uint32_t quadrants) {
    return (quadrants ^ ones_if_negative(quadrants << 8)) & FRACTION;
}

PORTABLE uint32_t wave_result(uint32_t x, uint32_t sign, Sum sum) {
    return pick(below(magnitude(x), INF), truncated_float(sum, 0x1p-40F) | (sign & SIGN),
                NOT_A_NUMBER);
}

PORTABLE uint32_t sin_position(uint32_t x) {
    return wave_position(phase(x));
}

PORTABLE uint32_t sin_result(uint32_t x, Sum sum) {
    return wave_result(x, phase(x) << 7 ^ x, sum);
}

PORTABLE uint32_t cos_position(uint32_t x) {
    return wave_position(phase(x) + (1 << 23));
}

PORTABLE uint32_t cos_result(uint32_t x, Sum sum) {
    return wave_result(x, (phase(x) + (1 << 23)) << 7, sum);
}

#define TANH_FIRST 0x3b800000U // 2^-8
#define TANH_END 0x41000000U   // 8

// Binades from 2^-8 up have 1, 1, 1, 2, 2, 4, 4, 4, 8, 16 and 8 segments, so the position is linear
// in the bits of x over each of six stretches.
PORTABLE uint32_t tanh_stretch(uint32_t x, int from, int to, int index_bits) {
    int32_t beyond = (int32_t)magnitude(x) - ((127 + from) << 23);
    return clamp(beyond, 0, (to - from) << 23) >> (6 - index_bits);
}

PORTABLE uint32_t tanh_position(uint32_t x) {
    uint32_t position = tanh_stretch(x, -8, -5, 0) + tanh_stretch(x, -5, -3, 1) +
                        tanh_stretch(x, -3, 0, 2) + tanh_stretch(x, 0, 1, 3) +
                        tanh_stretch(x, 1, 2, 4) + tanh_stretch(x, 2, 3, 3);
    return pick(below(magnitude(x), TANH_END), position, 0);
}

PORTABLE uint32_t tanh_result(uint32_t x, Sum sum) {
    uint32_t y = truncated_float(sum, 0x1p-38F) + (clamp(exponent(x), -8, -1) << 23);
    y = pick(below(magnitude(x), TANH_FIRST), x, y);
    return unless_nan(x, pick(below(magnitude(x), TANH_END), y, ONE) | (x & SIGN));
}

PORTABLE uint32_t from_f16(uint32_t half) {
    uint32_t size = half & 0x7fff;
    uint32_t x = (size << 13) + ((127 - 15) << 23);
    x = pick(below(size, 0x400), float_bits((float)(int32_t)size * 0x1p-24F), x);
    return pick(below(size, 0x7c00), x, x | INF) | (half << 16 & SIGN);
}

// Toward zero, except that 2^16 and above become infinite.
PORTABLE uint32_t to_f16(uint32_t y) {
    uint32_t size = clamp((int32_t)magnitude(y), 0x33000000, 0x47800000); // 2^-25 to 2^16
    uint32_t subnormal = ((size & FRACTION) | MIN_NORMAL) >> clamp(-1 - exponent(size), 0, 31);
    uint32_t half = pick(exponent(size) < -14, subnormal, (size >> 13) - ((127 - 15) << 10));
    return pick(y == NOT_A_NUMBER, 0x7fff, half | (y >> 16 & 0x8000));
}

PORTABLE uint32_t from_bf16(uint32_t half) {
    return half << 16;
}

PORTABLE uint32_t to_bf16(uint32_t y) {
    return y >> 16;
}

// Instructions work on a chunk at most.
typedef void Instruction(const SfuTables *tables, const uint32_t *in, uint32_t *out, size_t count);

#define INSTRUCTION(name, table, position_of, result_of)                                           \
    VECTORIZED static void name(const SfuTables *tables, const uint32_t *in, uint32_t *out,        \
                                size_t count) {                                                    \
        SfuChunk chunk;                                                                            \
        for (size_t i = 0; i < count; i++)                                                         \
            chunk.position[i] = position_of(in[i]);                                                \
        sfu_interpolate(tables->table, &chunk, count);                                             \
        for (size_t i = 0; i < count; i++)                                                         \
            out[i] = result_of(in[i], (Sum){chunk.high[i], chunk.low[i]});                         \
    }

// A whole chunk of neighbours has no special case, and is told by its least and greatest operand.
PORTABLE bool run_ex2_on_neighbours(const SfuTables *tables, const uint32_t *in, uint32_t *out) {
    enum { HALF = SFU_CHUNK / 2 };
    uint32_t least = UINT32_MAX;
    uint32_t most = 0;
    for (size_t i = 0; i < SFU_CHUNK; i++) {
        least = in[i] < least ? in[i] : least;
        most = in[i] > most ? in[i] : most;
    }
    const uint32_t first = ex2_fixed_point(least);
    const uint32_t last = ex2_fixed_point(most);
    const uint32_t negative = ones_if_negative(least);
    SfuStretch stretch;
    if ((least ^ most) & SIGN || !below(magnitude(most), float_bits(126.0F)) ||
        (negative && !(first & FRACTION && last & FRACTION)) ||
        !sfu_stretch(tables->ex2[(first & FRACTION) >> SFU_OFFSET_BITS], first, last, &stretch))
        return false;
    _Alignas(64) uint32_t fixed[SFU_CHUNK];
    SfuSquares squares;
    for (size_t i = 0; i < SFU_CHUNK; i++)
        fixed[i] =
            (uint32_t)(int32_t)float_of_bits(in[i] + (23 << 23) - (negative & SIGN)) ^ negative;
    for (size_t i = 0; i < HALF; i++)
        squares.pairs[i] = sfu_pair(fixed[i], fixed[i + HALF]);
    sfu_square(&squares);
    const uint32_t base = (first & ~FRACTION) + (ONE - MIN_NORMAL) + (uint32_t)stretch.high;
    for (size_t i = 0; i < HALF; i++) {
        out[i] = base + (uint32_t)(sfu_stretch_sum(stretch, fixed[i], squares.pairs[i] & 0xffff) >>
                                   SFU_OFFSET_BITS);
        out[i + HALF] =
            base + (uint32_t)(sfu_stretch_sum(stretch, fixed[i + HALF], squares.pairs[i] >> 16) >>
                              SFU_OFFSET_BITS);
    }
    return true;
}

// The fixed point costs too much to work out twice.
VECTORIZED static void run_ex2(const SfuTables *tables, const uint32_t *in, uint32_t *out,
                               size_t count) {
    if (count == SFU_CHUNK && (in[0] ^ in[count - 1]) < MIN_NORMAL &&
        run_ex2_on_neighbours(tables, in, out))
        return;
    SfuChunk chunk;
    _Alignas(64) uint32_t whole[SFU_CHUNK];
    for (size_t i = 0; i < count; i++) {
        uint32_t fixed = ex2_fixed_point(in[i]);
        chunk.position[i] = fixed & FRACTION;
        whole[i] = fixed & ~FRACTION;
    }
    sfu_interpolate(tables->ex2, &chunk, count);
    for (size_t i = 0; i < count; i++)
        out[i] = ex2_result(in[i], whole[i], chunk.high[i]);
}

#define NARROW_INSTRUCTION(name, widen, float_instruction, narrow)                                 \
    VECTORIZED static void name(const SfuTables *tables, const uint32_t *in, uint32_t *out,        \
                                size_t count) {                                                    \
        for (size_t i = 0; i < count; i++)                                                         \
            out[i] = widen(in[i]);                                                                 \
        float_instruction(tables, out, out, count);                                                \
        for (size_t i = 0; i < count; i++)                                                         \
            out[i] = narrow(out[i]);                                                               \
    }

INSTRUCTION(run_rcp, rcp, rcp_position, rcp_result)
INSTRUCTION(run_rsqrt, rsqrt, root_position, rsqrt_result)
INSTRUCTION(run_sqrt, sqrt, root_position, sqrt_result)
INSTRUCTION(run_lg2, lg2, lg2_position, lg2_result)
INSTRUCTION(run_sin, sin, sin_position, sin_result)
INSTRUCTION(run_cos, sin, cos_position, cos_result)
INSTRUCTION(run_tanh, tanh, tanh_position, tanh_result)
INSTRUCTION(run_rcp64, rcp, rcp64_position, rcp64_result)
INSTRUCTION(run_rsqrt64, rsqrt, rsqrt64_position, rsqrt64_result)
NARROW_INSTRUCTION(run_ex2_f16, from_f16, run_ex2, to_f16)
NARROW_INSTRUCTION(run_tanh_f16, from_f16, run_tanh, to_f16)
NARROW_INSTRUCTION(run_ex2_bf16, from_bf16, run_ex2, to_bf16)
NARROW_INSTRUCTION(run_tanh_bf16, from_bf16, run_tanh, to_bf16)

static const struct {
    const char *name;
    Instruction *run;
} instructions[SFU_OP_COUNT] = {
    [SFU_RCP] = {"rcp", run_rcp},
    [SFU_RSQRT] = {"rsqrt", run_rsqrt},
    [SFU_SQRT] = {"sqrt", run_sqrt},
    [SFU_EX2] = {"ex2", run_ex2},
    [SFU_LG2] = {"lg2", run_lg2},
    [SFU_SIN] = {"sin", run_sin},
    [SFU_COS] = {"cos", run_cos},
    [SFU_TANH] = {"tanh", run_tanh},
    [SFU_RCP64] = {"rcp64", run_rcp64},
    [SFU_RSQRT64] = {"rsqrt64", run_rsqrt64},
    [SFU_EX2_F16] = {"ex2_f16", run_ex2_f16},
    [SFU_TANH_F16] = {"tanh_f16", run_tanh_f16},
    [SFU_EX2_BF16] = {"ex2_bf16", run_ex2_bf16},
    [SFU_TANH_BF16] = {"tanh_bf16", run_tanh_bf16},
};

const char *sfu_name(SfuOp op) {
    return instructions[op].name;
}

VECTORIZED static void repeat_first(uint32_t *out, size_t count) {
    const uint32_t first = out[0];
    for (size_t i = 0; i < count; i++)
        out[i] = first;
}

void sfu_run(SfuOp op, const uint32_t *in, uint32_t *out, size_t count) {
    // Code that clamps or rounds its argument gives long stretches of a sweep one operand.
    if (count > SFU_CHUNK && in[0] == in[count - 1] &&
        !memcmp(in, in + 1, (count - 1) * sizeof *in)) {
        instructions[op].run(&sfu_hopper, in, out, 1);
        repeat_first(out, count);
        return;
    }
    for (size_t done = 0; done < count; done += SFU_CHUNK) {
        size_t left = count - done;
        instructions[op].run(&sfu_hopper, in + done, out + done,
                             left < SFU_CHUNK ? left : SFU_CHUNK);
    }
}
