// Sets down the Result of one build: what was built, over which inputs, and what the sweep showed.
#include "core/fields.h"
#include "core/number.h"
#include "core/range.h"
#include "core/sampling.h"
#include "core/strings.h"
#include "measure/measurement.h"
#include "plan/coverage.h"
#include "result/summary.h"
#include "shard/shard.h"

#include <inttypes.h>

static void append_definition(GString *command, const Variant *variant) {
    const char *flags = variant_flags_text(variant);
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

static DocumentedBound *documented_bound(const Criteria *criteria, const Domain *domain,
                                         const Subject *subject) {
    const Bound *bound = &criteria->documented;
    if (!bound_is_set(bound))
        return NULL;
    bool has_gaps = isfinite(bound->high) &&
                    (bound->inside.kind == RULE_NONE || bound->outside.kind == RULE_NONE);
    return RECORD(DocumentedBound,
                  .source = subject->row && subject->row->is_measured ? "measured" : "NVIDIA",
                  .bound =
                      text_take(bound_describe(bound, subject->argument_names[bound->argument])),
                  .has_gaps = ANSWER(has_gaps), .subnormals_exempt = criteria->flushes,
                  .applies = bound_applies(criteria, domain));
}

static Result *result_new(const Plan *plan, const Sweep *sweep, const SweptBuild *swept) {
    const Build *build = swept->runner->build;
    const Subject *subject = build->subject;
    const Runner *oracle = sweep->oracle.build;
    return RECORD(
        Result, .subject = text_keep(subject->name), .type = subject->signature.result,
        .arguments = subject_arguments(subject), .builds = plan_build_names(plan, subject),
        .label = plan_label(plan, subject), .place = source_place(build),
        .variant = text_keep(build->variant->name), .flags = variant_flags_text(build->variant),
        .compiler = compiler_name(build->compiler),
        .reference = text_keep(oracle_name(&sweep->oracle, subject)),
        .truth = text_keep(subject->truth),
        .earlier = subject->earlier ? text_keep(subject->earlier->version) : NULL,
        .rival = plan->request->has_rivals ? RECORD(Standing, 0) : NULL,
        .replay = text_take(replay_command(plan, build)),
        .caveat =
            text_keep(swept->runner->caveat || !oracle ? swept->runner->caveat : oracle->caveat),
        .documented = documented_bound(&swept->criteria, sweep->domain, subject),
        .gate =
            gate_result_new(&plan->request->gate, &plan->request->limits, build->variant->name));
}

static void add_coverage(Result *result, const Request *request, const Sweep *sweep,
                         const TallyView *covered) {
    const Domain *domain = sweep->domain;
    FOR_EACH (argument, result->arguments) {
        const Axis *axis = &covered->axes[argument_index];
        argument->range = text_take(range_echo(axis, covered->names));
        argument->is_default = ANSWER(!axis->given && !request->inputs);
    }
    const Runner *runner = sweep->swept[0].runner;
    uint64_t searched =
        choose_search_inputs(request, runner->build->subject, domain, runner->backend);
    result->lead = result->arguments[domain->lead]->name;
    result->inputs = sweep->count + searched;
    result->search = searched ? RECORD(SearchShare, searched) : NULL;
    result->domain_size = text_take(axes_size_text(domain->axes, domain->signature.arity));
    result->exhaustive = (domain->exhaustive || request->inputs) && request->shard_count == 1;
    if (!domain->exhaustive)
        result->sample = RECORD(InputSample, .seed = text_format("%" PRIu64, request->seed),
                                .may_repeat = ANSWER(domain->kind == DOMAIN_SCATTER));
}

static void add_file_coverage(Result *result, const char *path, const FileSummary *file,
                              int build) {
    result->inputs_file = text_keep(path);
    result->domain_size = text_format("%" PRIu64, file->rows);
    result->sample = RECORD(InputSample, .checksum = text_format("%016" PRIx64, file->checksum));
    if (result->documented)
        result->documented->applies = file->is_bounded[build];
}

Result *measurement_result(const Plan *plan, const Measurement *measurement, int build) {
    static const char *const no_readings[] = {"readings", NULL};
    const Request *request = plan->request;
    const Sweep *sweep = &measurement->inside;
    const SweptBuild *swept = &sweep->swept[build];
    const char *const *names = swept->runner->build->subject->argument_names;
    TallyView inside = {swept->tally, sweep->domain->axes, names};
    TallyView outside = {measurement->outside.swept[build].tally, inside.axes, names};
    TallyView covered = {swept->tally, request->inputs ? measurement->file.hull : inside.axes,
                         names};

    Result *result = result_new(plan, sweep, swept);
    add_coverage(result, request, sweep, &covered);
    if (request->inputs)
        add_file_coverage(result, request->inputs, &measurement->file, build);
    result_summarize(result, &inside);
    gate_add_tallies(result, &covered, swept->asserted);
    gate_add_census(result, &measurement->censuses[build], &swept->criteria.limits,
                    sweep->oracle.build != NULL);
    if (result->gate && result->gate->binds)
        result->gate->readings = sweep_other_readings(sweep, build, request);
    else if (result->gate)
        result->gate->absent = no_readings;
    result->outside = result->reference ? findings_of_tally(&outside, result->replay) : NULL;
    result->outside_faults = measurement->outside_faults;
    const SweptBuild *precise = precise_swept(sweep);
    if (precise) {
        findings_choose_witnesses(result->findings, inside.tally, precise->tally, result->replay);
        findings_choose_witnesses(result->outside, outside.tally,
                                  precise_swept(&measurement->outside)->tally, result->replay);
    }
    result->sweep_seconds = figure_as_saved(measurement->seconds);
    if (request->is_shard)
        result->shard = shard_new(result, request->shard, request->shard_count, sweep, swept);
    return result;
}
