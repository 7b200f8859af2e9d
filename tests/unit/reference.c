// The exact values of single functions.
#include "support/exact.h"
#include "support/test.h"

#include <mpfr.h>

typedef struct {
    const char *function;
    double arguments[MAX_FUNCTION_ARITY];
    double want;
} Case;

// From C17's Annex F, and from CUDA's Math API reference for the functions that C lacks.
static const Case special_cases[] = {
    {"acos", {1}, 0},
    {"acos", {2}, NAN},
    {"acosh", {0.5}, NAN},
    {"add", {-0.0, -0.0}, -0.0},
    {"add", {3, -3}, 0},
    {"asinh", {-INFINITY}, -INFINITY},
    {"atan2", {-0.0, 1}, -0.0},
    {"atan2", {-1, INFINITY}, -0.0},
    {"atanh", {-1}, -INFINITY},
    {"cbrt", {-8}, -2},
    {"ceil", {-0.5}, -0.0},
    {"copysign", {1, -0.0}, -1},
    {"cos", {INFINITY}, NAN},
    {"cospi", {-1.5}, 0},
    {"cospi", {3}, -1},
    {"cyl_bessel_i0", {-INFINITY}, INFINITY},
    {"cyl_bessel_i1", {-0.0}, -0.0},
    {"div", {-1, 0}, -INFINITY},
    {"div", {0, 0}, NAN},
    {"erf", {-INFINITY}, -1},
    {"erfc", {-INFINITY}, 2},
    {"erfcinv", {0}, INFINITY},
    {"erfcinv", {2}, -INFINITY},
    {"erfcinv", {1}, 0},
    {"erfcinv", {-1}, NAN},
    {"erfcx", {INFINITY}, 0},
    {"erfcx", {-INFINITY}, INFINITY},
    {"erfinv", {-1}, -INFINITY},
    {"erfinv", {-0.0}, -0.0},
    {"exp", {-INFINITY}, 0},
    {"exp10", {2}, 100},
    {"expm1", {-INFINITY}, -1},
    {"fdim", {INFINITY, INFINITY}, 0},
    {"fdim", {NAN, 1}, NAN},
    {"fma", {0, INFINITY, 1}, NAN},
    {"fmax", {NAN, -1}, -1},
    {"fmax", {-0.0, 0}, 0},
    {"fmin", {0, -0.0}, -0.0},
    {"fmod", {-4, 2}, -0.0},
    {"fmod", {3, INFINITY}, 3},
    {"hypot", {NAN, -INFINITY}, INFINITY},
    {"hypot", {3, 4}, 5},
    {"j0", {-INFINITY}, 0},
    {"j1", {-INFINITY}, -0.0},
    {"lgamma", {-2}, INFINITY},
    {"lgamma", {-INFINITY}, INFINITY},
    {"lgamma", {2}, 0},
    {"log", {-0.0}, -INFINITY},
    {"log", {1}, 0},
    {"log10", {100}, 2},
    {"log1p", {-1}, -INFINITY},
    {"log2", {-1}, NAN},
    {"logb", {0}, -INFINITY},
    {"logb", {-0.375}, -2},
    {"modf_fraction", {-INFINITY}, -0.0},
    {"modf_fraction", {-3}, -0.0},
    {"nextafter", {0, -0.0}, -0.0},
    {"norm3d", {NAN, 1, INFINITY}, INFINITY},
    {"normcdf", {-INFINITY}, 0},
    {"normcdf", {0}, 0.5},
    {"normcdfinv", {0}, -INFINITY},
    {"normcdfinv", {0.5}, 0},
    {"pow", {NAN, 0}, 1},
    {"pow", {1, NAN}, 1},
    {"pow", {-1, INFINITY}, 1},
    {"pow", {-0.0, -3}, -INFINITY},
    {"pow", {-INFINITY, -3}, -0.0},
    {"pow", {-2, 0.5}, NAN},
    {"pow", {-2, 3}, -8},
    {"rcbrt", {-0.0}, -INFINITY},
    {"remainder", {5, 2}, 1},
    {"remainder", {7, 2}, -1},
    {"rhypot", {NAN, INFINITY}, 0},
    {"rint", {2.5}, 2},
    {"rnorm4d", {0, 0, 0, 0}, INFINITY},
    {"round", {-2.5}, -3},
    {"rsqrt", {-0.0}, -INFINITY},
    {"saturate", {NAN}, 0},
    {"sin", {-0.0}, -0.0},
    {"sinpi", {-3}, -0.0},
    {"sinpi", {1.5}, -1},
    {"sqrt", {-0.0}, -0.0},
    {"tanh", {-INFINITY}, -1},
    {"tgamma", {-0.0}, -INFINITY},
    {"tgamma", {-1}, NAN},
    {"tgamma", {5}, 24},
    {"y0", {0}, -INFINITY},
    {"y1", {-1}, NAN},
    {"y1", {INFINITY}, 0},
};

// Ties, and the ends of float's range.
static const Case float_cases[] = {
    {"add", {1, 0x1p-24}, 1},
    {"cyl_bessel_i1", {0x1p-149}, 0x1p-149},
    {"exp2", {-150}, 0},
    {"exp2", {-0x1.2bfffep+7}, 0x1p-149},
    {"exp", {0x1.62e42ep+6}, 0x1.ffff08p+127},
    {"exp", {0x1.62e43p+6}, INFINITY},
    {"fma", {0x1.001p0, 0x1.001p0, 0x1p-100}, 0x1.002002p0},
    {"fma", {0x1.001p0, 0x1.001p0, 0}, 0x1.002p0},
    {"j1", {0x3p-149}, 0x1p-149},
    {"mul", {0x3p-149, 0.5}, 0x2p-149},
    {"nextafter", {-0x1p-149, 1}, -0.0},
    {"nextafter", {0x1.fffffep+127, INFINITY}, INFINITY},
    {"tgamma", {-1000.5}, -0.0},
};

static Input input_of(const Signature *signature, const double *arguments) {
    Input input = {{0}};
    for (int a = 0; a < signature->arity; a++)
        input.bits[a] = bits_of(signature->arguments[a], arguments[a]);
    return input;
}

static void check_case(const Case *c, Type type) {
    Signature signature = signature_of(function_arity(function_named(c->function)), type, type);
    Reference *reference = reference_of_function(c->function, &signature);
    Input input = input_of(&signature, c->arguments);
    Target exact = reference_settle(reference, &input);
    if (isnan(c->want) ? !isnan(exact.want) : double_bits(exact.want) != double_bits(c->want))
        fail_msg("%s(%a) is %a, not %a", c->function, c->arguments[0], exact.want, c->want);
    Batch batch = batch_new(&signature, 1);
    batch_set(&signature, &batch, 0, &input);
    assert_int_equal(check_tiers(c->function, reference, &signature, &batch).unsettled, 0);
    batch_clear(&batch);
}

static void special_values_follow_annex_f(void **state) {
    (void)state;
    for (size_t c = 0; c < G_N_ELEMENTS(special_cases); c++)
        for (Type type = TYPE_F16; type <= TYPE_F64; type++)
            check_case(&special_cases[c], type);
}

static void ties_and_limits_round_correctly(void **state) {
    (void)state;
    for (size_t c = 0; c < G_N_ELEMENTS(float_cases); c++)
        check_case(&float_cases[c], TYPE_F32);
    check_case(&(Case){"fma", {-0x1.6cp+50, 0x1.4p0, 0x1.4p-67}, -0x1.c6p+50}, TYPE_BF16);
}

static void a_value_just_under_a_power_of_two_has_the_smaller_ulp(void **state) {
    (void)state;
    static const Case cases[] = {
        {"tanh", {1e30}, 1},         {"erf", {9}, 1},           {"erfc", {-1e9}, 2},
        {"cos", {1e-30}, 1},         {"exp", {-1e-40}, 1},      {"expm1", {-200}, -1},
        {"normcdf", {-1e-30}, 0.5},  {"pow", {3, -1e-30}, 1},   {"j0", {1e-30}, 1},
        {"sin", {0x1p-60}, 0x1p-60}, {"rhypot", {1, 1e-30}, 1}, {"sub", {4, 1e-30}, 4},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        FunctionId function = function_named(cases[c].function);
        Signature signature = signature_of(function_arity(function), TYPE_F32, TYPE_F32);
        Reference *reference = reference_of_function(cases[c].function, &signature);
        Input input = input_of(&signature, cases[c].arguments);
        Batch batch = {
            1, {&(uint32_t){(uint32_t)input.bits[0]}, &(uint32_t){(uint32_t)input.bits[1]}}};
        Estimate estimate;
        reference_estimate(reference, &batch, &estimate.value, &estimate.radius);
        double ulp = fabs(cases[c].want) * 0x1p-24;
        assert_true(target_of_estimate(TYPE_F32, estimate).ulp == ulp);
        assert_true(reference_refine(reference, &input).ulp == ulp);
        assert_true(reference_settle(reference, &input).ulp == ulp);
    }
}

static void functions_built_over_mpfr_match_mpmath(void **state) {
    (void)state;
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents("data/exact_values.txt", &text, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    Signature signature = signature_of(1, TYPE_F64, TYPE_F64);
    int checked = 0;
    for (char **line = lines; *line; line++) {
        if (!g_ascii_isalpha(**line))
            continue;
        g_auto(GStrv) fields = g_strsplit(*line, " ", -1);
        Reference *reference = reference_of_function(fields[0], &signature);
        Input input = {{double_bits(g_ascii_strtod(fields[1], NULL))}};
        Target exact = reference_settle(reference, &input);
        if (exact.slack != 0 || exact.want != g_ascii_strtod(fields[2], NULL) ||
            !(fabs(exact.offset - g_ascii_strtod(fields[3], NULL) / exact.ulp) < 0x1p-45))
            fail_msg("%s: got %a %+g ulp", *line, exact.want, exact.offset);
        checked++;
    }
    assert_true(checked > 80);
}

static void cheap_tiers_hold_the_exact_value(void **state) {
    (void)state;
    static const struct {
        Type arguments, result;
        size_t count;
    } kinds[] = {{TYPE_F32, TYPE_F32, 700},   {TYPE_F64, TYPE_F64, 400}, {TYPE_F16, TYPE_F16, 100},
                 {TYPE_BF16, TYPE_BF16, 100}, {TYPE_F64, TYPE_F32, 200}, {TYPE_F32, TYPE_F16, 100}};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (FunctionId f = FUNCTION_NONE + 1; f < FUNCTION_COUNT; f++) {
        for (size_t k = 0; k < G_N_ELEMENTS(kinds); k++) {
            Signature signature =
                signature_of(function_arity(f), kinds[k].arguments, kinds[k].result);
            Reference *reference = reference_of_function(function_name(f), &signature);
            Batch batch = hard_batch(&signature, kinds[k].count, random);
            assert_int_equal(check_tiers(function_name(f), reference, &signature, &batch).unsettled,
                             0);
            batch_clear(&batch);
        }
    }
}

// Neighbouring floats, as a sweep passes them, take a path of their own.
static void runs_of_neighbours_hold_the_exact_value(void **state) {
    (void)state;
    static const char *const functions[] = {"exp", "sin", "cos", "tanh"};
    static const float starts[] = {0,        -0.0f, 0x1.ffffp-26f, -1e-30f,
                                   -699.99f, 1e30f, 0x1.ffffp127f};
    Signature signature = signature_of(1, TYPE_F32, TYPE_F32);
    Batch batch = batch_new(&signature, 300);
    for (size_t f = 0; f < G_N_ELEMENTS(functions); f++) {
        Reference *reference = reference_of_function(functions[f], &signature);
        for (size_t s = 0; s < G_N_ELEMENTS(starts); s++) {
            for (size_t row = 0; row < batch.count; row++)
                column_set(TYPE_F32, batch.columns[0], row, float_bits(starts[s]) + row);
            assert_int_equal(check_tiers(functions[f], reference, &signature, &batch).vague, 0);
        }
    }
    batch_clear(&batch);
}

static void tier_1_leaves_few_floats(void **state) {
    (void)state;
    enum { COUNT = 1 << 16, STRIDE = 65537 };
    Signature signature = signature_of(1, TYPE_F32, TYPE_F32);
    Batch batch = batch_new(&signature, COUNT);
    for (uint64_t row = 0; row < COUNT; row++)
        column_set(TYPE_F32, batch.columns[0], row, row * STRIDE);
    g_autofree double *values = g_new(double, COUNT);
    g_autofree double *radii = g_new(double, COUNT);
    for (FunctionId f = FUNCTION_NONE + 1; f < FUNCTION_COUNT; f++) {
        if (function_arity(f) != 1)
            continue;
        Reference *reference = reference_of_function(function_name(f), &signature);
        reference_estimate(reference, &batch, values, radii);
        int vague = 0;
        for (size_t row = 0; row < COUNT; row++)
            vague +=
                target_of_estimate(TYPE_F32, (Estimate){values[row], radii[row]}).slack > 0x1p-12;
        if (vague > 1)
            fail_msg("%s leaves %d of %d floats", function_name(f), vague, COUNT);
    }
    batch_clear(&batch);
}

static void mpfr_keeps_its_state_per_thread(void **state) {
    (void)state;
    assert_true(mpfr_buildopt_tls_p());
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(special_values_follow_annex_f),
        cmocka_unit_test(ties_and_limits_round_correctly),
        cmocka_unit_test(a_value_just_under_a_power_of_two_has_the_smaller_ulp),
        cmocka_unit_test(functions_built_over_mpfr_match_mpmath),
        cmocka_unit_test(cheap_tiers_hold_the_exact_value),
        cmocka_unit_test(runs_of_neighbours_hold_the_exact_value),
        cmocka_unit_test(tier_1_leaves_few_floats),
        cmocka_unit_test(mpfr_keeps_its_state_per_thread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
