// The marked inputs on one side of zero, as a few stretches of the lead argument's magnitude.
#pragma once

#include "result/regions.h"

// Any more are merged, the nearest first.
enum { MOST_STRETCHES = 3 };

typedef struct {
    double low;
    double high;
    bool is_partial; // some inputs between the ends are not marked
} Stretch;

typedef struct {
    Stretch stretches[MOST_STRETCHES]; // from zero outwards
    int count;
    double reach; // the largest magnitude of the range on this side
    bool has_nan;
} Side;

typedef enum { NEGATIVE = -1, BOTH = 0, POSITIVE = 1 } Sign;

Side survey_side(const Survey *survey, Mark mark, Sign sign);
