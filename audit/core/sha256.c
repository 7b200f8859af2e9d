// FIPS 180-4, on the SHA extensions of x86-64.
#include "core/sha256.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

enum { BLOCK_BYTES = 64, ROUNDS = 64 };

// The first 32 bits of the fractions of the square roots, and of the cube roots, of the primes.
static uint32_t first_state[8];
static uint32_t round_constants[ROUNDS];

static void find_constants(void) {
    for (int number = 2, found = 0; found < ROUNDS; number++) {
        int divisor = 2;
        while (number % divisor)
            divisor++;
        if (divisor < number)
            continue;
        if (found < 8)
            first_state[found] = (uint32_t)(uint64_t)ldexp(sqrt(number), 32);
        round_constants[found++] = (uint32_t)(uint64_t)ldexp(cbrt(number), 32);
    }
}

#ifdef __x86_64__
#include <cpuid.h>
#include <immintrin.h>

static bool has_instructions(void) {
    unsigned words[4] = {0};
    return __get_cpuid_count(7, 0, words, words + 1, words + 2, words + 3) && words[1] & bit_SHA;
}

__attribute__((target("sha,sse4.1"))) static void add_blocks(uint32_t state[8],
                                                             const uint8_t *bytes, size_t count) {
    const __m128i big_endian = _mm_set_epi64x(0x0c0d0e0f08090a0b, 0x0405060700010203);
    const int *words = (const int *)state;
    __m128i abef = _mm_set_epi32(words[0], words[1], words[4], words[5]);
    __m128i cdgh = _mm_set_epi32(words[2], words[3], words[6], words[7]);
    for (; count; count--, bytes += BLOCK_BYTES) {
        const __m128i before[] = {abef, cdgh};
        __m128i schedule[4]; // the latest 16 words
#pragma GCC unroll 16
        for (size_t q = 0; q < ROUNDS / 4; q++) {
            __m128i *four = &schedule[q % 4];
            if (q < 4) {
                *four =
                    _mm_shuffle_epi8(_mm_loadu_si128((const void *)(bytes + 16 * q)), big_endian);
            } else {
                __m128i last = schedule[(q + 3) % 4];
                __m128i sum = _mm_add_epi32(_mm_sha256msg1_epu32(*four, schedule[(q + 1) % 4]),
                                            _mm_alignr_epi8(last, schedule[(q + 2) % 4], 4));
                *four = _mm_sha256msg2_epu32(sum, last);
            }
            __m128i keyed =
                _mm_add_epi32(*four, _mm_loadu_si128((void *)(round_constants + 4 * q)));
            cdgh = _mm_sha256rnds2_epu32(cdgh, abef, keyed);
            abef = _mm_sha256rnds2_epu32(abef, cdgh, _mm_unpackhi_epi64(keyed, keyed));
        }
        abef = _mm_add_epi32(abef, before[0]);
        cdgh = _mm_add_epi32(cdgh, before[1]);
    }
    uint32_t lanes[8];
    memcpy(lanes, &abef, sizeof abef);
    memcpy(lanes + 4, &cdgh, sizeof cdgh);
    static const int lane_of[] = {3, 2, 7, 6, 1, 0, 5, 4};
    for (int w = 0; w < 8; w++)
        state[w] = lanes[lane_of[w]];
}
#else
#define has_instructions() false
#define add_blocks(state, bytes, count) g_assert_not_reached()
#endif

Sha256 sha256_start(void) {
    static gsize is_ready;
    if (g_once_init_enter(&is_ready)) {
        find_constants();
        g_once_init_leave(&is_ready, 1);
    }
    Sha256 hash = {.portable = has_instructions() ? NULL : g_checksum_new(G_CHECKSUM_SHA256)};
    memcpy(hash.state, first_state, sizeof first_state);
    return hash;
}

void sha256_add(Sha256 *hash, const void *bytes, size_t size) {
    if (hash->portable) {
        g_checksum_update(hash->portable, bytes, (gssize)size);
        return;
    }
    for (const uint8_t *at = bytes, *end = at + size; at < end;) {
        size_t held = hash->length % BLOCK_BYTES;
        size_t count = (size_t)(end - at);
        if (!held && count >= BLOCK_BYTES) {
            count -= count % BLOCK_BYTES;
            add_blocks(hash->state, at, count / BLOCK_BYTES);
        } else {
            count = MIN(count, BLOCK_BYTES - held);
            memcpy(hash->pending + held, at, count);
            if (held + count == BLOCK_BYTES)
                add_blocks(hash->state, hash->pending, 1);
        }
        hash->length += count;
        at += count;
    }
}

void sha256_text(const Sha256 *hash, char text[static 65]) {
    if (hash->portable) {
        g_autoptr(GChecksum) so_far = g_checksum_copy(hash->portable);
        g_strlcpy(text, g_checksum_get_string(so_far), 65);
        return;
    }
    static const uint8_t padding[BLOCK_BYTES] = {0x80};
    uint64_t bits = GUINT64_TO_BE(8 * hash->length);
    Sha256 ended = *hash;
    sha256_add(&ended, padding, BLOCK_BYTES - (hash->length + sizeof bits) % BLOCK_BYTES);
    sha256_add(&ended, &bits, sizeof bits);
    for (size_t w = 0; w < 8; w++)
        g_snprintf(text + 8 * w, 9, "%08x", ended.state[w]);
}

void sha256_clear(Sha256 *hash) {
    g_clear_pointer(&hash->portable, g_checksum_free);
}
