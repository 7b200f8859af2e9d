// Checks a texture unit and its driver against CUDA's documented behaviour.
#include "texture/check.h"

#include "core/sampling.h"
#include "texture/validity.h"

enum {
    FORMAT_COUNT = TEXEL_TYPE_COUNT * 3,
    SETTING_COUNT = 16, // of read mode, filter, memory and dimensions
    PATTERN_SIDE = 256,
};

static Descriptor combination(int format, int settings) {
    return (Descriptor){.texel = {TEXEL_TYPES[format / 3], 1 << format % 3},
                        .width = 8,
                        .height = settings & 1 ? 4 : 0,
                        .pitched = settings & 2,
                        .normalized_read = settings & 4,
                        .linear = settings & 8,
                        .address = cudaAddressModeClamp};
}

// `side` by `side` coordinates, or one row of them, from `first` texels on in steps of `step`.
static GArray *lattice(const Descriptor *descriptor, double first, double step, int side) {
    GArray *points = g_array_new(FALSE, FALSE, sizeof(Coordinate));
    double width = descriptor->normalized_coords ? descriptor->width : 1;
    double height = descriptor->normalized_coords ? descriptor_rows(descriptor) : 1;
    for (int y = 0; y < (descriptor->height ? side : 1); y++)
        for (int x = 0; x < side; x++) {
            Coordinate at = {(float)((first + x * step) / width),
                             (float)((first + y * step) / height)};
            g_array_append_val(points, at);
        }
    return points;
}

// At quarters of a texel the weights are exact, which leaves the rounding of the result. Half
// precision is the coarsest that any format is filtered to, but a char of -128 reads as -1 and is
// filtered as -128/127.
static double quarter_tolerance(const Descriptor *descriptor) {
    if (!descriptor->linear)
        return 0;
    return descriptor->texel.type == TYPE_I8 ? 1.0 / 126 : 0x1p-10;
}

static bool check_lattice(TextureCheck *check, TextureUnit *unit, const Texture *texture,
                          double first, double step, int side, GError **error) {
    g_autoptr(GArray) points = lattice(&texture->descriptor, first, step, side);
    return check_exact(check, unit, texture, (const Coordinate *)points->data, points->len,
                       quarter_tolerance(&texture->descriptor), error);
}

static bool check_formats(TextureCheck *check, TextureUnit *unit, GError **error) {
    for (int format = 0; format < FORMAT_COUNT; format++)
        for (int settings = 0; settings < SETTING_COUNT; settings++) {
            Texture texture = {combination(format, settings), NULL, DEFAULT_SEED};
            if (!check_lattice(check, unit, &texture, 0.5, 0.25, 29, error))
                return false;
        }
    return true;
}

static bool check_address_mode(TextureCheck *check, TextureUnit *unit, Texture texture,
                               GError **error) {
    if (!check_lattice(check, unit, &texture, -100, 50, 5, error) ||
        !check_lattice(check, unit, &texture, -17.25, 0.75, 58, error))
        return false;
    if (texture.descriptor.address != cudaAddressModeBorder)
        return true;
    texture.descriptor.border[0] =
        descriptor_result_type(&texture.descriptor) == TYPE_F32 ? float_bits(1) : 7;
    return check_lattice(check, unit, &texture, -2.25, 0.75, 18, error);
}

static bool check_addressing(TextureCheck *check, TextureUnit *unit, GError **error) {
    static const Type types[] = {TYPE_U8, TYPE_F32};
    for (size_t t = 0; t < G_N_ELEMENTS(types); t++)
        for (int settings = 0; settings < SETTING_COUNT; settings++)
            for (int mode = 0; mode < 2 * ADDRESS_MODE_COUNT; mode++) {
                Descriptor descriptor = combination(0, settings);
                descriptor.texel.type = types[t];
                descriptor.address = (AddressMode)(mode / 2);
                descriptor.normalized_coords = mode % 2;
                if (descriptor_refusal(&descriptor, &unit->limits).status == cudaSuccess &&
                    !check_address_mode(check, unit, (Texture){descriptor, NULL, DEFAULT_SEED},
                                        error))
                    return false;
            }
    return true;
}

// Every channel holds every pattern of the type, each channel in another order.
static bool check_patterns(TextureCheck *check, TextureUnit *unit, Type type, GError **error) {
    int side = type_bits(type) == 8 ? 16 : PATTERN_SIDE;
    g_autofree uint32_t *values = g_malloc_n(MAX_FETCHES * MAX_CHANNELS, sizeof *values);
    for (int channels = 1; channels <= MAX_CHANNELS; channels *= 2) {
        for (int i = 0; i < side * side * channels; i++)
            values[i] =
                (uint32_t)((uint64_t)(i / channels + i % channels * 12345) & type_mask(type));
        Texture texture = {{.texel = {type, channels},
                            .width = side,
                            .height = side,
                            .normalized_read = !type_is_float(type),
                            .address = cudaAddressModeClamp},
                           values,
                           0};
        if (!check_lattice(check, unit, &texture, 0.5, 1, side, error))
            return false;
    }
    return true;
}

static bool check_halves(TextureCheck *check, TextureUnit *unit, GError **error) {
    return check_patterns(check, unit, TYPE_F16, error);
}

static bool check_normalized(TextureCheck *check, TextureUnit *unit, GError **error) {
    return check_patterns(check, unit, TYPE_U8, error) &&
           check_patterns(check, unit, TYPE_I8, error) &&
           check_patterns(check, unit, TYPE_U16, error) &&
           check_patterns(check, unit, TYPE_I16, error);
}

static bool check_pitches(TextureCheck *check, TextureUnit *unit, GError **error) {
    size_t alignment = unit->limits.pitch_alignment;
    for (int format = 0; format < FORMAT_COUNT; format++) {
        Texture texture = {combination(format, 0), NULL, DEFAULT_SEED};
        texture.descriptor.pitched = true;
        texture.descriptor.width = 13;
        texture.descriptor.height = 5;
        size_t least = descriptor_pitch(&texture.descriptor, &unit->limits);
        const size_t extras[] = {0, alignment / 2, alignment, 17 * alignment};
        for (size_t e = 0; e < G_N_ELEMENTS(extras); e++) {
            texture.descriptor.pitch = least + extras[e];
            if (!check_lattice(check, unit, &texture, -0.5, 1, 15, error))
                return false;
        }
    }
    return true;
}

// With a 1 in another corner for each channel, a fetch returns its four weights.
static bool check_weights(TextureCheck *check, TextureUnit *unit, GError **error) {
    uint32_t values[4 * MAX_CHANNELS] = {0};
    for (int c = 0; c < MAX_CHANNELS; c++)
        values[c * MAX_CHANNELS + c] = float_bits(1);
    Texture texture = {{.texel = {TYPE_F32, MAX_CHANNELS},
                        .width = 2,
                        .linear = true,
                        .address = cudaAddressModeClamp},
                       values,
                       0};
    g_autoptr(GArray) steps = lattice(&texture.descriptor, 0.5, 0x1p-8, 257);
    g_autoptr(GArray) between = lattice(&texture.descriptor, 0.5, 0x1p-14, (1 << 14) + 1);
    if (!check_exact(check, unit, &texture, (const Coordinate *)steps->data, steps->len, 0,
                     error) ||
        !check_exact(check, unit, &texture, (const Coordinate *)between->data, between->len, 0x1p-9,
                     error))
        return false;
    texture.descriptor.height = 2;
    g_autoptr(GArray) square = lattice(&texture.descriptor, 0.5, 0x1p-8, 256);
    return check_exact(check, unit, &texture, (const Coordinate *)square->data, square->len, 0x1p-9,
                       error);
}

static const struct {
    const char *name;
    const char *claim;
    bool (*run)(TextureCheck *check, TextureUnit *unit, GError **error);
} CHECKS[] = {
    {"formats", "each format, read mode and filter gives its texels or its error", check_formats},
    {"addressing", "each address mode out of bounds, in both kinds of coordinates",
     check_addressing},
    {"half", "all 65,536 half patterns are exact in 1, 2 and 4 channels", check_halves},
    {"normalized", "every 8- and 16-bit integer is correctly rounded", check_normalized},
    {"pitch", "aligned pitches read the right rows, and others are refused", check_pitches},
    {"weights", "the filter's weights are rounded to the nearest 1/256", check_weights},
    {"model", "both ways give the model's bits on random textures", check_against_model},
};

TextureCheck **texture_conformance(TextureUnit *unit, GError **error) {
    TextureCheck **checks = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(CHECKS); i++) {
        TextureCheck *check =
            APPEND(checks, RECORD(TextureCheck, CHECKS[i].name, .claim = CHECKS[i].claim));
        if (!CHECKS[i].run(check, unit, error))
            return NULL;
        check->passed = check->skipped ? ANSWER_UNKNOWN : ANSWER(check->failures == 0);
    }
    return checks;
}
