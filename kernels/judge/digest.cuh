// Sums a strip's digest, which for a flat strip is all that is done at each input. This is
// run_digest_term(), taken apart so that neighbouring rows share work. A warp takes a whole strip.
#pragma once

#include "strip.cuh"

// The first step of mix() is linear over exclusive or, so the input and the result have a part
// each, and so has each bit of a row's place.
PORTABLE uint64_t stirred(uint32_t input, uint32_t result) {
    return uint64_t{input ^ input >> 30} << 32 | (result ^ result >> 30 ^ input << 2);
}

PORTABLE uint64_t first_product(uint64_t z) {
    return z * 0xbf58476d1ce4e5b9;
}

PORTABLE uint64_t finish_mix(uint64_t z) {
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

// Whether the results are constant, or count up from a multiple of the strip's length.
PORTABLE bool is_aligned(ma_strip shape) {
    const bool counts_up =
        shape.step == 1 && shape.first % MA_STRIP == 0 && is_finite_float(shape.first);
    return shape.stored == 0 && (shape.step == 0 || counts_up);
}

// There the lowest and the highest bits of a row's place change separate bits of the stirred word,
// so its product is a sum of one for each. The bits between are the lane's.
PORTABLE uint64_t digest_of_aligned(const Strip &strip, ma_strip shape) {
    constexpr uint32_t AT_ONCE = 8;
    const uint32_t own = lane_index() * AT_ONCE;
    const uint64_t first =
        stirred(strip.first_bits + own, canonical(shape.first) + own * shape.step);
    auto product = [&](uint32_t place) {
        uint64_t z = first_product(first ^ stirred(place, place * shape.step));
        asm("" : "+l"(z)); // or the compiler turns the sums back into products
        return z;
    };
    uint64_t parts[AT_ONCE] = {};
    for (uint32_t i = 1; i < AT_ONCE; i++)
        parts[i] = product(i) - product(0);
    uint64_t digest = 0;
#pragma unroll 1
    for (uint32_t place = 0; place < MA_STRIP; place += WARP * AT_ONCE) {
        __builtin_assume(place < MA_STRIP);
        const uint64_t common = product(place);
        for (uint64_t part : parts)
            digest += finish_mix(common + part);
    }
    return digest;
}

PORTABLE uint64_t digest_of_pack(uint32_t first_bits, Pack got) {
    float zero_if_finite = 0;
    for (uint32_t bits : got.rows)
        zero_if_finite = fmaf(float_of_bits(bits), 0, zero_if_finite);
    if (__any_sync(WHOLE_WARP, zero_if_finite != 0))
        for (uint32_t &bits : got.rows)
            bits = canonical(bits);
    const uint64_t first = stirred(first_bits, 0);
    uint64_t digest = 0;
    for (uint32_t i = 0; i < MA_PACK; i++)
        digest += finish_mix(first_product(first ^ stirred(i, 0) ^ stirred(0, got.rows[i])));
    return digest;
}

// Where the builds agree, one sum serves both.
PORTABLE void digest_lines(const Strip &strip, const ma_strip *shapes, const bool *is_wanted,
                           uint64_t *digests) {
    const uint32_t own = lane_index() * MA_PACK;
    Lines lines[] = {Lines(strip, 0, shapes[0], own), Lines(strip, 1, shapes[1], own)};
    Pack ahead[] = {lines[0].next(), lines[1].next()};
#pragma unroll 1
    for (uint32_t row = own; row < MA_STRIP; row += MA_LINE) {
        const Pack got[] = {ahead[0], ahead[1]};
        for (int b = 0; b < JUDGE_BUILDS; b++)
            ahead[b] = lines[b].next(); // past the last line, this reads nothing
        uint64_t term = 0;
        bool agree = false;
        if (is_wanted[0]) {
            term = digest_of_pack(strip.first_bits + row, got[0]);
            digests[0] += term;
            agree = true;
        }
        if (!is_wanted[1])
            continue;
        for (int i = 0; i < MA_PACK; i++)
            agree &= got[0].rows[i] == got[1].rows[i];
        if (!__all_sync(WHOLE_WARP, agree))
            term = digest_of_pack(strip.first_bits + row, got[1]);
        digests[1] += term;
    }
}

PORTABLE void sum_digests(const StripTile &tile, uint32_t block) {
    const Strip strip(tile, block * DIGESTS_PER_BLOCK + threadIdx.x / WARP);
    if (strip.index >= tile.count)
        return;
    const ma_strip shapes[] = {strip.shape(0), tile.builds > 1 ? strip.shape(1) : ma_strip{}};
    const bool has_lines[] = {!is_aligned(shapes[0]), !is_aligned(shapes[1])};
    uint64_t digests[JUDGE_BUILDS] = {};
    if (!has_lines[0])
        digests[0] = digest_of_aligned(strip, shapes[0]);
    if (!has_lines[1] && tile.builds > 1) {
        const bool agree =
            !has_lines[0] && shapes[0].first == shapes[1].first && shapes[0].step == shapes[1].step;
        digests[1] = agree ? digests[0] : digest_of_aligned(strip, shapes[1]);
    }
    if (has_lines[0] || has_lines[1])
        digest_lines(strip, shapes, has_lines, digests);
    for (int b = 0; b < JUDGE_BUILDS; b++)
        warp_add(&strip.tally(b)->judged.digest, digests[b]);
}
