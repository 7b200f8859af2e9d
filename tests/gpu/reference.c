// Tier 1 as the GPU computes it, with CUDA's own math library, against MPFR.
#include "core/embedded.h"
#include "gpu/reference_probe.h"
#include "support/exact.h"
#include "support/test.h"

#include <stdio.h>

enum { THREADS = 128, SWEEP_BLOCKS = 1 << 15, MOST_VAGUE = 1 << 16 };

extern const Embedded reference_probe_image;
static cudaLibrary_t module;

// Zeroed memory that both the host and the GPU reach.
static void *shared_new(size_t size) {
    void *memory = NULL;
    assert_int_equal(cudaMallocManaged(&memory, size, cudaMemAttachGlobal), cudaSuccess);
    assert_int_equal(cudaMemset(memory, 0, size), cudaSuccess);
    assert_int_equal(cudaDeviceSynchronize(), cudaSuccess);
    return memory;
}

static void launch(const char *name, unsigned blocks, const void *job) {
    g_autoptr(GError) error = NULL;
    cudaKernel_t kernel;
    if (device_kernel(module, name, &kernel, &error))
        device_launch(kernel, blocks, THREADS, job, NULL, &error);
    assert_no_error(error);
    assert_int_equal(cudaDeviceSynchronize(), cudaSuccess);
}

static void check_rows(const char *subject, const Reference *reference, const Signature *signature,
                       unsigned count, GRand *random) {
    Batch batch = hard_batch(signature, count, random);
    Program *program = shared_new(sizeof *program);
    *program = *reference_program(reference);
    double *arguments = shared_new(sizeof(double) * MAX_ARGUMENTS * count);
    for (unsigned row = 0; row < count; row++)
        for (int a = 0; a < signature->arity; a++)
            arguments[row * MAX_ARGUMENTS + (unsigned)a] =
                value_of(signature->arguments[a], batch_get(signature, &batch, row).bits[a]);
    ProbeRows job = {program, arguments, shared_new(sizeof(ProbeAnswer) * count), count};
    launch("probe_rows", (count + THREADS - 1) / THREADS, &job);

    g_autofree Target *exact = g_new(Target, count);
#pragma omp parallel for schedule(dynamic, 16)
    for (unsigned row = 0; row < count; row++) {
        Input input = batch_get(signature, &batch, row);
        exact[row] = reference_settle(reference, &input);
    }
    for (unsigned row = 0; row < count; row++) {
        Input input = batch_get(signature, &batch, row);
        ProbeAnswer answer = job.answers[row];
        if (exact[row].slack == 0)
            assert_covers(subject, signature, &input,
                          target_of_estimate(signature->result, answer.estimate), exact[row]);
        Truth truth = reference_holds(reference, arguments + row * MAX_ARGUMENTS);
        if (answer.truth != TRUTH_UNKNOWN && truth != TRUTH_UNKNOWN)
            assert_int_equal(answer.truth, truth);
    }
    cudaFree(program);
    cudaFree(arguments);
    cudaFree(job.answers);
    batch_clear(&batch);
}

static void check_sweep(const char *subject, const Reference *reference) {
    Program *program = shared_new(sizeof *program);
    *program = *reference_program(reference);
    ProbeSweep job = {program, 0x1p-12, shared_new(sizeof *job.vague)};
    gint64 start = g_get_monotonic_time();
    launch("probe_sweep", SWEEP_BLOCKS, &job);
    printf("%s leaves %llu floats for tier 2, in %.0f ms\n", subject, *job.vague,
           (double)(g_get_monotonic_time() - start) / 1000);
    assert_in_range(*job.vague, 0, MOST_VAGUE);
    cudaFree(program);
    cudaFree(job.vague);
}

static void functions_hold_the_exact_value(void **state) {
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (FunctionId f = FUNCTION_NONE + 1; f < FUNCTION_COUNT; f++) {
        for (Type type = TYPE_F16; type <= TYPE_F64; type++) {
            Signature signature = signature_of(function_arity(f), type, MIN(type, TYPE_F32));
            Reference *reference = reference_of_function(function_name(f), &signature);
            check_rows(function_name(f), reference, &signature, type == TYPE_F32 ? 16384 : 1024,
                       random);
        }
    }
}

static void check_expression(const char *text, unsigned count, GRand *random) {
    Expr *expr = expr_parse(text, TYPE_F32, NULL);
    assert_non_null(expr);
    Signature signature = expr_signature(expr);
    Reference *reference = reference_of_expr(expr, &signature);
    if (reference_program(reference))
        check_rows(text, reference, &signature, count, random);
}

static void expressions_hold_the_exact_value(void **state) {
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (const char *const *text = common_expressions; *text; text++)
        check_expression(*text, 8192, random);
    // The products differ by an ulp of double, so their low words must be exact.
    check_expression("x*0.1 - x*0.09999999999999999", 1024, random);
    for (int trial = 0; trial < 600; trial++) {
        g_autofree char *text = random_math(random, 3);
        check_expression(text, 128, random);
    }
}

static void functions_leave_few_floats(void **state) {
    (void)state;
    Signature signature = signature_of(1, TYPE_F32, TYPE_F32);
    for (FunctionId f = FUNCTION_NONE + 1; f < FUNCTION_COUNT; f++) {
        if (function_arity(f) != 1)
            continue;
        Reference *reference = reference_of_function(function_name(f), &signature);
        check_sweep(function_name(f), reference);
    }
}

static void activations_leave_few_floats(void **state) {
    (void)state;
    static const char *const texts[] = {"0.5f*x*(1.0f+tanhf(0.7978846f*(x+0.044715f*x*x*x)))",
                                        "x/(1.0f+expf(-x))", "logf(1.0f+expf(x))"};
    for (size_t t = 0; t < G_N_ELEMENTS(texts); t++) {
        Expr *expr = expr_parse(texts[t], TYPE_F32, NULL);
        Signature signature = expr_signature(expr);
        Reference *reference = reference_of_expr(expr, &signature);
        check_sweep(texts[t], reference);
    }
}

int main(void) {
    require_gpu();
    g_autoptr(GError) error = NULL;
    if (!device_load(reference_probe_image.data, &module, &error)) {
        puts(error->message);
        return 1;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_hold_the_exact_value),
        cmocka_unit_test(expressions_hold_the_exact_value),
        cmocka_unit_test(functions_leave_few_floats),
        cmocka_unit_test(activations_leave_few_floats),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
