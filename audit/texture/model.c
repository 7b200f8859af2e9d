// The texture unit without a GPU. The precise way repeats mathaudit/tex.cuh step for step.
#include "texture/texture.h"
#include "texture/unit.h"
#include "texture/validity.h"

// As cudaGetDeviceProperties gives them on an H100.
static const TextureLimits HOPPER_LIMITS = {131072, {131072, 65536}, {131072, 65000}, 2097120, 32};

typedef struct {
    TextureUnit unit;
    Texture texture;
    Texture unfiltered;
} Model;

typedef struct {
    float nearest;
    float other;
    float weight;
} Taps;

static float limited(float x, float limit) {
    return fabsf(x) > limit ? copysignf(limit, x) : x;
}

static Taps texel_taps(float x) {
    x = limited(x, 0x1p22f);
    float centre = floorf(x) + 0.5f;
    float offset = x - centre;
    return (Taps){centre, centre + copysignf(1, offset), fabsf(offset)};
}

static Taps normalized_taps(float u, int texels) {
    float distance = limited(fabsf(u), 0x1p25f);
    if (distance >= 4)
        u = copysignf(fmaf(-2, floorf(0.5f * distance), distance) + 2, u);
    float size = (float)texels;
    float centre = (float)floor((double)u * size) + 0.5f;
    float offset = fmaf(u, size, -centre);
    float step = 1 / size;
    return (Taps){centre * step, (centre + copysignf(1, offset)) * step, fabsf(offset)};
}

static Taps taps_of(const Descriptor *descriptor, float coordinate, int size) {
    return descriptor->normalized_coords ? normalized_taps(coordinate, size)
                                         : texel_taps(coordinate);
}

static void blend(uint32_t *nearest, const uint32_t *other, float weight, int channels) {
    for (int c = 0; weight != 0 && c < channels; c++)
        nearest[c] = float_bits(
            fmaf(weight, float_of_bits(other[c]), (1 - weight) * float_of_bits(nearest[c])));
}

static void fetch_row(const Texture *texture, Taps x, float y, uint32_t *values) {
    uint32_t other[MAX_CHANNELS];
    hardware_fetch(texture, (Coordinate){x.nearest, y}, values);
    hardware_fetch(texture, (Coordinate){x.other, y}, other);
    blend(values, other, x.weight, texture->descriptor.texel.channels);
}

static void precise_fetch(const Texture *texture, FetchMethod method, Coordinate at,
                          uint32_t *values) {
    const Descriptor *descriptor = &texture->descriptor;
    Taps x = taps_of(descriptor, at.u, descriptor->width);
    Taps y = descriptor->height ? taps_of(descriptor, at.v, descriptor->height) : (Taps){0};
    if (method == METHOD_NEAREST) {
        hardware_fetch(texture, (Coordinate){x.nearest, y.nearest}, values);
        return;
    }
    fetch_row(texture, x, y.nearest, values);
    if (descriptor->height) {
        uint32_t other[MAX_CHANNELS];
        fetch_row(texture, x, y.other, other);
        blend(values, other, y.weight, descriptor->texel.channels);
    }
}

static bool model_bind(TextureUnit *unit, const Texture *texture, cudaError_t *status,
                       GError **error G_GNUC_UNUSED) {
    Model *model = (Model *)unit;
    model->texture = model->unfiltered = *texture;
    model->unfiltered.descriptor.linear = false;
    *status = descriptor_refusal(&texture->descriptor, &unit->limits).status;
    return true;
}

static bool model_fetch(TextureUnit *unit, Way way, const Coordinate *at, size_t count,
                        uint32_t *values, GError **error G_GNUC_UNUSED) {
    const Model *model = (const Model *)unit;
    FetchMethod method = way_method(way, &model->texture.descriptor);
    size_t channels = (size_t)model->texture.descriptor.texel.channels;
    for (size_t i = 0; i < count; i++) {
        if (method == METHOD_HARDWARE)
            hardware_fetch(&model->texture, at[i], values + i * channels);
        else
            precise_fetch(&model->unfiltered, method, at[i], values + i * channels);
    }
    return true;
}

static void model_free(TextureUnit *unit) {
    g_free(unit);
}

TextureUnit *texture_model_new(void) {
    Model *model = g_new0(Model, 1);
    model->unit =
        (TextureUnit){HOPPER_LIMITS, TEXTURE_MODEL_ARCH, model_bind, model_fetch, model_free};
    return &model->unit;
}
