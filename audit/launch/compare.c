// The difference of two buffers, and the verdict that it earns.
#include "launch/elements.h"

const char *const RUN_VERDICT_NAMES[] = {"same",    "close",  "noisy", "unknown",
                                         "differs", "breaks", NULL};

DESCRIBE(Tolerance, FIELD(tolerance, OMITTED), FIELD(max_ulp, OMITTED), FIELD(max_abs, OMITTED),
         FIELD(max_rel, OMITTED), FIELD(allows_integer_change, OMITTED))

DESCRIBE(Difference, NAMED(verdict, RunVerdict, RUN_VERDICT_NAMES, REQUIRED),
         FIELD(difference, REQUIRED), FIELD(changed, OMITTED), FIELD(new_nan, OMITTED),
         FIELD(new_inf, OMITTED), FIELD(specials_lost, OMITTED), FIELD(integers_changed, OMITTED),
         FIELD(over_limit, OMITTED), FIELD(guessed, OMITTED))

// JSON holds no infinity.
#define LARGEST_DIFFERENCE 1e300

// A copy, a transpose or a gather stores bits with no type. They are integers if it read nothing
// else. They have the type of the floats that it read, if those were of one, unless all of them
// pass for indices.
static Stored kind_moved(const BufferPair *pair) {
    enum { LARGEST_INDEX = 1 << 23 };
    uint32_t floats = pair->kinds & KINDS_FLOAT;
    if (pair->kinds && !(pair->kinds & ~(uint32_t)KINDS_INTEGER))
        return STORED_INTEGER;
    for (size_t at = 0; __builtin_popcount(floats) == 1 && at + 4 <= pair->size; at += 4) {
        int32_t word = (int32_t)bits_at(pair->precise, at, 4);
        if (is_untyped(pair, pair->tags[at / STORED_UNIT] & ~TAG_OLD) &&
            (word > LARGEST_INDEX || word < -LARGEST_INDEX))
            return (Stored)__builtin_ctz(floats);
    }
    return STORED_BITS;
}

static double tolerance_of(const Tolerance *tolerance, Type type) {
    if (!isnan(tolerance->tolerance))
        return tolerance->tolerance;
    return type == TYPE_F16 ? 0x1p-8 : type == TYPE_BF16 ? 0x1p-5 : 1e-4;
}

Difference tally_concluded(const BufferTally *tally, const Tolerance *tolerance) {
    Difference result = tally->result;
    bool differs = result.over_limit || result.specials_lost ||
                   (result.integers_changed && !tolerance->allows_integer_change);
    for (Type type = 0; type <= TYPE_F64; type++) {
        double scale =
            tally->largest[type] > 0 ? tally->largest[type] : power_of_two(type_min_exponent(type));
        double difference = fmin(tally->gap[type] / scale, LARGEST_DIFFERENCE);
        result.difference = fmax(result.difference, difference);
        differs |= !judges_elements(tolerance) && difference > tolerance_of(tolerance, type);
    }
    result.verdict = result.new_nan || result.new_inf ? RUN_BREAKS
                     : differs                        ? RUN_DIFFERS
                     : result.changed                 ? RUN_CLOSE
                                                      : RUN_SAME;
    return result;
}

// Large results are nearly always runs of one type, which need no decision for each element.
static void tally_piece(BufferTally *tally, const Tolerance *limits, const BufferPair *piece,
                        Stored moved) {
    const uint8_t *tags = piece->tags;
    bool is_uniform =
        tags && piece->size % 4 == 0 && memcmp(tags, tags + 1, tag_count(piece->size) - 1) == 0;
    if (is_uniform && tags[0] == STORED_F32) {
        for (size_t at = 0; at < piece->size; at += 4)
            add_float(tally, limits, TYPE_F32, bits_at(piece->precise, at, 4),
                      bits_at(piece->other, at, 4));
    } else if (!is_uniform || tags[0] || memcmp(piece->precise, piece->other, piece->size) != 0) {
        tally_pair(tally, limits, piece, moved);
    }
}

Difference buffers_compare(const BufferPair *pair, const Tolerance *tolerance) {
    BufferTally tally = {0};
    if (pair->judged)
        return *pair->judged;
    if (!pair->size || memcmp(pair->precise, pair->other, pair->size) == 0)
        return tally.result;
    enum { PIECE = 4096 };
    Stored moved = pair->tags ? kind_moved(pair) : STORED_BITS;
    for (size_t at = 0; at < pair->size; at += PIECE) {
        BufferPair piece = *pair;
        piece.precise += at;
        piece.other += at;
        piece.tags = pair->tags ? pair->tags + at / STORED_UNIT : NULL;
        piece.size = MIN(pair->size - at, PIECE);
        tally_piece(&tally, tolerance, &piece, moved);
    }
    return tally_concluded(&tally, tolerance);
}

const uint8_t *tags_of_printed(size_t size) {
    static uint8_t *tags;
    tags = g_realloc(tags, tag_count(size));
    for (size_t t = 0; t < tag_count(size); t++)
        tags[t] = t * STORED_UNIT % sizeof(EmuPrintedValue) < offsetof(EmuPrintedValue, integer)
                      ? STORED_PRINTED
                      : STORED_INT64;
    return tags;
}

BufferPair printed_pair(GArray *precise, GArray *other) {
    guint count = MAX(precise->len, other->len);
    size_t size = count * sizeof(EmuPrintedValue);
    return (BufferPair){(uint8_t *)g_array_set_size(precise, count)->data,
                        (uint8_t *)g_array_set_size(other, count)->data, tags_of_printed(size),
                        .size = size};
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
