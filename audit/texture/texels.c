#include "texture/texels.h"

#include "core/number.h"
#include "input/npy.h"

#include <inttypes.h>

enum { CHUNK_VALUES = 4096, MAX_IMAGE_RANK = 3 };

GArray *values_parse(const char *list, Type type, GError **error) {
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_auto(GStrv) items = g_strsplit(*list ? list : ",", ",", -1);
    for (char **item = items; *item; item++) {
        uint64_t bits = 0;
        if (!number_parse(g_strstrip(*item), type, &bits, error))
            return NULL;
        uint32_t value = (uint32_t)bits;
        g_array_append_val(values, value);
    }
    return g_steal_pointer(&values);
}

// A flat run of values, which fills the size if there is one, and otherwise sets it.
static bool fit_count(uint64_t count, Descriptor *descriptor, GError **error) {
    uint64_t channels = (uint64_t)descriptor->texel.channels;
    if (!descriptor->width)
        descriptor->width = (int)MAX(1, (count + channels - 1) / channels);
    return count == descriptor_value_count(descriptor) ||
           fail_input(error,
                      "%" PRIu64 " value%s given, but a %s texture of size %s needs %" PRIu64
                      ", one for each channel of each texel: change the values or --size",
                      count, count == 1 ? " is" : "s are",
                      texel_format_text(descriptor->texel).text,
                      descriptor_size_text(descriptor).text, descriptor_value_count(descriptor));
}

static bool fit_image(int width, int height, int channels, Descriptor *descriptor, GError **error) {
    Descriptor image = {.width = width, .height = height};
    if (channels != descriptor->texel.channels)
        return fail_input(error, "the file has %d channel%s, but %s has %d: change --texel",
                          channels, channels == 1 ? "" : "s",
                          texel_format_text(descriptor->texel).text, descriptor->texel.channels);
    if (descriptor->width == 0) {
        descriptor->width = width;
        descriptor->height = height;
    }
    return (descriptor->width == width && descriptor_rows(descriptor) == descriptor_rows(&image)) ||
           fail_input(error, "the file's size is %s, not %s: leave out --size",
                      descriptor_size_text(&image).text, descriptor_size_text(descriptor).text);
}

static Type texel_type_for(Type stored) {
    for (int t = 0; t < TEXEL_TYPE_COUNT; t++)
        if (TEXEL_TYPES[t] == stored)
            return stored;
    return type_is_float(stored) ? TYPE_F32 : TYPE_I32;
}

// The shape is (H, W, channels), (H, W), flat, or (W, channels) for a format with several.
static bool fit_array(const NpyArray *array, Descriptor *descriptor, GError **error) {
    g_autofree char *text = npy_shape_text(array);
    const uint64_t *shape = array->shape;
    if (array->rank > MAX_IMAGE_RANK || array->count == 0 || array->count > MAX_TEXEL_VALUES)
        return fail_input(error,
                          "the array's shape is %s: save (W,), (H, W) or (H, W, channels), with 1 "
                          "to 2^28 values",
                          text);
    int channels = array->rank == MAX_IMAGE_RANK ? (int)shape[2] : 1;
    if (channels == 3 || channels > MAX_CHANNELS)
        return fail_input(error,
                          "the array's shape is %s, but a texture has 1, 2 or 4 channels: "
                          "put them last, and pad three to four",
                          text);
    if (!descriptor->texel.channels)
        descriptor->texel = (TexelFormat){texel_type_for(array->type), channels};
    if (array->rank < 2)
        return fit_count(array->count, descriptor, error);
    if (array->rank == 2 && descriptor->texel.channels > 1 &&
        shape[1] == (uint64_t)descriptor->texel.channels)
        return fit_image((int)shape[0], 0, (int)shape[1], descriptor, error);
    return fit_image((int)shape[1], (int)shape[0], channels, descriptor, error);
}

static uint64_t row_major_index(const NpyArray *array, uint64_t stored) {
    if (!array->fortran_order)
        return stored;
    uint64_t index = 0;
    for (int d = 0; d < array->rank; d++) {
        index = index * array->shape[d] + stored % array->shape[d];
        stored /= array->shape[d];
    }
    return index;
}

static GArray *read_npy(GInputStream *stream, Descriptor *descriptor, GError **error) {
    NpyArray array;
    if (!npy_open(stream, &array, error) || !fit_array(&array, descriptor, error))
        return NULL;
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_array_set_size(values, (guint)array.count);
    uint64_t chunk[CHUNK_VALUES];
    for (uint64_t first = 0; first < array.count; first += CHUNK_VALUES) {
        size_t count = MIN(CHUNK_VALUES, array.count - first);
        if (!npy_read(&array, first, count, chunk, error))
            return NULL;
        for (size_t i = 0; i < count; i++) {
            if (!npy_convert(array.type, descriptor->texel.type, &chunk[i], error))
                return NULL;
            g_array_index(values, uint32_t, row_major_index(&array, first + i)) =
                (uint32_t)chunk[i];
        }
    }
    return g_steal_pointer(&values);
}

static GArray *read_pgm(GInputStream *stream, Descriptor *descriptor, GError **error) {
    PgmHeader header;
    g_autoptr(GArray) values = pgm_read(stream, MAX_TEXEL_VALUES, &header, error);
    if (!values)
        return NULL;
    if (!descriptor->texel.channels)
        descriptor->texel = (TexelFormat){header.max_value > UINT8_MAX ? TYPE_U16 : TYPE_U8, 1};
    if (!fit_image(header.width, header.height, 1, descriptor, error))
        return NULL;
    for (guint i = 0; i < values->len; i++) {
        uint64_t bits = g_array_index(values, uint32_t, i);
        if (!npy_convert(TYPE_U16, descriptor->texel.type, &bits, error))
            return NULL;
        g_array_index(values, uint32_t, i) = (uint32_t)bits;
    }
    return g_steal_pointer(&values);
}

static GArray *read_file(const char *path, Descriptor *descriptor, GError **error) {
    g_autoptr(GInputStream) file = stream_open(path, error);
    if (!file)
        return NULL;
    g_autoptr(GInputStream) stream = stream_peekable(file, error);
    GArray *values = NULL;
    if (stream)
        values = stream_starts_with(stream, NPY_MAGIC) ? read_npy(stream, descriptor, error)
                                                       : read_pgm(stream, descriptor, error);
    if (!values)
        g_prefix_error(error, "%s: ", path);
    return values;
}

static bool is_path(const char *text) {
    uint64_t bits = 0;
    if (number_parse(text, TYPE_F64, &bits, NULL))
        return false;
    return !strchr(text, ',') || g_file_test(text, G_FILE_TEST_EXISTS);
}

GArray *texels_read(const char *list_or_path, Descriptor *descriptor, GError **error) {
    if (is_path(list_or_path))
        return read_file(list_or_path, descriptor, error);
    if (!descriptor->texel.channels)
        descriptor->texel = (TexelFormat){TYPE_F32, 1};
    g_autoptr(GArray) values = values_parse(list_or_path, descriptor->texel.type, error);
    return values && fit_count(values->len, descriptor, error) ? g_steal_pointer(&values) : NULL;
}
