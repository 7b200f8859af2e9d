// The marked inputs on one side of zero, as a few intervals of the lead argument's magnitude.
#pragma once

#include "result/regions.h"

// Any more are merged, the nearest first.
enum { MOST_INTERVALS = 3 };

typedef struct {
    double low;
    double high;
    bool is_partial; // some inputs between the ends are not marked
} MagnitudeInterval;

typedef struct {
    MagnitudeInterval intervals[MOST_INTERVALS]; // from zero outwards
    int count;
    double reach; // the largest magnitude of the range on this side
    bool has_nan;
} SideIntervals;

typedef enum { NEGATIVE = -1, BOTH = 0, POSITIVE = 1 } Sign;

SideIntervals survey_side(const Survey *survey, Mark mark, Sign sign);
