// Splits sets of lanes at a branch, and merges values under them.
#include "emu/lanes.h"

#ifdef __x86_64__
#include <emmintrin.h>
#endif

Lanes lanes_first(size_t count) {
    Lanes lanes = {.end = (count + CHUNK_LANES - 1) / CHUNK_LANES};
    memset(lanes.mask.chunks, 0xff, lanes.end * sizeof *lanes.mask.chunks);
    lanes.mask.chunks[lanes.end - 1] >>= lanes.end * CHUNK_LANES - count;
    return lanes;
}

Lanes lanes_of(const Mask *mask) {
    Lanes lanes = {*mask, 0, TILE_CHUNKS};
    while (!mask->chunks[lanes.first])
        lanes.first++;
    while (!mask->chunks[lanes.end - 1])
        lanes.end--;
    return lanes;
}

size_t lanes_lowest(const Lanes *lanes) {
    return lanes->first * CHUNK_LANES + (size_t)__builtin_ctz(lanes->mask.chunks[lanes->first]);
}

PORTABLE uint32_t gather_signs(const char *chunk) {
    uint32_t bits = 0;
#ifdef __x86_64__
    for (int half = 0; half < 2; half++) {
        const __m128i_u *words = (const __m128i_u *)chunk + 4 * half;
        __m128i bytes = _mm_packs_epi16(_mm_packs_epi32(words[0], words[1]),
                                        _mm_packs_epi32(words[2], words[3]));
        bits |= (uint32_t)_mm_movemask_epi8(bytes) << 16 * half;
    }
#else
    for (size_t lane = 0; lane < CHUNK_LANES; lane++)
        bits |= ((const uint32_t *)chunk)[lane] & lane_bit(lane);
#endif
    return bits;
}

VECTORIZED int lanes_split(const Lanes *lanes, const Row *predicate, Mask sides[2]) {
    uint32_t any[2] = {0};
    memset(sides, 0, 2 * sizeof *sides);
    for (size_t chunk = lanes->first; chunk < lanes->end; chunk++) {
        uint32_t holds = gather_signs(predicate->data + chunk * predicate->stride);
        any[0] |= sides[0].chunks[chunk] = lanes->mask.chunks[chunk] & holds;
        any[1] |= sides[1].chunks[chunk] = lanes->mask.chunks[chunk] & ~holds;
    }
    return (any[0] ? 1 : 0) | (any[1] ? 2 : 0);
}

#define MERGE(name, Word)                                                                          \
    VECTORIZED static void name(const Lanes *lanes, void *to, Row from) {                          \
        for (size_t chunk = lanes->first, end = lanes->end; chunk < end; chunk++) {                \
            const Word *source = (const Word *)(from.data + chunk * from.stride);                  \
            uint32_t mask = lanes->mask.chunks[chunk];                                             \
            _Pragma("omp simd") for (size_t lane = 0; lane < CHUNK_LANES; lane++) {                \
                const Word old = ((Word *)to)[chunk * CHUNK_LANES + lane];                         \
                const Word idle = (Word)(mask & lane_bit(lane) ? 0 : -1);                          \
                ((Word *)to)[chunk * CHUNK_LANES + lane] = (old & idle) | (source[lane] & ~idle);  \
            }                                                                                      \
        }                                                                                          \
    }
MERGE(merge_32, uint32_t)
MERGE(merge_64, uint64_t)

void lanes_merge(const Lanes *lanes, void *to, const Row *from, bool wide) {
    (wide ? merge_64 : merge_32)(lanes, to, *from);
}

uint64_t row_get(const Row *row, size_t lane, bool wide) {
    const void *chunk = row->data + lane / CHUNK_LANES * row->stride;
    return wide ? ((const uint64_t *)chunk)[lane % CHUNK_LANES]
                : ((const uint32_t *)chunk)[lane % CHUNK_LANES];
}

VECTORIZED void chunk_fill(void *chunk, uint64_t bits, bool wide) {
    if (wide) {
        for (size_t lane = 0; lane < CHUNK_LANES; lane++)
            ((uint64_t *)chunk)[lane] = bits;
    } else {
        for (size_t lane = 0; lane < CHUNK_LANES; lane++)
            ((uint32_t *)chunk)[lane] = (uint32_t)bits;
    }
}
