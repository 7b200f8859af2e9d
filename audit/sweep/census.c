#include "sweep/census.h"

void census_merge(Census *into, const Census *from) {
    into->yardstick_nan += from->yardstick_nan;
    into->unjudged += from->unjudged;
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        into->excused[metric] += from->excused[metric];
    into->is_incomplete |= from->is_incomplete;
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
    if (marks & (MARK_BIT(MARK_OVER_LIMIT) | MARK_BIT(MARK_UNSETTLED) | MARK_BIT(MARK_EXEMPT)) ||
        !is_finite(got) || !is_finite(target->want))
        return;
    double errors[METRIC_COUNT];
    measure(type, target, got, errors);
    unsigned within = 0;
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        within |= (unsigned)(errors[metric] <= limits->max[metric]) << metric;
    // Only MPFR could tell whether a result that is all but exact is over a tiny limit.
    if (__builtin_popcount(within) == 1 && errors[METRIC_ULP] > 0x1p-12)
        census->excused[__builtin_ctz(within)]++;
}
