// The difference of two buffers, and the verdict that it earns.
#include "launch/compare.h"

#include "core/floats.h"

const char *const RUN_VERDICT_NAMES[] = {"same",    "close",  "noisy", "unknown",
                                         "differs", "breaks", NULL};

DESCRIBE(Tolerance, FIELD(tolerance, OMITTED), FIELD(max_ulp, OMITTED), FIELD(max_abs, OMITTED),
         FIELD(max_rel, OMITTED), FIELD(allows_integer_change, OMITTED))

DESCRIBE(Difference, NAMED(verdict, RunVerdict, RUN_VERDICT_NAMES, REQUIRED),
         FIELD(difference, REQUIRED), FIELD(changed, OMITTED), FIELD(new_nan, OMITTED),
         FIELD(new_inf, OMITTED), FIELD(specials_lost, OMITTED), FIELD(integers_changed, OMITTED),
         FIELD(over_limit, OMITTED), FIELD(guessed, OMITTED))

enum { FLOAT_TYPE_COUNT = TYPE_F64 + 1 };

// JSON holds no infinity.
#define LARGEST_DIFFERENCE 1e300

// A buffer of structs may hold several types, and each has its own scale and tolerance.
typedef struct {
    const Tolerance *tolerance;
    Difference result;
    double largest[FLOAT_TYPE_COUNT];
    double gap[FLOAT_TYPE_COUNT];
} BufferTally;

static uint64_t bits_at(const uint8_t *bytes, size_t size) {
    uint64_t bits = 0;
    memcpy(&bits, bytes, size);
    return bits;
}

// Counts, indices and addresses read as subnormal floats, and small negative integers as NaN.
static bool looks_like(Type type, uint64_t bits) {
    double size = fabs(value_of(type, bits));
    return size > 0x1p-90 && size < 0x1p90;
}

static bool could_be(Type type, uint64_t bits) {
    uint64_t size = bits_magnitude(type, bits);
    bool is_usual_nan = bits == type_nan_bits(type) ||
                        size == (type_infinity_bits(type) | type_min_normal_bits(type) >> 1);
    return looks_like(type, bits) || size == 0 || size == type_infinity_bits(type) || is_usual_nan;
}

static bool pair_looks_like(Type type, const BufferPair *pair, size_t at) {
    size_t size = (size_t)type_bits(type) / 8;
    if (at % size || at + size > pair->size)
        return false;
    uint64_t a = bits_at(pair->precise + at, size);
    uint64_t b = bits_at(pair->other + at, size);
    return could_be(type, a) && could_be(type, b) && (looks_like(type, a) || looks_like(type, b));
}

static const Type TYPES_STORED[] = {
    [STORED_INTEGER] = TYPE_U32, [STORED_F16] = TYPE_F16,   [STORED_BF16] = TYPE_BF16,
    [STORED_F32] = TYPE_F32,     [STORED_F64] = TYPE_F64,   [STORED_INT8] = TYPE_U8,
    [STORED_INT16] = TYPE_U16,   [STORED_INT64] = TYPE_U64, [STORED_PRINTED] = TYPE_F64};

static bool is_untyped(const BufferPair *pair, int tag) {
    if (tag & TAG_DECLARED)
        return pair->kinds & KINDS_PUNNED;
    Stored as_wide = pair->kinds & 1 << STORED_F32   ? STORED_INTEGER
                     : pair->kinds & 1 << STORED_F64 ? STORED_INT64
                                                     : STORED_INT16;
    return tag == STORED_BITS || (pair->kinds & KINDS_RECAST && tag == (int)as_wide);
}

// A copy, a transpose or a gather stores bits with no type. They are integers if it read nothing
// else. They have the type of the floats that it read, if those were of one, unless all of them
// pass for indices.
static Stored kind_moved(const BufferPair *pair) {
    enum { LARGEST_INDEX = 1 << 23 };
    uint32_t floats = pair->kinds & KINDS_FLOAT;
    if (pair->kinds && !(pair->kinds & ~(uint32_t)KINDS_INTEGER))
        return STORED_INTEGER;
    for (size_t at = 0; __builtin_popcount(floats) == 1 && at + 4 <= pair->size; at += 4) {
        int32_t word = (int32_t)bits_at(pair->precise + at, 4);
        if (is_untyped(pair, pair->tags[at / STORED_UNIT] & ~TAG_OLD) &&
            (word > LARGEST_INDEX || word < -LARGEST_INDEX))
            return (Stored)__builtin_ctz(floats);
    }
    return STORED_BITS;
}

// An integer among moved floats reads as a subnormal or an odd NaN, which no flag makes of another.
static bool pair_may_be(Type type, const BufferPair *pair, size_t at) {
    size_t size = (size_t)type_bits(type) / 8;
    if (at % size || at + size > pair->size)
        return false;
    uint64_t a = bits_at(pair->precise + at, size);
    uint64_t b = bits_at(pair->other + at, size);
    bool is_odd_nan = (bits_are_nan(type, a) && !could_be(type, a)) ||
                      (bits_are_nan(type, b) && !could_be(type, b));
    return size == 2 || !(is_odd_nan || bits_are_subnormal(type, b));
}

static bool can_hold(Stored kind, const BufferPair *pair, size_t at) {
    return !type_is_float(TYPES_STORED[kind]) || pair_may_be(TYPES_STORED[kind], pair, at);
}

static Type type_at(const BufferPair *pair, size_t at, int tag, Stored moved, bool *is_guess) {
    Stored kind = (Stored)(tag & ~TAG_DECLARED);
    bool untyped = is_untyped(pair, tag);
    if (untyped && moved > STORED_BITS && can_hold(moved, pair, at)) {
        // The kernel read integers too, or the host's data, which may be anything.
        *is_guess = pair->kinds & (KINDS_INTEGER | 1 << STORED_NOTHING) &&
                    !(pair->kinds & KINDS_DECLARED_FLOAT);
        return TYPES_STORED[moved];
    }
    if (tag & TAG_DECLARED ? !untyped && can_hold(kind, pair, at) : kind > STORED_BITS)
        return TYPES_STORED[kind];
    *is_guess = true;
    // The low word of a double is noise, so two words that both pass for floats are floats.
    bool is_float = pair_looks_like(TYPE_F32, pair, at);
    if (!(is_float && pair_looks_like(TYPE_F32, pair, at + 4)) &&
        pair_looks_like(TYPE_F64, pair, at))
        return TYPE_F64;
    return is_float ? TYPE_F32 : at % 4 ? TYPE_U16 : TYPE_U32;
}

static bool judges_elements(const Tolerance *limits) {
    return !isnan(limits->max_ulp) || !isnan(limits->max_abs) || !isnan(limits->max_rel);
}

static bool is_within_limits(const Tolerance *limits, Type type, double a, double gap) {
    double ulp = ldexp(1, spacing_exponent(type, a) - type_precision(type) + 1);
    double size = fmax(fabs(a), power_of_two(type_min_exponent(type)));
    return gap / ulp <= limits->max_ulp || gap <= limits->max_abs || gap / size <= limits->max_rel;
}

static void add_float(BufferTally *tally, Type type, uint64_t precise, uint64_t other) {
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
        tally->gap[type] = fmax(tally->gap[type], fabs(a - b));
        result->over_limit += judges_elements(tally->tolerance) &&
                              !is_within_limits(tally->tolerance, type, a, fabs(a - b));
    }
}

// printf() widens a float, whose ULPs are still a float's.
static void add_printed(BufferTally *tally, uint64_t precise, uint64_t other) {
    double a = double_of_bits(precise);
    double b = double_of_bits(other);
    if (a == (double)(float)a && b == (double)(float)b)
        add_float(tally, TYPE_F32, float_bits((float)a), float_bits((float)b));
    else
        add_float(tally, TYPE_F64, precise, other);
}

static double tolerance_of(const Tolerance *tolerance, Type type) {
    if (!isnan(tolerance->tolerance))
        return tolerance->tolerance;
    return type == TYPE_F16 ? 0x1p-8 : type == TYPE_BF16 ? 0x1p-5 : 1e-4;
}

static Difference concluded(const BufferTally *tally) {
    Difference result = tally->result;
    bool differs = result.over_limit || result.specials_lost ||
                   (result.integers_changed && !tally->tolerance->allows_integer_change);
    for (Type type = 0; type <= TYPE_F64; type++) {
        double scale =
            tally->largest[type] > 0 ? tally->largest[type] : power_of_two(type_min_exponent(type));
        double difference = fmin(tally->gap[type] / scale, LARGEST_DIFFERENCE);
        result.difference = fmax(result.difference, difference);
        differs |=
            !judges_elements(tally->tolerance) && difference > tolerance_of(tally->tolerance, type);
    }
    result.verdict = result.new_nan || result.new_inf ? RUN_BREAKS
                     : differs                        ? RUN_DIFFERS
                     : result.changed                 ? RUN_CLOSE
                                                      : RUN_SAME;
    return result;
}

Difference buffers_compare(const BufferPair *pair, const Tolerance *tolerance) {
    BufferTally tally = {.tolerance = tolerance};
    if (!pair->size || memcmp(pair->precise, pair->other, pair->size) == 0)
        return tally.result;
    Stored moved = pair->tags ? kind_moved(pair) : STORED_BITS;
    for (size_t at = 0, size = 0; at < pair->size; at += size) {
        uint8_t tag = pair->tags ? pair->tags[at / STORED_UNIT] : STORED_NOTHING;
        if (pair->only_new && (tag == STORED_NOTHING || tag & TAG_OLD)) {
            size = STORED_UNIT - at % STORED_UNIT;
            continue;
        }
        bool is_guess = false;
        Type type = type_at(pair, at, tag & ~TAG_OLD, moved, &is_guess);
        size = (size_t)type_bits(type) / 8;
        // Part of an element was overwritten by a narrower one, or cut off by the end of a copy.
        if (at + size > pair->size ||
            (pair->tags && (pair->tags[(at + size - 1) / STORED_UNIT] ^ tag) & ~TAG_OLD &&
             size > 2)) {
            size = at + 2 <= pair->size ? 2 : 1;
            type = TYPE_U16;
        }
        uint64_t precise = bits_at(pair->precise + at, size);
        uint64_t other = bits_at(pair->other + at, size);
        if (tag == STORED_PRINTED) {
            add_printed(&tally, precise, other);
        } else if (type_is_float(type)) {
            add_float(&tally, type, precise, other);
            tally.result.guessed += is_guess && precise != other;
        } else if (precise != other) {
            tally.result.changed++;
            tally.result.integers_changed++;
        }
    }
    return concluded(&tally);
}

Difference difference_beside_noise(Difference difference, const Difference *noise) {
    // Rounding noise makes no NaN, so one that only the variant makes is still the variant's.
    bool breaks_alone = difference.verdict == RUN_BREAKS && noise->verdict < RUN_BREAKS;
    if (noise->verdict >= RUN_DIFFERS && !breaks_alone)
        difference.verdict = RUN_NOISY;
    return difference;
}

void difference_add(Difference *total, const Difference *part) {
    total->verdict = MAX(total->verdict, part->verdict);
    total->difference = fmax(total->difference, part->difference);
    total->changed += part->changed;
    total->new_nan += part->new_nan;
    total->new_inf += part->new_inf;
    total->specials_lost += part->specials_lost;
    total->integers_changed += part->integers_changed;
    total->over_limit += part->over_limit;
    total->guessed += part->guessed;
}
