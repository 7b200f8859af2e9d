// The exact values of expressions.
#include "support/exact.h"
#include "support/test.h"

typedef struct {
    Signature signature;
    Reference *reference;
} Subject;

static Subject subject_of(const char *text, Type arguments, Type result) {
    g_autoptr(GError) error = NULL;
    Expr *expr = expr_parse(text, arguments, &error);
    assert_no_error(error);
    Subject subject = {signature_of(expr->arity, arguments, result), NULL};
    subject.reference = reference_of_expr(expr, &subject.signature);
    return subject;
}

static Target settle_at(const char *text, double x, double y) {
    Subject subject = subject_of(text, TYPE_F32, TYPE_F32);
    Input input = {{bits_of(TYPE_F32, x), bits_of(TYPE_F32, y)}};
    Batch batch = batch_new(&subject.signature, 1);
    batch_set(&subject.signature, &batch, 0, &input);
    check_tiers(text, subject.reference, &subject.signature, &batch);
    Target target = reference_settle(subject.reference, &input);
    batch_clear(&batch);
    return target;
}

static void values_are_taken_over_the_reals(void **state) {
    (void)state;
    static const struct {
        const char *text;
        double x, y, want;
    } cases[] = {
        {"(1.0f-cosf(x))/(x*x)", 1e-20, 0, 0.5},
        {"(x-sinf(x))/(x*x*x)", 1e-40, 0, 1.0f / 6},
        {"logf(1.0f+x)", 0x1p-140, 0, 0x1p-140},
        {"(x+y)-y", 0x1p-100, 0x1p100, 0x1p-100},
        {"truncf(x/y)", 148, 37, 4},
        {"exp2f(x*y-x*y)", 1.1341398e12, 0.180336878, 1},
        {"x/(1.0f+expf(-x))", -1e30, 0, -0.0},
        {"x/(1.0f+expf(-x))", 0x1p-149, 0, 0x1p-149},
        {"0.5f*x*(1.0f+tanhf(x*x*x))", -1e30, 0, -0.0},
        {"logf(1.0f+expf(x))", 0x1p100, 0, 0x1p100},
        {"expf(x)/(expf(x)+expf(y))", 1e30, 1e30, 0.5},
        {"floorf(log10f(x))", 1000, 0, 3},
        {"x*x/y", 0x1p100, 0x1p100, 0x1p100},
        {"(x-y)*(x-y) + (x-y)*(y-x) + (x+1)*(x+2) + (x+y)*(x-y)", 5, 2, 63},
        {"ldexpf(x+y, x+y) + std::clamp(x*y, x*y, x*y) + fmaf(x-y, x-y, x-y)", 1, 2, 26},
        {"x/3*3", 1, 0, 1},
        {"x + 1/2", 3, 0, 3},
        {"x - 0.1f", 0.1, 0, 0},
        {"x - 0.1", 0.1, 0, (float)(0.1f - 0.1)},
        {"fmaxf(0.1, -1) - x", 0.1, 0, 0},
        {"__half2float(__float2half(x))", 1e30, 0, 1e30f},
        {"__fadd_rz(x, y) - x", 1, 0x1p-60, 0x1p-60},
        {"__powf(x, y)", -2, 2, 4},
        {"(int)x / (int)y", -7.9, 2, -3},
        {"(int)x % 4", -4.5, 0, 0},
        {"(int)x", 1e20, 0, 0x1p31},
        {"(unsigned)x + (int)y", -3, NAN, 0},
        {"__float2int_rn(x) + lroundf(x)", 2.5, 0, 5},
        {"__int2float_rn(x)", 2.5, 0, 2},
        {"safe_powif(x, 16777217)", -1, 0, -1},
        {"__hmul(__float2half(x), 0.1f)", 1, 0, 0x1.998p-4},
        {"ilogbf(x)", NAN, 0, -0x1p31},
        {"lroundf(x)", NAN, 0, -0x1p63},
        {"(unsigned)(x*0.1) + (short)(x*0.1)", NAN, 0, 0x1p31},
        {"ldexpf(x, y)", 3, -2.5, 0.75},
        {"x > 0 && y > 0 ? 1 : !x || isinf(y) ? 2 : 3", 1, -INFINITY, 2},
        {"x > 0 ? x : logf(x - x)", 2, 0, 2},
        {"(x != y) + 2 * signbit(x) + 4 * isfinite(y) + 8 * (x >= y)", -0.0, NAN, 3},
        {"std::max(y, x)", 1, NAN, NAN},
        {"max(y, x)", 1, NAN, 1},
        {"std::clamp(x, 0.f, 1.f) + std::clamp(y, 0.f, 1.f)", 7, 0.25, 1.25},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        Target exact = settle_at(cases[c].text, cases[c].x, cases[c].y);
        bool same = double_bits(exact.want) == double_bits(cases[c].want) ||
                    (isnan(exact.want) && isnan(cases[c].want));
        if (exact.slack != 0 || !same)
            fail_msg("%s is %a, with slack %g", cases[c].text, exact.want, exact.slack);
    }
}

static void what_no_precision_decides_is_unsettled(void **state) {
    (void)state;
    static const char *const texts[] = {"sqrtf(x)*sqrtf(x)-x", "floorf(expf(logf(x)))",
                                        "sinf(expf(x*1e30f))", "x/7*7 == x ? 1 : 2"};
    for (size_t t = 0; t < G_N_ELEMENTS(texts); t++)
        assert_true(settle_at(texts[t], 3, 0).slack == INFINITY);
}

// An unknown value may be NaN or infinite, so not even the sign of its exponential is known.
static void no_function_of_an_unknown_value_is_known(void **state) {
    (void)state;
    for (FunctionId f = FUNCTION_NONE + 1; f < FUNCTION_COUNT; f++) {
        g_autofree char *text =
            g_strdup_printf("isnan(%sf(sqrtf(sinf(expf(x)))))", function_name(f));
        Expr *expr = expr_parse(text, TYPE_F32, NULL);
        if (!expr) // it takes more operands, or CUDA has no such name
            continue;
        Signature signature = expr_signature(expr);
        Reference *reference = reference_of_expr(expr, &signature);
        Estimate estimate;
        reference_estimate(reference, &(Batch){1, {&(float){1e30f}}}, &estimate.value,
                           &estimate.radius);
        if (estimate.radius != INFINITY)
            fail_msg("%s is taken to be %g", text, estimate.value);
    }
}

static TierCounts check_text(const char *text, Type arguments, Type result, size_t count,
                             GRand *random) {
    Subject subject = subject_of(text, arguments, result);
    Batch batch = hard_batch(&subject.signature, count, random);
    TierCounts counts = check_tiers(text, subject.reference, &subject.signature, &batch);
    batch_clear(&batch);
    return counts;
}

static void common_expressions_need_next_to_no_mpfr(void **state) {
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (const char *const *text = common_expressions; *text; text++) {
        TierCounts counts = check_text(*text, TYPE_F32, TYPE_F32, 1000, random);
        if (counts.unsettled > 0 || counts.vague > 10)
            fail_msg("%s: %zu unsettled, %zu vague", *text, counts.unsettled, counts.vague);
    }
}

// The first row of a block picks its loop, so there must be many blocks.
static void the_loops_over_columns_agree_with_mpfr(void **state G_GNUC_UNUSED) {
    static const char *const texts[] = {"sinf(x)-x",       "sinf(x/3)-x/3",     "cosf(x/3)-1.0f",
                                        "expf(x/3)-1.0f",  "logf(x/3)",         "cosf(x)-1.0f",
                                        "tanf(x/3)-x/3",   "sinhf(x/3)-x/3",    "coshf(x/3)-1.0f",
                                        "tanhf(x/3)-x/3",  "sqrtf(x/3+1)-1.0f", "powf(7.0f,x/3)",
                                        "powf(x/3,y)-1.0f"};
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    for (size_t t = 0; t < G_N_ELEMENTS(texts); t++)
        for (int block = 0; block < 40; block++)
            check_text(texts[t], TYPE_F32, TYPE_F32, 32, random);
}

enum { ANGLES = 1500 };

// Gives tier 1 at any bits.
static Batch estimate_angles(Subject subject, AngleOptions angles, double *values, double *radii) {
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    Batch batch = batch_new(&subject.signature, ANGLES);
    for (int a = 0; a < subject.signature.arity; a++)
        for (size_t row = 0; row < ANGLES; row++)
            column_set(TYPE_F32, batch.columns[a], row, g_rand_int(random));
    reference_estimate_with(subject.reference, &batch, values, radii, angles);
    return batch;
}

static void huge_quotients_are_reduced_at_length(void **state G_GNUC_UNUSED) {
    static const char *const texts[] = {"sinf(x/y)", "cosf(-x*y/z+1.0f)", "tanf(x*sqrtf(y))",
                                        "sinf(x*x*x/7-x*x*x/7.000001f)"};
    for (size_t t = 0; t < G_N_ELEMENTS(texts); t++) {
        Subject subject = subject_of(texts[t], TYPE_F32, TYPE_F32);
        double values[ANGLES];
        double radii[ANGLES];
        double plain[ANGLES];
        Batch batch = estimate_angles(subject, (AngleOptions){.vaguest = 0x1p-44}, values, radii);
        reference_estimate(subject.reference, &batch, (double[ANGLES]){0}, plain);
        int gained = 0;
        for (size_t row = 0; row < ANGLES; row++) {
            if (radii[row] == plain[row])
                continue;
            Input input = batch_get(&subject.signature, &batch, row);
            assert_covers(texts[t], &subject.signature, &input,
                          target_of_estimate(TYPE_F32, (Estimate){values[row], radii[row]}),
                          reference_settle(subject.reference, &input));
            gained += radii[row] < 0x1p-40;
        }
        assert_in_range(gained, 10, ANGLES);
        batch_clear(&batch);
    }
}

static void long_double_never_beats_an_angles_floor(void **state G_GNUC_UNUSED) {
    static const char *const texts[] = {"cosf(x*powf(10000.0f,-y))", "tanf(expf(x)/y)",
                                        "y*sinf(x*exp2f(y))-cosf(expf(x))/3"};
    for (size_t t = 0; t < G_N_ELEMENTS(texts); t++) {
        Subject subject = subject_of(texts[t], TYPE_F32, TYPE_F32);
        double floors[ANGLES];
        Batch batch = estimate_angles(subject, (AngleOptions){.floors = floors},
                                      (double[ANGLES]){0}, (double[ANGLES]){0});
        int raised = 0;
        for (size_t row = 0; row < ANGLES; row++) {
            Input input = batch_get(&subject.signature, &batch, row);
            Target target = reference_refine(subject.reference, &input);
            raised += floors[row] > 0x1p-12;
            if (floors[row] > 0x1p-12 && isfinite(target.want) &&
                !(target.slack * target.ulp >= floors[row]))
                fail_msg("%s at %a, %a: %g under %g", texts[t], value_of(TYPE_F32, input.bits[0]),
                         value_of(TYPE_F32, input.bits[1]), target.slack * target.ulp, floors[row]);
        }
        assert_in_range(raised, 100, ANGLES);
        batch_clear(&batch);
    }
}

static void the_tiers_agree_on_random_expressions(void **state) {
    (void)state;
    static const Type types[][2] = {{TYPE_F32, TYPE_F32},
                                    {TYPE_F64, TYPE_F64},
                                    {TYPE_F32, TYPE_F32},
                                    {TYPE_F32, TYPE_F16},
                                    {TYPE_F64, TYPE_BF16}};
    enum { TRIALS = 1500, ROWS = 24 };
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    size_t unsettled = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        g_autofree char *text = random_math(random, 1 + trial % 3);
        const Type *pair = types[(size_t)trial % G_N_ELEMENTS(types)];
        unsettled += check_text(text, pair[0], pair[1], ROWS, random).unsettled;
    }
    assert_in_range(unsettled, 0, TRIALS * ROWS / 40);
}

static void only_a_plain_call_names_its_function(void **state) {
    (void)state;
    static const struct {
        const char *text;
        FunctionId function;
    } cases[] = {{"__powf(x, y)", FUNCTION_POW},
                 {"x / y", FUNCTION_DIV},
                 {"(float)log((double)x)", FUNCTION_LOG},
                 {"y / x", FUNCTION_NONE},
                 {"x * x", FUNCTION_NONE},
                 {"-x", FUNCTION_NONE},
                 {"powf(x, 3)", FUNCTION_NONE}};
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        Reference *reference = subject_of(cases[c].text, TYPE_F32, TYPE_F32).reference;
        assert_int_equal(reference_program(reference)->function, cases[c].function);
    }
}

static void long_polynomials_run_on_the_gpu_until_their_steps_do_not_fit(void **state) {
    (void)state;
    g_autoptr(GString) text = g_string_new("x");
    for (int degree = 1; degree <= 100; degree++) {
        g_string_append(g_string_prepend(text, "x*y+x*("), ")");
        Reference *reference = subject_of(text->str, TYPE_F32, TYPE_F32).reference;
        assert_int_equal(reference_program(reference) != NULL, 3 * degree <= PROGRAM_MAX_STEPS);
    }
    assert_true(settle_at(text->str, 1, 2).want == 201);
}

static void conditions_are_exact(void **state) {
    (void)state;
    static const struct {
        const char *text;
        double values[2];
        Truth truth;
    } cases[] = {
        {"r <= 1", {1}, TRUTH_TRUE},
        {"r <= 1", {0x1.000002p0}, TRUTH_FALSE},
        {"r <= 1", {NAN}, TRUTH_FALSE},
        {"!isnan(r) && r >= x", {2, -0.0}, TRUTH_TRUE},
        {"r + x > r", {1e30, 1e-30}, TRUTH_TRUE},
        {"r < tanhf(x)", {1, 1e30}, TRUTH_FALSE},
        {"r < expf(x)", {M_E, 1}, TRUTH_TRUE},
        {"r", {-0.0}, TRUTH_FALSE},
        {"sqrtf(r) * sqrtf(r) == r", {2}, TRUTH_UNKNOWN},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        Reference *reference = subject_of(cases[c].text, TYPE_F64, TYPE_F64).reference;
        if (reference_holds(reference, cases[c].values) != cases[c].truth)
            fail_msg("%s at %g", cases[c].text, cases[c].values[0]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_taken_over_the_reals),
        cmocka_unit_test(what_no_precision_decides_is_unsettled),
        cmocka_unit_test(no_function_of_an_unknown_value_is_known),
        cmocka_unit_test(common_expressions_need_next_to_no_mpfr),
        cmocka_unit_test(the_loops_over_columns_agree_with_mpfr),
        cmocka_unit_test(huge_quotients_are_reduced_at_length),
        cmocka_unit_test(long_double_never_beats_an_angles_floor),
        cmocka_unit_test(the_tiers_agree_on_random_expressions),
        cmocka_unit_test(only_a_plain_call_names_its_function),
        cmocka_unit_test(long_polynomials_run_on_the_gpu_until_their_steps_do_not_fit),
        cmocka_unit_test(conditions_are_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
