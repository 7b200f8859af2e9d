#include "plan/heading.h"

#include "core/number.h"
#include "core/range.h"
#include "core/sampling.h"
#include "core/shell.h"
#include "plan/blind_spots.h"
#include "plan/coverage.h"
#include "plan/distinct.h"
#include "plan/oracle.h"

static void append_definition(GString *command, const Variant *variant) {
    g_autofree char *flags = variant_flags_text(variant);
    g_autofree char *definition = g_strdup_printf("%s=%s", variant->name, flags);
    shell_append_option(command, "--flags", definition);
}

// The `eval` command for this build, which needs only --at.
static char *replay_command(const Plan *plan, const Build *build) {
    const Variant *variant = build->variant;
    GString *command = g_string_new("mathaudit eval ");
    g_string_append(command, build->subject->selector);
    if (variant->is_users_own) {
        append_definition(command, variant);
    } else if (!g_str_equal(variant->name, "precise") && !g_str_equal(variant->name, "fast")) {
        g_string_append_printf(command, " --variants precise,%s", variant->name);
    }
    const Variant *against = plan->request->against;
    if (against && against->is_users_own && !g_str_equal(against->name, variant->name))
        append_definition(command, against);
    if (against)
        shell_append_option(command, "--against", against->name);
    if (plan->request->compilers[build->compiler] || build->compiler != plan->compilers[0])
        shell_append_option(command, "--compiler", compiler_name(build->compiler));
    if (plan->request->arch)
        g_string_append_printf(command, " --arch sm_%d", plan->request->arch);
    return g_string_free(command, FALSE);
}

// Whether the documented bound says anything of some input in these ranges.
static bool bound_applies(const Criteria *criteria, const Domain *domain) {
    for (int a = 0; criteria->flushes && a < domain->signature.arity; a++)
        if (axis_is_subnormal(&domain->axes[a]))
            return false;
    const Bound *bound = &criteria->documented;
    Interval ends = axis_ends(&domain->axes[axis_root(domain->axes, bound->argument)]);
    double low = fmax(ends.low, -INFINITY);
    double high = fmin(ends.high, INFINITY);
    if (bound->of_magnitude && low < 0) {
        double nearest = high < 0 ? -high : 0;
        high = fmax(-low, high);
        low = nearest;
    }
    return (bound->inside.kind != RULE_NONE && low <= bound->high && high >= bound->low) ||
           (bound->outside.kind != RULE_NONE && (low < bound->low || high > bound->high));
}

static json_t *documented_value(const Criteria *criteria, const Domain *domain,
                                const Subject *subject) {
    const Bound *bound = &criteria->documented;
    if (!bound_is_set(bound))
        return NULL;
    bool has_gaps = isfinite(bound->high) &&
                    (bound->inside.kind == RULE_NONE || bound->outside.kind == RULE_NONE);
    return json_pack("{s:s, s:o, s:b, s:b, s:b, s:n, s:n}", "source",
                     subject->row && subject->row->is_measured ? "measured" : "NVIDIA", "bound",
                     text_taken(bound_describe(bound, subject->argument_names[bound->argument])),
                     "has_gaps", has_gaps, "subnormals_exempt", criteria->flushes, "applies",
                     bound_applies(criteria, domain), "kept", "broken");
}

static void put_coverage(json_t *result, const Request *request, const Sweep *sweep,
                         const Subject *subject) {
    const Domain *domain = sweep->domain;
    const char *const *names = (const char *const *)subject->argument_names;
    JSON_FOR_EACH (argument, result, "arguments") {
        const Axis *axis = &domain->axes[argument_index];
        put(argument, "range", text_taken(range_echo(axis, names)));
        put(argument, "default", json_boolean(!axis->given));
    }
    put(result, "lead", text_value(names[domain->lead]));
    uint64_t searched = choose_search_inputs(request, domain, sweep->swept[0].runner->backend);
    put(result, "inputs", count_value(sweep->count + searched));
    put(result, "search", searched ? json_pack("{s:o}", "inputs", count_value(searched)) : NULL);
    put(result, "domain_size", text_taken(axes_size_text(domain->axes, domain->signature.arity)));
    put(result, "exhaustive", json_boolean(domain->exhaustive && request->shard_count == 1));
    put(result, "sample",
        domain->exhaustive ? NULL
                           : json_pack("{s:o, s:b}", "seed",
                                       text_value(number_decimal(TYPE_U64, request->seed).text),
                                       "may_repeat", domain->kind == DOMAIN_SCATTER));
}

json_t *result_heading(const Plan *plan, const Sweep *sweep, const SweptBuild *swept) {
    const Build *build = swept->runner->build;
    const Runner *oracle = sweep->oracle.build;
    json_t *result = json_object();
    put_subject(result, build->subject);
    put_builds(result, plan, build->subject);
    put(result, "place", source_place_value(build));
    put(result, "variant", text_value(build->variant->name));
    put(result, "flags", text_taken(variant_flags_text(build->variant)));
    put(result, "compiler", json_string(compiler_name(build->compiler)));
    put(result, "reference", text_value(oracle_name(&sweep->oracle, build->subject)));
    put(result, "replay", text_taken(replay_command(plan, build)));
    put(result, "caveat",
        text_value(swept->runner->caveat || !oracle ? swept->runner->caveat : oracle->caveat));
    put_coverage(result, plan->request, sweep, build->subject);
    put(result, "documented", documented_value(&swept->criteria, sweep->domain, build->subject));
    put(result, "gate",
        gate_value(&plan->request->gate, &plan->request->limits, build->variant->name));
    return result;
}
