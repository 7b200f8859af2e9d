// Lists how the findings, errors, bits and speed of one build differ between two runs over the same
// inputs, and marks the differences that are regressions.
#include "core/integer_judge.h"
#include "diff/diff.h"
#include "saved/saved.h"

// Worst cases are ranked at 24 bits, so two runs may choose between errors that close.
#define ERROR_NOISE 0x1p-20

#define COUNTED(inputs)                                                                            \
    { .count = KNOWN_COUNT(inputs) }
#define MEASURED(value)                                                                            \
    { .is_figure = true, .figure = (value) }

// NaNs lie beyond both infinities, and the text of one does not say at which end.
static double end_value(const char **ends, size_t end) {
    double value = value_of(TYPE_F64, value_from_text(TYPE_F64, ends[end]));
    return isnan(value) ? (end ? INFINITY : -INFINITY) : value;
}

static bool lies_within(const InputRegion *region, const InputRegion *other) {
    FOR_EACH (range, region->ranges) {
        const char **ends = region_ends(other, range->name);
        if (ends && (end_value(range->ends, 0) < end_value(ends, 0) ||
                     end_value(range->ends, 1) > end_value(ends, 1)))
            return false;
    }
    return true;
}

typedef struct {
    const Result *old, *new;
    Change ***changes;
} ResultPair;

static void add_change(const ResultPair *pair, Change change) {
    APPEND(*pair->changes, record_copy(&change, sizeof change));
}

static bool has_spread(const ResultPair *pair, const Finding *old, const Finding *new) {
    FOR_EACH (region, new->regions) {
        bool is_nan = region_holds_only_nan(pair->new, new, region);
        if (!old || !FIND(other, old->regions,
                          lies_within(region, other) &&
                              (is_nan || !region_holds_only_nan(pair->old, old, other))))
            return true;
    }
    return false;
}

// Either may be NULL.
static void compare_findings(const ResultPair *pair, const char *key, const Finding *old,
                             const Finding *new) {
    uint64_t before = old ? old->count : 0;
    uint64_t after = new ? new->count : 0;
    bool moved = new &&has_spread(pair, old, new);
    ChangeKind kind = !old             ? CHANGE_NEW
                      : after > before ? CHANGE_MORE
                      : moved          ? CHANGE_MOVED
                      : new            ? CHANGE_FEWER
                                       : CHANGE_GONE;
    bool is_worse = after > before || moved;
    if (is_worse || after < before)
        add_change(pair, (Change){kind, key, COUNTED(before), COUNTED(after), is_worse,
                                  is_worse ? new : NULL});
}

static void compare_errors(const ResultPair *pair, Metric metric) {
    double before = result_error(pair->old, metric);
    double after = result_error(pair->new, metric);
    bool larger = after > before * (1 + ERROR_NOISE);
    if (larger || before > after * (1 + ERROR_NOISE))
        add_change(
            pair,
            (Change){larger ? CHANGE_LARGER : CHANGE_SMALLER, metric_key(metric), MEASURED(before),
                     MEASURED(after), larger,
                     larger ? RECORD(Finding, .witness = pair->new->max[metric]->witness) : NULL});
}

// A failure is accepted only under the very limits that were broken before.
static void compare_limits(const ResultPair *pair) {
    static const GateResult nothing_accepted;
    const GateResult *old = pair->old->gate;
    const GateResult *new = pair->new->gate;
    bool same_terms =
        old && new &&
        old->binds &&new->binds &&fields_equal(SCHEMA_OF(GateLimits)(), &old->limits, &new->limits);
    if (!new || (!same_terms && !result_breaks_limit(pair->new)))
        return;
    old = same_terms ? old : &nothing_accepted;
    compare_findings(pair, "over_limit", old->broken, new->broken);
    compare_findings(pair, "refuted", old->refuted, new->refuted);
    if (new->too_slow == ANSWER_YES && old->too_slow != ANSWER_YES)
        add_change(pair, (Change){CHANGE_TOO_SLOW, "min_speedup",
                                  .new = MEASURED(new->limits.min_speedup), .regression = true});
}

static void compare_rates(const ResultPair *pair, const char *key, Rate old, Rate new) {
    bool slower = new.per_second < old.per_second;
    if (old.per_second > 0 && new.per_second > 0 && !rates_are_within_noise(old, new))
        add_change(pair,
                   (Change){slower ? CHANGE_SLOWER : CHANGE_FASTER, key, MEASURED(old.per_second),
                            MEASURED(new.per_second), slower, NULL});
}

static const char *compare_speed(const ResultPair *pair) {
    const Throughput *old = pair->old->throughput;
    const Throughput *new = pair->new->throughput;
    int timed = throughput_is_measured(old) + throughput_is_measured(new);
    if (timed < 2)
        return timed ? "only one was timed, so speed is not compared" : NULL;
    if (!old->device || !*old->device || !text_equal(old->device, new->device))
        return "timings from different GPUs are not compared";
    compare_rates(pair, "compute", old->compute, new->compute);
    compare_rates(pair, "memory", old->memory, new->memory);
    return NULL;
}

const char *list_changes(Change ***changes, const Result *old, const Result *new) {
    const ResultPair pair = {old, new, changes};
    for (Mark kind = 0; (int)kind < NAMED_KIND_COUNT; kind++)
        compare_findings(&pair, kind_name(kind), finding_of_kind(old->findings, kind),
                         finding_of_kind(new->findings, kind));
    compare_limits(&pair);
    // An edit that makes every build NaN leaves no finding and no error to grow.
    if (old->yardstick_nan.is_known && new->yardstick_nan.value > old->yardstick_nan.value)
        add_change(&pair, (Change){CHANGE_MORE, "yardstick_nan", COUNTED(old->yardstick_nan.value),
                                   COUNTED(new->yardstick_nan.value), true, NULL});
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        compare_errors(&pair, metric);
    if (!text_equal(old->digest, new->digest))
        add_change(&pair, (Change){CHANGE_BITS, "digest", .old.text = old->digest,
                                   .new.text = new->digest});
    return compare_speed(&pair);
}
