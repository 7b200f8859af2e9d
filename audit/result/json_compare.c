#include "result/compare.h"

#include "core/criteria.h"

bool same_subject(const json_t *a, const json_t *b) {
    return same_member(a, b, "subject") && same_member(a, b, "type") && same_member(a, b, "label");
}

const char *subject_label(const json_t *result) {
    return text_at(result, member_at(result, "label") ? "label" : "subject");
}

bool has_one_subject(const json_t *document) {
    const json_t *results = member_at(document, "results");
    return same_subject(json_array_get(results, 0),
                        json_array_get(results, json_array_size(results) - 1));
}

json_t *find_result(const json_t *document, const json_t *like, const char *variant,
                    const char *compiler) {
    JSON_FOR_EACH (result, document, "results")
        if (same_subject(result, like) && text_is(result, "variant", variant) &&
            text_is(result, "compiler", compiler))
            return result;
    return NULL;
}

json_t *find_finding(const json_t *result, const char *key, const char *kind) {
    JSON_FOR_EACH (finding, result, key)
        if (text_is(finding, "kind", kind))
            return finding;
    return NULL;
}

Rate rate_at(const json_t *throughput, const char *mode) {
    return (Rate){figure_at(throughput, mode), figure_at(member_at(throughput, "spread"), mode)};
}

void put_rate(json_t *throughput, const char *mode, Rate rate) {
    json_t *spreads = member_at(throughput, "spread");
    put(throughput, mode, figure_value(rate.per_second));
    put(spreads ? spreads : put_object(throughput, "spread"), mode, figure_value(rate.spread));
}

double speedup_of(const json_t *result) {
    const json_t *speedup = member_at(member_at(result, "throughput"), "speedup");
    return figure_at(member_at(speedup, "compute"), "ratio");
}

bool is_judged_by_build(const json_t *holder) {
    return member_at(holder, "reference") && !text_is(holder, "reference", "exact") &&
           !text_is(holder, "reference", "user");
}

uint64_t wrong_results(const json_t *holder) {
    uint64_t count = count_at(holder, "findings");
    JSON_FOR_EACH (finding, holder, "findings")
        count += count_at(finding, "count");
    return count;
}

bool maximum_flatters(const json_t *document, const json_t *result, const char *metric_key) {
    double own = figure_at(member_at(result, metric_key), "error");
    JSON_FOR_EACH (other, document, "results")
        if (same_subject(other, result) && wrong_results(result) > wrong_results(other) &&
            own < figure_at(member_at(other, metric_key), "error"))
            return true;
    return false;
}

// A new NaN, infinity or flush speaks for itself. Otherwise the yardstick may be the one at fault.
static bool may_be_right(const json_t *result, const json_t *finding) {
    return is_judged_by_build(result) &&
           (text_is(finding, "kind", "wrong_sign") || text_is(finding, "kind", "missed_nan") ||
            text_is(finding, "kind", "missed_inf") || text_is(finding, "kind", "spurious_zero"));
}

static void name_causes(json_t *result, const json_t *precise, const char *key) {
    JSON_FOR_EACH (finding, result, key) {
        const json_t *twin = find_finding(precise, key, text_at(finding, "kind"));
        bool shared =
            twin && same_member(finding, twin, "count") && same_member(finding, twin, "regions");
        put(finding, "cause",
            text_value(!precise                        ? NULL
                       : shared                        ? "precise"
                       : may_be_right(result, finding) ? "differs"
                       : twin                          ? "both"
                                                       : "flag"));
    }
}

static void add_speedup(json_t *throughput, const json_t *precise) {
    static const char *const modes[] = {"compute", "memory"};
    json_t *speedup = put_object(throughput, "speedup");
    for (size_t m = 0; m < G_N_ELEMENTS(modes); m++) {
        Rate rate = rate_at(throughput, modes[m]);
        Rate base = rate_at(precise, modes[m]);
        put(speedup, modes[m],
            json_pack("{s:o, s:b}", "ratio", figure_value(rate.per_second / base.per_second),
                      "within_noise", rates_are_within_noise(rate, base)));
    }
}

void compare_results(json_t *document) {
    JSON_FOR_EACH (result, document, "results") {
        const char *compiler = text_at(result, "compiler");
        const json_t *precise = find_result(document, result, "precise", compiler);
        const json_t *twin = find_result(document, result, text_at(result, "variant"),
                                         g_str_equal(compiler, "nvcc") ? "nvrtc" : "nvcc");
        put(result, "compilers_agree",
            twin ? json_boolean(same_member(result, twin, "digest")) : NULL);
        for (Metric metric = 0; metric < METRIC_COUNT; metric++)
            if (metric != METRIC_ABS && maximum_flatters(document, result, metric_key(metric)))
                put(member_at(result, metric_key(metric)), "comparable", json_false());
        name_causes(result, precise, "findings");
        name_causes(result, precise, "outside");
        if (precise != result && member_at(precise, "throughput") &&
            member_at(result, "throughput"))
            add_speedup(member_at(result, "throughput"), member_at(precise, "throughput"));
    }
}
