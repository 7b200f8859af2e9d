#include "core/census.h"

void census_add_counts(Census *census, const uint64_t counts[CENSUS_COUNTS]) {
    census->yardstick_nan += counts[CENSUS_YARDSTICK_NAN];
    census->unjudged += counts[CENSUS_UNJUDGED];
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        census->excused[metric] += counts[metric];
}

void census_merge(Census *into, const Census *from) {
    into->yardstick_nan += from->yardstick_nan;
    into->unjudged += from->unjudged;
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        into->excused[metric] += from->excused[metric];
}

static bool is_exempt(const Signature *signature, const Criteria *criteria, const Batch *rows,
                      const void *results, size_t row) {
    if (criteria->limits.allowed_kinds & MARK_BIT(MARK_MISSED_NAN) &&
        !isnan(column_value(signature->result, results, row)))
        return true;
    if (!criteria->limits.allows_subnormal_input)
        return false;
    Input input = batch_get(signature, rows, row);
    return circumstances_of(signature, criteria, &input).subnormal;
}

VECTORIZED void census_count_nans(Census *census, const Signature *signature,
                                  const Criteria *criteria, const Batch *rows, const double *wanted,
                                  const void *results) {
    uint64_t nans = 0;
    for (size_t row = 0; row < rows->count; row++)
        nans += wanted[row] != wanted[row];
    census->yardstick_nan += nans;
    census->unjudged += nans;
    bool may_exempt = criteria->limits.allowed_kinds || criteria->limits.allows_subnormal_input;
    for (size_t row = 0; nans && may_exempt && row < rows->count; row++)
        census->unjudged -=
            isnan(wanted[row]) && is_exempt(signature, criteria, rows, results, row);
}

void census_count_excuse(Census *census, Type type, const Limits *limits, const Target *target,
                         double got, uint32_t marks) {
    unsigned excuse = sole_excuse(type, limits, target, got, marks);
    if (excuse)
        census->excused[__builtin_ctz(excuse)]++;
}
