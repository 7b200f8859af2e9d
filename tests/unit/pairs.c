// The double-double tier against MPFR, and the GPU's triage against the host's own verdicts.
#include "core/sampling.h"
#include "gpu/double_tile.h"
#include "reference/pair_tier.h"
#include "support/exact.h"
#include "support/test.h"

// Where a method changes, a function turns flat, or a result leaves the normal range.
static const double borders[] = {
    0x1p-68, 0x1p-64, 0x1p-55, 0x1p-52, 0x1p-36, 0x1p-34, 0x1p-9, 0.5,  0.707, 1,     1.414, 2,
    7,       8.378,   10,      16,      25,      26.6,    27.2,   38.5, 40,    48,    50,    100,
    171.6,   178,     308.2,   323.5,   709.8,   745,     1024,   1074, 1400,  0x1p60};

static double draw(GRand *random) {
    double sign = g_rand_boolean(random) ? 1 : -1;
    double share = g_rand_double_range(random, -1, 1);
    double nudge = ldexp(share, -g_rand_int_range(random, 0, 52));
    switch (g_rand_int_range(random, 0, 6)) {
    case 0:
        return sign * borders[g_rand_int_range(random, 0, G_N_ELEMENTS(borders))] * (1 + share / 8);
    case 1:
        return sign * (g_rand_int_range(random, 1, 9) / 2.0 + nudge);
    case 2:
        return sign * (g_rand_int_range(random, 1, 1000) * G_PI_2 + nudge);
    case 3:
        return ldexp(share, g_rand_int_range(random, -75, 12));
    default:
        return ldexp(share, g_rand_int_range(random, 0, 5));
    }
}

// Half are hard for any reference, and half for this one.
static Batch draw_batch(const Signature *signature, size_t count, GRand *random) {
    Batch batch = hard_batch(signature, count, random);
    for (size_t row = 0; row < count; row += 2) {
        Input input = {{0}};
        for (int a = 0; a < signature->arity; a++)
            input.bits[a] = double_bits(draw(random));
        if (signature->arity == 2 && row % 8 == 0) // a power near the end of the range
            input.bits[1] = double_bits(g_rand_double_range(random, -1400, 720) /
                                        log(fabs(double_of_bits(input.bits[0]))));
        if (row == 0) // the double nearest to a multiple of pi / 2
            input.bits[0] = double_bits(0x1.6ac5b262ca1ffp+849);
        batch_set(signature, &batch, row, &input);
    }
    return batch;
}

typedef struct {
    const char *name;
    Signature signature;
    const Reference *reference;
    Input input;
    double arguments[MAX_FUNCTION_ARITY];
} Point;

static void for_each_point(size_t count, bool (*check)(const Point *)) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int wrong = 0;
    for (FunctionId f = FUNCTION_NONE + 1; f < FUNCTION_COUNT; f++) {
        Point point = {.name = function_name(f),
                       .signature = signature_of(function_arity(f), TYPE_F64, TYPE_F64)};
        point.reference = reference_of_function(point.name, &point.signature);
        if (reference_pair_call(point.reference).function == FUNCTION_NONE)
            continue;
        Batch batch = draw_batch(&point.signature, count, random);
        for (size_t row = 0, told = 0; row < count && told < 3; row++) {
            point.input = batch_get(&point.signature, &batch, row);
            memcpy(point.arguments, point.input.bits, sizeof point.arguments);
            if (check(&point))
                continue;
            print_error(" of %s at %a %a\n", point.name, point.arguments[0], point.arguments[1]);
            told++;
            wrong++;
        }
        batch_clear(&batch);
    }
    assert_int_equal(wrong, 0);
}

static bool is_within(Target pair, Target other, double reach) {
    bool holds = is_same_value(pair.want, other.want) && pair.ulp == other.ulp &&
                 fabs(pair.offset - other.offset) <= reach;
    if (!holds)
        print_error("%a %+a ulp of %a is not within %g of %a %+a ulp of %a", pair.want, pair.offset,
                    pair.ulp, reach, other.want, other.offset, other.ulp);
    return holds;
}

static bool agrees_with_mpfr(const Point *point) {
    PairCall call = reference_pair_call(point->reference);
    call.is_first = true;
    Target pair = pair_target_on_host(&call, point->arguments).target;
    if (pair.slack == INFINITY)
        return true;
    // A flat value has the slack of long double. The others must keep a margin of 3 bits.
    bool is_flat = pair.slack > 0x1p-20 || fabs(pair.offset) < 0x1p-11 || pair.want == 0;
    return is_within(pair, reference_settle(point->reference, &point->input),
                     pair.slack / (is_flat ? 1 : 8));
}

static void pairs_hold_the_exact_value(void **state) {
    (void)state;
    for_each_point(1000, agrees_with_mpfr);
}

static bool agrees_with_long_double(const Point *point) {
    PairCall call = reference_pair_call(point->reference);
    PairTarget pair = pair_target_on_host(&call, point->arguments);
    Target host = reference_refine(point->reference, &point->input);
    if (pair.noise > 0 && fabs(pair.target.offset) + pair.noise >= 0.5 && isfinite(host.want)) {
        host.offset += (host.want - pair.target.want) / host.ulp;
        host.want = pair.target.want;
    }
    return pair.target.slack == INFINITY || (is_within(pair.target, host, pair.noise) &&
                                             (pair.noise > 0 || pair.target.slack >= host.slack));
}

static void the_noise_of_long_double_is_bounded(void **state) {
    (void)state;
    for_each_point(10000, agrees_with_long_double);
}

static bool predicts_the_host(const Point *point) {
    static const Criteria criteria[] = {
        {.limits = {.max = {NO_LIMIT, NO_LIMIT, NO_LIMIT}},
         .documented = {.low = -INFINITY, .high = INFINITY, .inside = {RULE_FLOATS, 1, 0}}},
        {.limits = {.max = {NO_LIMIT, NO_LIMIT, NO_LIMIT}},
         .documented = {.low = -INFINITY, .high = INFINITY, .inside = {RULE_FLOATS, 2, 0}}},
        {.limits = {.max = {0.75, NO_LIMIT, NO_LIMIT}, .allows_subnormal_input = true}},
        {.limits = {.max = {0.25, 1e-17, 1e-16}}},
    };
    PairCall call = reference_pair_call(point->reference);
    PairTarget pair = pair_target_on_host(&call, point->arguments);
    uint64_t random = input_hash(&point->input);
    const Criteria *given = &criteria[random % G_N_ELEMENTS(criteria)];
    double got = double_of_bits(double_bits(pair.target.want) + (random >> 8) % 3 - 1);
    Circumstances input = circumstances_of(&point->signature, given, &point->input);
    uint64_t lead = point->input.bits[0];
    Prognosis prognosis = predict(given, &pair, got, input, lead);
    if (!prognosis.is_sure)
        return true;
    PairTarget host = {reference_refine(point->reference, &point->input), 0};
    if (judge(TYPE_F64, given, &host.target, got, input).marks == MARK_BIT(MARK_UNSETTLED))
        host.target = reference_settle(point->reference, &point->input);
    Prognosis own = predict(given, &host, got, input, lead);
    bool holds = own.counted == prognosis.counted;
    for (int c = 0; c < CONTEST_COUNT; c++)
        holds &= prognosis.least[c] <= own.most[c] && own.most[c] <= prognosis.most[c];
    return holds;
}

static void the_triage_counts_what_the_host_would(void **state) {
    (void)state;
    for_each_point(10000, predicts_the_host);
}

static void few_inputs_of_a_sample_are_left_to_the_host(void **state) {
    (void)state;
    enum { COUNT = 1 << 15 };
    for (FunctionId f = FUNCTION_NONE + 1; f < FUNCTION_COUNT; f++) {
        PairCall call = pair_call_of(f);
        Signature signature = signature_of(call.arity, TYPE_F64, TYPE_F64);
        Axis axes[MAX_ARGUMENTS];
        Interval typical[MAX_ARGUMENTS];
        for (int a = 0; a < call.arity; a++) {
            axes[a] = (Axis){.type = TYPE_F64, .last_position = UINT64_MAX};
            typical[a] = (Interval){-2, 2};
        }
        if (call.function == FUNCTION_NONE)
            continue;
        g_autofree Domain *domain = domain_new(&signature, axes, typical, COUNT, 1);
        int left = 0;
        for (uint64_t n = COUNT / 4; n < COUNT; n++) { // past the notable values
            Input input = domain_input(domain, n);
            double arguments[MAX_FUNCTION_ARITY];
            memcpy(arguments, input.bits, sizeof arguments);
            left += pair_target_on_host(&call, arguments).target.slack == INFINITY;
        }
        assert_in_range(left, 0, COUNT / 4);
    }
}

// Pairs leave zeros and infinities to long double, whose pow takes another way from 2^63 on.
static void huge_powers_of_special_values_are_right(void **state) {
    (void)state;
    const double bases[] = {-INFINITY, -2, -1, -0.5, -0.0, 0, 1, INFINITY};
    Signature signature = signature_of(2, TYPE_F64, TYPE_F64);
    Reference *reference = reference_of_function("pow", &signature);
    for (size_t b = 0; b < G_N_ELEMENTS(bases); b++) {
        for (int n = 0; n < 2 * 80; n++) {
            Input input = {{double_bits(bases[b]), double_bits(ldexp(n % 2 ? -1 : 1, n / 2))}};
            assert_covers("pow", &signature, &input, reference_refine(reference, &input),
                          reference_settle(reference, &input));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pairs_hold_the_exact_value),
        cmocka_unit_test(the_noise_of_long_double_is_bounded),
        cmocka_unit_test(the_triage_counts_what_the_host_would),
        cmocka_unit_test(few_inputs_of_a_sample_are_left_to_the_host),
        cmocka_unit_test(huge_powers_of_special_values_are_right),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
