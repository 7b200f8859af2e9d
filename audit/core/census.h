// Counts what a pass rests on, beside the tally: inputs with nothing to compare with, and inputs
// that only one of several limits lets through. Compiled for host and device.
#pragma once

#include "core/tally.h"

typedef struct {
    uint64_t yardstick_nan;         // inputs at which the build that is judged against is NaN
    uint64_t unjudged;              // those of them that are not exempt anyway
    uint64_t excused[METRIC_COUNT]; // inputs within this limit and no other
} Census;

PORTABLE bool limits_are_several(const Limits *limits) {
    return (limits->max[METRIC_ULP] >= 0) + (limits->max[METRIC_ABS] >= 0) +
               (limits->max[METRIC_REL] >= 0) >
           1;
}

// A GPU keeps a census as an array: the excused by metric, and then these.
enum { CENSUS_YARDSTICK_NAN = METRIC_COUNT, CENSUS_UNJUDGED, CENSUS_COUNTS };

// A bit for each numeric limit that a finite result is within, against a finite `want`.
PORTABLE unsigned limits_met(const Limits *limits, const double errors[METRIC_COUNT]) {
    unsigned met = 0;
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        met |= (unsigned)(errors[metric] <= limits->max[metric]) << metric;
    return met;
}

// Only MPFR could tell whether a result that is all but exact is over a tiny limit.
#define LEAST_EXCUSED_ULPS 0x1p-12F

// The bit of the one limit that lets a floating result through, or 0. Takes its verdict's marks.
PORTABLE unsigned sole_excuse(Type type, const Limits *limits, const Target *target, double got,
                              uint32_t marks) {
    if (marks & (MARK_BIT(MARK_OVER_LIMIT) | MARK_BIT(MARK_UNSETTLED) | MARK_BIT(MARK_EXEMPT)) ||
        !is_finite(got) || !is_finite(target->want))
        return 0;
    double errors[METRIC_COUNT];
    measure(type, target, got, errors);
    unsigned met = limits_met(limits, errors);
    return (met & (met - 1)) == 0 && errors[METRIC_ULP] > LEAST_EXCUSED_ULPS ? met : 0;
}

// The bits of the counts that an input adds to where the build judged against is NaN.
PORTABLE unsigned census_of_nan(uint32_t marks) {
    return 1U << CENSUS_YARDSTICK_NAN | (marks & MARK_BIT(MARK_EXEMPT) ? 0 : 1U << CENSUS_UNJUDGED);
}

// The same for any floating result.
PORTABLE unsigned census_of_result(Type type, const Limits *limits, const Target *target,
                                   double got, uint32_t marks, bool has_yardstick) {
    if (has_yardstick && target->want != target->want)
        return census_of_nan(marks);
    return limits_are_several(limits) ? sole_excuse(type, limits, target, got, marks) : 0;
}

#ifndef __CUDACC__
void census_add_counts(Census *census, const uint64_t counts[CENSUS_COUNTS]);
void census_merge(Census *into, const Census *from);

// `wanted` holds the yardstick's value at each of the rows, and `results` is the build's column.
void census_count_nans(Census *census, const Signature *signature, const Criteria *criteria,
                       const Batch *rows, const double *wanted, const void *results);

// Takes the marks of a floating result's verdict.
void census_count_excuse(Census *census, Type type, const Limits *limits, const Target *target,
                         double got, uint32_t marks);
#endif
