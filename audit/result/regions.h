// Where the inputs that bear a mark lie: exactly, for programs, and in words, for people.
#pragma once

#include "core/tally.h"
#include "result/document.h"

// A tally, with what is needed to speak of it.
typedef struct {
    const Tally *tally;
    const Axis *axes;
    const char *const *names;
} Survey;

int survey_free_count(const Survey *survey);

// The hulls in each binade of the lead argument, joined where they touch.
json_t *regions_value(const Survey *survey, Mark mark);

// A region from "nan" to "nan" in the lead argument is NaNs alone, or else everything, since NaNs
// lie beyond both infinities. `marked` is the finding or the breach of `result` that has the
// region.
bool region_is_nan_alone(const json_t *result, const json_t *marked, const json_t *region);

// The place of a result's "lead" among its arguments.
int lead_at(const json_t *result);

// "x < 0", "subnormal x", "some |x| >= 2.6e7". Ends are rounded to four digits.
char *regions_in_words(const Survey *survey, Mark mark);
