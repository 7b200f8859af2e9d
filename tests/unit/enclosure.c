// Enclosures over many inputs, against MPFR at some of them.
#include "reference/enclosure.h"
#include "core/judge.h"
#include "support/exact.h"
#include "support/test.h"

static Reference *reference_of(const char *text, Signature *signature) {
    g_autoptr(GError) error = NULL;
    Expr *expr = expr_parse(text, TYPE_F32, &error);
    assert_no_error(error);
    *signature = signature_of(expr->arity, TYPE_F32, TYPE_F64);
    return reference_of_expr(expr, signature);
}

// `varied` is the argument that runs from `first` to `last`, and `input` has the others.
static Enclosure enclose(const Reference *reference, const Input *input, int varied, uint32_t first,
                         uint32_t last) {
    Bindings bindings = {.inputs = 1U << varied};
    for (int a = 0; a < MAX_ARGUMENTS; a++)
        bindings.fixed[a] = value_of(TYPE_F32, input->bits[a]);
    return enclose_program(reference_program(reference), &bindings,
                           enclosure_of_floats(first, last), enclosure_unknown());
}

static void assert_holds(const char *name, const Reference *reference, const Input *input,
                         int varied, Enclosure enclosure) {
    double x = value_of(TYPE_F32, input->bits[varied]);
    Enclosure at = enclosure_plain(enclosure, enclosure_point(fabs(x)));
    Target exact = reference_settle(reference, input);
    bool holds = enclosure_is_nan(at)
                     ? isnan(exact.want)
                     : is_same_value(smaller_of(at.low, exact.want), at.low) &&
                           is_same_value(larger_of(at.high, exact.want), at.high) &&
                           !isnan(exact.want);
    if (!holds && exact.slack == 0 && enclosure_is_known(at))
        fail_msg("%s with argument %d at %a (first %a, second %a) is %a, outside [%a, %a]", name,
                 varied, x, value_of(TYPE_F32, input->bits[0]), value_of(TYPE_F32, input->bits[1]),
                 exact.want, at.low, at.high);
}

// Gives how many of the enclosures were known. Some are wide, to reach across extremes and poles.
static int check_stretches(const char *name, const Reference *reference, const Signature *signature,
                           size_t count, GRand *random) {
    Batch batch = hard_batch(signature, count, random);
    int known = 0;
    for (size_t row = 0; row < count; row++) {
        Input input = batch_get(signature, &batch, row);
        int varied = g_rand_int_range(random, 0, signature->arity);
        uint32_t mask = (1U << (row % 3 ? 12 : g_rand_int_range(random, 0, 28))) - 1;
        uint32_t first = (uint32_t)input.bits[varied] & ~mask;
        Enclosure enclosure = enclose(reference, &input, varied, first, first | mask);
        known += enclosure_is_known(enclosure);
        uint32_t places[] = {0, mask, (uint32_t)input.bits[varied], g_rand_int(random)};
        for (size_t p = 0; p < G_N_ELEMENTS(places) && enclosure_is_known(enclosure); p++) {
            input.bits[varied] = first | (places[p] & mask);
            assert_holds(name, reference, &input, varied, enclosure);
        }
    }
    batch_clear(&batch);
    return known;
}

static void every_function_is_enclosed(void **state) {
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (FunctionId function = FUNCTION_NONE + 1; function < FUNCTION_COUNT; function++) {
        const char *name = function_name(function);
        Signature signature = signature_of(function_arity(function), TYPE_F32, TYPE_F64);
        int known =
            check_stretches(name, reference_of_function(name, &signature), &signature, 200, random);
        assert_true(known > 0);
    }
}

static void expressions_are_enclosed(void **state) {
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    int known = 0;
    for (int n = 0; n < 400; n++) {
        g_autofree char *text = random_math(random, 1 + n % 3);
        Signature signature;
        Reference *reference = reference_of(text, &signature);
        if (signature.arity > 0 && reference_program(reference))
            known += check_stretches(text, reference, &signature, 16, random);
    }
    assert_true(known > 3000);
}

// What makes a flat strip's verdict sure: the value is x^power times nearly one number.
static void tiny_and_huge_inputs_are_enclosed_tightly(void **state) {
    (void)state;
    static const struct {
        const char *text;
        float x;
        int power;
        double factor;
    } cases[] = {
        {"expf(x)", 1e-20F, 0, 1},
        {"sinf(x)", -1e-20F, 1, -1},
        {"cospif(x)", -1e20F, 0, 1},
        {"sinpif(x)", 0x1p24F, 0, 0},
        {"tanhf(x)", 1e20F, 0, 1},
        {"x/(1.0f+expf(-x))", 1e-30F, 1, 0.5},
        {"x/(1.0f+expf(-x))", 1e30F, 1, 1},
        {"sinf(x)/x", 1e-30F, 0, 1},
        {"x*x+1.0f", 1e20F, 2, 1},
        {"0.5f*x*(1.0f+tanhf(x+x*x*x))", 1e-25F, 1, 0.5},
        {"fabsf(x*2.0f)<=fabsf(x)+fabsf(x)", 3, 0, 1},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        Signature signature;
        uint32_t first = float_bits(cases[c].x) & ~4095U;
        Enclosure enclosure =
            enclose(reference_of(cases[c].text, &signature), &(Input){{0}}, 0, first, first + 4095);
        assert_int_equal(enclosure.power, cases[c].power);
        assert_true(fabs(enclosure.low - cases[c].factor) < 0x1p-46);
        assert_true(fabs(enclosure.high - cases[c].factor) < 0x1p-46);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_function_is_enclosed),
        cmocka_unit_test(expressions_are_enclosed),
        cmocka_unit_test(tiny_and_huge_inputs_are_enclosed_tightly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
