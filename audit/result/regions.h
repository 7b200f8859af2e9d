// Where the inputs that bear a mark lie: exactly, for programs, and in words, for people.
#pragma once

#include "core/tally.h"
#include "result/audit.h"

// A tally, with the ranges and the names of its arguments.
typedef struct {
    const Tally *tally;
    const Axis *axes;
    const char *const *names;
} TallyView;

// How many of the arguments vary.
int view_free_count(const TallyView *view);

// The hulls in each binade of the lead argument, joined where they touch.
InputRegion **regions_of_mark(const TallyView *view, Mark mark);

// "x < 0", "subnormal x", "some |x| >= 2.6e7". Ends are rounded to four digits.
char *regions_in_words(const TallyView *view, Mark mark);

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

// The marked inputs on one side of zero, as a few intervals of the lead argument's magnitude.
SideIntervals intervals_of_side(const TallyView *view, Mark mark, Sign sign);
