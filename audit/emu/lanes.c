// Splits sets of lanes at a branch, and merges values under them.
#include "emu/lanes.h"

#ifdef __x86_64__
#include <emmintrin.h>
#endif

PORTABLE void set_ends(Lanes *lanes, uint32_t occupied) {
    lanes->first = occupied ? (size_t)__builtin_ctz(occupied) : 0;
    lanes->end = occupied ? (size_t)(32 - __builtin_clz(occupied)) : 0;
}

VECTORIZED void lanes_trim(Lanes *lanes) {
    uint32_t occupied = 0;
    for (size_t chunk = 0; chunk < TILE_CHUNKS; chunk++)
        occupied |= lane_bit(chunk) & (lanes->chunks[chunk] ? UINT32_MAX : 0);
    set_ends(lanes, occupied);
}

Lanes lanes_range(size_t first, size_t end) {
    Lanes lanes = {.first = first / CHUNK_LANES, .end = (end + CHUNK_LANES - 1) / CHUNK_LANES};
    memset(lanes.chunks + lanes.first, 0xff, (lanes.end - lanes.first) * sizeof *lanes.chunks);
    lanes.chunks[lanes.end - 1] >>= lanes.end * CHUNK_LANES - end;
    lanes.chunks[lanes.first] &= UINT32_MAX << first % CHUNK_LANES;
    return lanes;
}

VECTORIZED void lanes_add(Lanes *restrict lanes, const Lanes *restrict more) {
    for (size_t chunk = 0; chunk < TILE_CHUNKS; chunk++)
        lanes->chunks[chunk] |= more->chunks[chunk];
    if (more->end && (!lanes->end || more->first < lanes->first))
        lanes->first = more->first;
    lanes->end = lanes->end > more->end ? lanes->end : more->end;
}

void lanes_remove(Lanes *lanes, const Lanes *others) {
    for (size_t chunk = others->first; chunk < others->end; chunk++)
        lanes->chunks[chunk] &= ~others->chunks[chunk];
    lanes_trim(lanes);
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

VECTORIZED void lanes_split(const Lanes *lanes, const Row *predicate, Lanes sides[2]) {
    uint32_t occupied[2] = {0};
    for (size_t chunk = 0; chunk < TILE_CHUNKS; chunk++)
        sides[0].chunks[chunk] = sides[1].chunks[chunk] = lanes->chunks[chunk];
    for (size_t chunk = lanes->first, end = lanes->end; chunk < end; chunk++) {
        uint32_t holds = gather_signs(predicate->data + chunk * predicate->stride);
        occupied[0] |= (uint32_t)((sides[0].chunks[chunk] &= holds) != 0) << chunk;
        occupied[1] |= (uint32_t)((sides[1].chunks[chunk] &= ~holds) != 0) << chunk;
    }
    set_ends(&sides[0], occupied[0]);
    set_ends(&sides[1], occupied[1]);
}

#define MERGE(name, Word)                                                                          \
    VECTORIZED static void name(const Lanes *lanes, void *to, Row from) {                          \
        for (size_t chunk = lanes->first, end = lanes->end; chunk < end; chunk++) {                \
            const Word *source = (const Word *)(from.data + chunk * from.stride);                  \
            uint32_t mask = lanes->chunks[chunk];                                                  \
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
