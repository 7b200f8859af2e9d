// Counts what a pass rests on, beside the tally: inputs with nothing to compare with, and inputs
// that only one of several limits lets through. Only the host's judge counts them.
#pragma once

#include "core/tally.h"

typedef struct {
    uint64_t yardstick_nan;         // inputs at which the build that is judged against is NaN
    uint64_t unjudged;              // those of them that are not exempt anyway
    uint64_t excused[METRIC_COUNT]; // inputs within this limit and no other
    bool is_incomplete;             // a GPU's own judge took some inputs
} Census;

PORTABLE bool limits_are_several(const Limits *limits) {
    return (limits->max[METRIC_ULP] >= 0) + (limits->max[METRIC_ABS] >= 0) +
               (limits->max[METRIC_REL] >= 0) >
           1;
}

void census_merge(Census *into, const Census *from);

// `wanted` holds the yardstick's value at each of the rows, and `results` is the build's column.
void census_count_nans(Census *census, const Signature *signature, const Criteria *criteria,
                       const Batch *rows, const double *wanted, const void *results);

// Takes the marks of a floating result's verdict.
void census_count_excuse(Census *census, Type type, const Limits *limits, const Target *target,
                         double got, uint32_t marks);
