#include "gate/gate.h"

#include "core/integer_judge.h"

void gate_clear(Gate *gate) {
    g_strfreev(gate->variants);
    g_free(gate->assertion);
    *gate = (Gate){0};
}

bool gate_is_set(const Gate *gate, const Limits *limits) {
    return limits_are_numeric(limits) || limits->denied_kinds || limits->within_documented ||
           gate->min_speedup > 0 || gate->assertion;
}

bool gate_binds(const Gate *gate, const char *variant) {
    return !gate->variants || g_strv_contains((const char *const *)gate->variants, variant);
}

static json_t *kinds_value(uint32_t kinds, bool subnormal_input) {
    json_t *names = json_array();
    for (int kind = 0; kind < NAMED_KIND_COUNT; kind++)
        if (kinds & MARK_BIT(kind))
            json_array_append_new(names, json_string(kind_name((Mark)kind)));
    if (subnormal_input)
        json_array_append_new(names, json_string("subnormal_input"));
    return names;
}

json_t *gate_value(const Gate *gate, const Limits *limits, const char *variant) {
    if (!gate_is_set(gate, limits))
        return NULL;
    json_t *value = json_object();
    json_t *terms = put_object(value, "limits");
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        put(terms, metric_key((Metric)metric),
            limits->max[metric] >= 0 ? figure_value(limits->max[metric]) : NULL);
    put(terms, "allow", kinds_value(limits->allowed_kinds, limits->allows_subnormal_input));
    put(terms, "deny", kinds_value(limits->denied_kinds, false));
    put(terms, "within_documented", json_boolean(limits->within_documented));
    put(terms, "assert", text_value(gate->assertion));
    put(terms, "min_speedup", gate->min_speedup > 0 ? figure_value(gate->min_speedup) : NULL);
    put(value, "is_named", json_boolean(gate->variants && gate_binds(gate, variant)));
    put(value, "binds", json_boolean(gate_binds(gate, variant)));
    return value;
}
