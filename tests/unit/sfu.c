// The model of the special-function unit against recorded hardware.
#include "gpu/sfu_check.h"
#include "support/test.h"

#include <string.h>

// Recorded on an H100 by tools/sfu/measure.py: the cases that have a rule of their own.
static const struct {
    SfuOp op;
    uint32_t input;
    uint32_t result;
} points[] = {
    {SFU_RCP, 0x80000001, 0xff800000}, // a subnormal input counts as zero
    {SFU_RCP, 0x7e800001, 0x00000000}, // and so does a subnormal result
    {SFU_RCP, 0x3f800001, 0x3f7ffffe},
    {SFU_RSQRT, 0x40800000, 0x3f000000}, // powers of four are exact
    {SFU_RSQRT, 0x40000000, 0x3f3504f2},
    {SFU_SQRT, 0x80000001, 0x80000000},
    {SFU_SQRT, 0xbf800000, 0x7fffffff},
    {SFU_EX2, 0xbf800000, 0x3f000000}, // whole numbers are exact
    {SFU_EX2, 0xbf800001, 0x3efffffe},
    {SFU_LG2, 0x3f800000, 0x00000000},
    {SFU_LG2, 0x3f800001, 0x3495f600},
    {SFU_LG2, 0x00800000, 0xc2fbffff}, // negative whole results are not exact
    {SFU_SIN, 0x3e800000, 0x3f800000},
    {SFU_SIN, 0x3f000000, 0x80000000},  // half a revolution starts the negative half
    {SFU_TANH, 0x000c7f9c, 0x000c7f9c}, // the one float instruction that keeps subnormals
    {SFU_TANH, 0x3f000000, 0x3eec9a50},
    {SFU_RCP64, 0x7ff00001, 0x7fffffff},
    {SFU_RSQRT64, 0x7fe00001, 0x1ff6a09d},
    {SFU_EX2_F16, 0x81c7, 0x3bff}, // 16-bit results are cut, not rounded
    {SFU_TANH_F16, 0x1c08, 0x1c07},
    {SFU_EX2_BF16, 0xb436, 0x3f7f},
    {SFU_TANH_BF16, 0xc0ed, 0xbf7f},
};

static void recorded_points(void **state) {
    (void)state;
    for (size_t i = 0; i < G_N_ELEMENTS(points); i++) {
        uint32_t result = 0;
        sfu_run(points[i].op, &points[i].input, &result, 1);
        if (result != points[i].result)
            fail_msg("%s of 0x%08x is 0x%08x, not 0x%08x", sfu_name(points[i].op), points[i].input,
                     result, points[i].result);
    }
}

static SfuOp op_named(const char *name) {
    SfuOp op = 0;
    while (op < SFU_OP_COUNT && strcmp(sfu_name(op), name) != 0)
        op++;
    assert_in_range(op, 0, SFU_OP_COUNT - 1);
    return op;
}

// Returns the instruction that the line is about.
static SfuOp check_digest(const char *line) {
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    assert_int_equal(g_strv_length(words), 5);
    uint64_t numbers[4];
    for (int i = 0; i < 4; i++)
        assert_true(g_ascii_string_to_unsigned(words[i + 1], 16, 0, UINT64_MAX, &numbers[i], NULL));
    SfuOp op = op_named(words[0]);
    SfuInputs inputs = {(uint32_t)numbers[0], (uint32_t)numbers[1], (uint32_t)numbers[2]};
    if (sfu_model_digest(sfu_run, op, inputs) != numbers[3])
        fail_msg("the model differs from the recorded run %s", line);
    return op;
}

static void recorded_digests(void **state) {
    (void)state;
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents("data/sfu_hopper.txt", &text, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
    unsigned seen = 0;
    for (char **line = lines; *line; line++)
        if (**line != '#')
            seen |= 1U << check_digest(*line);
    assert_int_equal(seen, (1U << SFU_OP_COUNT) - 1);
}

// A single input takes the portable path, and a long array the vector one.
static void any_length_gives_the_same_results(void **state) {
    (void)state;
    enum { COUNT = 100003 };
    static uint32_t in[COUNT];
    static uint32_t out[COUNT + 1];
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (SfuOp op = 0; op < SFU_OP_COUNT; op++) {
        for (size_t i = 0; i < COUNT; i++)
            in[i] = g_rand_int(random) >> (op >= SFU_EX2_F16 ? 16 : 0);
        // Neighbours take a third path, up to a distance that depends on the segment.
        for (uint32_t i = 0; op < SFU_EX2_F16 && i < COUNT / 2; i++)
            in[i] = i % 256 ? in[i - 1] + (1U << i / 256 % 8)
                            : (0x3b800000 + in[i] % 0x8000000) | (in[i] << 31);
        out[COUNT] = 0xdeadbeef;
        sfu_run(op, in, out, COUNT);
        assert_int_equal(out[COUNT], 0xdeadbeef);
        for (size_t i = 0; i < COUNT; i++)
            sfu_run(op, &in[i], &in[i], 1);
        assert_memory_equal(in, out, sizeof in);
    }
}

static void one_odd_operand_among_equal_ones_counts(void **state G_GNUC_UNUSED) {
    enum { COUNT = 512 };
    for (size_t odd = 0; odd <= COUNT; odd++) {
        uint32_t values[COUNT];
        for (size_t i = 0; i < COUNT; i++)
            values[i] = i == odd ? 0xbf800001 : 0xbf800000;
        sfu_run(SFU_EX2, values, values, COUNT);
        for (size_t i = 0; i < COUNT; i++)
            assert_int_equal(values[i], i == odd ? 0x3efffffe : 0x3f000000);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(recorded_points),
        cmocka_unit_test(recorded_digests),
        cmocka_unit_test(one_odd_operand_among_equal_ones_counts),
        cmocka_unit_test(any_length_gives_the_same_results),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
