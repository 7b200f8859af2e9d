// The reader of expressions: names, types, errors, and the text that it hands to the compilers.
#include "compile/nvcc.h"
#include "core/number.h"
#include "support/exact.h"
#include "support/expr_check.h"
#include "support/test.h"

#include <float.h>

static Expr *parse(const char *text, Type type) {
    g_autoptr(GError) error = NULL;
    Expr *expr = expr_parse(text, type, &error);
    assert_no_error(error);
    return expr;
}

static void assert_refused(const char *text, const char *part) {
    GError *error = NULL;
    assert_null(expr_parse(text, TYPE_F32, &error));
    assert_error(&error, STATUS_BAD_INPUT, part);
}

static void arguments_are_alphabetical_with_w_after_z(void **state) {
    (void)state;
    Expr *expr = parse("w*z + Beta*y0 - x/alpha + x + half", TYPE_F32);
    static const char *const names[] = {"alpha", "Beta", "half", "x", "y0", "z", "w"};
    assert_int_equal(expr->arity, G_N_ELEMENTS(names));
    for (int a = 0; a < expr->arity; a++)
        assert_string_equal(expr->names[a], names[a]);
    assert_int_equal(expr->root->operands[1]->argument, 2);
}

static void constants_are_those_of_the_c_compiler(void **state) {
    (void)state;
#define AS_IN_C(type, constant)                                                                    \
    { #constant, TYPE_##type, (double)(constant) }
    // NOLINTBEGIN(bugprone-integer-division)
    static const struct {
        const char *text;
        Type type;
        double value;
    } cases[] = {
        AS_IN_C(F32, 0.1f),
        AS_IN_C(F64, 0.1),
        AS_IN_C(F32, 2.f),
        AS_IN_C(F32, .5E+1F),
        AS_IN_C(F32, 0x1.8p-3f),
        AS_IN_C(F32, 1.00000005960464477540f),
        AS_IN_C(F32, (float)M_PI),
        AS_IN_C(F32, -FLT_MAX),
        AS_IN_C(F32, (float)16777217),
        AS_IN_C(I32, 1 / 2),
        AS_IN_C(I32, -7 / 2),
        AS_IN_C(I32, -7 % 4),
        AS_IN_C(I32, 010 + 0x1f),
        AS_IN_C(I32, 1 << 23),
        AS_IN_C(I32, -16 >> 2),
        AS_IN_C(I32, (int)-2.9),
        AS_IN_C(I32, (~5 & 14) | (3 ^ 1)),
        AS_IN_C(U32, 0xffffffff),
        AS_IN_C(U32, 1u - 2),
        AS_IN_C(I64, 4294967295),
        AS_IN_C(U8, (unsigned char)259),
        AS_IN_C(U64, 1ull << 40),
        {"1'000.f", TYPE_F32, 1000},
        {"0b101", TYPE_I32, 5},
        {"__float2half(0.1f)", TYPE_F16, 0x1.998p-4},
        {"__int_as_float(0x7f800000)", TYPE_F32, INFINITY},
        {"std::numeric_limits<double>::epsilon()", TYPE_F64, DBL_EPSILON},
    };
    // NOLINTEND(bugprone-integer-division)
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        Expr *expr = parse(cases[c].text, TYPE_F32);
        const ExprNode *root = expr->root;
        if (root->kind != NODE_CONSTANT || root->type != cases[c].type ||
            value_of(root->type, root->bits) != cases[c].value)
            fail_msg("%s is %s %a", cases[c].text, type_name(root->type),
                     value_of(root->type, root->bits));
    }
}

static void assert_span(const Expr *expr, TextSpan span, const char *text) {
    g_autofree char *part = g_strndup(expr->text + span.start, span.end - span.start);
    assert_string_equal(part, text);
}

static void spans_point_into_the_text(void **state) {
    (void)state;
    Expr *expr = parse("return 2 * std::pow((x - y), 2.f); // square", TYPE_F32);
    const ExprNode *call = expr->root->operands[1];
    assert_span(expr, expr->root->head, "*");
    assert_span(expr, call->span, "std::pow((x - y), 2.f)");
    assert_span(expr, call->head, "std::pow");
    assert_span(expr, call->operands[0]->span, "(x - y)");
    assert_int_equal(call->callee.function, FUNCTION_POW);
    assert_string_equal(expr->source, "       2 *      pow((x - y), 2.f)           ");
}

static void errors_name_the_cause_and_the_place(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", "expected a value before the end"},
        {"x +\n  sinff(x)", "sinff is not a CUDA math function"},
        {"x +\n  sinff(x)", "\n    sinff(x)\n    ^~~~~"},
        {"powf(x)", "powf takes 2 arguments, not 1"},
        {"(x + 1", "expected ')' before the end"},
        {"x ? 1", "expected ':'"},
        {"x y", "expected an operator or the end, not 'y'"},
        {"2x", "a product needs its *"},
        {"x^2", "write powf(a, b)"},
        {"x**2", "write powf(a, b)"},
        {"x % 2", "write fmodf(a, b)"},
        {"x * 2f", "needs a decimal point"},
        {"x * 1e40f", "too large for its type"},
        {"x * 1.0L", "long double"},
        {"x + 1/0", "divides an integer by zero"},
        {"1 << 32", "shifts by 0 to 31 bits"},
        {"(int)x & 1", "only integer constants"},
        {"__int_as_float((int)x)", "bit patterns have no value"},
        {"__hadd(x, y)", "give --type f16"},
        {"v.x * 2", "plain name"},
        {"r = x", "without an assignment"},
        {"x; y", "--source"},
        {"*(int*)&x", "expected a value, not '*'"},
        {"x /* why", "not closed"},
        {"1 \xe2\x88\x92 x", "U+2212 has no place in a C expression; type it as -"},
        {"x + \xff", "byte 5 of the expression is not UTF-8"},
        {"a+b+c+d+e+f+g+h+i", "i is a ninth argument"},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++)
        assert_refused(cases[c][0], cases[c][1]);
}

static char *repeated(const char *before, const char *middle, const char *after, int count) {
    GString *text = g_string_new(middle);
    for (int n = 0; n < count; n++)
        g_string_append(g_string_prepend(text, before), after);
    return g_string_free(text, false);
}

static void limits_hold_exactly(void **state) {
    (void)state;
    g_autofree char *deepest = repeated("(", "x", ")", EXPR_MAX_NESTING);
    g_autofree char *longest = repeated("", "-x", "+x", EXPR_MAX_LENGTH / 2 - 1);
    assert_true(check_expression_text(deepest));
    assert_true(check_expression_text(longest));
    g_autofree char *too_long = g_strconcat(longest, " ", NULL);
    assert_refused(too_long, "the limit is 16384");
    static const char *const nests[][2] = {{"(", ")"}, {"!", ""}, {"x?x:", ""}, {"(int)", ""}};
    for (size_t n = 0; n < G_N_ELEMENTS(nests); n++) {
        g_autofree char *text = repeated(nests[n][0], "x", nests[n][1], EXPR_MAX_NESTING + 1);
        assert_refused(text, "nests more than 256 deep");
    }
}

static const struct {
    Type type;
    const char *text;
} pasted[] = {
    {TYPE_F32, "\xef\xbb\xbf return std::pow(x, 2.0)\xc2\xa0* M_PI; // area\r\n"},
    {TYPE_F32, "x < FLT_MIN ? -INFINITY : isnan(x) ? NAN : /* usual */ ::logf(x) * M_LOG2Ef"},
    {TYPE_F32, "std::clamp(x, 0.f, 1.f) + std::min(x, y) + cuda::std::max(x, y) + min(x, 1.f)"},
    {TYPE_F32, "x / sqrt(2) + fmax(x, 0.0) + ldexp(1, 3) + pow(x, 2) + rhypot(x, 1.)"},
    {TYPE_F32,
     "static_cast<float>((int32_t)x) + float(y) + (unsigned long)x + (size_t)y + INT_MIN"},
    {TYPE_F32, "fmaxf(x, std::numeric_limits<float>::lowest()) + CUDART_PI_F + CUDART_NAN"},
    {TYPE_F32, "__bfloat162float(__float2bfloat16_rz(x)) + __half2float(half(y))"},
    {TYPE_F32, "__fmaf_rn(__expf(x), __fdividef(x, y), __frsqrt_rn(y)) + __float2int_rd(x)"},
    {TYPE_F32,
     "fmax(x, 0) + atan2(1., 2) + fma(x, 2, y) + copysign(1, x) + pow(2, x) + pow(x, 2.)"},
    {TYPE_F64, "std::exp(x) * DBL_EPSILON + __dmul_ru(x, y) + HUGE_VAL;;"},
    {TYPE_F16, "__hfma_sat(hexp(x), y, __float2half(0.5f)) / (x + y)"},
    {TYPE_BF16, "__hgt(x, y) ? hsin(x) : __hneg(y)"},
};

static void pasted_text_compiles_under_both_compilers(void **state) {
    (void)state;
    g_autoptr(GString) source = g_string_new(NULL);
    for (size_t p = 0; p < G_N_ELEMENTS(pasted); p++) {
        Expr *expr = parse(pasted[p].text, pasted[p].type);
        const char *type = type_cuda_name(expr->type);
        g_string_append_printf(source, "%s__global__ void k%zu(%s x, %s y, %s *r) { *r = (%s); }\n",
                               expr->prelude, p, type, type, type, expr->source);
    }
    const char *const options[] = {"-arch=compute_90", NULL};
    g_autoptr(GError) error = NULL;
    Compiled by_nvrtc = {0};
    Compiled by_nvcc = {0};
    if (nvrtc_open(&error) && nvrtc_compile(source->str, options, &by_nvrtc, &error))
        nvcc_compile(source->str, options, &by_nvcc, &error);
    assert_no_error(error);
    assert_non_null(by_nvcc.ptx);
    compiled_clear(&by_nvrtc);
    compiled_clear(&by_nvcc);
}

static void mutated_text_is_read_or_refused(void **state) {
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int read = 0;
    for (int trial = 0; trial < 10000; trial++) {
        g_autoptr(GString) text = g_string_new(pasted[(size_t)trial % G_N_ELEMENTS(pasted)].text);
        for (int edit = g_rand_int_range(random, 1, 4); edit > 0; edit--) {
            const char *donor = pasted[g_rand_int_range(random, 0, G_N_ELEMENTS(pasted))].text;
            donor += g_rand_int_range(random, 0, (int)strlen(donor) - 8);
            int at = g_rand_int_range(random, 0, (int)text->len - 4);
            g_string_erase(text, at, g_rand_int_range(random, 0, 4));
            g_string_insert_len(text, at, donor, g_rand_int_range(random, 0, 4));
        }
        read += check_expression_text(text->str);
    }
    assert_in_range(read, 200, 9000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arguments_are_alphabetical_with_w_after_z),
        cmocka_unit_test(constants_are_those_of_the_c_compiler),
        cmocka_unit_test(spans_point_into_the_text),
        cmocka_unit_test(errors_name_the_cause_and_the_place),
        cmocka_unit_test(limits_hold_exactly),
        cmocka_unit_test(pasted_text_compiles_under_both_compilers),
        cmocka_unit_test(mutated_text_is_read_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
