#include "core/quick_judge.h"
#include "support/test.h"

static const Criteria no_criteria = {.limits = {.max = {NO_LIMIT, NO_LIMIT, NO_LIMIT}}};

static Verdict verdict_on(Type type, double exact, double got) {
    Target target = target_of_value(type, exact);
    return judge(type, &no_criteria, &target, got, (Circumstances){0});
}

static void each_kind_is_the_first_that_applies(void **state G_GNUC_UNUSED) {
    static const struct {
        double got;
        double exact;
        int kind;
    } cases[] = {
        {NAN, INFINITY, MARK_SPURIOUS_NAN},
        {INFINITY, NAN, MARK_MISSED_NAN},
        {-INFINITY, 1, MARK_SPURIOUS_INF},
        {0, 1e39, MARK_MISSED_INF},
        {-0.0, 0x1p-126, MARK_SPURIOUS_ZERO},
        {0, 0x1.fffffcp-127, MARK_FLUSHED},
        {0, 0x1.fffffep-127, MARK_SPURIOUS_ZERO},
        {-0.0, 0x1.1p-150, MARK_FLUSHED},
        {-1, 0x1p-149, MARK_WRONG_SIGN},
        {INFINITY, -INFINITY, MARK_WRONG_SIGN},
        {0, -0x1p-150, MARK_ZERO_SIGN},
        {-1, 0, -1},
        {-NAN, NAN, -1},
        {INFINITY, 1e39, -1},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++)
        assert_int_equal(verdict_on(TYPE_F32, cases[c].exact, cases[c].got).marks & KIND_BITS,
                         cases[c].kind < 0 ? 0 : MARK_BIT(cases[c].kind));
}

static void errors_follow_the_definitions(void **state G_GNUC_UNUSED) {
    static const struct {
        Type type;
        double exact, got, ulp, abs, rel;
    } cases[] = {
        {TYPE_F32, 1, 1 - 0x1p-24, 0.5, 0x1p-24, 0x1p-24},
        {TYPE_F32, 1 - 0x1p-26, 1 + 0x1p-23, 2.25, 0x1.2p-23, 0x1.2p-23 / (1 - 0x1p-26)},
        {TYPE_F32, 0x1p-149, 0x1p-147, 3, 0x3p-149, 0x3p-23},
        {TYPE_F32, 0.5, 0, NOT_COVERED, 0.5, NOT_COVERED},
        {TYPE_F32, INFINITY, INFINITY, NOT_COVERED, NOT_COVERED, NOT_COVERED},
        {TYPE_F16, 2049, 2052, 1.5, 3, 3.0 / 2049},
        {TYPE_BF16, -1, -2, 128, 1, 1},
        {TYPE_F64, 0x1p-1074, 0x1p-1073, 1, 0x1p-1074, 0x1p-52},
        {TYPE_F64, 0x1p-1074, 1, DBL_MAX, 1, 0x1p1022},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        Verdict verdict = verdict_on(cases[c].type, cases[c].exact, cases[c].got);
        assert_true(verdict.errors[METRIC_ULP] == cases[c].ulp);
        assert_true(verdict.errors[METRIC_ABS] == cases[c].abs);
        assert_true(fabs(verdict.errors[METRIC_REL] / cases[c].rel - 1) < 1e-15);
    }
}

static void a_vague_estimate_decides_nothing(void **state G_GNUC_UNUSED) {
    static const Estimate vague[] = {{1.5, 0x1p-30},
                                     {1e-50, 2e-50},
                                     {0x1p-150, 0x1p-200},
                                     {0x1.ffffffp127, 0x1p70},
                                     {NAN, INFINITY}};
    for (size_t e = 0; e < G_N_ELEMENTS(vague); e++) {
        Target target = target_of_estimate(TYPE_F32, vague[e]);
        Verdict verdict = judge(TYPE_F32, &no_criteria, &target, target.want, (Circumstances){0});
        assert_int_equal(verdict.marks, MARK_BIT(MARK_UNSETTLED));
        assert_false(quick_target(vague[e]).is_sure);
    }
}

static void the_digest_is_splitmix64(void **state G_GNUC_UNUSED) {
    // The first output of SplitMix64 from the seed 0.
    assert_int_equal(random_at(0, 0), 0xe220a8397b1dcdaf);
    assert_int_equal(digest_term(UINT64_C(5) << 32, TYPE_F32, 0xffc00001), mix(0x57fffffff));
}

static double random_exact(uint64_t random) {
    static const double specials[] = {0, INFINITY, NAN, 1, 0x1p-126, 0x1p-150, FLT_MAX, 0x1p128};
    double sign = random & 1 ? -1 : 1;
    if ((random & 0xe) == 0)
        return sign * specials[random >> 61] * (random & 16 ? 1 : 1 - 0x1p-30);
    return sign * ldexp(1 + (double)(random >> 12) * 0x1p-52, (int)(mix(random) % 300) - 160);
}

static uint32_t random_result(uint64_t random, uint32_t want) {
    const uint32_t choices[] = {want,
                                want + 1,
                                want - 1,
                                want + 3,
                                want ^ 0x80000000,
                                want & 0x80000000,
                                (uint32_t)random,
                                want - (uint32_t)random % 5000};
    return canonical(choices[random >> 61]);
}

static void the_shortcut_agrees_wherever_it_answers(void **state G_GNUC_UNUSED) {
    static const Rule rules[] = {{RULE_NONE, 0, 0},
                                 {RULE_FLOATS, 0, 0},
                                 {RULE_FLOATS, 2, 1.173},
                                 {RULE_ABS, 0x1p-22, 0},
                                 {RULE_REL, 0x1p-11, 0}};
    const Signature signature = {1, {TYPE_F32}, TYPE_F32, 0};
    int answered = 0;
    for (uint64_t n = 0; n < 400000; n++) {
        Criteria criteria = no_criteria;
        criteria.documented = (Bound){0, n & 1, 0.5, 2, rules[n % 5], rules[n / 5 % 5]};
        Input input = {{float_bits((float)(n % 7) - 2.25F)}};
        double exact = random_exact(random_at(1, n));
        Estimate estimate = {exact, isfinite(exact) ? ldexp(fabs(exact), -30 - (int)(n % 23)) : 0};
        QuickTarget quick = quick_target(estimate);
        uint32_t got = random_result(random_at(2, n), quick.want);
        QuickVerdict shortcut =
            quick_judge(&quick, got, quick_kind(&quick, got), both_are_finite(&quick, got));
        Screen screen = screen_between(&signature, &criteria, &input, &input);
        if (!passes_screen(&screen, &shortcut))
            continue;
        answered++;
        Target target = target_of_estimate(TYPE_F32, estimate);
        Verdict verdict = judge(TYPE_F32, &criteria, &target, float_of_bits(got),
                                circumstances_of(&signature, &criteria, &input));
        assert_int_equal(shortcut.marks, verdict.marks);
        for (int metric = 0; metric < METRIC_COUNT; metric++) {
            uint64_t rank = rank_of_key((Metric)metric, shortcut.keys[metric]);
            double error = rank ? double_of_bits(rank - 1) : NOT_COVERED;
            assert_true(fabs(error - verdict.errors[metric]) <= fabs(error) * 0x1p-21);
        }
    }
    assert_in_range(answered, 100000, 390000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_is_the_first_that_applies),
        cmocka_unit_test(errors_follow_the_definitions),
        cmocka_unit_test(a_vague_estimate_decides_nothing),
        cmocka_unit_test(the_digest_is_splitmix64),
        cmocka_unit_test(the_shortcut_agrees_wherever_it_answers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
