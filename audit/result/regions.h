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

// The hulls in each binade of the lead argument, joined where they touch.
json_t *regions_value(const Survey *survey, Mark mark);

// "x < 0", "subnormal x", "some |x| >= 2.6e7". Ends are rounded to four digits.
char *regions_in_words(const Survey *survey, Mark mark);
