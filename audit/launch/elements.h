// Gives each element of a pair of buffers its type, and tallies how they differ. Compiled for host
// and device, so that a GPU judges its memory by the same rules as the emulator.
#pragma once

#include "core/floats.h"
#include "launch/compare.h"

enum { FLOAT_TYPE_COUNT = TYPE_F64 + 1 };

// A buffer of structs may hold several types, and each has its own scale and tolerance.
typedef struct {
    Difference result;
    double largest[FLOAT_TYPE_COUNT];
    double gap[FLOAT_TYPE_COUNT];
} BufferTally;

// The GPU compares 8 bytes at a time, which it keeps in registers.
PORTABLE uint64_t bits_at(const uint8_t *bytes, size_t at, size_t size) {
#ifdef __CUDACC__
    return *(const uint64_t *)bytes >> 8 * at & UINT64_MAX >> (64 - 8 * size);
#else
    uint64_t bits = 0;
    if (size == 4)
        memcpy(&bits, bytes + at, 4);
    else
        memcpy(&bits, bytes + at, size);
    return bits;
#endif
}

PORTABLE int tag_at(const BufferPair *pair, size_t at) {
    return pair->tags ? (int)bits_at(pair->tags, at / STORED_UNIT, 1) : STORED_NOTHING;
}

// Counts, indices and addresses read as subnormal floats, and small negative integers as NaN.
PORTABLE bool looks_like(Type type, uint64_t bits) {
    double size = fabs(value_of(type, bits));
    return size > 0x1p-90 && size < 0x1p90;
}

PORTABLE bool could_be(Type type, uint64_t bits) {
    uint64_t size = bits_magnitude(type, bits);
    bool is_usual_nan = bits == type_nan_bits(type) ||
                        size == (type_infinity_bits(type) | type_min_normal_bits(type) >> 1);
    return looks_like(type, bits) || size == 0 || size == type_infinity_bits(type) || is_usual_nan;
}

// False if no element of that type can start there.
PORTABLE bool pair_read(Type type, const BufferPair *pair, size_t at, uint64_t *precise,
                        uint64_t *other) {
    size_t size = (size_t)type_bits(type) / 8;
    if (at % size || at + size > pair->size)
        return false;
    *precise = bits_at(pair->precise, at, size);
    *other = bits_at(pair->other, at, size);
    return true;
}

PORTABLE bool pair_looks_like(Type type, const BufferPair *pair, size_t at) {
    uint64_t a;
    uint64_t b;
    if (!pair_read(type, pair, at, &a, &b))
        return false;
    return could_be(type, a) && could_be(type, b) && (looks_like(type, a) || looks_like(type, b));
}

PORTABLE Type type_stored(int kind) {
    return kind >= STORED_F16 && kind <= STORED_F64 ? (Type)(TYPE_F16 + kind - STORED_F16)
           : kind == STORED_INT8                    ? TYPE_U8
           : kind == STORED_INT16                   ? TYPE_U16
           : kind == STORED_INT64                   ? TYPE_U64
           : kind == STORED_PRINTED                 ? TYPE_F64
                                                    : TYPE_U32;
}

PORTABLE bool is_untyped(const BufferPair *pair, int tag) {
    if (tag & TAG_DECLARED)
        return pair->kinds & KINDS_PUNNED;
    Stored as_wide = pair->kinds & 1 << STORED_F32   ? STORED_INTEGER
                     : pair->kinds & 1 << STORED_F64 ? STORED_INT64
                                                     : STORED_INT16;
    return tag == STORED_BITS || (tag == STORED_NOTHING && pair->lacks_tags) ||
           (pair->kinds & KINDS_RECAST && tag == (int)as_wide);
}

// An integer among moved floats reads as a subnormal or an odd NaN, which no flag makes of another.
PORTABLE bool pair_may_be(Type type, const BufferPair *pair, size_t at) {
    uint64_t a;
    uint64_t b;
    if (!pair_read(type, pair, at, &a, &b))
        return false;
    bool is_odd_nan = (bits_are_nan(type, a) && !could_be(type, a)) ||
                      (bits_are_nan(type, b) && !could_be(type, b));
    return type_bits(type) == 16 || !(is_odd_nan || bits_are_subnormal(type, b));
}

PORTABLE bool can_hold(Stored kind, const BufferPair *pair, size_t at) {
    return !type_is_float(type_stored(kind)) || pair_may_be(type_stored(kind), pair, at);
}

PORTABLE Type type_at(const BufferPair *pair, size_t at, int tag, Stored moved, bool *is_guess) {
    Stored kind = (Stored)(tag & ~TAG_DECLARED);
    bool untyped = is_untyped(pair, tag);
    if (untyped && moved > STORED_BITS && can_hold(moved, pair, at)) {
        // The kernel read integers too, or the host's data, which may be anything.
        *is_guess = pair->kinds & (KINDS_INTEGER | 1 << STORED_NOTHING) &&
                    !(pair->kinds & KINDS_DECLARED_FLOAT);
        return type_stored(moved);
    }
    if (tag & TAG_DECLARED ? !untyped && can_hold(kind, pair, at) : kind > STORED_BITS)
        return type_stored(kind);
    *is_guess = true;
    // The low word of a double is noise, so two words that both pass for floats are floats.
    bool is_float = pair_looks_like(TYPE_F32, pair, at);
    if (!(is_float && pair_looks_like(TYPE_F32, pair, at + 4)) &&
        pair_looks_like(TYPE_F64, pair, at))
        return TYPE_F64;
    return is_float ? TYPE_F32 : at % 4 ? TYPE_U16 : TYPE_U32;
}

PORTABLE bool judges_elements(const Tolerance *limits) {
    return !isnan(limits->max_ulp) || !isnan(limits->max_abs) || !isnan(limits->max_rel);
}

PORTABLE bool is_within_limits(const Tolerance *limits, Type type, double a, double gap) {
    double ulp = ldexp(1.0, spacing_exponent(type, a) - type_precision(type) + 1);
    double size = fmax(fabs(a), power_of_two(type_min_exponent(type)));
    return gap / ulp <= limits->max_ulp || gap <= limits->max_abs || gap / size <= limits->max_rel;
}

PORTABLE void add_float(BufferTally *tally, const Tolerance *limits, Type type, uint64_t precise,
                        uint64_t other) {
    double a = value_of(type, precise);
    if (isfinite(a) && fabs(a) > tally->largest[type])
        tally->largest[type] = fabs(a);
    if (precise == other)
        return;
    double b = value_of(type, other);
    Difference *result = &tally->result;
    result->changed++;
    if (isnan(b)) {
        result->new_nan += isnan(a) ? 0 : 1;
    } else if (isinf(b) && !isinf(a)) {
        result->new_inf++;
    } else if (!isfinite(a)) {
        result->specials_lost++;
    } else {
        if (fabs(a - b) > tally->gap[type])
            tally->gap[type] = fabs(a - b);
        result->over_limit +=
            judges_elements(limits) && !is_within_limits(limits, type, a, fabs(a - b));
    }
}

// printf() widens a float, whose ULPs are still a float's.
PORTABLE void add_printed(BufferTally *tally, const Tolerance *limits, uint64_t precise,
                          uint64_t other) {
    double a = double_of_bits(precise);
    double b = double_of_bits(other);
    if (a == (double)(float)a && b == (double)(float)b)
        add_float(tally, limits, TYPE_F32, float_bits((float)a), float_bits((float)b));
    else
        add_float(tally, limits, TYPE_F64, precise, other);
}

// `moved` is the kind of what was stored with no type, or STORED_BITS if that has to be guessed.
PORTABLE void tally_pair(BufferTally *tally, const Tolerance *limits, const BufferPair *pair,
                         Stored moved) {
    for (size_t at = 0, size = 0; at < pair->size; at += size) {
        int tag = tag_at(pair, at);
        if (pair->only_new && (tag == STORED_NOTHING || tag & TAG_OLD)) {
            size = STORED_UNIT - at % STORED_UNIT;
            continue;
        }
        bool is_guess = false;
        Type type = type_at(pair, at, tag & ~TAG_OLD, moved, &is_guess);
        size = (size_t)type_bits(type) / 8;
        // Part of an element was overwritten by a narrower one, or cut off by the end of a copy.
        if (at + size > pair->size ||
            ((tag_at(pair, at + size - 1) ^ tag) & ~TAG_OLD && size > 2)) {
            size = at + 2 <= pair->size ? 2 : 1;
            type = TYPE_U16;
        }
        uint64_t precise = bits_at(pair->precise, at, size);
        uint64_t other = bits_at(pair->other, at, size);
        // What the host left there, such as FLT_MAX for "none", must not set the scale.
        if (pair->tags && tag == STORED_NOTHING && precise == other)
            continue;
        if (tag == STORED_PRINTED) {
            add_printed(tally, limits, precise, other);
        } else if (type_is_float(type)) {
            add_float(tally, limits, type, precise, other);
            tally->result.guessed += is_guess && precise != other;
        } else if (precise != other) {
            tally->result.changed++;
            tally->result.integers_changed++;
        }
    }
}

#ifndef __CUDACC__
Difference tally_concluded(const BufferTally *tally, const Tolerance *tolerance);
#endif
