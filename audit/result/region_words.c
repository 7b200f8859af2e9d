// Says where the marked inputs lie, in words such as "subnormal x" and "some |x| >= 2.6e7".
#include "core/number.h"
#include "result/regions.h"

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

static char *interval_in_words(Type type, const char *name, MagnitudeInterval interval, Sign sign,
                               double reach) {
    double normal = type_is_float(type) ? power_of_two(type_min_exponent(type)) : 1;
    double largest = type_is_float(type) ? value_of(type, type_infinity_bits(type) - 1) : reach;
    const char *side = sign == NEGATIVE ? " < 0" : sign == POSITIVE ? " > 0" : "";
    g_autofree char *term = sign == BOTH ? g_strdup_printf("|%s|", name) : g_strdup(name);
    double low = sign == NEGATIVE ? -interval.high : interval.low;
    double high = sign == NEGATIVE ? -interval.low : interval.high;
    bool to_the_end =
        interval.high >= fmin(reach, largest) && interval.high <= fmax(reach, largest);

    if (interval.low == interval.high)
        return between(type, interval.low == 0 ? name : term, low, high);
    if (interval.high < normal && interval.high > normal / 2 && interval.low < normal / 64)
        return g_strdup_printf("%ssubnormal %s%s", interval.low == 0 ? "zero or " : "", name, side);
    if (to_the_end && interval.low == 0 && sign != BOTH)
        return g_strdup_printf("%s %s 0", name, sign == NEGATIVE ? "<=" : ">=");
    if (to_the_end && interval.low <= normal)
        return g_strdup_printf("%s%s%s%s", sign == BOTH ? "any " : "", name, side,
                               interval.low == normal && normal < 1 ? " (not subnormal)" : "");
    if (interval.high >= largest)
        return g_strdup_printf("%s %s %s", term, sign == NEGATIVE ? "<=" : ">=",
                               number_rounded(sign == NEGATIVE ? high : low, 4).text);
    return between(type, term, low, high);
}

// The ends of a scattered interval are where the sweep happened to hit, so they need only be near.
static bool are_mirrored(const MagnitudeInterval *a, const MagnitudeInterval *b) {
    double tolerance = a->is_partial && b->is_partial ? 16 : 1.005;
    return fmax(a->low, b->low) <= fmin(a->low, b->low) * tolerance &&
           fmax(a->high, b->high) <= fmin(a->high, b->high) * tolerance;
}

static void add_phrase(GPtrArray *phrases, const TallyView *view, MagnitudeInterval interval,
                       Sign sign, double reach, bool says_some) {
    int lead = view->tally->lead;
    char *words =
        interval_in_words(view->axes[lead].type, view->names[lead], interval, sign, reach);
    if (says_some && interval.is_partial && interval.low != interval.high) {
        g_autofree char *whole = words;
        words = g_str_has_prefix(whole, "any ") ? g_strconcat("some ", whole + 4, NULL)
                                                : g_strconcat("among ", whole, NULL);
    }
    g_ptr_array_add(phrases, words);
}

static char *lead_in_words(const TallyView *view, Mark mark, bool says_some) {
    SideIntervals negative = intervals_of_side(view, mark, NEGATIVE);
    SideIntervals positive = intervals_of_side(view, mark, POSITIVE);
    g_autoptr(GPtrArray) phrases = g_ptr_array_new_with_free_func(g_free);
    bool told[MOST_INTERVALS] = {false};
    // -0 alone needs no words beside an interval that starts at 0.
    bool only_zero = negative.count == 1 && negative.intervals[0].high == 0;
    if (only_zero && positive.count > 0 && positive.intervals[0].low == 0)
        negative.count = 0;
    for (int n = negative.count - 1; n >= 0; n--) {
        Sign sign = NEGATIVE;
        for (int p = 0; p < positive.count; p++) {
            if (sign != BOTH && !told[p] &&
                are_mirrored(&negative.intervals[n], &positive.intervals[p])) {
                told[p] = true;
                MagnitudeInterval *interval = &negative.intervals[n];
                interval->low = fmin(interval->low, positive.intervals[p].low);
                interval->high = fmax(interval->high, positive.intervals[p].high);
                sign = BOTH;
            }
        }
        add_phrase(phrases, view, negative.intervals[n], sign,
                   sign == BOTH ? fmax(negative.reach, positive.reach) : negative.reach, says_some);
    }
    for (int p = 0; p < positive.count; p++)
        if (!told[p])
            add_phrase(phrases, view, positive.intervals[p], POSITIVE, positive.reach, says_some);
    if (negative.has_nan || positive.has_nan)
        g_ptr_array_add(phrases, g_strdup_printf("NaN %s", view->names[view->tally->lead]));
    g_ptr_array_add(phrases, NULL);
    return g_strjoinv(", ", (char **)phrases->pdata);
}

// Says nothing of an argument that is tied, or at the one value that it was given.
static char *other_in_words(const TallyView *view, int argument, const Cell *hull) {
    const Axis *axis = &view->axes[argument];
    const char *name = view->names[argument];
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
    if (low != high && bits_are_subnormal(axis->type, low) && bits_are_subnormal(axis->type, high))
        return g_strdup_printf("some subnormal %s", name);
    if (low != high && (spans_range || isnan(from) || isnan(to) || fmin(-from, to) > 1e30))
        return g_strdup_printf("some %s", name);
    g_autofree char *span = between(axis->type, name, from, to);
    return g_strconcat(from == to ? "" : "some ", span, NULL);
}

char *regions_in_words(const TallyView *view, Mark mark) {
    const Tally *tally = view->tally;
    Cell hull = {0};
    for (int b = 0; b < tally_binade_count(tally); b++)
        cell_merge(&hull, &tally->binades[b].cells[mark]);
    g_autoptr(GString) others = g_string_new(NULL);
    for (int a = 0; a < tally->signature.arity; a++) {
        g_autofree char *words = a == tally->lead ? NULL : other_in_words(view, a, &hull);
        if (words)
            g_string_append_printf(others, "%s%s", others->len ? " and " : "; for ", words);
    }
    g_autofree char *lead = lead_in_words(view, mark, !strstr(others->str, "some "));
    return g_strconcat(lead, others->str, NULL);
}
