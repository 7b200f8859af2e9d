#include "core/range.h"
#include "core/sampling.h"
#include "support/test.h"

static Domain *domain_of(Type type, int arity, const char *ranges, uint64_t count) {
    Signature signature = {arity, {type, type, type}, type, 0};
    RangeScope scope = {arity, signature.arguments, (const char *[]){"x", "y", "z"}, false};
    g_auto(GStrv) texts = g_strsplit(ranges, " ", -1);
    Axis axes[MAX_ARGUMENTS];
    assert_true(ranges_parse((const char *const *)texts, &scope, axes, NULL));
    return domain_new(&signature, axes, (Interval[]){{-10, 10}, {-10, 10}, {-10, 10}}, count, 1);
}

static bool domain_has(const Domain *domain, Input wanted) {
    for (uint64_t index = 0; index < domain->count; index++) {
        Input input = domain_input(domain, index);
        if (memcmp(&input, &wanted, sizeof input) == 0)
            return true;
    }
    return false;
}

static void inputs_keep_to_their_ranges_however_they_are_made(void **state G_GNUC_UNUSED) {
    static const char *const ranges[] = {"x=all y=2 z=x", "x=-1:1", "x=3 y=-inf:-5 z=y",
                                         "x=int:-9:9 y=int:1:7 z=0", "x=1:2 y=1:1.5 z=int:0:200"};
    for (Type type = TYPE_F16; type <= TYPE_F64; type++) {
        for (size_t r = 0; r < G_N_ELEMENTS(ranges); r++) {
            g_autofree Domain *domain = domain_of(type, 3, ranges[r], 5000);
            Batch batch = batch_new(&domain->signature, 333);
            for (uint64_t first = 0; first < domain->count; first += batch.count) {
                domain_fill(domain, first, MIN(333, domain->count - first), &batch);
                for (size_t row = 0; row < batch.count; row++) {
                    Input filled = batch_get(&domain->signature, &batch, row);
                    Input input = domain_input(domain, first + row);
                    assert_memory_equal(&filled, &input, sizeof input);
                    for (const Axis *axis = domain->axes; axis < domain->axes + 3; axis++) {
                        uint64_t bits = input.bits[axis - domain->axes];
                        assert_true(axis->kind == AXIS_TIED ? bits == input.bits[axis->tied_to]
                                                            : axis_holds(axis, bits));
                    }
                }
            }
            batch_clear(&batch);
        }
    }
}

static void one_argument_never_repeats(void **state G_GNUC_UNUSED) {
    static const char *const ranges[] = {"all", "1:1.01", "-1e-42:1e-41", "-inf:-3", "0:inf"};
    static const uint64_t counts[] = {1, 7, 900, 80000};
    for (size_t r = 0; r < G_N_ELEMENTS(ranges); r++) {
        for (size_t c = 0; c < G_N_ELEMENTS(counts); c++) {
            g_autofree Domain *domain = domain_of(TYPE_F32, 1, ranges[r], counts[c]);
            const Piece *last = &domain->pieces[domain->piece_count - 1];
            assert_int_equal(last->first_index + last->count, MIN(counts[c], domain->product_size));
            for (uint64_t index = 1; index < domain->count; index++)
                assert_true(domain_input(domain, index - 1).bits[0] <
                            domain_input(domain, index).bits[0]);
        }
    }
}

static void samples_hold_the_special_values(void **state G_GNUC_UNUSED) {
    uint64_t specials[MAX_SPECIALS];
    int count = special_values(TYPE_F32, specials);
    g_autofree Domain *single = domain_of(TYPE_F32, 1, "all", 100);
    g_autofree Domain *pairs = domain_of(TYPE_F32, 2, "all", 4000);
    for (int i = 0; i < count; i++) {
        assert_true(domain_has(single, (Input){{specials[i]}}));
        for (int j = 0; j < count; j++)
            assert_true(domain_has(pairs, (Input){{specials[i], specials[j]}}));
    }
}

static void samples_are_spread_by_bits_and_by_value(void **state G_GNUC_UNUSED) {
    for (int arity = 1; arity <= 2; arity++) {
        g_autofree Domain *domain = domain_of(TYPE_F32, arity, "0:1", 200000);
        uint64_t upper_half = 0;
        uint64_t tiny = 0;
        for (uint64_t index = 0; index < domain->count; index++) {
            double x = value_of(TYPE_F32, domain_input(domain, index).bits[0]);
            upper_half += x > 0.5;
            tiny += x < 0x1p-63;
        }
        assert_in_range(upper_half, 35000, 65000);
        assert_in_range(tiny, 35000, 65000);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(inputs_keep_to_their_ranges_however_they_are_made),
        cmocka_unit_test(one_argument_never_repeats),
        cmocka_unit_test(samples_hold_the_special_values),
        cmocka_unit_test(samples_are_spread_by_bits_and_by_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
