#include "emu/sfu_interpolate.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

enum {
    OFFSET_MASK = (1 << SFU_OFFSET_BITS) - 1,
    FAN_OUT = 1 | 1 << 7 | 1 << 14 | 1 << 21, // byte k of n * FAN_OUT starts with bit k of n
};

// The hardware squares t without the partial products below 2^19, and divides by 2^19. That leaves
// half the square of t's top 8 bits, and t >> (18 - j) for each bit j from 2 to 8 that is set.
static uint32_t truncated_square(uint32_t t) {
    uint32_t shifted = (t >> 10) * FAN_OUT & 0x0f1f3f7f;
    uint32_t bits_5_to_8 = (t >> 5 & 15) * FAN_OUT & 0x01010101;
    uint32_t bits_2_to_4 = (t >> 1 & 14) * FAN_OUT & 0x01010101;
    // The top byte of a product is the dot product of the bytes, as no column carries.
    uint32_t cross = shifted * bits_5_to_8 + (shifted >> 4 & 0x010307) * bits_2_to_4;
    return ((t >> 9) * (t >> 9) >> 1) + (cross >> 24);
}

static void interpolate_one(const SfuSegment *table, SfuChunk *chunk, size_t i) {
    SfuSegment segment = table[chunk->position[i] >> SFU_OFFSET_BITS];
    uint32_t t = chunk->position[i] & OFFSET_MASK;
    int64_t sum = ((int64_t)segment.high << SFU_OFFSET_BITS) + segment.low +
                  (int64_t)segment.linear * t + (int64_t)segment.quadratic * truncated_square(t);
    chunk->high[i] = (uint32_t)(sum >> SFU_OFFSET_BITS);
    chunk->low[i] = (uint32_t)(sum & OFFSET_MASK);
}

#ifdef __x86_64__

// Left to itself, a compiler fetches the coefficients with four gathers. Loading whole segments and
// transposing them is much faster.
#define AVX2 __attribute__((target("avx2")))

typedef int32_t Lanes __attribute__((vector_size(32), may_alias));
typedef uint32_t Words __attribute__((vector_size(32)));

typedef struct {
    Lanes high, low, linear, quadratic;
} Coefficients;

// The segments of lanes 0 and 4.
AVX2 static inline __m256i segment_pair(const SfuSegment *table, const uint32_t *position) {
    return _mm256_loadu2_m128i((const __m128i *)&table[position[4] >> SFU_OFFSET_BITS],
                               (const __m128i *)&table[position[0] >> SFU_OFFSET_BITS]);
}

AVX2 static inline Coefficients look_up(const SfuSegment *table, const uint32_t *position) {
    __m256i a = segment_pair(table, position);
    __m256i b = segment_pair(table, position + 1);
    __m256i c = segment_pair(table, position + 2);
    __m256i d = segment_pair(table, position + 3);
    __m256i constants_ab = _mm256_unpacklo_epi32(a, b);
    __m256i constants_cd = _mm256_unpacklo_epi32(c, d);
    __m256i factors_ab = _mm256_unpackhi_epi32(a, b);
    __m256i factors_cd = _mm256_unpackhi_epi32(c, d);
    return (Coefficients){
        .high = (Lanes)_mm256_unpacklo_epi64(constants_ab, constants_cd),
        .low = (Lanes)_mm256_unpackhi_epi64(constants_ab, constants_cd),
        .linear = (Lanes)_mm256_unpacklo_epi64(factors_ab, factors_cd),
        .quadratic = (Lanes)_mm256_unpackhi_epi64(factors_ab, factors_cd),
    };
}

AVX2 static inline Lanes truncated_squares(Words t) {
    Words fan_out = (Words)_mm256_set1_epi32(FAN_OUT);
    __asm__("" : "+x"(fan_out)); // or each product becomes a slower chain of shifts
    Words shifted = (t >> 10) * fan_out & 0x0f1f3f7f;
    Words bits_5_to_8 = (t >> 5 & 15) * fan_out & 0x01010101;
    Words bits_2_to_4 = (t >> 1 & 14) * fan_out & 0x01010101;
    Words cross = shifted * bits_5_to_8 + (shifted >> 4 & 0x010307) * bits_2_to_4;
    return (Lanes)(((t >> 9) * (t >> 9) >> 1) + (cross >> 24));
}

// Returns how many positions it has done.
AVX2 static size_t interpolate_by_eight(const SfuSegment *table, SfuChunk *chunk, size_t count) {
    size_t i = 0;
    for (; i + 8 <= count; i += 8) {
        Coefficients c = look_up(table, &chunk->position[i]);
        Lanes t = *(Lanes *)&chunk->position[i] & OFFSET_MASK;
        Lanes square = truncated_squares((Words)t);
        // The sum needs 41 bits, so the factors are split at bit 9.
        Lanes lower = c.low + c.linear * (t & 511) + c.quadratic * (square & 511);
        Lanes upper = (lower >> 9) + c.linear * (t >> 9) + c.quadratic * (square >> 9);
        *(Lanes *)&chunk->high[i] = c.high + (upper >> 8);
        *(Lanes *)&chunk->low[i] = (upper & 255) << 9 | (lower & 511);
    }
    return i;
}

#endif

void sfu_interpolate(const SfuSegment *table, SfuChunk *chunk, size_t count) {
    size_t done = 0;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        done = interpolate_by_eight(table, chunk, count);
#endif
    for (size_t i = done; i < count; i++)
        interpolate_one(table, chunk, i);
}
