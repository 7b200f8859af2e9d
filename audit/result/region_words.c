#include "result/regions.h"

#include "core/number.h"

// More stretches than this on one side of zero are told as one.
enum { MOST_STRETCHES = 3 };

// Marked inputs in neighbouring binades on one side of zero, by magnitude.
typedef struct {
    double low;
    double high;
    bool is_partial; // some inputs between the ends are not marked
} Stretch;

typedef struct {
    Stretch stretches[MOST_STRETCHES];
    int count;
    double reach; // the largest magnitude of the range on this side
    bool has_nan;
} Side;

typedef enum { NEGATIVE = -1, BOTH = 0, POSITIVE = 1 } Sign;

static double value_at(Type type, uint64_t ordinal) {
    return value_of(type, bits_at_ordinal(type, ordinal));
}

static bool is_partial(const Survey *survey, const Binade *binade, Mark mark) {
    const Axis *axis = &survey->axes[survey->tally->lead];
    const Cell *cell = &binade->cells[mark];
    uint64_t low = bits_at_ordinal(axis->type, ~cell->inverted_low[survey->tally->lead]);
    uint64_t high = bits_at_ordinal(axis->type, cell->high[survey->tally->lead]);
    return cell->count < binade->inputs &&
           cell->count != axis_position(axis, high) - axis_position(axis, low) + 1;
}

static void add_stretch(Side *side, Stretch next, bool adjoins) {
    if (!adjoins && side->count == MOST_STRETCHES) {
        side->count = 1;
        next.is_partial = adjoins = true;
    }
    if (!adjoins || side->count == 0) {
        side->stretches[side->count++] = next;
        return;
    }
    side->stretches[side->count - 1].high = next.high;
    side->stretches[side->count - 1].is_partial |= next.is_partial;
}

static Side survey_side(const Survey *survey, Mark mark, Sign sign) {
    const Tally *tally = survey->tally;
    const Axis *axis = &survey->axes[tally->lead];
    double end = value_of(axis->type, axis_bits(axis, sign == POSITIVE ? axis->last_position : 0));
    Side side = {.reach = isnan(end) ? INFINITY : end * sign};
    int half = tally_binade_count(tally) / 2;
    bool adjoins = false;
    for (int step = 0; step < half; step++) {
        const Binade *binade = &tally->binades[sign == POSITIVE ? half + step : half - 1 - step];
        const Cell *cell = &binade->cells[mark];
        if (cell->count == 0) {
            adjoins = adjoins && binade->inputs == 0 && axis->kind == AXIS_INTEGERS;
            continue;
        }
        double a = fabs(value_at(axis->type, ~cell->inverted_low[tally->lead]));
        double b = fabs(value_at(axis->type, cell->high[tally->lead]));
        bool has_nan = isnan(a) || isnan(b);
        side.has_nan |= has_nan;
        if (!isnan(a) || !isnan(b))
            add_stretch(&side, (Stretch){fmin(a, b), fmax(a, b), is_partial(survey, binade, mark)},
                        adjoins);
        adjoins = true;
    }
    return side;
}

// Four digits, unless that would make two different ends look alike.
static NumberText end_text(Type type, double value, double other_end) {
    NumberText text = number_rounded(value, 4);
    bool alike = g_str_equal(text.text, number_rounded(other_end, 4).text);
    return alike && type_is_float(type) ? number_decimal(type, bits_of(type, value))
           : alike                      ? number_rounded(value, 17)
                                        : text;
}

static char *between(Type type, const char *name, double low, double high) {
    if (low == high)
        return g_strdup_printf("%s = %s", name, end_text(type, low, high).text);
    return g_strdup_printf("%s <= %s <= %s", end_text(type, low, high).text, name,
                           end_text(type, high, low).text);
}

static char *stretch_in_words(Type type, const char *name, Stretch stretch, Sign sign,
                              double reach) {
    double normal = type_is_float(type) ? power_of_two(type_min_exponent(type)) : 1;
    double largest = type_is_float(type) ? value_of(type, type_infinity_bits(type) - 1) : reach;
    const char *side = sign == NEGATIVE ? " < 0" : sign == POSITIVE ? " > 0" : "";
    g_autofree char *term = sign == BOTH ? g_strdup_printf("|%s|", name) : g_strdup(name);
    double low = sign == NEGATIVE ? -stretch.high : stretch.low;
    double high = sign == NEGATIVE ? -stretch.low : stretch.high;
    bool to_the_end = stretch.high >= fmin(reach, largest) && stretch.high <= fmax(reach, largest);

    if (stretch.low == stretch.high)
        return between(type, stretch.low == 0 ? name : term, low, high);
    if (stretch.high < normal && stretch.high > normal / 2 && stretch.low < normal / 64)
        return g_strdup_printf("%ssubnormal %s%s", stretch.low == 0 ? "zero or " : "", name, side);
    if (to_the_end && stretch.low <= normal)
        return g_strdup_printf("%s%s%s%s", sign == BOTH ? "any " : "", name, side,
                               stretch.low == normal && normal < 1 ? " (not subnormal)"
                               : stretch.low == 0 && sign != BOTH  ? " or zero"
                                                                   : "");
    if (stretch.high >= largest)
        return g_strdup_printf("%s %s %s", term, sign == NEGATIVE ? "<=" : ">=",
                               number_rounded(sign == NEGATIVE ? high : low, 4).text);
    return between(type, term, low, high);
}

static bool are_mirrored(const Stretch *a, const Stretch *b) {
    return fabs(a->low - b->low) <= a->low * 1e-4 &&
           (a->high == b->high || fabs(a->high - b->high) <= fmin(a->high, b->high) * 1e-4);
}

static void add_phrase(GPtrArray *phrases, const Survey *survey, Stretch stretch, Sign sign,
                       double reach, bool says_some) {
    int lead = survey->tally->lead;
    char *words =
        stretch_in_words(survey->axes[lead].type, survey->names[lead], stretch, sign, reach);
    if (says_some && stretch.is_partial && stretch.low != stretch.high) {
        g_autofree char *whole = words;
        words = g_str_has_prefix(whole, "any ") ? g_strconcat("some ", whole + 4, NULL)
                                                : g_strconcat("among ", whole, NULL);
    }
    g_ptr_array_add(phrases, words);
}

static char *lead_in_words(const Survey *survey, Mark mark, bool says_some) {
    Side negative = survey_side(survey, mark, NEGATIVE);
    Side positive = survey_side(survey, mark, POSITIVE);
    g_autoptr(GPtrArray) phrases = g_ptr_array_new_with_free_func(g_free);
    bool told[MOST_STRETCHES] = {false};
    for (int n = negative.count - 1; n >= 0; n--) {
        Sign sign = NEGATIVE;
        for (int p = 0; p < positive.count; p++) {
            if (!told[p] && are_mirrored(&negative.stretches[n], &positive.stretches[p])) {
                told[p] = true;
                sign = BOTH;
            }
        }
        add_phrase(phrases, survey, negative.stretches[n], sign,
                   sign == BOTH ? fmax(negative.reach, positive.reach) : negative.reach, says_some);
    }
    for (int p = 0; p < positive.count; p++)
        if (!told[p])
            add_phrase(phrases, survey, positive.stretches[p], POSITIVE, positive.reach, says_some);
    if (negative.has_nan || positive.has_nan)
        g_ptr_array_add(phrases, g_strdup_printf("NaN %s", survey->names[survey->tally->lead]));
    g_ptr_array_add(phrases, NULL);
    return g_strjoinv(", ", (char **)phrases->pdata);
}

// Says nothing of an argument that is tied, or at the one value that it was given.
static char *other_in_words(const Survey *survey, int argument, const Cell *hull) {
    const Axis *axis = &survey->axes[argument];
    const char *name = survey->names[argument];
    uint64_t low = bits_at_ordinal(axis->type, ~hull->inverted_low[argument]);
    uint64_t high = bits_at_ordinal(axis->type, hull->high[argument]);
    double from = value_of(axis->type, low);
    double to = value_of(axis->type, high);
    bool inside = axis_holds(axis, low) && axis_holds(axis, high);
    if (axis->kind == AXIS_TIED || (!axis_is_free(axis) && inside))
        return NULL;
    if (low == high && isnan(from))
        return g_strdup_printf("NaN %s", name);
    bool spans_range = low == axis_bits(axis, 0) && high == axis_bits(axis, axis->last_position);
    if (low != high && (spans_range || isnan(from) || isnan(to) || fmin(-from, to) > 1e30))
        return g_strdup_printf("some %s", name);
    g_autofree char *span = between(axis->type, name, from, to);
    return g_strconcat(from == to ? "" : "some ", span, NULL);
}

char *regions_in_words(const Survey *survey, Mark mark) {
    const Tally *tally = survey->tally;
    Cell hull = {0};
    for (int b = 0; b < tally_binade_count(tally); b++)
        cell_merge(&hull, &tally->binades[b].cells[mark]);
    g_autoptr(GString) others = g_string_new(NULL);
    for (int a = 0; a < tally->signature.arity; a++) {
        g_autofree char *words = a == tally->lead ? NULL : other_in_words(survey, a, &hull);
        if (words)
            g_string_append_printf(others, "%s%s", others->len ? " and " : "; for ", words);
    }
    g_autofree char *lead = lead_in_words(survey, mark, !strstr(others->str, "some "));
    return g_strconcat(lead, others->str, NULL);
}
