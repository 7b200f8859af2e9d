// What a measured gain and its spread mean for --min-speedup.
#include "run/run.h"
#include "support/test.h"

static Status status_under_limit(double speedup, double spread) {
    RunResult result = {.limits = {.tolerance = DEFAULT_TOLERANCE, .min_speedup = 1.2}};
    APPEND(result.programs, RECORD(ProgramRow, "precise", .comparison.verdict = RUN_NOT_COMPARED));
    ProgramRow *fast = APPEND(result.programs, RECORD(ProgramRow, .variant = "fast"));
    comparison_set_gain(&fast->comparison, true, &(KernelGain){1e-3, speedup, spread});
    run_conclude(&result);
    return run_status(&result);
}

static void only_a_gain_beyond_its_spread_passes(void **state G_GNUC_UNUSED) {
    assert_int_equal(status_under_limit(1.3, 0.02), STATUS_OK);
    assert_int_equal(status_under_limit(1.1, 0.02), STATUS_LIMIT_BROKEN);
    assert_int_equal(status_under_limit(1.3, 0.4), STATUS_LIMIT_BROKEN);
}

static void times_taken_beside_other_processes_settle_nothing(void **state G_GNUC_UNUSED) {
    assert_int_equal(status_under_limit(7.7, 8.7), STATUS_NOT_MEASURED);
    assert_int_equal(status_under_limit(0.8, 2.2), STATUS_NOT_MEASURED);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_gain_beyond_its_spread_passes),
        cmocka_unit_test(times_taken_beside_other_processes_settle_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
