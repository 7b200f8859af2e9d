// What ptxas does after the PTX. Each expected value is computed here as the machine code that
// nvdisasm shows for the case (CUDA 13.0, sm_90) computes it.
#include "emu/machine.h"
#include "support/test.h"

enum { ROWS = 64 };

typedef float (*Expected)(float a, float b, float c);

#define BRANCH "setp.gt.f32 p, c, 0f7F000000; @p bra L; add.rn.f32 c, c, 0f00000000; L:"
#define THREE "0f40400000"

static EmuFunction *load(const char *body, bool fmad, int reading) {
    g_autofree char *ptx = g_strconcat(
        ".version 9.0\n.target sm_90\n.address_size 64\n.const .f32 bank = " THREE ";\n"
        ".func (.param .b32 result) f(.param .b32 pa, .param .b32 pb, .param .b32 pc) {\n"
        ".reg .b32 a, b, c, r, t, u; .reg .pred p;\n"
        "ld.param.b32 a, [pa]; ld.param.b32 b, [pb]; ld.param.b32 c, [pc];\n",
        body, "; st.param.b32 [result], r; ret; }", NULL);
    GError *error = NULL;
    g_autoptr(GString) trace = g_string_new(NULL);
    EmuFunction *function = emu_function_load(
        ptx, "f", &(Signature){3, {TYPE_F32, TYPE_F32, TYPE_F32}, TYPE_F32, 0},
        (EmuOptions){.fmad = fmad, .reading = reading, .caveat_count = &(int){0}, .trace = trace},
        &error);
    assert_no_error(error);
    return function;
}

// For code that has no caveat.
static void run(const char *body, bool fmad, const Batch *batch, void *results) {
    EmuFunction *function = load(body, fmad, 0);
    assert_null(emu_function_caveat(function));
    EmuWorker *worker = emu_worker_new(function);
    Fault fault;
    assert_true(emu_worker_run(worker, batch, results, &fault));
    emu_worker_free(worker);
    emu_function_free(function);
}

static void check(const char *body, bool fmad, Expected expected) {
    float in[3][ROWS];
    float out[ROWS];
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 3 * ROWS; i++)
        in[i / ROWS][i % ROWS] = (float)g_rand_double_range(random, 1, 2);
    in[0][0] = 0x1.8p127F;
    run(body, fmad, &(Batch){ROWS, {in[0], in[1], in[2]}}, out);
    for (int row = 0; row < ROWS; row++)
        if (float_bits(out[row]) != float_bits(expected(in[0][row], in[1][row], in[2][row])))
            fail_msg("row %d of %s gave %a", row, body, out[row]);
}

// A test's name, whether ptxas may fuse, the PTX, and the value.
#define CASES(X)                                                                                   \
    X(fuses_through_a_negation, true, "mul.f32 t, a, b; neg.f32 u, t; add.f32 r, u, c",            \
      fmaf(-a, b, c))                                                                              \
    X(fuses_nothing_without_fmad, false, "mul.f32 t, a, b; sub.f32 r, t, c", (a * b) - c)          \
    X(keeps_a_stated_rounding, true, "mul.rn.f32 t, a, b; sub.f32 r, t, c", (a * b) - c)           \
    X(fuses_the_left_product, true, "mul.f32 u, b, c; mul.f32 t, a, b; sub.f32 r, t, u",           \
      fmaf(a, b, -(b * c)))                                                                        \
    X(fuses_a_product_into_every_sum, true, "mul.f32 t, b, c; sub.f32 u, t, a; add.f32 r, t, u",   \
      fmaf(b, c, fmaf(b, c, -a)))                                                                  \
    X(keeps_a_product_with_another_use, true, "mul.f32 t, b, c; sub.f32 u, t, a; mul.f32 r, t, u", \
      (b * c) * ((b * c) - a))                                                                     \
    X(keeps_a_product_across_a_branch, true, "mul.f32 t, a, b;" BRANCH "sub.f32 r, t, c",          \
      (a * b) - c)                                                                                 \
    X(keeps_a_product_across_a_division, true,                                                     \
      "mul.f32 t, a, b; div.rn.f32 u, b, c; sub.f32 r, t, u", (a * b) - (b / c))                   \
    X(fuses_a_constant_factor_across_a_branch, true,                                               \
      "mul.f32 t, a, " THREE ";" BRANCH "sub.f32 r, t, c", fmaf(a, 3, -c))                         \
    X(fuses_a_flushing_negation_across_a_branch, true,                                             \
      "mul.ftz.f32 t, a, b; neg.ftz.f32 u, t;" BRANCH "add.ftz.f32 r, u, c", fmaf(-a, b, c))       \
    X(fuses_a_constant_variable_across_a_branch, true,                                             \
      "ld.const.f32 u, [bank]; mul.f32 t, a, u;" BRANCH "sub.f32 r, t, c", fmaf(a, 3, -c))         \
    X(fuses_across_the_reciprocal_of_a_constant, true,                                             \
      "mul.f32 t, a, b; rcp.rn.f32 u, " THREE "; sub.f32 r, t, u", fmaf(a, b, -1.0F / 3))          \
    X(keeps_a_product_across_the_root_of_zero, true,                                               \
      "mul.f32 t, a, b; sqrt.rn.f32 u, 0f00000000; add.rn.f32 u, u, c; sub.f32 r, t, u",           \
      (a * b) - c)                                                                                 \
    X(keeps_a_product_across_a_signed_division, true,                                              \
      "mul.f32 t, a, b; div.s32 u, b, 1; sub.f32 r, t, u", (a * b) - b)                            \
    X(fuses_across_an_unsigned_division, true,                                                     \
      "mul.f32 t, a, b; div.u32 u, b, 1; sub.f32 r, t, u", fmaf(a, b, -b))                         \
    X(fuses_an_approximate_division, true, "div.full.f32 t, a, " THREE "; sub.f32 r, t, c",        \
      fmaf(a, 1.0F / 3, -c))                                                                       \
    X(scales_a_product_before_it_overflows, true,                                                  \
      "mul.f32 t, a, " THREE "; mul.f32 r, t, 0f3E800000", (float)((double)a * 3 / 4))             \
    X(cancels_two_reciprocals, true, "rcp.approx.ftz.f32 t, a; rcp.approx.ftz.f32 r, t", a)        \
    X(folds_to_the_exact_value, true, "sin.approx.f32 r, 0f40E00000", float_of_bits(0x3f283046))   \
    X(clamps_a_nan_to_zero, true,                                                                  \
      "neg.f32 u, b; sqrt.rn.f32 u, u;"                                                            \
      "min.f32 t, u, 0f3F800000; max.f32 r, t, 0f00000000",                                        \
      0)                                                                                           \
    X(clamps_a_nan_to_another_limit, true,                                                         \
      "neg.f32 u, b; sqrt.rn.f32 u, u; min.f32 t, u, " THREE "; max.f32 r, t, 0f00000000", 3)      \
    X(cancels_a_negative_doubling_of_infinity, true,                                               \
      "mul.rn.f32 u, a, 0f7F800000; mul.f32 t, u, 0fC0000000; add.f32 r, t, u", -INFINITY)         \
    X(fuses_what_a_cancellation_leaves, true,                                                      \
      "mul.f32 t, b, c; mul.f32 u, t, 0f40000000; sub.f32 u, u, t; sub.f32 r, u, a",               \
      fmaf(b, c, -a))                                                                              \
    X(keeps_a_product_whose_sum_is_compared_with_zero, true,                                       \
      "mul.f32 t, b, c; sub.f32 u, t, c; setp.gt.f32 p, u, 0f00000000; selp.f32 u, b, c, p; "      \
      "sub.f32 r, t, u",                                                                           \
      (b * c) - b)                                                                                 \
    X(compares_a_subnormal_for_a_mask_of_minus_one, true,                                          \
      "shr.u32 t, b, 12; setp.gt.ftz.f32 p, t, 0f00000000; selp.f32 r, 0fBF800000, 0f00000000, p", \
      -1)                                                                                          \
    X(flushes_a_subnormal_for_a_mask_of_one, true,                                                 \
      "shr.u32 t, b, 12; setp.gt.ftz.f32 p, t, 0f00000000; selp.f32 r, 0f3F800000, 0f00000000, p", \
      0)                                                                                           \
    X(drops_the_sign_of_a_masks_zero, true,                                                        \
      "setp.lt.f32 p, b, 0f00000000; selp.f32 r, 0fBF800000, 0f80000000, p", 0)                    \
    X(keeps_a_square_whose_magnitude_is_subtracted, true,                                          \
      "mul.f32 t, b, b; abs.f32 u, t; sub.f32 r, c, u", c - (b * b))                               \
    X(gives_one_nan, true, "sub.f32 t, b, b; div.rn.f32 u, t, t; shr.u32 r, u, 1",                 \
      float_of_bits(0x3fffffff))

#define DEFINE(name, fmad, body, value)                                                            \
    static float name##_value(float a G_GNUC_UNUSED, float b G_GNUC_UNUSED,                        \
                              float c G_GNUC_UNUSED) {                                             \
        return value;                                                                              \
    }                                                                                              \
    static void name(void **state G_GNUC_UNUSED) {                                                 \
        check(body, fmad, name##_value);                                                           \
    }
CASES(DEFINE)

// What nvcc makes, with --use_fast_math, of m / (m * (b + 1) - __fsqrt_rn(2) * a), where m is
// fminf(b + (b + 1), cbrtf(b + 1)). The results are an H200's, from gpu_random_kernels, seed 7.
static void fuses_across_the_root_of_a_constant(void **state G_GNUC_UNUSED) {
    uint32_t a[] = {0x407ac604, 0x48cc1ed9};
    uint32_t b[] = {0x40113d30, 0x4304991a};
    uint32_t out[2];
    run(".reg .f32 s, m; add.ftz.f32 s, b, 0f3F800000; add.ftz.f32 m, s, b; abs.ftz.f32 t, s;"
        "lg2.approx.ftz.f32 u, t; mul.ftz.f32 u, u, 0fBF2AAAAB; ex2.approx.ftz.f32 u, u;"
        "mul.ftz.f32 t, t, u; mul.ftz.f32 u, u, t; neg.ftz.f32 u, u;"
        "fma.rn.ftz.f32 u, t, u, 0f3F800000; mul.ftz.f32 u, u, 0f3EAAAAAB;"
        "fma.rn.ftz.f32 t, t, u, t; setp.lt.ftz.f32 p, s, 0f00000000; neg.ftz.f32 u, t;"
        "selp.f32 t, u, t, p; add.ftz.f32 u, s, s; setp.eq.ftz.f32 p, u, s; selp.f32 t, u, t, p;"
        "min.ftz.f32 m, m, t; mul.ftz.f32 t, s, m; sqrt.rn.ftz.f32 u, 0f40000000;"
        "mul.ftz.f32 u, u, a; sub.ftz.f32 t, t, u; div.approx.ftz.f32 r, m, t",
        true, &(Batch){2, {a, b, b}}, out);
    assert_int_equal(out[0], 0xc009db32);
    assert_int_equal(out[1], 0xb7113dca);
}

// At the input (a, b, c), the model gives the first value, and the other reading the second.
static void assert_caveat(const char *body, const char *part, float *in, float model, float other) {
    for (int reading = 0; reading < 2; reading++) {
        EmuFunction *function = load(body, true, reading);
        const char *caveat = emu_function_caveat(function);
        if (!caveat || !strstr(caveat, part))
            fail_msg("%s has the caveat %s", body, caveat ? caveat : "none");
        EmuWorker *worker = emu_worker_new(function);
        float out = 0;
        assert_true(emu_worker_run(worker, &(Batch){1, {in, in + 1, in + 2}}, &out, &(Fault){0}));
        float want = reading ? other : model;
        if (float_bits(out) != float_bits(want) && !(isnan(out) && isnan(want)))
            fail_msg("reading %d of %s gave %a, not %a", reading, body, out, want);
        emu_worker_free(worker);
        emu_function_free(function);
    }
}

static void what_cannot_be_predicted_has_a_caveat_and_runs_both_ways(void **state G_GNUC_UNUSED) {
    const float x = 1 + 0x1p-12F; // its square rounds down, by 2^-24
    const float square = x * x;
    assert_caveat(
        "mul.f32 t, a, a; sub.f32 u, t, b; sqrt.rn.f32 c, t; sqrt.rn.f32 c, c;"
        "sub.f32 c, a, c; min.f32 c, c, b; min.f32 r, u, c; max.f32 t, a, b; min.f32 r, r, t",
        "may fuse", (float[]){x, square, 0}, 0, 0x1p-24F);
    assert_caveat("mov.f32 r, a; L: sub.f32 t, b, r; mul.f32 r, c, c; setp.gt.f32 p, t, 0f3F000000;"
                  "@p bra L; mov.f32 r, t",
                  "may fuse", (float[]){0, square, x}, 0, -0x1p-24F);
    assert_caveat("mul.f32 t, a, b; and.b32 u, c, 0x7fffff; or.b32 u, u, 0x3f800000;"
                  "sqrt.rn.f32 u, u; sub.f32 r, t, u",
                  "across a root", (float[]){x, x, 0}, square - 1, fmaf(x, x, -1));
    assert_caveat("mul.f32 t, a, a; sqrt.rn.f32 c, c; sqrt.rn.f32 c, c; mul.f32 u, c, b;"
                  "sub.f32 u, u, t; min.f32 r, u, a",
                  "after moving", (float[]){x, square, 1}, 0, -0x1p-24F);
    assert_caveat("min.f32 t, a, 0f3F800000; setp.gt.f32 p, t, 0f00000000;"
                  "selp.f32 r, t, 0f00000000, p",
                  "saturation", (float[]){NAN, 0, 0}, 1, 0);
    assert_caveat("mul.f32 t, a, a; setp.ge.f32 p, t, 0f00000000; selp.f32 r, b, c, p", "NaN",
                  (float[]){NAN, 2, 3}, 3, 2);
    assert_caveat("mov.f32 r, c; setp.gt.f32 p, c, b; @p bra L; setp.gt.ftz.f32 p, a, 0f00000000;"
                  "add.ftz.f32 t, b, c; selp.f32 r, t, b, p; L:",
                  "subnormal", (float[]){1e-40F, 3, 2}, 3, 5);
    assert_caveat(
        "setp.gt.ftz.f32 p, a, b; mov.f32 r, 0f3F800000; @p bra L; mov.f32 r, 0f00000000; L:",
        "mask", (float[]){1e-40F, 0, 0}, 0, 1);
    assert_caveat("setp.gt.ftz.f32 p, a, b; selp.f32 t, 0fBF800000, 0f00000000, p;"
                  "selp.f32 u, b, c, p; add.f32 r, t, u",
                  "mask", (float[]){1e-40F, 0, 5}, 5, 4);
    assert_caveat("neg.ftz.f32 u, a; mul.ftz.f32 t, u, 0f40000000; add.ftz.f32 r, t, a", "2x - x",
                  (float[]){INFINITY, 0, 0}, NAN, -INFINITY);
}

int main(void) {
#define LIST(name, fmad, body, value) cmocka_unit_test(name),
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_cannot_be_predicted_has_a_caveat_and_runs_both_ways),
        cmocka_unit_test(fuses_across_the_root_of_a_constant), CASES(LIST)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
