// Hopper's texture unit, bit for bit, as fitted to an H100's answers. Only NaN payloads differ.
#include "texture/texture.h"

#include <float.h>

enum {
    GUARD_BITS = 4, // kept below the last place of the largest texel
    TAPS = 4,
};

typedef struct {
    uint32_t bits;
    int weight;
} Tap;

int coordinate_fraction_bits(const Descriptor *descriptor) {
    int side = MAX(descriptor->width, descriptor->height);
    return 21 + (side > 1 << 13) + (side > 1 << 16);
}

int64_t texel_position(const Descriptor *descriptor, float coordinate, int size) {
    double x = fabsf(coordinate) >= FLT_MIN ? coordinate : 0; // NaN too
    AddressMode mode = descriptor_address(descriptor);
    if (mode == cudaAddressModeWrap || mode == cudaAddressModeMirror)
        x = isinf(x) ? 0 : x - 2 * trunc(x / 2);
    x = CLAMP(x, -0x1p20, 0x1p20);
    if (descriptor->normalized_coords) {
        double steps = power_of_two(coordinate_fraction_bits(descriptor));
        x = floor(x * steps) / steps * size;
    }
    if (!descriptor->linear)
        return (int64_t)floor(x) * WEIGHT_ONE;
    return (int64_t)floor(x * WEIGHT_ONE + 0.5) - WEIGHT_ONE / 2;
}

// Infinities and NaNs count even where a weight has been rounded to nothing.
static double nonfinite_part(const double *texels, int count) {
    double sum = 0;
    for (int t = 0; t < count; t++)
        sum += isfinite(texels[t]) ? 0 : texels[t];
    return sum;
}

// Texels are cut to the exponent of the largest, and their exact sum is rounded, ties away.
static double aligned_sum(Type type, const double *texels, const Tap *taps, int count) {
    int exponent = type_min_exponent(type);
    for (int t = 0; t < count; t++)
        if (taps[t].weight)
            exponent = MAX(exponent, spacing_exponent(type, texels[t]));
    double scale = power_of_two(type_precision(type) - 1 + GUARD_BITS - exponent);
    double sum = -0.0; // stays so only if every texel is -0
    for (int t = 0; t < count; t++)
        sum += texels[t] == 0 ? texels[t] : trunc(texels[t] * scale) * taps[t].weight + 0.0;
    sum /= scale * WEIGHT_ONE;
    // Half results can be subnormal. Float results are rounded as if they could not be.
    int place =
        spacing_exponent(type == TYPE_F16 ? type : TYPE_F64, sum) - type_precision(type) + 1;
    return sum == 0 ? sum : round(sum * power_of_two(-place)) * power_of_two(place);
}

static double flushed(double value) {
    return fabs(value) < FLT_MIN ? copysign(0, value) : value;
}

static float blend_floats(Type type, const Tap *taps, int count) {
    double texels[TAPS];
    for (int t = 0; t < count; t++)
        texels[t] = flushed(value_of(type, taps[t].bits));
    double nonfinite = nonfinite_part(texels, count);
    return (float)(nonfinite != 0 ? nonfinite : flushed(aligned_sum(type, texels, taps, count)));
}

// Integers are filtered to a 16-bit normalized integer of the same signedness.
static float blend_integers(Type type, const Tap *taps, int count) {
    int sum = 0;
    for (int t = 0; t < count; t++)
        sum += (int)value_of(type, taps[t].bits) * taps[t].weight;
    int wide = 0;
    if (type == TYPE_I8) // close to sum * 32767 / (127 * 256)
        wide = sum + (((sum >> 4) + (sum >> 12) + 4) >> 3);
    else
        wide = (sum * (type == TYPE_U8 ? 257 : 1) + WEIGHT_ONE / 2) >> WEIGHT_BITS;
    double one = type_is_signed_integer(type) ? INT16_MAX : UINT16_MAX;
    return (float)fmax(wide / one, -1);
}

static uint32_t texel_at(const Texture *texture, const Descriptor *down, int64_t x, int64_t y,
                         int channel) {
    int row = down->height ? texel_addressed(down, y, down->height) : 0;
    return row == BORDER_INDEX ? border_texel(down, channel)
                               : texture_texel(texture, x, row, channel);
}

// In 2-D the far corner's weight is the product of the two, rounded again. The others make up the
// sums.
static uint32_t filtered(const Texture *texture, const Descriptor *down, int64_t x, int64_t y,
                         int channel) {
    int a = (int)(x & (WEIGHT_ONE - 1));
    int b = (int)(y & (WEIGHT_ONE - 1));
    int far = (a * b + WEIGHT_ONE / 2) >> WEIGHT_BITS;
    const int weights[2][2] = {{WEIGHT_ONE - a - b + far, a - far}, {b - far, far}};
    Tap taps[TAPS];
    int count = 0;
    for (int row = 0; row <= (b > 0); row++)
        for (int column = 0; column <= (a > 0); column++)
            taps[count++] = (Tap){texel_at(texture, down, (x >> WEIGHT_BITS) + column,
                                           (y >> WEIGHT_BITS) + row, channel),
                                  weights[row][column]};
    Type type = texture->descriptor.texel.type;
    return float_bits(type_is_float(type) ? blend_floats(type, taps, count)
                                          : blend_integers(type, taps, count));
}

void hardware_fetch(const Texture *texture, Coordinate at, uint32_t *values) {
    hardware_fetch_mixed(texture, &texture->descriptor, at, values);
}

void hardware_fetch_mixed(const Texture *texture, const Descriptor *down, Coordinate at,
                          uint32_t *values) {
    const Descriptor *descriptor = &texture->descriptor;
    int64_t x = texel_position(descriptor, at.u, descriptor->width);
    int64_t y = descriptor->height ? texel_position(down, at.v, descriptor->height) : 0;
    for (int c = 0; c < descriptor->texel.channels; c++)
        values[c] = descriptor->linear
                        ? filtered(texture, down, x, y, c)
                        : texel_fetched(descriptor, texel_at(texture, down, x >> WEIGHT_BITS,
                                                             y >> WEIGHT_BITS, c));
}
