#include "result/regions.h"

int view_free_count(const TallyView *view) {
    int count = 0;
    for (int a = 0; a < view->tally->signature.arity; a++)
        count += axis_is_free(&view->axes[a]);
    return count;
}

static bool touch(const Axis *axis, uint64_t high, uint64_t next_low) {
    uint64_t below = bits_at_ordinal(axis->type, high);
    uint64_t above = bits_at_ordinal(axis->type, next_low);
    return high + 1 == next_low || (axis_holds(axis, below) && axis_holds(axis, above) &&
                                    axis_position(axis, below) + 1 == axis_position(axis, above));
}

static InputRegion *region_of_hull(const TallyView *view, const Cell *hull) {
    const Signature *signature = &view->tally->signature;
    InputRegion *region = RECORD(InputRegion, NULL);
    for (int a = 0; a < signature->arity; a++) {
        Type type = signature->arguments[a];
        APPEND(region->ranges, argument_range_new(view->names[a], type,
                                                  bits_at_ordinal(type, ~hull->inverted_low[a]),
                                                  bits_at_ordinal(type, hull->high[a])));
    }
    return region;
}

InputRegion **regions_of_mark(const TallyView *view, Mark mark) {
    const Tally *tally = view->tally;
    int lead = tally->lead;
    InputRegion **regions = NULL;
    Cell joined = {0};
    for (int b = 0; b < tally_binade_count(tally); b++) {
        const Cell *cell = &tally->binades[b].cells[mark];
        if (cell->count == 0)
            continue;
        if (joined.count &&
            !touch(&view->axes[lead], joined.high[lead], ~cell->inverted_low[lead])) {
            APPEND(regions, region_of_hull(view, &joined));
            joined = (Cell){0};
        }
        cell_merge(&joined, cell);
    }
    if (joined.count)
        APPEND(regions, region_of_hull(view, &joined));
    return regions;
}
