#include "result/regions.h"

static json_t *region_value(const Survey *survey, const Cell *hull) {
    const Signature *signature = &survey->tally->signature;
    json_t *region = json_object();
    for (int a = 0; a < signature->arity; a++) {
        Type type = signature->arguments[a];
        put(region, survey->names[a],
            json_pack("[o, o]", number_value(type, bits_at_ordinal(type, ~hull->inverted_low[a])),
                      number_value(type, bits_at_ordinal(type, hull->high[a]))));
    }
    return region;
}

static bool touch(const Axis *axis, uint64_t high, uint64_t next_low) {
    uint64_t below = bits_at_ordinal(axis->type, high);
    uint64_t above = bits_at_ordinal(axis->type, next_low);
    return high + 1 == next_low || (axis_holds(axis, below) && axis_holds(axis, above) &&
                                    axis_position(axis, below) + 1 == axis_position(axis, above));
}

json_t *regions_value(const Survey *survey, Mark mark) {
    const Tally *tally = survey->tally;
    int lead = tally->lead;
    json_t *regions = json_array();
    Cell joined = {0};
    for (int b = 0; b < tally_binade_count(tally); b++) {
        const Cell *cell = &tally->binades[b].cells[mark];
        if (cell->count == 0)
            continue;
        if (joined.count &&
            !touch(&survey->axes[lead], joined.high[lead], ~cell->inverted_low[lead])) {
            json_array_append_new(regions, region_value(survey, &joined));
            joined = (Cell){0};
        }
        cell_merge(&joined, cell);
    }
    if (joined.count)
        json_array_append_new(regions, region_value(survey, &joined));
    return regions;
}
