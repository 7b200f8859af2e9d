#include "input/npy.h"
#include "support/input_rows.h"
#include "support/test.h"

static const InputColumns X = {{1, {TYPE_F32}, TYPE_F32, 0}, {"x"}, {0}};
static const InputColumns XY = {{2, {TYPE_F32, TYPE_F32}, TYPE_F32, 0}, {"x", "y"}, {0}};

static void append_integer(GString *file, uint64_t value, int size, bool big_endian) {
    for (int i = 0; i < size; i++)
        g_string_append_c(file, (char)(value >> 8 * (big_endian ? size - 1 - i : i)));
}

static GString *npy_new(int version, const char *dtype, bool fortran, const char *shape) {
    g_autofree char *header = g_strdup_printf("{'descr': %s, 'fortran_order': %s, 'shape': %s, }\n",
                                              dtype, fortran ? "True" : "False", shape);
    GString *file = g_string_new(NPY_MAGIC);
    append_integer(file, (uint64_t)version, 2, false);
    append_integer(file, strlen(header), version == 1 ? 2 : 4, false);
    return g_string_append(file, header);
}

static void assert_refused(GString *file, const InputColumns *columns, const char *part) {
    g_autoptr(GError) error = NULL;
    assert_null(read_input_rows(file->str, file->len, columns, 8, &error));
    assert_error(&error, STATUS_BAD_INPUT, part);
    g_string_free(file, TRUE);
}

static void reads_what_numpy_wrote(void **state) {
    (void)state;
    static const char *const paths[] = {"data/inputs/half.npy", "data/inputs/fortran_big_v3.npy"};
    static const float want[2][3] = {{1.5f, 0.25f, INFINITY}, {-2, 1000, -0.0f}};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(InputFile) file = input_file_open(paths[i], &XY, &error);
        assert_no_error(error);
        float got[2][3];
        Batch batch = {.columns = {got[0], got[1]}};
        assert_true(input_file_has_column(file, 1));
        assert_true(input_file_read(file, &batch, 3, &error));
        assert_int_equal(batch.count, 3);
        assert_memory_equal(got, want, sizeof want);
        assert_true(input_file_read(file, &batch, 3, &error));
        assert_int_equal(batch.count, 0);
    }
}

static void any_layout_gives_the_same_bits(void **state) {
    (void)state;
    static const Type types[] = {TYPE_F16, TYPE_F32, TYPE_F64, TYPE_I16, TYPE_U64};
    static const char *const codes[] = {"f2", "f4", "f8", "i2", "u8"};
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    for (int round = 0; round < 120; round++) {
        Type type = types[round % 5];
        bool fortran = g_rand_boolean(random);
        bool big_endian = g_rand_boolean(random);
        size_t rows = (size_t)g_rand_int_range(random, 1, round < 20 ? 10000 : 30);
        g_autofree char *dtype =
            g_strdup_printf("'%c%s'", big_endian ? '>' : '<', codes[round % 5]);
        g_autofree char *shape = g_strdup_printf("(%zu, 2)", rows);
        g_autoptr(GString) file = npy_new(1 + round % 3, dtype, fortran, shape);
        g_autofree Input *want = g_new0(Input, rows);
        for (size_t i = 0; i < 2 * rows; i++) {
            uint64_t bits = g_rand_int(random) * UINT64_C(0x9e3779b97f4a7c15) & type_mask(type);
            want[fortran ? i % rows : i / 2].bits[fortran ? i / rows : i % 2] = bits;
            append_integer(file, bits, type_bits(type) / 8, big_endian);
        }
        InputColumns columns = {{2, {type, type}, TYPE_F32, 0}, {"x", "y"}, {0}};
        g_autoptr(GError) error = NULL;
        g_autoptr(GArray) got =
            read_input_rows(file->str, file->len, &columns,
                            (size_t)g_rand_int_range(random, 1, (int)rows + 2), &error);
        assert_no_error(error);
        assert_int_equal(got->len, rows);
        assert_memory_equal(got->data, want, rows * sizeof(Input));
    }
}

static uint64_t converted(Type from, uint64_t bits, Type to) {
    assert_true(npy_convert(from, to, &bits, NULL));
    return bits;
}

static void rounds_once(void **state) {
    (void)state;
    // Each lies just above a tie, which a step through a wider float would round away.
    assert_int_equal(converted(TYPE_F64, double_bits(1 + 0x1p-11 + 0x1p-40), TYPE_F16), 0x3c01);
    assert_int_equal(converted(TYPE_U64, 0x1000001000000001, TYPE_F32), float_bits(0x1.000002p60f));
    assert_int_equal(converted(TYPE_F32, float_bits(-3), TYPE_I8), 0xfd);
    assert_int_equal(converted(TYPE_F64, double_bits(0x1p63), TYPE_U64), UINT64_C(1) << 63);
}

static void says_what_is_wrong(void **state) {
    (void)state;
    assert_refused(npy_new(1, "'<f4'", false, "(2, 9)"), &XY, "transpose");
    assert_refused(npy_new(1, "'<f4'", false, "(9,)"), &XY, "shape is (9,)");
    assert_refused(npy_new(1, "'<f4'", false, "(2, 3, 4)"), &X, "reshape(-1)");
    assert_refused(npy_new(1, "'<f4'", false, "(0,)"), &X, "no inputs");
    assert_refused(npy_new(1, "'<f4'", false, "(9L,)"), &X, "cut short");
    assert_refused(npy_new(1, "'<f4'", false, "(4294967296, 4294967296)"), &X, "'shape'");
    assert_refused(npy_new(1, "'<c8'", false, "(1,)"), &X, "'<c8'");
    assert_refused(npy_new(1, "'|O'", false, "(1,)"), &X, "'|O'");
    assert_refused(npy_new(1, "[('x', '<f4')]", false, "(1,)"), &X, "named fields");
    assert_refused(npy_new(4, "'<f4'", false, "(1,)"), &X, "version 4");
    assert_refused(g_string_append(npy_new(1, "'|u1'", false, "(1,)"), "ab"), &X, "more data");
    InputColumns narrow = {{1, {TYPE_I8}, TYPE_F32, 0}, {"n"}, {0}};
    assert_refused(g_string_append(npy_new(1, "'|u1'", false, "(2,)"), "\x01\xc8"), &narrow,
                   "index 1, column n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_what_numpy_wrote),
        cmocka_unit_test(any_layout_gives_the_same_bits),
        cmocka_unit_test(rounds_once),
        cmocka_unit_test(says_what_is_wrong),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
