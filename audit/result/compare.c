// What an audit's results say of each other: whose doing a finding is, and what a build gains.
#include "core/fields.h"
#include "result/summary.h"

static bool are_same_inputs(const Finding *a, const Finding *b) {
    bool same = a->count == b->count && list_length(a->regions) == list_length(b->regions);
    FOR_EACH (region, a->regions)
        FOR_EACH (range, region->ranges) {
            const char **ends = same ? region_ends(b->regions[region_index], range->name) : NULL;
            same = ends && g_strv_equal(ends, range->ends);
        }
    return same;
}

bool finding_may_be_right(const Result *result, Mark kind) {
    return reference_is_build(result->reference) &&
           (kind == MARK_WRONG_SIGN || kind == MARK_MISSED_NAN || kind == MARK_MISSED_INF ||
            kind == MARK_SPURIOUS_ZERO);
}

static void name_causes(const Result *result, Finding **findings, Finding **precise) {
    FOR_EACH (finding, findings) {
        const Finding *twin = finding_of_kind(precise, finding->kind);
        finding->cause = twin && are_same_inputs(finding, twin)        ? BLAME_PRECISE
                         : finding_may_be_right(result, finding->kind) ? BLAME_DIFFERS
                         : twin                                        ? BLAME_BOTH
                                                                       : BLAME_FLAG;
    }
}

// An estimate has no spread, and so no noise.
static Speedup speedup_over(Rate rate, Rate base) {
    return (Speedup){figure_as_saved(rate.per_second / base.per_second),
                     !isnan(rate.spread) && rates_are_within_noise(rate, base)};
}

// No figure of error covers the inputs with these findings, which come first among the kinds.
static uint64_t nonfinite_count(const Result *result) {
    uint64_t count = 0;
    FOR_EACH (finding, result->findings)
        count += finding->kind <= MARK_MISSED_INF ? finding->count : 0;
    return count;
}

// Errors that a table would print alike are a tie.
#define SAME_ERROR 0.999

// An error counts only between results that leave equally many inputs out of it.
static bool is_more_accurate(const Result *a, const Result *b, Metric metric) {
    uint64_t (*left_out)(const Result *) =
        metric == METRIC_ABS ? nonfinite_count : result_wrong_count;
    return left_out(a) != left_out(b)
               ? left_out(a) < left_out(b)
               : result_error(a, metric) < SAME_ERROR * result_error(b, metric);
}

static bool is_faster(const Throughput *a, const Throughput *b) {
    return a->compute.per_second > b->compute.per_second &&
           !rates_are_within_noise(a->compute, b->compute);
}

// Nothing is best in what one of the rivals was not measured in. Nor does a small distance from
// its own other build make code accurate.
static void rank_rivals(const Audit *audit) {
    Result **all = audit->results;
    bool is_judged = !FIND(one, all, !one->reference || reference_is_build(one->reference));
    bool is_timed = !FIND(one, all, !one->throughput || !(one->throughput->compute.per_second > 0));
    FOR_EACH (result, all) {
        bool counts = is_judged && result->unsettled.value == 0;
        result->rival = RECORD(
            Standing,
            .best_ulp = counts && result->max[METRIC_ULP] &&
                        !FIND(other, all, is_more_accurate(other, result, METRIC_ULP)),
            .best_abs = counts && result->max[METRIC_ABS] &&
                        !FIND(other, all, is_more_accurate(other, result, METRIC_ABS)),
            .fewest_wrong =
                counts && !FIND(other, all, result_wrong_count(other) < result_wrong_count(result)),
            .fastest =
                is_timed && !FIND(other, all, is_faster(other->throughput, result->throughput)));
    }
}

void audit_compare(Audit *audit) {
    if (audit_has_rivals(audit))
        rank_rivals(audit);
    FOR_EACH (result, audit->results) {
        const Result *twin = audit_find(audit, result, result->variant,
                                        text_equal(result->compiler, "nvcc") ? "nvrtc" : "nvcc");
        result->compilers_agree =
            twin ? ANSWER(text_equal(result->digest, twin->digest)) : ANSWER_UNKNOWN;
        for (Metric metric = 0; metric < METRIC_COUNT; metric++)
            if (metric != METRIC_ABS && maximum_is_flattering(audit, result, metric))
                result->max[metric]->comparable = ANSWER_NO;
        const Result *precise = audit_find(audit, result, "precise", result->compiler);
        if (!precise)
            continue;
        name_causes(result, result->findings, precise->findings);
        name_causes(result, result->outside, precise->outside);
        Throughput *own = result->throughput;
        if (precise != result && precise->throughput && own)
            own->speedup =
                RECORD(Speedups, speedup_over(own->compute, precise->throughput->compute),
                       speedup_over(own->memory, precise->throughput->memory));
    }
}

static Rate rate_as_saved(Rate rate) {
    return (Rate){figure_as_saved(rate.per_second), figure_as_saved(rate.spread)};
}

Throughput *throughput_measured(Throughput rates, const char *device) {
    return RECORD(Throughput, rate_as_saved(rates.compute), rate_as_saved(rates.memory), "measured",
                  .device = text_keep(device));
}
