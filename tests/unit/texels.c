#include "texture/texels.h"
#include "support/test.h"

#include <glib/gstdio.h>

static GArray *read_bytes(const char *bytes, size_t size, Descriptor *descriptor, GError **error) {
    g_autofree char *path = NULL;
    g_close(g_file_open_tmp("texels-XXXXXX", &path, NULL), NULL);
    assert_true(
        g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    GArray *values = texels_read(path, descriptor, error);
    g_unlink(path);
    return values;
}

#define READ(literal, descriptor, error) read_bytes(literal, sizeof(literal) - 1, descriptor, error)

static void assert_texels(GArray *values, const Descriptor *descriptor, const char *texel,
                          const char *size, const uint32_t *want) {
    assert_non_null(values);
    assert_string_equal(texel_format_text(descriptor->texel).text, texel);
    assert_string_equal(descriptor_size_text(descriptor).text, size);
    assert_int_equal(values->len, descriptor_value_count(descriptor));
    assert_memory_equal(values->data, want, values->len * sizeof *want);
    g_array_unref(values);
}

static void reads_lists(void **state) {
    (void)state;
    Descriptor descriptor = {.texel = {TYPE_F16, 2}};
    assert_texels(texels_read("1, -2,0.5,inf", &descriptor, NULL), &descriptor, "half2", "2",
                  (const uint32_t[]){0x3c00, 0xc000, 0x3800, 0x7c00});
    g_autoptr(GError) error = NULL;
    assert_null(texels_read("1,2,3", &descriptor, &error));
    assert_error(&error, STATUS_BAD_INPUT,
                 "3 values are given, but a half2 texture of size 2 needs 4");
    assert_null(texels_read("1,256", &(Descriptor){.texel = {TYPE_U8, 1}}, &error));
    assert_error(&error, STATUS_BAD_INPUT, "cannot hold 256");
}

static void reads_pgm(void **state) {
    (void)state;
    Descriptor descriptor = {0};
    const uint32_t want[] = {10, 32, 35, 255};
    assert_texels(READ("P2\r\n# by GIMP\r\n2 2\r\n255\r\n10 32\r\n35 255", &descriptor, NULL),
                  &descriptor, "uchar", "2x2", want);
    assert_texels(READ("P5 2#wide\n2 255\n\n #\xff", &descriptor, NULL), &descriptor, "uchar",
                  "2x2", want);
    descriptor = (Descriptor){0};
    assert_texels(READ("P5\n1 1\n65535\n\x01\x02", &descriptor, NULL), &descriptor, "ushort", "1x1",
                  (const uint32_t[]){258});
    descriptor.texel.type = TYPE_F32;
    assert_texels(READ("P2 1 1 9 3\n", &descriptor, NULL), &descriptor, "float", "1x1",
                  (const uint32_t[]){float_bits(3)});
}

static void refuses_damaged_pgm(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"P5 2 2 255\nabc", "only 3 of"},      {"P5 2 1 255\r\nab", "binary mode"},
        {"P2 1 1 9 10", "above the header's"}, {"P2 1 1 9 1 2", "more data"},
        {"P6 1 1 255\nabc", "three channels"}, {"P2 99999999999 1 9", "needs a width"},
        {"P5 65536 65536 9\n", "beyond"},      {"\x89PNG", "neither"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(read_bytes(cases[i][0], strlen(cases[i][0]), &(Descriptor){0}, &error));
        assert_error(&error, STATUS_BAD_INPUT, cases[i][1]);
    }
}

static void reads_npy_in_either_order(void **state) {
    (void)state;
    const uint32_t want[] = {0x3e00, 0xc000, 0x3400, 0x63d0, 0x7c00, 0x8000};
    Descriptor descriptor = {0};
    assert_texels(texels_read("data/inputs/half.npy", &descriptor, NULL), &descriptor, "half",
                  "2x3", want);
    descriptor = (Descriptor){.texel = {TYPE_F16, 2}};
    assert_texels(texels_read("data/inputs/fortran_big_v3.npy", &descriptor, NULL), &descriptor,
                  "half2", "3", want);
    g_autoptr(GError) error = NULL;
    assert_null(
        texels_read("data/inputs/half.npy", &(Descriptor){.width = 3, .height = 2}, &error));
    assert_error(&error, STATUS_BAD_INPUT, "size is 2x3, not 3x2");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_lists),
        cmocka_unit_test(reads_pgm),
        cmocka_unit_test(refuses_damaged_pgm),
        cmocka_unit_test(reads_npy_in_either_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
