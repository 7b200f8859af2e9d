// Groups the marked inputs of a tally into the few intervals that region_words.c describes.
#include "result/regions.h"

// A solid interval of this many binades is worth telling apart from the scattered inputs beside it.
enum { SOLID_BINADES = 4 };

typedef struct {
    MagnitudeInterval interval;
    int first; // binades, counted from zero outwards
    int last;
} Group;

static double magnitude_at(Type type, uint64_t ordinal) {
    return fabs(value_of(type, bits_at_ordinal(type, ordinal)));
}

// The binade of subnormals holds a zero too, which seldom shares their fate.
static bool is_partial(const TallyView *view, const Binade *binade, Mark mark, bool holds_zero) {
    const Axis *axis = &view->axes[view->tally->lead];
    const Cell *cell = &binade->cells[mark];
    uint64_t low = bits_at_ordinal(axis->type, ~cell->inverted_low[view->tally->lead]);
    uint64_t high = bits_at_ordinal(axis->type, cell->high[view->tally->lead]);
    uint64_t hull = axis_position(axis, high) - axis_position(axis, low) + 1;
    if (cell->count + holds_zero >= binade->inputs || cell->count == hull)
        return false;
    // A sample has its share of the binade in the hull, give or take the binade's ends.
    uint64_t size = type_is_float(axis->type) ? type_min_normal_bits(axis->type) : 0;
    double expected = (double)binade->inputs * (double)hull / (double)size;
    return binade->inputs >= size || cell->count < 64 ||
           fabs((double)cell->count / expected - 1) > 0.02;
}

static bool is_solid(const Group *group) {
    return !group->interval.is_partial && group->last - group->first + 1 >= SOLID_BINADES;
}

// How much it would mislead to tell two neighbours as one; 0 if not at all.
static int distance(const Group *inner, const Group *outer) {
    int gap = outer->first - inner->last - 1;
    bool scattered = inner->interval.is_partial || outer->interval.is_partial;
    if (is_solid(inner) || is_solid(outer))
        return gap == 0 && !scattered ? 0 : gap + 2 * SOLID_BINADES;
    return scattered ? MAX(gap - SOLID_BINADES, 0) : gap;
}

static void merge_nearest(GArray *groups) {
    while (groups->len > 1) {
        Group *all = (Group *)groups->data;
        guint nearest = 0;
        for (guint g = 1; g + 1 < groups->len; g++)
            if (distance(&all[g], &all[g + 1]) < distance(&all[nearest], &all[nearest + 1]))
                nearest = g;
        Group *inner = &all[nearest];
        const Group *outer = inner + 1;
        if (groups->len <= MOST_INTERVALS && distance(inner, outer) > 0)
            return;
        inner->interval.is_partial |= outer->interval.is_partial || outer->first > inner->last + 1;
        inner->interval.high = outer->interval.high;
        inner->last = outer->last;
        g_array_remove_index(groups, nearest + 1);
    }
}

static void add_binade(GArray *groups, Group next) {
    Group *last = groups->len ? &g_array_index(groups, Group, groups->len - 1) : NULL;
    if (last && last->last + 1 == next.first &&
        last->interval.is_partial == next.interval.is_partial) {
        last->interval.high = next.interval.high;
        last->last = next.last;
    } else {
        g_array_append_val(groups, next);
    }
}

SideIntervals intervals_of_side(const TallyView *view, Mark mark, Sign sign) {
    const Tally *tally = view->tally;
    const Axis *axis = &view->axes[tally->lead];
    double end = value_of(axis->type, axis_bits(axis, sign == POSITIVE ? axis->last_position : 0));
    SideIntervals side = {.reach = isnan(end) ? INFINITY : sign == POSITIVE ? end : -end};
    g_autoptr(GArray) groups = g_array_new(FALSE, FALSE, sizeof(Group));
    int half = tally_binade_count(tally) / 2;
    for (int step = 0; step < half; step++) {
        const Binade *binade = &tally->binades[sign == POSITIVE ? half + step : half - 1 - step];
        const Cell *cell = &binade->cells[mark];
        double a =
            magnitude_at(axis->type, ~cell->inverted_low[tally->lead] & type_mask(axis->type));
        double b = magnitude_at(axis->type, cell->high[tally->lead]);
        side.has_nan |= cell->count > 0 && (isnan(a) || isnan(b));
        if (cell->count == 0 || (isnan(a) && isnan(b)))
            continue;
        bool is_infinity = step == half - 1;
        // With a second free argument nearly every binade is partial, which is said of that one.
        bool partial = view_free_count(view) > 1 ||
                       (!is_infinity && is_partial(view, binade, mark, step == 0));
        add_binade(groups, (Group){{fmin(a, b), fmax(a, b), partial}, step, step});
    }
    merge_nearest(groups);
    for (guint g = 0; g < groups->len; g++)
        side.intervals[side.count++] = g_array_index(groups, Group, g).interval;
    return side;
}
