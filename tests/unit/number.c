#include "core/number.h"
#include "core/domain.h"
#include "support/test.h"

#include <stdlib.h>

static uint64_t parsed(const char *text, Type type) {
    uint64_t bits = 0;
    g_autoptr(GError) error = NULL;
    number_parse(text, type, &bits, &error);
    assert_no_error(error);
    return bits;
}

// Through double, the digits that break these ties would be lost.
static void text_is_rounded_once(void **state G_GNUC_UNUSED) {
    static const char *const texts[] = {
        "1.00000005960464477539062500000001",
        "1.000000059604644775390625",
        "1.00000017881393432617187499999999",
        "-0x1.00000100000000000001p-3",
        "7.00649232162408535461864791644958065640130970938257885878534142e-46",
        "3.40282356779733661637539395458142568447e38",
        "1e39",
        "-1e-60"};
    for (size_t t = 0; t < G_N_ELEMENTS(texts); t++)
        assert_int_equal(parsed(texts[t], TYPE_F32), float_bits(strtof(texts[t], NULL)));
    assert_int_equal(parsed("2049.000000000000000001", TYPE_F16), 0x6801);
    assert_int_equal(parsed("-pi", TYPE_BF16), 0xc049);
    assert_int_equal(parsed("2.f", TYPE_F32), 0x40000000);
}

static void both_forms_read_back(void **state G_GNUC_UNUSED) {
    for (Type type = 0; type < TYPE_COUNT; type++) {
        for (uint64_t n = 0; n < 1500; n++) {
            uint64_t bits = random_at(type, n) >> (n % 3 ? 0 : n % 64) & type_mask(type);
            if (isnan(value_of(type, bits)))
                continue;
            assert_int_equal(parsed(number_hex(type, bits).text, type), bits);
            assert_int_equal(parsed(number_decimal(type, bits).text, type), bits);
        }
    }
}

static void integers_must_fit(void **state G_GNUC_UNUSED) {
    GError *error = NULL;
    uint64_t bits = 0;
    assert_int_equal(parsed("-128", TYPE_I8), 0x80);
    number_parse("128", TYPE_I8, &bits, &error);
    assert_error(&error, STATUS_BAD_INPUT, "cannot hold");
    number_parse("-1", TYPE_U64, &bits, &error);
    assert_error(&error, STATUS_BAD_INPUT, "cannot hold");
    number_parse("1.5", TYPE_I32, &bits, &error);
    assert_error(&error, STATUS_BAD_INPUT, "whole");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_is_rounded_once),
        cmocka_unit_test(both_forms_read_back),
        cmocka_unit_test(integers_must_fit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
