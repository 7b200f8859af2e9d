// The limits, and the variants that they bind: --max-ulp and its kin, --assert and --gate.
#include "cli/request.h"

#include "core/integer_judge.h"
#include "core/number.h"

bool read_figure(const Options *options, const char *name, double *figure, GError **error) {
    const char *text = options_text(options, name);
    if (!text)
        return true;
    bool is_power = g_str_has_prefix(text, "2^");
    uint64_t bits = 0;
    bool parsed = number_parse(text + (is_power ? 2 : 0), TYPE_F64, &bits, NULL);
    *figure = is_power ? exp2(double_of_bits(bits)) : double_of_bits(bits) + 0.0;
    return (parsed && *figure >= 0 && isfinite(*figure)) ||
           fail_input(error,
                      "--%s '%s': give a finite number that is not negative, such as 4, 2.5, 1e-6 "
                      "or 2^-21",
                      name, text);
}

static bool read_kinds(const Options *options, const char *name, uint32_t *kinds,
                       bool *subnormal_input, GError **error) {
    g_autofree char *text = g_strjoinv(",", (char **)options_texts(options, name));
    if (!kinds_parse(text, kinds, subnormal_input, error))
        return fail_within(error, "--%s: ", name);
    return !options_has(options, name) || *kinds || (subnormal_input && *subnormal_input) ||
           fail_input(error, "--%s names no kind of finding: give one, such as flushed", name);
}

static bool read_error_limits(const Options *options, Limits *limits, GError **error) {
    *limits = LIMITS_NONE;
    limits->within_documented = options_has(options, "within-documented");
    if (!read_figure(options, "max-ulp", &limits->max[METRIC_ULP], error) ||
        !read_figure(options, "max-abs", &limits->max[METRIC_ABS], error) ||
        !read_figure(options, "max-rel", &limits->max[METRIC_REL], error) ||
        !read_kinds(options, "allow", &limits->allowed_kinds, &limits->allows_subnormal_input,
                    error) ||
        !read_kinds(options, "deny", &limits->denied_kinds, NULL, error))
        return false;
    uint32_t both = limits->allowed_kinds & limits->denied_kinds;
    return !both || fail_input(error, "--allow and --deny both name %s: drop it from one",
                               kind_name((Mark)__builtin_ctz(both)));
}

static bool has_limits(const Options *options) {
    for (const Option *option = option_table; option->name; option++)
        if ((option->groups & (GROUP_LIMITS | GROUP_GATE)) && options_has(options, option->name))
            return true;
    return false;
}

// So that the gate fails on the day when someone changes the project's flags.
static bool gates_the_project(const Options *options) {
    return options_has(options, "p") && has_limits(options) && !options_has(options, "variants");
}

static bool has_mode_of(const Variant *variant, const char *name) {
    FloatMode modes[] = {variant_mode(variant), variant_mode(variant_named(name, NULL))};
    return memcmp(&modes[0], &modes[1], sizeof modes[0]) == 0;
}

// Whether some build of the project has flags that are neither precise's nor fast's.
static bool has_flags_of_its_own(const Request *request) {
    FOR_EACH (subject, request->subjects) {
        const Variant *variant = subject->built.variant;
        if (!variant)
            continue;
        const char **others = float_flags_dropped(variant->flags);
        if (*others || !ptxas_may_fuse(variant->flags) ||
            !(has_mode_of(variant, "precise") || has_mode_of(variant, "fast")))
            return true;
    }
    return false;
}

const char **default_variants(const Options *options, const Request *request) {
    return LIST_JOINED(TEXTS("precise", gates_the_project(options) ? "as-built" : "fast"),
                       has_flags_of_its_own(request) ? TEXTS("as-built") : NULL,
                       options_list(options, "gate"));
}

static bool read_gated(const Options *options, Request *request, GError **error) {
    Gate *gate = &request->gate;
    if (options_has(options, "gate"))
        gate->variants = options_list(options, "gate");
    else if (gates_the_project(options) && !options_has(options, "flags"))
        gate->variants = list_of_texts(TEXTS("as-built"));
    FOR_EACH (name, gate->variants)
        if (!variant_among(request->variants, name))
            return fail_input(error, "--gate '%s': no such variant runs. Add it to --variants",
                              name);
    return true;
}

static bool read_speedup(const Options *options, Request *request, GError **error) {
    if (!options_has(options, "min-speedup"))
        return true;
    if (!read_figure(options, "min-speedup", &request->gate.min_speedup, error))
        return false;
    if (request->gate.min_speedup == 0)
        return fail_input(error, "--min-speedup 0 asks for nothing: give a ratio, such as 1.5");
    return (variant_among(request->variants, "precise") && list_length(request->variants) > 1) ||
           fail_input(error, "--min-speedup compares other variants with precise, so --variants "
                             "needs precise and one more");
}

// Limits and searches that have no meaning for the result's type would check nothing.
static bool check_result_type(const Request *request, GError **error) {
    if (!request->subjects) // a texture
        return !(request->limits.denied_kinds & MARK_BIT(KIND_INTEGER_CHANGE)) ||
               fail_input(error, "--deny integer_change is not for textures: give --max-abs 0");
    const Subject *subject = request->subjects[0];
    if (!type_is_float(subject->signature.result))
        return !request->searches || fail_input(error,
                                                "--search follows errors in ULP, but %s gives an "
                                                "integer or a code: raise --samples instead",
                                                subject->name);
    return request->limits.denied_kinds != MARK_BIT(KIND_INTEGER_CHANGE) ||
           limits_are_numeric(&request->limits) ||
           fail_input(error,
                      "--deny integer_change checks nothing, since %s gives no integer: give a "
                      "limit such as --max-ulp 4",
                      subject->name);
}

bool read_limits(const Options *options, Request *request, GError **error) {
    request->gate.assertion = options_text(options, "assert");
    if (!read_error_limits(options, &request->limits, error) ||
        !check_result_type(request, error) || !read_gated(options, request, error) ||
        !read_speedup(options, request, error))
        return false;
    return !request->digest_only || !has_limits(options) ||
           fail_input(error, "--digest-only judges nothing, so it takes no limits");
}

bool check_limits(const Options *options, const Request *request, GError **error) {
    return gate_is_set(&request->gate, &request->limits) || !has_limits(options) ||
           fail_input(error, "--%s only qualifies a limit: add one, such as --max-ulp 4",
                      options_has(options, "allow") ? "allow" : "gate");
}
