#include "result/regions.h"

int survey_free_count(const Survey *survey) {
    int count = 0;
    for (int a = 0; a < survey->tally->signature.arity; a++)
        count += axis_is_free(&survey->axes[a]);
    return count;
}

int lead_at(const json_t *result) {
    JSON_FOR_EACH (argument, result, "arguments")
        if (argument_index < MAX_ARGUMENTS && text_is(argument, "name", text_at(result, "lead")))
            return (int)argument_index;
    return 0;
}

static bool is_nan_at(const json_t *values, int index) {
    return g_strcmp0(json_string_value(json_array_get(values, (size_t)index)), "nan") == 0;
}

bool region_is_nan_alone(const json_t *result, const json_t *marked, const json_t *region) {
    const json_t *ends = member_at(region, text_at(result, "lead"));
    return is_nan_at(ends, 0) && is_nan_at(ends, 1) &&
           (json_array_size(member_at(marked, "regions")) > 1 ||
            is_nan_at(member_at(marked, "at"), lead_at(result)));
}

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
