// Finds the widest range of each argument in which a broken limit still holds, so that a failure
// can tell the user which inputs are safe.
#include "gate/gate.h"

// A sliver may pass by chance, between failures: a range narrower than this share of its own
// magnitude, or one that a sample meets fewer times than this.
#define SLIVER 0x1p-4
#define FEWEST_MET 64

typedef struct {
    const Axis *axis;
    const Tally *tally; // NULL unless it counts inputs by this argument's binades
    uint64_t next;      // the first position after the failures met so far
    bool is_over;       // a failure is at the last position
    bool found;
    bool is_sliver;
    double width;
    uint64_t low; // bit patterns
    uint64_t high;
} RangeSearch;

static double finite_value(Type type, uint64_t bits) {
    double largest = type_is_float(type) ? value_of(type, type_infinity_bits(type) - 1) : DBL_MAX;
    return CLAMP(value_of(type, bits), -largest, largest);
}

// The NaNs lie beyond both infinities, and no range can end in one.
static uint64_t without_nan(Type type, uint64_t bits) {
    return bits_are_nan(type, bits) ? (bits & type_sign_bit(type)) | type_infinity_bits(type)
                                    : bits;
}

// Estimated from the inputs of each binade, and its share of the range.
static bool is_seldom_met(const RangeSearch *search, uint64_t low, uint64_t high) {
    Type type = search->axis->type;
    if (!search->tally || !type_is_float(type))
        return false;
    uint64_t size = type_min_normal_bits(type);
    double met = 0;
    for (int b = binade_of(type, low); b <= binade_of(type, high); b++) {
        uint64_t first = MAX((uint64_t)b * size, ordinal_of(type, low));
        uint64_t last = MIN((uint64_t)b * size + (size - 1), ordinal_of(type, high));
        met += (double)search->tally->binades[b].inputs * (double)(last - first + 1) / (double)size;
    }
    return met < FEWEST_MET;
}

static void consider_range(RangeSearch *search, uint64_t last) {
    Type type = search->axis->type;
    uint64_t low = axis_bits(search->axis, search->next);
    uint64_t high = axis_bits(search->axis, last);
    if (bits_are_nan(type, low) && bits_are_nan(type, high) &&
        !((low ^ high) & type_sign_bit(type)))
        return;
    low = without_nan(type, low);
    high = without_nan(type, high);
    if (type_is_float(type) && low == type_sign_bit(type) && high != low)
        low = 0; // a range that holds one zero holds both
    double from = finite_value(type, low);
    double to = finite_value(type, high);
    double width = to - from;
    bool is_sliver =
        width <= SLIVER * fmax(fabs(from), fabs(to)) || is_seldom_met(search, low, high);
    // Among slivers the magnitude must not decide, or the last two floats would always win.
    width = is_sliver ? (double)(last - search->next) : width;
    if (search->found && (is_sliver != search->is_sliver ? is_sliver : width < search->width))
        return;
    search->found = true;
    search->is_sliver = is_sliver;
    search->width = width;
    search->low = low;
    search->high = high;
}

static void skip_failures(RangeSearch *search, const Cell *hull, int argument) {
    const Axis *axis = search->axis;
    if (hull->count == 0)
        return;
    // The NaNs of a file of inputs lie outside its axes.
    uint64_t start = ordinal_of(axis->type, axis_bits(axis, 0));
    uint64_t end = ordinal_of(axis->type, axis_bits(axis, axis->last_position));
    uint64_t low = MAX(~hull->inverted_low[argument], start);
    uint64_t high = MIN(hull->high[argument], end);
    if (low > high)
        return;
    uint64_t first = axis_position(axis, bits_at_ordinal(axis->type, low));
    uint64_t last = axis_position(axis, bits_at_ordinal(axis->type, high));
    if (first > search->next)
        consider_range(search, first - 1);
    search->is_over = last >= axis->last_position;
    search->next = last + 1;
}

// Between a sample's first failure and the input before it nothing is known. Its inputs are at most
// two strata apart, so that much more of the binade counts as failing.
static void widen_over_gaps(Cell *hull, const Axis *axis, int argument, int binade,
                            uint64_t inputs) {
    if (!type_is_float(axis->type) || axis->kind != AXIS_SPAN || inputs == 0)
        return;
    uint64_t size = type_min_normal_bits(axis->type);
    uint64_t first = MAX((uint64_t)binade * size, axis->first);
    uint64_t last = MIN((uint64_t)binade * size + (size - 1), axis->first + axis->last_position);
    uint64_t gap = 2 * ((last - first) / inputs);
    hull->inverted_low[argument] += MIN(gap, ~hull->inverted_low[argument] - first);
    hull->high[argument] += MIN(gap, last - hull->high[argument]);
}

// The lead has a hull in each binade, and every other argument one in all.
static RangeSearch search_argument(const TallyView *view, int argument, bool has_gaps) {
    const Tally *tally = view->tally;
    RangeSearch search = {.axis = &view->axes[argument],
                          .tally = argument == tally->lead ? tally : NULL};
    Cell hull = {0};
    for (int b = 0; b < tally_binade_count(tally); b++) {
        cell_merge(&hull, &tally->binades[b].cells[MARK_OVER_LIMIT]);
        cell_merge(&hull, &tally->binades[b].cells[MARK_UNSETTLED]);
        if (argument == tally->lead || b == tally_binade_count(tally) - 1) {
            if (has_gaps && hull.count > 0)
                widen_over_gaps(&hull, search.axis, argument, b, tally->binades[b].inputs);
            skip_failures(&search, &hull, argument);
            hull = (Cell){0};
        }
    }
    if (!search.is_over)
        consider_range(&search, search.axis->last_position);
    return search;
}

ArgumentRange **passing_ranges(const TallyView *view, bool is_sample) {
    const Tally *tally = view->tally;
    ArgumentRange **holds = EMPTY_LIST;
    int free_count = view_free_count(view);
    bool some_pass = tally_count(tally, MARK_OVER_LIMIT) + tally_count(tally, MARK_UNSETTLED) <
                     tally_inputs(tally);
    for (int a = 0; some_pass && a < tally->signature.arity; a++) {
        if (!axis_is_free(&view->axes[a]))
            continue;
        RangeSearch search = search_argument(view, a, is_sample && free_count == 1);
        Type type = view->axes[a].type;
        if (search.found && (free_count == 1 || !search.is_sliver))
            APPEND(holds, argument_range_new(view->names[a], type, search.low, search.high));
    }
    return holds;
}
