#include "input/record.h"
#include "support/input_rows.h"
#include "support/test.h"

static const InputColumns X = {{1, {TYPE_F32}, TYPE_F32, 0}, {"x"}, {0}};
static const InputColumns XY = {{2, {TYPE_F32, TYPE_F32}, TYPE_F32, 0}, {"x", "y"}, {0}};

static void assert_rows(const char *text, size_t size, const InputColumns *columns,
                        const float *want, size_t count) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) rows = read_input_rows(text, size, columns, 3, &error);
    if (error)
        fail_msg("%s, in:\n%.200s", error->message, text);
    size_t arity = (size_t)columns->signature.arity;
    assert_int_equal(rows->len * arity, count);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(g_array_index(rows, Input, i / arity).bits[i % arity],
                         float_bits(want[i]));
}

#define ASSERT_READS(text, columns, ...)                                                           \
    assert_rows(text, strlen(text), columns, (const float[]){__VA_ARGS__},                         \
                sizeof((const float[]){__VA_ARGS__}) / sizeof(float))

static void assert_refused(const char *text, const InputColumns *columns, const char *part) {
    g_autoptr(GError) error = NULL;
    assert_null(read_input_rows(text, strlen(text), columns, 3, &error));
    assert_error(&error, STATUS_BAD_INPUT, part);
}

static void reads_files_as_people_save_them(void **state) {
    (void)state;
    static const char *const files[] = {
        "x,y\n1.5,-2\n0.25,1e3\n",
        "x,y\r\n1.5,-2\r\n0.25,1e3",
        "x,y\r1.5,-2\r0.25,1e3\r",
        "\xef\xbb\xbfX;Y\r\n1,5;-2\r\n0,25;1,0E+03\r\n",
        "sep=;\nx;y\n1.5;-2\n0.25;1000\n",
        "y\tx\n-2\t1,5\n1000\t0,25\n",
        "Values of x and y,,\n2024\n,,\nx,y,\n1.5,-2,\n,,\n\n0.25,1000,\n\n",
        "\"x\",\"y\"\n\"1,5\",\"-2\"\n\"0,25\",\" 1000 \"\n",
        ",note,x,y\n0,\"a, \"\"b\"\"\nc\",1.5,-2\n1,5\" caf\xe9,0.25,1000\n",
        "# x y\n1.5 -2\n# a \"remark\n  0.25 \t 1000 \n",
        "# x, in metres\n x , y \n 1.5\u00a0, \u22122\n0x1p-2,+1000.f\n",
        "x|y|note\n1.5|-2\nx|y|note\n.25|1000|ok\n",
        "colour,x,y\n#ff0000,1.5,-2\n#00ff00,0.25,1000\n",
        "\"two\nlines\",x,y\na,1.5,-2\nb,0.25,1000\n",
        "1.5,-2\n0.25,1000\n",
        "# made by a script\n\n1,5;-2\n0,25;1000\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        ASSERT_READS(files[i], &XY, 1.5f, -2, 0.25f, 1000);
    ASSERT_READS("x\n1,125\n0,5\n", &X, 1.125f, 0.5f);
    ASSERT_READS("x;n\n1,125;a\n", &X, 1.125f);
    ASSERT_READS("7\n8\n", &X, 7, 8);
    ASSERT_READS("x\n1,234.5\n-12,000\n1.125\n1,000,000\n", &X, 1234.5f, -12000, 1.125f, 1e6f);
    ASSERT_READS("x;y\n1.234,5;1,125\n1\u00a0234,5;1'000\n", &XY, 1234.5f, 1.125f, 1234.5f, 1000);
    ASSERT_READS("x\nInf\n-INFINITY\nNaN\n-0\n\u221e\n", &X, INFINITY, -INFINITY, NAN, -0.0f,
                 INFINITY);
}

static void reads_utf16(void **state) {
    (void)state;
    static const char *const encodings[] = {"UTF-16LE", "UTF-16BE"};
    for (size_t i = 0; i < G_N_ELEMENTS(encodings); i++) {
        gsize size = 0;
        g_autofree char *text =
            g_convert("\ufeffx\ty\r\n1.5\t2\r\n", -1, encodings[i], "UTF-8", NULL, &size, NULL);
        assert_rows(text, size, &XY, (const float[]){1.5f, 2}, 2);
    }
}

static void rounds_once(void **state) {
    (void)state;
    // Just above 1 + 2^-24: by way of double it would land on the tie, and go down to 1.
    ASSERT_READS("x\n1.00000005960464477539062500000001\n", &X, 0x1.000002p0f);
}

static void matches_arguments_to_columns(void **state) {
    (void)state;
    InputColumns columns = XY;
    columns.optional[0] = true;
    ASSERT_READS("y\n2\n", &columns, 0, 2);
    ASSERT_READS("2\n", &columns, 0, 2);
    ASSERT_READS("y,x\n2,3\n", &columns, 3, 2);
    columns = XY;
    columns.names[1] = "X";
    ASSERT_READS("X,x\n2,3\n", &columns, 3, 2);
    assert_refused("x\n2\n", &columns, "names x, X");
    columns = X;
    columns.signature.arguments[0] = TYPE_U8;
    assert_refused("x\n255\n256\n", &columns, "line 3, column x: unsigned char cannot hold 256");
}

static void names_the_line_of_what_is_unclear(void **state) {
    (void)state;
    assert_refused("x,y\n1,5,2,5\n", &XY, "sample: line 2 has 4 cells, but line 1 has 2");
    assert_refused("x,y\n1,2\n\n3,\n", &XY, "line 4, column y: the cell is empty");
    assert_refused("x\n1\n\"\"\n", &X, "line 3, column x: the cell is empty");
    assert_refused("x,y\n#N/A,2\n", &XY, "line 2, column x: '#N/A' is not a number");
    assert_refused("x,y\n1,\"1,234\"\n", &XY, "line 2: the ',' in '1,234' may be");
    assert_refused("x;y\n1;1.234\n", &XY, "line 2: the '.' in '1.234' may be");
    assert_refused("x;y\n1,5;2\n1.234;2\n", &XY,
                   "line 3, column x: '1.234' has a '.' where line 2");
    assert_refused("x\n1,23.5\n", &X, "'1,23.5' is not a number");
    assert_refused("x\n1.234.5\n", &X, "'1.234.5' is not a number");
    assert_refused("x\n1.125\n1.000.000\n", &X, "line 3, column x: the '.' separates thousands");
    assert_refused("name,x\na,1\nTotal,1\n", &X, "line 3: the last row is labelled like a total");
    assert_refused("n,x\n\"a\r\nb\",1\nc,1 m\n", &X, "line 4, column x");
    assert_refused("x,y\n1,\"2\n3,4\n", &XY, "line 2: a quote");
    assert_refused("x,y,x\n1,2,3\n", &XY, "line 1: more than one column is called x");
    assert_refused("Title\nx,b\n1,2\n", &XY, "line 2: 'x,b' is not a header that names x, y");
    assert_refused("1,5\n2,5\n", &X, "line 1: with no header");
    assert_refused("x y z\n1 2\n", &XY, "line 2 has 2 cells");
    assert_refused("x,y\n", &XY, "no inputs");
    assert_refused("", &XY, "no inputs");
    assert_refused("PK\x03\x04", &XY, ".xlsx");
}

static void refuses_an_endless_line(void **state) {
    (void)state;
    g_autofree char *digits = g_strnfill(MAX_RECORD_BYTES + 1, '1');
    g_autofree char *text = g_strconcat("x\n", digits, NULL);
    assert_refused(text, &X, "line 2: the line reaches the limit of 1 MiB");
}

static void append_cell(GString *text, GRand *random, float value, char mark) {
    char digits[40];
    g_snprintf(digits, sizeof digits, g_rand_boolean(random) ? "%.8e" : "%.9G", value);
    const char *quote = g_rand_boolean(random) ? "\"" : "";
    g_string_append_printf(text, "%s%s%s", quote, g_strdelimit(digits, ".", mark), quote);
}

static void any_dialect_gives_the_same_bits(void **state) {
    (void)state;
    static const char *const endings[] = {"\n", "\r\n", "\r", "\n\n"};
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    for (int round = 0; round < 100; round++) {
        char delimiter = ",;\t| "[g_rand_int_range(random, 0, 5)];
        char mark = delimiter != ',' && g_rand_boolean(random) ? ',' : '.';
        const char *ending = endings[g_rand_int_range(random, 0, 4)];
        // The first file is larger than the reader's window.
        size_t count = round == 0 ? 200000 : 2 * (size_t)g_rand_int_range(random, 1, 40);
        g_autofree float *want = g_new(float, count);
        g_autoptr(GString) text = g_string_new(g_rand_boolean(random) ? "A title\n" : "");
        g_string_append_printf(text, "X%cy%s", delimiter, ending);
        for (size_t i = 0; i < count; i++) {
            want[i] = float_of_bits(g_rand_int(random));
            want[i] = isnan(want[i]) ? INFINITY : want[i];
            append_cell(text, random, want[i], mark);
            g_string_append(text, i % 2 ? ending : ((char[]){delimiter, 0}));
        }
        assert_rows(text->str, text->len, &XY, want, count);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_files_as_people_save_them),
        cmocka_unit_test(reads_utf16),
        cmocka_unit_test(rounds_once),
        cmocka_unit_test(matches_arguments_to_columns),
        cmocka_unit_test(names_the_line_of_what_is_unclear),
        cmocka_unit_test(refuses_an_endless_line),
        cmocka_unit_test(any_dialect_gives_the_same_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
