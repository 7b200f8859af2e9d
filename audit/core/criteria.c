#include "core/criteria.h"

#include "core/integer_judge.h"
#include "core/number.h"

const char *const kind_names[NAMED_KIND_COUNT + 1] = {
    "spurious_nan", "missed_nan", "spurious_inf", "missed_inf",     "spurious_zero",
    "flushed",      "wrong_sign", "zero_sign",    "integer_change",
};

const char *kind_name(Mark kind) {
    return kind_names[kind];
}

const char *metric_key(Metric metric) {
    static const char *const keys[METRIC_COUNT] = {"max_ulp", "max_abs", "max_rel"};
    return keys[metric];
}

static uint32_t kind_bit(const char *name) {
    for (int kind = 0; kind < NAMED_KIND_COUNT; kind++)
        if (g_str_equal(name, kind_names[kind]))
            return MARK_BIT(kind);
    return 0;
}

bool kinds_parse(const char *text, uint32_t *kinds, bool *subnormal_input, GError **error) {
    g_auto(GStrv) names = g_strsplit_set(text, ", \t", -1);
    for (char **name = names; *name; name++) {
        if (subnormal_input && g_str_equal(*name, "subnormal_input")) {
            *subnormal_input = true;
        } else if (**name && !kind_bit(*name)) {
            g_autofree char *known = g_strjoinv(", ", (char **)kind_names);
            return fail_input(error, "'%s' is no kind of finding: use %s%s", *name, known,
                              subnormal_input ? " or subnormal_input" : "");
        }
        *kinds |= kind_bit(*name);
    }
    return true;
}

// NVIDIA writes most small numbers as powers of two, some with two decimals in the exponent.
static void append_figure(GString *text, double value) {
    double exponent = log2(fabs(value));
    if (fabs(value) == (double)(float)G_PI)
        g_string_append(text, value < 0 ? "-pi" : "pi");
    else if (fabs(exponent) > 8 && fabs(exponent * 100 - rint(exponent * 100)) < 1e-6)
        g_string_append_printf(text, "2^%g", exponent);
    else
        g_string_append(text, number_rounded(value, 6).text);
}

static void append_rule(GString *text, const Rule *rule, const char *argument_name) {
    static const char *const units[] = {
        [RULE_FLOATS] = " ULP", [RULE_ABS] = " absolute", [RULE_REL] = " relative"};
    append_figure(text, rule->bound);
    if (rule->growth != 0)
        g_string_append_printf(text, " + floor(%g |%s|)", rule->growth, argument_name);
    g_string_append(text, units[rule->kind]);
}

char *bound_describe(const Bound *bound, const char *argument_name) {
    GString *text = g_string_new(NULL);
    bool inside = bound->inside.kind != RULE_NONE;
    append_rule(text, inside ? &bound->inside : &bound->outside, argument_name);
    if (isfinite(bound->high)) {
        const char *bar = bound->of_magnitude ? "|" : "";
        g_string_append_printf(text, " for %s%s%s %s [", bar, argument_name, bar,
                               inside ? "in" : "outside");
        append_figure(text, bound->low);
        g_string_append(text, ", ");
        append_figure(text, bound->high);
        g_string_append_c(text, ']');
        if (inside && bound->outside.kind != RULE_NONE) {
            g_string_append(text, ", else ");
            append_rule(text, &bound->outside, argument_name);
        }
    }
    return g_string_free(text, FALSE);
}
