// Evaluates the special-function unit's tables of quadratics, as its hardware does.
#include "emu/sfu_tables.h"

#include "core/portable.h"

#include <stdlib.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

enum { OFFSET_MASK = (1 << SFU_OFFSET_BITS) - 1 };

// The hardware squares t without the partial products below 2^19, and divides by 2^19. That leaves
// half the square of t's top 8 bits, and t >> (18 - j) for each bit j from 2 to 8 that is set.
static uint32_t truncated_square(uint32_t t) {
    uint32_t square = (t >> 9) * (t >> 9) >> 1;
    for (int j = 2; j <= 8; j++)
        square += (t >> j & 1) * (t >> (18 - j));
    return square;
}

static int64_t sum_at(SfuSegment segment, uint32_t t, uint32_t square) {
    return ((int64_t)segment.high << SFU_OFFSET_BITS) + segment.low + (int64_t)segment.linear * t +
           (int64_t)segment.quadratic * square;
}

static void interpolate_one(const SfuSegment *table, SfuChunk *chunk, size_t i) {
    uint32_t t = chunk->position[i] & OFFSET_MASK;
    int64_t sum = sum_at(table[chunk->position[i] >> SFU_OFFSET_BITS], t, truncated_square(t));
    chunk->high[i] = (uint32_t)(sum >> SFU_OFFSET_BITS);
    chunk->low[i] = (uint32_t)(sum & OFFSET_MASK);
}

bool sfu_stretch(SfuSegment segment, uint32_t first, uint32_t last, SfuStretch *stretch) {
    // The square rises by at most half a step for each of the offset's, and is cut by under 300.
    int64_t steepest = abs(segment.linear) + abs(segment.quadratic);
    if ((first ^ last) > OFFSET_MASK || steepest * (abs((int32_t)(last - first)) + 300) >> 30)
        return false;
    const uint32_t t = first & OFFSET_MASK;
    const int64_t high = sum_at(segment, t, (t >> 2) * (t >> 2) >> 15) >> SFU_OFFSET_BITS;
    const uint32_t linear = (uint32_t)segment.linear;
    *stretch = (SfuStretch){(int32_t)high,
                            (uint32_t)sum_at(segment, 0, 0) - ((uint32_t)high << SFU_OFFSET_BITS) -
                                linear * (first - t),
                            linear, (uint32_t)segment.quadratic};
    return true;
}

VECTORIZED void sfu_square(SfuSquares *squares) {
    for (size_t i = 0; i < SFU_CHUNK; i++) {
        const uint16_t halved = squares->halves[i];
        uint16_t square = (uint16_t)((halved >> 8) * (halved >> 8)) >> 1;
#pragma GCC unroll 7
        for (int j = 2; j <= 8; j++)
            square += (uint16_t)((uint32_t)halved * (uint16_t)(halved & 1 << (j - 1)) >> 16);
        squares->halves[i] = square;
    }
}

// For a whole chunk. Fails unless its positions are a stretch.
VECTORIZED static bool interpolate_stretch(const SfuSegment *table, SfuChunk *chunk) {
    enum { HALF = SFU_CHUNK / 2 };
    SfuSquares squares;
    uint32_t least = UINT32_MAX;
    uint32_t most = 0;
    for (size_t i = 0; i < SFU_CHUNK; i++) {
        least = chunk->position[i] < least ? chunk->position[i] : least;
        most = chunk->position[i] > most ? chunk->position[i] : most;
    }
    SfuStretch stretch;
    if (!sfu_stretch(table[least >> SFU_OFFSET_BITS], least, most, &stretch))
        return false;
    for (size_t i = 0; i < HALF; i++)
        squares.pairs[i] = sfu_pair(chunk->position[i], chunk->position[i + HALF]);
    sfu_square(&squares);
    for (size_t i = 0; i < HALF; i++) {
        int32_t first = sfu_stretch_sum(stretch, chunk->position[i], squares.pairs[i] & 0xffff);
        int32_t second =
            sfu_stretch_sum(stretch, chunk->position[i + HALF], squares.pairs[i] >> 16);
        chunk->high[i] = (uint32_t)(stretch.high + (first >> SFU_OFFSET_BITS));
        chunk->high[i + HALF] = (uint32_t)(stretch.high + (second >> SFU_OFFSET_BITS));
        chunk->low[i] = first & OFFSET_MASK;
        chunk->low[i + HALF] = second & OFFSET_MASK;
    }
    return true;
}

#ifdef __x86_64__

// Left to itself, a compiler fetches the coefficients with four gathers. Loading whole segments and
// transposing them is much faster.
#define AVX2 __attribute__((target("avx2")))
#define AVX2_INLINE static inline __attribute__((target("avx2"), always_inline))

typedef int32_t Words __attribute__((vector_size(32), may_alias));
typedef uint16_t HalfWords __attribute__((vector_size(32)));

enum { LANES = 8, GROUP = 2 * LANES };

typedef struct {
    Words high, low, linear, quadratic;
} Coefficients;

// The segments of lanes 0 and 4. A place is a distance in bytes from the start of the table.
AVX2_INLINE __m256i segment_pair(const SfuSegment *table, const uint32_t *places) {
    const char *start = (const char *)table;
    return _mm256_loadu2_m128i((const __m128i *)(start + places[4]),
                               (const __m128i *)(start + places[0]));
}

AVX2_INLINE Coefficients look_up(const SfuSegment *table, const uint32_t *places) {
    __m256i a = segment_pair(table, places);
    __m256i b = segment_pair(table, places + 1);
    __m256i c = segment_pair(table, places + 2);
    __m256i d = segment_pair(table, places + 3);
    __m256i constants_ab = _mm256_unpacklo_epi32(a, b);
    __m256i constants_cd = _mm256_unpacklo_epi32(c, d);
    __m256i factors_ab = _mm256_unpackhi_epi32(a, b);
    __m256i factors_cd = _mm256_unpackhi_epi32(c, d);
    return (Coefficients){
        .high = (Words)_mm256_unpacklo_epi64(constants_ab, constants_cd),
        .low = (Words)_mm256_unpackhi_epi64(constants_ab, constants_cd),
        .linear = (Words)_mm256_unpacklo_epi64(factors_ab, factors_cd),
        .quadratic = (Words)_mm256_unpackhi_epi64(factors_ab, factors_cd),
    };
}

// The squarer ignores an offset's lowest bit, so sixteen fit in a vector. The squares of the first
// eight come back in the low halves of the lanes, and those of the others in the high halves.
AVX2_INLINE Words truncated_squares(const uint32_t *positions) {
    const __m256i *vectors = (const __m256i *)positions;
    HalfWords halved = (HalfWords)_mm256_blend_epi16(_mm256_srli_epi32(vectors[0], 1),
                                                     _mm256_slli_epi32(vectors[1], 15), 0xaa);
    HalfWords squares = (halved >> 8) * (halved >> 8) >> 1;
#pragma GCC unroll 7
    for (int j = 2; j <= 8; j++) {
        HalfWords bit = halved & (uint16_t)(1 << (j - 1));
        squares += (HalfWords)_mm256_mulhi_epu16((__m256i)halved, (__m256i)bit);
    }
    return (Words)squares;
}

// The sum needs 41 bits, so the factors are split at bit 9.
AVX2_INLINE void store_sums(SfuChunk *chunk, size_t i, Coefficients c, Words square) {
    Words t = *(Words *)&chunk->position[i] & OFFSET_MASK;
    Words lower = c.low + c.linear * (t & 511) + c.quadratic * (square & 511);
    Words upper = (lower >> 9) + c.linear * (t >> 9) + c.quadratic * (square >> 9);
    *(Words *)&chunk->high[i] = c.high + (upper >> 8);
    *(Words *)&chunk->low[i] = (upper & 255) << 9 | (lower & 511);
}

AVX2_INLINE void interpolate_group(SfuChunk *chunk, size_t i, Coefficients first,
                                   Coefficients second) {
    Words squares = truncated_squares(&chunk->position[i]);
    store_sums(chunk, i, first, squares & 0xffff);
    store_sums(chunk, i + LANES, second, squares >> 16);
}

// `count` is a multiple of GROUP, and not zero.
AVX2 static void interpolate_groups(const SfuSegment *table, SfuChunk *chunk, size_t count) {
    _Alignas(Words) uint32_t places[SFU_CHUNK];
    Words changes = {0};
    for (size_t i = 0; i < count; i += LANES) {
        Words positions = *(Words *)&chunk->position[i];
        *(Words *)&places[i] = (positions >> SFU_OFFSET_BITS) * (int32_t)sizeof *table;
        changes |= positions ^ (int32_t)chunk->position[0];
    }
    // Most chunks of a sampled sweep stay within one segment.
    if (_mm256_testz_si256((__m256i)changes, _mm256_set1_epi32(~OFFSET_MASK))) {
        Coefficients common = look_up(table, places);
        for (size_t i = 0; i < count; i += GROUP)
            interpolate_group(chunk, i, common, common);
        return;
    }
    for (size_t i = 0; i < count; i += GROUP)
        interpolate_group(chunk, i, look_up(table, &places[i]), look_up(table, &places[i + LANES]));
}

#endif

void sfu_interpolate(const SfuSegment *table, SfuChunk *chunk, size_t count) {
    if (count == SFU_CHUNK && (chunk->position[0] ^ chunk->position[count - 1]) <= OFFSET_MASK &&
        interpolate_stretch(table, chunk))
        return;
    size_t done = 0;
#ifdef __x86_64__
    if (count >= GROUP && __builtin_cpu_supports("avx2")) {
        done = count - count % GROUP;
        interpolate_groups(table, chunk, done);
    }
#endif
    for (size_t i = done; i < count; i++)
        interpolate_one(table, chunk, i);
}
