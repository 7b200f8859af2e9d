#include "fuzz/ranges.h"
#include "support/test.h"

enum { SEED = 1, ROUNDS = 20000 };

static void any_text_is_refused_or_echoes_itself(void **state G_GNUC_UNUSED) {
    static const char *const parts[] = {
        "x=",    "y=",     "n=",   "x",     "y",        "int:", ":",  ":",   ":",
        "-",     "0",      "1",    "7",     ".5",       "inf",  "pi", "all", "nan",
        "1e-45", "0x1p-3", "1e39", "65504", "16777217", " ",    "\n"};
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    int accepted = 0;
    for (int round = 0; round < ROUNDS; round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (int left = g_rand_int_range(random, 1, 7); left > 0; left--)
            g_string_append(text, parts[g_rand_int_range(random, 0, G_N_ELEMENTS(parts))]);
        accepted += check_range_text(text->str, (Type)(round % TYPE_COUNT));
    }
    assert_in_range(accepted, ROUNDS / 50, ROUNDS / 2);
}

static float random_float(GRand *random) {
    double value = value_of(TYPE_F32, g_rand_int(random));
    return isnan(value) ? 0.0f : (float)value;
}

static void a_span_holds_what_lies_between_its_ends(void **state G_GNUC_UNUSED) {
    const RangeScope scope = {1, (Type[]){TYPE_F32}, (const char *[]){"x"}, false};
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int round = 0; round < ROUNDS; round++) {
        float low = random_float(random);
        float high = random_float(random);
        float probe = round % 4 ? random_float(random) : nextafterf(high, INFINITY);
        g_autofree char *text = g_strdup_printf("%.9g:%a", (double)low, (double)high);
        Axis axes[MAX_ARGUMENTS];
        assert_int_equal(ranges_parse((const char *[]){text, NULL}, &scope, axes, NULL),
                         low <= high);
        if (low <= high)
            assert_int_equal(axis_holds(axes, bits_of(TYPE_F32, probe)),
                             low <= probe && probe <= high);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_text_is_refused_or_echoes_itself),
        cmocka_unit_test(a_span_holds_what_lies_between_its_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
