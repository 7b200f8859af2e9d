// Which GPUs run the built-in code. The expected answers are CUDA's rules of binary compatibility.
#include "gpu/support.h"
#include "support/test.h"

#include <driver_types.h>

static const int built[] = {75, 80, 90, 120, 0};

static void machine_code_serves_its_own_major_version(void **state G_GNUC_UNUSED) {
    for (const int *arch = (const int[]){75, 80, 86, 89, 90, 120, 121, 0}; *arch; arch++)
        assert_int_equal(gpu_code_kind(*arch, built), GPU_CODE_MACHINE);
    for (const int *arch = (const int[]){100, 103, 110, 130, 0}; *arch; arch++)
        assert_int_equal(gpu_code_kind(*arch, built), GPU_CODE_PTX);
    for (const int *arch = (const int[]){52, 61, 70, 72, 0}; *arch; arch++)
        assert_int_equal(gpu_code_kind(*arch, built), GPU_CODE_NONE);
}

static void a_build_for_another_machine_compiles_the_catalogue(void **state G_GNUC_UNUSED) {
    assert_true(check_gpu_supported(80, (const int[]){0}, 13000, 13000, NULL));
    assert_false(gpu_has_catalogue(90, (const int[]){0}));
    assert_false(gpu_has_catalogue(80, (const int[]){86, 90, 0}));
    assert_false(gpu_has_catalogue(100, (const int[]){80, 0}));
    assert_true(gpu_has_catalogue(89, built));
    assert_true(gpu_has_catalogue(100, built));
}

static void assert_refused(int arch, int driver, int toolkit, const char *words) {
    g_autoptr(GError) error = NULL;
    assert_false(check_gpu_supported(arch, built, driver, toolkit, &error));
    assert_error(&error, STATUS_NOT_MEASURED, words);
}

static void a_gpu_that_cannot_run_it_is_refused_with_the_cause(void **state G_GNUC_UNUSED) {
    assert_refused(70, 13000, 13000, "older than CUDA 13.0 supports");
    assert_refused(70, 12080, 12080, "-DMATHAUDIT_ARCHITECTURES=70");
    assert_refused(100, 13000, 13010, "only for CUDA 13.0");
    assert_true(check_gpu_supported(100, built, 13010, 13010, NULL));
    assert_true(check_gpu_supported(90, built, 13000, 13010, NULL));
    assert_non_null(strstr(cuda_error_advice(cudaErrorUnsupportedPtxVersion), "update the driver"));
    assert_string_equal(cuda_error_advice(cudaErrorMemoryAllocation), "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_build_for_another_machine_compiles_the_catalogue),
        cmocka_unit_test(machine_code_serves_its_own_major_version),
        cmocka_unit_test(a_gpu_that_cannot_run_it_is_refused_with_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
