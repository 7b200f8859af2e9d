#include "gate/changes.h"

#include "core/criteria.h"
#include "core/integer_judge.h"
#include "gate/verdict.h"
#include "result/compare.h"

// Worst cases are ranked at 24 bits, so two runs may choose between errors that close.
#define ERROR_NOISE 0x1p-20

static void add_change(json_t *changes, const char *change, const char *key, json_t *old,
                       json_t *new, bool regression, const json_t *witness) {
    json_t *entry = json_pack("{s:s, s:o, s:o?, s:o?, s:b}", "change", change, "key",
                              text_value(key), "old", old, "new", new, "regression", regression);
    json_t *shown = witness ? json_object() : NULL;
    for (const char *const *name = (const char *[]){"where", "at", "got", "want", "replay", NULL};
         shown && *name; name++)
        put(shown, *name, json_deep_copy(member_at(witness, *name)));
    put(entry, "witness", shown);
    json_array_append_new(changes, entry);
}

// NaNs lie beyond both infinities, and the text of one does not say at which end.
static double region_end(const json_t *region, const char *name, size_t end) {
    double value =
        value_of(TYPE_F64, number_of_value(TYPE_F64, json_array_get(member_at(region, name), end)));
    return isnan(value) ? (end ? INFINITY : -INFINITY) : value;
}

// A finding, or the inputs over a limit, with its result. The first may be NULL.
typedef struct {
    const json_t *marked;
    const json_t *result;
} Marked;

static bool lies_within(const json_t *region, const json_t *other) {
    bool inside = true;
    const char *name = NULL;
    json_t *ends = NULL;
    json_object_foreach ((json_t *)region, name, ends)
        inside &=
            !member_at(other, name) || (region_end(region, name, 0) >= region_end(other, name, 0) &&
                                        region_end(region, name, 1) <= region_end(other, name, 1));
    return inside;
}

static bool is_new_ground(const json_t *region, Marked old, Marked new) {
    bool is_nan = region_is_nan_alone(new.result, new.marked, region);
    JSON_FOR_EACH (other, old.marked, "regions")
        if (lies_within(region, other) &&
            (is_nan || !region_is_nan_alone(old.result, old.marked, other)))
            return false;
    return true;
}

static void compare_marked(json_t *changes, const char *key, Marked old, Marked new) {
    uint64_t before = count_at(old.marked, "count");
    uint64_t after = count_at(new.marked, "count");
    bool moved = false;
    JSON_FOR_EACH (region, new.marked, "regions")
        moved |= is_new_ground(region, old, new);
    if (before == after && !moved)
        return;
    const char *change = !old.marked      ? "new"
                         : after > before ? "more"
                         : moved          ? "moved"
                         : new.marked     ? "fewer"
                                          : "gone";
    bool regression = after > before || moved;
    add_change(changes, change, key, count_value(before), count_value(after), regression,
               regression ? new.marked : NULL);
}

static void compare_errors(json_t *changes, const char *key, const json_t *old, const json_t *new) {
    double before = figure_at(member_at(old, key), "error");
    double after = figure_at(member_at(new, key), "error");
    bool larger = after > before * (1 + ERROR_NOISE);
    if (larger || before > after * (1 + ERROR_NOISE))
        add_change(changes, larger ? "larger" : "smaller", key, figure_value(before),
                   figure_value(after), larger, larger ? member_at(new, key) : NULL);
}

// A failure is accepted only under the very limits that were broken before.
static void compare_limits(json_t *changes, const json_t *old, const json_t *new) {
    const json_t *before = member_at(old, "gate");
    const json_t *after = member_at(new, "gate");
    bool same_terms =
        flag_at(before, "binds") && flag_at(after, "binds") && same_member(before, after, "limits");
    if (!same_terms && !result_fails(new))
        return;
    before = same_terms ? before : NULL;
    compare_marked(changes, "over_limit", (Marked){member_at(before, "broken"), old},
                   (Marked){member_at(after, "broken"), new});
    compare_marked(changes, "refuted", (Marked){member_at(before, "refuted"), old},
                   (Marked){member_at(after, "refuted"), new});
    if (flag_at(after, "too_slow") && !flag_at(before, "too_slow"))
        add_change(changes, "too_slow", "min_speedup", NULL,
                   json_deep_copy(member_at(member_at(after, "limits"), "min_speedup")), true,
                   NULL);
}

static bool is_measured(const json_t *throughput) {
    return text_is(throughput, "source", "measured");
}

static const char *compare_speed(json_t *changes, const json_t *old, const json_t *new) {
    if (!is_measured(old) || !is_measured(new))
        return is_measured(old) || is_measured(new) ? "only one was timed, so speed is not compared"
                                                    : NULL;
    if (!*text_at(old, "device") || !same_member(old, new, "device"))
        return "timings from different GPUs are not compared";
    for (const char *const *mode = (const char *[]){"compute", "memory", NULL}; *mode; mode++) {
        Rate before = rate_at(old, *mode);
        Rate after = rate_at(new, *mode);
        bool slower = after.per_second < before.per_second;
        if (before.per_second > 0 && after.per_second > 0 && !rates_are_within_noise(before, after))
            add_change(changes, slower ? "slower" : "faster", *mode,
                       figure_value(before.per_second), figure_value(after.per_second), slower,
                       NULL);
    }
    return NULL;
}

const char *list_changes(json_t *changes, const json_t *old, const json_t *new) {
    for (int kind = 0; kind < NAMED_KIND_COUNT; kind++) {
        const char *name = kind_name((Mark)kind);
        compare_marked(changes, name, (Marked){find_finding(old, "findings", name), old},
                       (Marked){find_finding(new, "findings", name), new});
    }
    compare_limits(changes, old, new);
    // An edit that makes every build NaN leaves no finding and no error to grow.
    if (member_at(old, "yardstick_nan") &&
        count_at(new, "yardstick_nan") > count_at(old, "yardstick_nan"))
        add_change(changes, "more", "yardstick_nan", count_value(count_at(old, "yardstick_nan")),
                   count_value(count_at(new, "yardstick_nan")), true, NULL);
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        compare_errors(changes, metric_key((Metric)metric), old, new);
    if (!same_member(old, new, "digest"))
        add_change(changes, "bits", "digest", text_value(text_at(old, "digest")),
                   text_value(text_at(new, "digest")), false, NULL);
    return compare_speed(changes, member_at(old, "throughput"), member_at(new, "throughput"));
}
