// The model of the special-function unit against the GPU itself.
#include "gpu/sfu_check.h"
#include "support/test.h"

static Device device;

static void check(SfuModel *model, SfuCoverage coverage, SfuComparison *comparisons) {
    GError *error = NULL;
    sfu_check(&device, model, coverage, comparisons, &error);
    assert_no_error(error);
}

static void assert_equal(SfuOp op, SfuComparison comparison, uint64_t wide_inputs) {
    if (comparison.differs)
        fail_msg("%s of 0x%08x is 0x%08x on the GPU and 0x%08x in the model", sfu_name(op),
                 comparison.input, comparison.gpu, comparison.model);
    assert_int_equal(comparison.inputs, op >= SFU_EX2_F16 ? 1 << 16 : wide_inputs);
}

static void the_sample_matches(void **state) {
    (void)state;
    SfuComparison comparisons[SFU_OP_COUNT];
    check(sfu_run, SFU_SAMPLE, comparisons);
    for (SfuOp op = 0; op < SFU_OP_COUNT; op++)
        assert_equal(op, comparisons[op], 1 << 18);
}

// The model takes minutes of CPU time over these.
static void every_input_matches(void **state) {
    (void)state;
    if (!g_getenv("MATHAUDIT_TEST_WHOLE"))
        skip();
    SfuComparison comparisons[SFU_OP_COUNT];
    check(sfu_run, SFU_EVERY_INPUT, comparisons);
    for (SfuOp op = 0; op < SFU_OP_COUNT; op++)
        assert_equal(op, comparisons[op], UINT64_C(1) << 32);
}

#define SAMPLED_NAN 0xfffffff0U

// Wrong in one bit of one result: that of a NaN in the sample's last block.
static void faulty_model(SfuOp op, const uint32_t *in, uint32_t *out, size_t count) {
    size_t planted = 0;
    while (planted < count && in[planted] != SAMPLED_NAN)
        planted++;
    sfu_run(op, in, out, count);
    if (op == SFU_LG2 && planted < count)
        out[planted] ^= 1;
}

static void one_wrong_bit_is_found(void **state) {
    (void)state;
    SfuComparison comparisons[SFU_OP_COUNT];
    check(faulty_model, SFU_SAMPLE, comparisons);
    for (SfuOp op = 0; op < SFU_OP_COUNT; op++)
        assert_int_equal(comparisons[op].differs, op == SFU_LG2);
    assert_int_equal(comparisons[SFU_LG2].input, SAMPLED_NAN);
    assert_int_equal(comparisons[SFU_LG2].gpu, 0x7fffffff);
    assert_int_equal(comparisons[SFU_LG2].model, 0x7ffffffe);
}

int main(void) {
    device = require_modelled_gpu();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sample_matches),
        cmocka_unit_test(every_input_matches),
        cmocka_unit_test(one_wrong_bit_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
