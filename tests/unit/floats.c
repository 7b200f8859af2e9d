#include "core/floats.h"
#include "support/test.h"

#include <mpfr.h>

static double round_with_mpfr(Type type, double value) {
    mpfr_set_emin(type_min_exponent(type) - type_precision(type) + 2);
    mpfr_set_emax(type_max_exponent(type) + 1);
    mpfr_t rounded;
    mpfr_init2(rounded, type_precision(type));
    mpfr_subnormalize(rounded, mpfr_set_d(rounded, value, MPFR_RNDN), MPFR_RNDN);
    double result = mpfr_get_d(rounded, MPFR_RNDN);
    mpfr_clear(rounded);
    return result;
}

static void sixteen_bit_rounding_matches_mpfr(void **state G_GNUC_UNUSED) {
    for (Type type = TYPE_F16; type <= TYPE_BF16; type++) {
        for (uint64_t bits = 0; bits < type_infinity_bits(type); bits++) {
            double value = value_of(type, bits);
            double step = power_of_two(spacing_exponent(type, value) - type_precision(type) + 1);
            assert_int_equal(bits_of(type, value), bits);
            for (int quarter = 1; quarter < 4; quarter++) {
                double between = -(value + step * quarter / 4);
                assert_int_equal(double_bits(value_of(type, bits_of(type, between))),
                                 double_bits(round_with_mpfr(type, between)));
            }
        }
    }
}

static void ordinals_follow_the_order_of_values(void **state G_GNUC_UNUSED) {
    static const Type types[] = {TYPE_F16, TYPE_BF16, TYPE_I16, TYPE_U16};
    for (size_t t = 0; t < G_N_ELEMENTS(types); t++) {
        for (uint64_t ordinal = 0; ordinal < 0xffff; ordinal++) {
            uint64_t bits = bits_at_ordinal(types[t], ordinal);
            uint64_t next = bits_at_ordinal(types[t], ordinal + 1);
            assert_int_equal(ordinal_of(types[t], bits), ordinal);
            assert_false(value_of(types[t], next) < value_of(types[t], bits));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sixteen_bit_rounding_matches_mpfr),
        cmocka_unit_test(ordinals_follow_the_order_of_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
