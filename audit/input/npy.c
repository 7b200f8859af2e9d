#include "input/npy.h"

#include "core/number.h"

#include <inttypes.h>

enum { MAX_HEADER_BYTES = 1 << 16 };

static const uint64_t MAX_ELEMENTS = UINT64_C(1) << 56;

static const struct {
    const char *code;
    Type type;
} DTYPES[] = {
    {"f2", TYPE_F16}, {"f4", TYPE_F32}, {"f8", TYPE_F64}, {"b1", TYPE_BOOL},
    {"u1", TYPE_U8},  {"u2", TYPE_U16}, {"u4", TYPE_U32}, {"u8", TYPE_U64},
    {"i1", TYPE_I8},  {"i2", TYPE_I16}, {"i4", TYPE_I32}, {"i8", TYPE_I64},
};

static bool read_exactly(GInputStream *stream, void *bytes, size_t size, GError **error) {
    gsize got = 0;
    if (!g_input_stream_read_all(stream, bytes, size, &got, NULL, error))
        return false;
    return got == size || fail_input(error, "the file is cut short: save or copy it again");
}

static uint64_t decode(const uint8_t *bytes, size_t size, bool big_endian) {
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[big_endian ? i : size - 1 - i];
    return value;
}

static bool fail_damaged(const char *key, GError **error) {
    return fail_input(error, "the .npy header has no valid '%s': save the array with numpy.save",
                      key);
}

// The header is a Python dictionary. Gives the part of a key's value that `pattern` captures.
static char *header_value(const char *header, const char *key, const char *pattern) {
    g_autofree char *whole = g_strdup_printf("['\"]%s['\"]\\s*:\\s*%s", key, pattern);
    g_autoptr(GRegex) regex = g_regex_new(whole, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, header, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static bool parse_dtype(const char *header, NpyArray *array, GError **error) {
    g_autofree char *dtype = header_value(header, "descr", "['\"]?(\\[|[<>|=][\\w\\[\\]]{1,16})");
    if (!dtype)
        return fail_damaged("descr", error);
    if (dtype[0] == '[')
        return fail_input(error, "the array has named fields: save numpy.column_stack of them");
    array->big_endian = dtype[0] == '>';
    for (size_t i = 0; i < G_N_ELEMENTS(DTYPES); i++)
        if (g_str_equal(dtype + 1, DTYPES[i].code)) {
            array->type = DTYPES[i].type;
            return true;
        }
    return fail_input(error,
                      "the array's type is '%s': convert it with astype to float16, float32, "
                      "float64 or an integer type",
                      dtype);
}

static bool parse_order(const char *header, NpyArray *array, GError **error) {
    g_autofree char *order = header_value(header, "fortran_order", "(True|False)");
    array->fortran_order = order && order[0] == 'T';
    return order || fail_damaged("fortran_order", error);
}

static bool parse_shape(const char *header, NpyArray *array, GError **error) {
    // Python 2 wrote an L after long integers.
    g_autofree char *shape = header_value(header, "shape", "\\(([0-9L, ]*)\\)");
    if (!shape)
        return fail_damaged("shape", error);
    g_auto(GStrv) sizes = g_strsplit_set(shape, "L, ", -1);
    array->count = 1;
    for (char **size = sizes; *size; size++) {
        if (**size == '\0')
            continue;
        guint64 length = 0;
        if (array->rank == NPY_MAX_RANK ||
            !g_ascii_string_to_unsigned(*size, 10, 0, MAX_ELEMENTS / MAX(array->count, 1), &length,
                                        NULL))
            return fail_damaged("shape", error);
        array->shape[array->rank++] = length;
        array->count *= length;
    }
    return true;
}

bool npy_open(GInputStream *stream, NpyArray *array, GError **error) {
    *array = (NpyArray){.stream = stream};
    uint8_t start[sizeof NPY_MAGIC - 1 + 2];
    if (!read_exactly(stream, start, sizeof start, error))
        return false;
    int version = start[sizeof NPY_MAGIC - 1];
    if (version < 1 || version > 3)
        return fail_input(error, "this is .npy version %d: save it as version 1, 2 or 3", version);
    uint8_t field[4];
    size_t field_size = version == 1 ? 2 : 4;
    if (!read_exactly(stream, field, field_size, error))
        return false;
    size_t size = decode(field, field_size, false);
    if (size > MAX_HEADER_BYTES)
        return fail_input(error, "the .npy header is over %d bytes: save a plain array of numbers",
                          MAX_HEADER_BYTES);
    g_autofree char *header = g_malloc0(size + 1);
    return read_exactly(stream, header, size, error) && parse_dtype(header, array, error) &&
           parse_order(header, array, error) && parse_shape(header, array, error);
}

static bool seek_by(GInputStream *stream, goffset bytes, GError **error) {
    if (!g_seekable_can_seek(G_SEEKABLE(stream)))
        return fail_input(error, "an array in Fortran order cannot come from a pipe: give a file");
    return g_seekable_seek(G_SEEKABLE(stream), bytes, G_SEEK_CUR, NULL, NULL) ||
           fail_input(error, "the file is cut short: save or copy it again");
}

static bool expect_end(GInputStream *stream, GError **error) {
    char byte = 0;
    gssize got = g_input_stream_read(stream, &byte, 1, NULL, error);
    if (got > 0)
        return fail_input(error, "more data follows the array: save one array in a file");
    return got == 0;
}

bool npy_read(NpyArray *array, uint64_t first, size_t count, uint64_t *bits, GError **error) {
    size_t size = (size_t)(type_bits(array->type) + 7) / 8;
    goffset distance = ((goffset)first - (goffset)array->next) * (goffset)size;
    if ((distance != 0 && !seek_by(array->stream, distance, error)) ||
        !read_exactly(array->stream, bits, count * size, error))
        return false;
    // Widening in place has to go backwards.
    for (size_t i = count; i-- > 0;) {
        uint64_t value = decode((const uint8_t *)bits + i * size, size, array->big_endian);
        bits[i] = array->type == TYPE_BOOL ? value != 0 : value;
    }
    array->next = first + count;
    return array->next < array->count || expect_end(array->stream, error);
}

char *npy_shape_text(const NpyArray *array) {
    GString *text = g_string_new("(");
    for (int d = 0; d < array->rank; d++)
        g_string_append_printf(text, "%s%" PRIu64, d ? ", " : "", array->shape[d]);
    return g_string_free(g_string_append(text, array->rank == 1 ? ",)" : ")"), FALSE);
}

bool npy_convert(Type from, Type to, uint64_t *bits, GError **error) {
    if (from == to)
        return true;
    double value = value_of(from, *bits);
    if (type_is_float(to) && (type_is_float(from) || fabs(value) < 0x1p53)) {
        *bits = bits_of(to, value);
        return true;
    }
    NumberText exact =
        type_is_float(from) ? number_rounded(value, 21) : number_decimal(from, *bits);
    return number_parse(exact.text, to, bits, error);
}
