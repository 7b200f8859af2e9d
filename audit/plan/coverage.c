#include "plan/coverage.h"

#include "core/number.h"
#include "core/range.h"
#include "core/sampling.h"
#include "reference/pair_tier.h"
#include "reference/tiers.h"

#define GPU_EXHAUSTS (UINT64_C(1) << 32)

// What the host takes over from a GPU's sweep, without the sweep ceasing to be quick.
#define MOST_SETTLED 0x1p18
#define MOST_REFINED 0x1p23

enum { PILOT_INPUTS = 1 << 18, PILOT_ROWS = 1 << 10 };

// Estimates, from an even sample, whether the GPU's reference can decide nearly every input.
static bool is_cheap_to_exhaust(const Subject *subject, const Reference *exact, const Axis *axes,
                                uint64_t size) {
    const Signature *signature = &subject->signature;
    if (signature->result == TYPE_F64 || (exact && !reference_program(exact)))
        return false;
    if (!exact || (!subject->is_users_own && !subject->truth && type_is_float(signature->result)))
        return true;
    g_autofree Domain *pilot = domain_new_even(signature, axes, PILOT_INPUTS);
    double weight = (double)size / PILOT_INPUTS;
    double refined = 0;
    double settled = 0;
    Batch batch = batch_new(signature, PILOT_ROWS);
    for (uint64_t first = 0; first < PILOT_INPUTS && refined <= MOST_REFINED; first += PILOT_ROWS) {
        double values[PILOT_ROWS];
        double radii[PILOT_ROWS];
        domain_fill(pilot, first, PILOT_ROWS, &batch);
        reference_estimate(exact, &batch, values, radii);
        for (size_t row = 0; row < PILOT_ROWS; row++) {
            Input input = batch_get(signature, &batch, row);
            double tolerance = slack_tolerance(signature->result);
            Tier tier = TIER_NONE;
            Target target = reference_climb(exact, signature->result, &input,
                                            (Estimate){values[row], radii[row]}, tolerance,
                                            TIER_REFINED, &tier);
            refined += tier == TIER_REFINED ? weight : 0;
            settled += target.slack <= tolerance ? 0 : weight;
        }
    }
    batch_clear(&batch);
    return refined <= MOST_REFINED && settled <= MOST_SETTLED;
}

static bool fail_too_large(const Subject *subject, const Axis *axes, GError **error) {
    g_autofree char *size = axes_size_text(axes, subject->signature.arity);
    return fail_input(error,
                      "--exhaustive: %s has %s inputs here (2^%.1f), and the most is 2^%.0f. "
                      "Narrow the ranges, fix an argument with --range, or use --samples",
                      subject->name, size, log2(g_ascii_strtod(size, NULL)),
                      log2((double)MAX_SWEEP_INPUTS));
}

static bool check_fixed(const Subject *subject, const Axis *axes, GError **error) {
    for (int a = 0; a < subject->signature.arity; a++) {
        if (axes[a].given && axis_is_free(&axes[a]))
            return fail_input(error,
                              "beside --inputs, --range can only fix %s to one value, or tie it "
                              "to another argument",
                              subject->argument_names[a]);
    }
    return true;
}

bool read_axes(const Request *request, const Subject *subject, Axis *axes, GError **error) {
    const Signature *signature = &subject->signature;
    RangeScope scope = {signature->arity, signature->arguments, subject->argument_names,
                        subject->is_users_own && signature->arity > 1};
    if (!ranges_parse(request->ranges, &scope, axes, error))
        return fail_within(error, "%s: ", subject->name);
    if (request->inputs)
        return check_fixed(subject, axes, error);
    return !request->exhaustive || axes_size(axes, signature->arity) <= MAX_SWEEP_INPUTS ||
           fail_too_large(subject, axes, error);
}

bool check_ranges(const Request *request, GError **error) {
    Axis axes[MAX_ARGUMENTS];
    FOR_EACH (subject, request->subjects)
        if (!read_axes(request, subject, axes, error))
            return false;
    return true;
}

Domain *choose_domain(const Request *request, const Subject *subject, const Backend *backend,
                      GError **error) {
    const Signature *signature = &subject->signature;
    Axis axes[MAX_ARGUMENTS];
    if (!read_axes(request, subject, axes, error))
        return NULL;
    uint64_t size = axes_size(axes, signature->arity);
    uint64_t count = request->samples ? request->samples : DEFAULT_SAMPLES;
    if (request->inputs) // the file is swept instead, and only the axes matter
        count = 1;
    else if (request->exhaustive ||
             (!request->samples && backend->is_hardware && size > count && size <= GPU_EXHAUSTS &&
              is_cheap_to_exhaust(subject, request->against ? NULL : subject->reference, axes,
                                  size)))
        count = size;
    return domain_new(signature, axes, subject->typical, count, request->seed);
}

// A GPU has exact values in double for single functions only.
static bool gpu_judges_doubles(const Request *request, const Subject *subject) {
    return request->against || !subject->reference ||
           reference_pair_call(subject->reference).function != FUNCTION_NONE;
}

uint64_t choose_search_inputs(const Request *request, const Subject *subject, const Domain *domain,
                              const Backend *backend) {
    if (!request->searches || domain->exhaustive)
        return 0;
    const Signature *signature = &domain->signature;
    bool judged_on_gpu =
        backend->is_hardware && type_is_float(signature->result) &&
        (signature->result != TYPE_F64 ||
         (signature->arguments[domain->lead] == TYPE_F64 && gpu_judges_doubles(request, subject)));
    uint64_t inputs =
        request->search_inputs ? request->search_inputs : UINT64_C(1) << (judged_on_gpu ? 32 : 26);
    return MIN(inputs, domain->product_size);
}
