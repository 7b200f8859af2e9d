// Records in a result what its limits are, and which of the swept inputs break them.
#include "gate/gate.h"

#include "core/fields.h"
#include "core/integer_judge.h"
#include "result/summary.h"

bool gate_is_set(const Gate *gate, const Limits *limits) {
    return limits_are_numeric(limits) || limits->denied_kinds || limits->within_documented ||
           gate->min_speedup > 0 || gate->assertion;
}

bool gate_binds(const Gate *gate, const char *variant) {
    return !gate->variants || g_strv_contains(gate->variants, variant);
}

static const char **names_of_kinds(uint32_t kinds) {
    const char **names = NULL;
    for (int kind = 0; kind < NAMED_KIND_COUNT; kind++)
        if (kinds & MARK_BIT(kind))
            APPEND(names, kind_names[kind]);
    return names;
}

GateResult *gate_result_new(const Gate *gate, const Limits *limits, const char *variant) {
    if (!gate_is_set(gate, limits))
        return NULL;
    GateLimits terms = {.allow = names_of_kinds(limits->allowed_kinds),
                        .deny = names_of_kinds(limits->denied_kinds),
                        .within_documented = limits->within_documented,
                        .assertion = text_keep(gate->assertion),
                        .min_speedup =
                            gate->min_speedup > 0 ? figure_as_saved(gate->min_speedup) : NAN};
    if (limits->allows_subnormal_input)
        APPEND(terms.allow, "subnormal_input");
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        terms.max[metric] = limits->max[metric] >= 0 ? figure_as_saved(limits->max[metric]) : NAN;
    bool binds = gate_binds(gate, variant);
    return RECORD(GateResult, terms, .is_named = ANSWER(gate->variants && binds), .binds = binds);
}

static Breach *breach_of(const TallyView *view, const Result *result) {
    Breach *breach = breach_of_mark(view, MARK_OVER_LIMIT, result->replay);
    if (breach)
        breach->holds = passing_ranges(view, !result->exhaustive);
    return breach;
}

static bool has_bound(const DocumentedBound *documented, const TallyView *view) {
    for (int a = 0; documented && a < view->tally->signature.arity; a++)
        if (documented->subnormals_exempt && axis_is_subnormal(&view->axes[a]))
            return false;
    return documented && documented->applies;
}

void gate_add_tallies(Result *result, const TallyView *view, const Tally *assertion) {
    GateResult *gate = result->gate;
    if (!gate)
        return;
    gate->has_bound = ANSWER(has_bound(result->documented, view));
    gate->exempt = tally_count(view->tally, MARK_EXEMPT);
    gate->broken = breach_of(view, result);
    if (assertion) {
        gate->refuted = breach_of(&(TallyView){assertion, view->axes, view->names}, result);
        gate->undecided = KNOWN_COUNT(tally_count(assertion, MARK_UNSETTLED));
    }
}

void gate_add_census(Result *result, const Census *census, const Limits *limits,
                     bool has_yardstick) {
    GateResult *gate = result->gate;
    if (has_yardstick)
        result->yardstick_nan = KNOWN_COUNT(census->yardstick_nan);
    if (has_yardstick && gate)
        gate->unjudged = KNOWN_COUNT(census->unjudged);
    if (!gate || !limits_are_several(limits) || !type_is_float(result->type))
        return;
    gate->excused = record_copy(NULL, sizeof *gate->excused);
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        if (limits->max[metric] >= 0)
            gate->excused->inputs[metric] = KNOWN_COUNT(census->excused[metric]);
}
