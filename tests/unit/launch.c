// Comparing buffers, choosing launches, and the search for the guilty sites.
#include "support/test.h"

#include "core/floats.h"
#include "launch/compare.h"
#include "launch/job.h"
#include "launch/names.h"

static Difference compared(const void *precise, const void *other, size_t size, Stored tag,
                           Tolerance tolerance) {
    uint8_t tags[64];
    memset(tags, (int)tag, sizeof tags);
    return buffers_compare(&(BufferPair){precise, other, tags, .size = size}, &tolerance);
}

#define FLOATS(...) ((float[]){__VA_ARGS__})

static Difference of_pair(const float *precise, const float *other, Tolerance tolerance) {
    return compared(precise, other, 2 * sizeof(float), STORED_F32, tolerance);
}

static void floats_get_the_defined_verdicts(void **state G_GNUC_UNUSED) {
    static const struct {
        float precise[2], other[2];
        RunVerdict verdict;
        double difference;
    } cases[] = {
        {{1, NAN}, {1, NAN}, RUN_SAME, 0},
        {{1, NAN}, {1, -NAN}, RUN_CLOSE, 0},
        {{1, 0.0f}, {1, -0.0f}, RUN_CLOSE, 0},
        {{-1024, 0}, {-1024, 0x1p-4f}, RUN_CLOSE, 0x1p-14},
        {{-1024, 0}, {-1024, 0x1p-3f}, RUN_DIFFERS, 0x1p-13},
        {{INFINITY, 2}, {INFINITY, 3}, RUN_DIFFERS, 0.5},
        {{0x1p-140f, 0}, {0, 0}, RUN_DIFFERS, 1},
        {{1, NAN}, {1, 1}, RUN_DIFFERS, 0},
        {{1, INFINITY}, {1, -INFINITY}, RUN_DIFFERS, 0},
        {{1, 1}, {1, NAN}, RUN_BREAKS, 0},
        {{4, 1}, {3, -INFINITY}, RUN_BREAKS, 0.25},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        Difference found = of_pair(cases[c].precise, cases[c].other, DEFAULT_TOLERANCE);
        assert_int_equal(found.verdict, cases[c].verdict);
        assert_true(found.difference == cases[c].difference);
    }
    Difference broken = of_pair(FLOATS(1, 1), FLOATS(NAN, INFINITY), DEFAULT_TOLERANCE);
    assert_true(broken.new_nan == 1 && broken.new_inf == 1);
}

static void each_type_has_its_tolerance(void **state G_GNUC_UNUSED) {
    // 1, and then 4 and 5 steps above it: steps of 2^-10 for half and 2^-7 for bfloat16.
    const uint16_t bits[][3] = {{0x3c00, 0x3c04, 0x3c05}, {0x3f80, 0x3f84, 0x3f85}};
    for (int t = 0; t < 2; t++) {
        Stored tag = t ? STORED_BF16 : STORED_F16;
        assert_int_equal(compared(bits[t], bits[t] + 1, 2, tag, DEFAULT_TOLERANCE).verdict,
                         RUN_CLOSE);
        assert_int_equal(compared(bits[t], bits[t] + 2, 2, tag, DEFAULT_TOLERANCE).verdict,
                         RUN_DIFFERS);
    }
    const double doubles[] = {1, 1 + 0x1p-30};
    Tolerance tight = DEFAULT_TOLERANCE;
    tight.tolerance = 0x1p-31;
    assert_int_equal(compared(doubles, doubles + 1, 8, STORED_F64, DEFAULT_TOLERANCE).verdict,
                     RUN_CLOSE);
    assert_int_equal(compared(doubles, doubles + 1, 8, STORED_F64, tight).verdict, RUN_DIFFERS);
}

static void an_integer_may_not_change(void **state G_GNUC_UNUSED) {
    const int32_t values[] = {0x3f800000, 0x3f800001};
    Tolerance lenient = DEFAULT_TOLERANCE;
    lenient.allows_integer_change = true;
    Difference found = compared(values, values + 1, 4, STORED_INTEGER, DEFAULT_TOLERANCE);
    assert_true(found.verdict == RUN_DIFFERS && found.integers_changed == 1);
    assert_int_equal(compared(values, values + 1, 4, STORED_INTEGER, lenient).verdict, RUN_CLOSE);
    // Bits that were only copied are floats if they look it. These indices would be NaN and 0.
    assert_int_equal(compared(values, values + 1, 4, STORED_BITS, DEFAULT_TOLERANCE).verdict,
                     RUN_CLOSE);
    found = compared((int[]){5, 7}, (int[]){-1, 8}, 8, STORED_BITS, DEFAULT_TOLERANCE);
    assert_true(found.verdict == RUN_DIFFERS && found.integers_changed == 2);
}

static void a_declared_type_settles_what_was_only_moved(void **state G_GNUC_UNUSED) {
    static const struct {
        int32_t values[2];
        uint8_t tag;
        uint32_t kinds;
        RunVerdict verdict;
        uint64_t guessed;
    } cases[] = {
        {{1000000007, 1000000009}, STORED_BITS, 0, RUN_CLOSE, 1},
        {{1000000007, 1000000009}, STORED_BITS, 1 << STORED_INTEGER, RUN_DIFFERS, 0},
        {{1000000007, 1000000009}, STORED_INTEGER | TAG_DECLARED, 0, RUN_DIFFERS, 0},
        {{1000000007, 1000000009},
         STORED_INTEGER | TAG_DECLARED,
         KINDS_PUNNED | 1 << STORED_F32,
         RUN_CLOSE,
         0},
        {{1000000007, 1000000009}, STORED_F32 | TAG_DECLARED, 0, RUN_CLOSE, 0},
        {{8000000, 8000001}, STORED_F32 | TAG_DECLARED, 0, RUN_DIFFERS, 0}, // an index among floats
    };
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        const uint8_t *bytes = (const uint8_t *)cases[c].values;
        const uint8_t tags[] = {cases[c].tag, cases[c].tag};
        Difference found = buffers_compare(
            &(BufferPair){bytes, bytes + 4, tags, 4, false, .kinds = cases[c].kinds},
            &DEFAULT_TOLERANCE);
        assert_int_equal(found.verdict, cases[c].verdict);
        assert_int_equal(found.guessed, cases[c].guessed);
    }
}

static void limits_judge_each_element(void **state G_GNUC_UNUSED) {
    const float *precise = FLOATS(1e6f, 1);
    const float *other = FLOATS(1e6f, 1 + 0x3p-23f);
    assert_int_equal(of_pair(precise, other, (Tolerance){NAN, 3, NAN, NAN, false}).verdict,
                     RUN_CLOSE);
    assert_int_equal(of_pair(precise, other, (Tolerance){NAN, 2, NAN, NAN, false}).over_limit, 1);
    assert_int_equal(of_pair(precise, other, (Tolerance){NAN, 2, 0x3p-23, NAN, false}).verdict,
                     RUN_CLOSE);
    assert_int_equal(of_pair(precise, other, (Tolerance){NAN, NAN, NAN, 0x2p-23, false}).verdict,
                     RUN_DIFFERS);
    assert_int_equal(
        of_pair(FLOATS(1, 1), FLOATS(1, 1.5f), (Tolerance){NAN, NAN, 0.5, NAN, false}).verdict,
        RUN_CLOSE);
}

static void only_what_was_written_sets_the_scale(void **state G_GNUC_UNUSED) {
    const uint8_t tags[] = {STORED_F32 | TAG_OLD, STORED_F32 | TAG_OLD, STORED_F32, STORED_F32};
    BufferPair pair = {(uint8_t *)FLOATS(0x1p20f, 1), (uint8_t *)FLOATS(0x1p20f, 2), tags, 8,
                       .only_new = true};
    assert_true(buffers_compare(&pair, &DEFAULT_TOLERANCE).difference == 1);
    pair.only_new = false;
    assert_true(buffers_compare(&pair, &DEFAULT_TOLERANCE).difference == 0x1p-20);

    // In a copy to the host, a value that no kernel stored and that is the same in both is left
    // out.
    pair = (BufferPair){pair.precise, pair.other, (uint8_t[]){0, 0, STORED_F32, STORED_F32},
                        .size = 8};
    assert_true(buffers_compare(&pair, &DEFAULT_TOLERANCE).difference == 1);
    // So too where a GPU has not seen every store, and the type comes from the buffer's kinds.
    pair = (BufferPair){(uint8_t *)FLOATS(0x1p127f, 0x1p-100f),
                        (uint8_t *)FLOATS(0x1p127f, 0x1p-99f),
                        (uint8_t[4]){0},
                        8,
                        .kinds = 1 << STORED_F32,
                        .lacks_tags = true};
    assert_true(buffers_compare(&pair, &DEFAULT_TOLERANCE).difference == 1);
}

static void noise_excuses_a_difference_but_no_new_nan(void **state G_GNUC_UNUSED) {
    static const RunVerdict cases[][3] = {{RUN_DIFFERS, RUN_CLOSE, RUN_DIFFERS},
                                          {RUN_DIFFERS, RUN_DIFFERS, RUN_NOISY},
                                          {RUN_BREAKS, RUN_DIFFERS, RUN_BREAKS},
                                          {RUN_BREAKS, RUN_BREAKS, RUN_NOISY}};
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++)
        assert_int_equal(difference_beside_noise((Difference){.verdict = cases[c][0]},
                                                 &(Difference){.verdict = cases[c][1]})
                             .verdict,
                         cases[c][2]);
}

static void chosen_launches_are_early_and_late(void **state G_GNUC_UNUSED) {
    for (int wanted = 1; wanted <= 13; wanted++) {
        for (uint64_t total = 1; total <= 200; total++) {
            uint64_t known = 0;
            uint64_t blind = 0;
            for (uint64_t n = 1; n <= total; n++) {
                known += launch_is_chosen(n, wanted, total);
                blind += launch_is_chosen(n, wanted, 0);
                assert_true(launch_is_chosen(n, LAUNCHES_ALL, total));
            }
            assert_int_equal(known, MIN(total, (uint64_t)wanted));
            assert_in_range(blind, 1, wanted);
            assert_true(launch_is_chosen(1, wanted, total));
            assert_true(wanted == 1 || launch_is_chosen(total, wanted, total));
        }
    }
    assert_true(launch_is_chosen(6 << 20, LAUNCHES_DEFAULT, 0));
}

typedef struct {
    int guilty[2];
    int tests;
} Planted;

static bool has_line(MathSite **sites, int line) {
    return FIND(site, sites, site->line == line) != NULL;
}

static bool has_both(MathSite **precise, void *context) {
    Planted *planted = context;
    planted->tests++;
    return has_line(precise, planted->guilty[0]) && has_line(precise, planted->guilty[1]);
}

static void the_search_finds_two_of_a_hundred(void **state G_GNUC_UNUSED) {
    MathSite **sites = NULL;
    for (int line = 0; line < 100; line++)
        APPEND(sites, RECORD(MathSite, "a.cu", line, SITE_DIV, "div"));
    for (int first = 0; first < 100; first += 7) {
        for (int second = first; second < 100; second += 11) {
            Planted planted = {{first, second}, 0};
            MathSite **cure = smallest_cure(sites, NULL, has_both, &planted);
            assert_int_equal(list_length(cure), first == second ? 1 : 2);
            assert_true(has_line(cure, first) && has_line(cure, second));
            assert_in_range(planted.tests, 1, 30);
        }
    }
    assert_null(smallest_cure(sites, NULL, has_both, &(Planted){{3, 100}, 0}));
    MathSite **known = NULL;
    APPEND(known, sites[3]);
    MathSite **rest = smallest_cure(sites, known, has_both, &(Planted){{3, 50}, 0});
    assert_true(list_length(rest) == 1 && rest[0]->line == 50);
}

static void a_line_that_only_meets_a_flushed_value_is_not_blamed(void **state G_GNUC_UNUSED) {
    MathSite **cure = NULL;
    SiteSighting **as_built = NULL;
    SiteSighting **cured = NULL;
    for (int line = 1; line <= 3; line++) {
        MathSite *site =
            APPEND(cure, RECORD(MathSite, "a.cu", line, line < 3 ? SITE_FTZ : SITE_DIV, NULL));
        APPEND(as_built, RECORD(SiteSighting, site, .got = line == 1 ? "0x0p+0" : NULL));
        APPEND(cured, RECORD(SiteSighting, site, .got = "inf"));
    }
    SiteSighting **blame = blame_of_cure(cure, as_built, cured);
    assert_true(list_length(blame) == 2 && blame[0] == as_built[0] && blame[1] == cured[2]);
}

static bool same_key(const char *a, const char *b) {
    return text_equal(text_take(symbol_key(a)), text_take(symbol_key(b)));
}

static void names_match_across_compilations(void **state G_GNUC_UNUSED) {
    const char *hidden = "_ZN30_GLOBAL__N__cbb49b44_4_a_cu_mv2anEPf";
    assert_true(same_key(hidden, "_ZN42_GLOBAL__N__0123abcd_4_a_cu_a98f0c2e_412342anEPf"));
    assert_false(same_key(hidden, "_ZN30_GLOBAL__N__cbb49b44_4_b_cu_mv2anEPf"));
    assert_false(same_key(hidden, "_ZN30_GLOBAL__N__cbb49b44_4_a_cu_mv2anEPd"));
    assert_true(same_key("__nv_static_19__cbb49b44_4_a_cu_mv__Z2stPf",
                         "__nv_static_20__00000000_4_a_cu_xyz__Z2stPf"));
    assert_true(same_key("_ZN3cub17CUB_300001_SM_9006detail11EmptyKernelIvEEvv",
                         "_ZN3cub21CUB_300001_SM_750_9006detail11EmptyKernelIvEEvv"));
    assert_string_equal(text_take(symbol_demangled("_Z4lossPKfPfi")),
                        "loss(float const*, float*, int)");

    const char *name = "void ns::scale<float, 4>(float*, void (*)(int))";
    assert_string_equal(text_join("|", parameter_types(name)), "float*|void (*)(int)");
    assert_string_equal(
        text_join("|", parameter_types("(anonymous namespace)::f(P<int, 2>, int*)")),
        "P<int, 2>|int*");
    assert_null(parameter_types("f()"));
    assert_null(parameter_types("extern_c"));
    const char *choosing[] = {"scale", "ns::scale", "sca*", "*<float, ?>", name};
    for (size_t i = 0; i < G_N_ELEMENTS(choosing); i++)
        assert_true(kernel_is_chosen(name, (const char *[]){"other", choosing[i], NULL}));
    assert_false(kernel_is_chosen(name, (const char *[]){"scal", "float", NULL}));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(floats_get_the_defined_verdicts),
        cmocka_unit_test(each_type_has_its_tolerance),
        cmocka_unit_test(an_integer_may_not_change),
        cmocka_unit_test(a_declared_type_settles_what_was_only_moved),
        cmocka_unit_test(limits_judge_each_element),
        cmocka_unit_test(only_what_was_written_sets_the_scale),
        cmocka_unit_test(noise_excuses_a_difference_but_no_new_nan),
        cmocka_unit_test(chosen_launches_are_early_and_late),
        cmocka_unit_test(the_search_finds_two_of_a_hundred),
        cmocka_unit_test(a_line_that_only_meets_a_flushed_value_is_not_blamed),
        cmocka_unit_test(names_match_across_compilations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
