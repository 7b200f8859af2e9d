// Compares a texture unit with the model on seeded random descriptors, texels and coordinates.
#include "texture/check.h"

#include "core/sampling.h"
#include "texture/accuracy.h"
#include "texture/validity.h"

enum { TEXTURES = 500, FETCHES = 1024, MOST_HARD_VALUES = 1024 };

// Near the given exponent, and now and then a zero, subnormal, infinity, NaN or any pattern at all.
static uint32_t hard_float(GRand *random, Type type, int exponent) {
    const uint64_t specials[] = {0,
                                 1,
                                 type_min_normal_bits(type),
                                 type_infinity_bits(type) - 1,
                                 type_infinity_bits(type),
                                 type_nan_bits(type),
                                 g_rand_int(random)};
    guint choice = (guint)g_rand_int_range(random, 0, 100);
    uint64_t bits =
        bits_of(type, ldexp(g_rand_double(random), exponent - g_rand_int_range(random, 0, 8)));
    bits = choice < G_N_ELEMENTS(specials) ? specials[choice] : bits;
    return (uint32_t)((bits ^ (g_rand_boolean(random) ? type_sign_bit(type) : 0)) &
                      type_mask(type));
}

static Descriptor random_descriptor(GRand *random, const TextureLimits *limits) {
    // Around the sizes where normalized coordinates gain a bit.
    static const int long_sides[] = {8192, 8193, 65000, 65535, 65536, 65537, 131071};
    for (;;) {
        Descriptor descriptor = {0};
        descriptor.texel.type = TEXEL_TYPES[g_rand_int_range(random, 0, TEXEL_TYPE_COUNT)];
        descriptor.texel.channels = 1 << g_rand_int_range(random, 0, 3);
        descriptor.width = g_rand_int_range(random, 1, 12);
        descriptor.height = g_rand_boolean(random) ? g_rand_int_range(random, 1, 12) : 0;
        descriptor.pitched = g_rand_boolean(random);
        descriptor.normalized_read = g_rand_boolean(random);
        descriptor.linear = g_rand_int_range(random, 0, 4) > 0;
        descriptor.normalized_coords = g_rand_boolean(random);
        descriptor.address = (AddressMode)g_rand_int_range(random, 0, ADDRESS_MODE_COUNT);
        guint choice = (guint)g_rand_int_range(random, 0, 50);
        if (choice < G_N_ELEMENTS(long_sides))
            *(descriptor.height && g_rand_boolean(random) ? &descriptor.height
                                                          : &descriptor.width) = long_sides[choice];
        for (int c = 0; c < MAX_CHANNELS; c++)
            descriptor.border[c] = hard_float(random, TYPE_F32, 1);
        if (descriptor_check_size(&descriptor, limits, NULL) &&
            descriptor_refusal(&descriptor, limits).status == cudaSuccess)
            return descriptor;
    }
}

static bool check_random_texture(TextureCheck *check, TextureUnit *unit, GRand *random,
                                 GError **error) {
    Texture texture = {random_descriptor(random, &unit->limits), NULL, DEFAULT_SEED};
    Type type = texture.descriptor.texel.type;
    uint32_t values[MOST_HARD_VALUES];
    if (type_is_float(type) && descriptor_value_count(&texture.descriptor) <= MOST_HARD_VALUES) {
        int exponent =
            g_rand_int_range(random, type_min_exponent(type), type_max_exponent(type) + 2);
        for (int i = 0; i < MOST_HARD_VALUES; i++)
            values[i] = hard_float(random, type, exponent);
        texture.values = values;
    }
    Probes probes = {NULL, FETCHES, g_rand_int(random)};
    Coordinate at[FETCHES];
    for (int i = 0; i < FETCHES; i++) {
        at[i] = probe_at(&texture.descriptor, &probes, (uint64_t)i);
        if (i % 8 == 0)
            at[i].u = float_of_bits(hard_float(random, TYPE_F32, i / 32));
        if (i % 8 == 1)
            at[i].v = float_of_bits(hard_float(random, TYPE_F32, i / 32));
    }
    return check_model(check, unit, &texture, at, FETCHES, error);
}

bool check_against_model(TextureCheck *check, TextureUnit *unit, GError **error) {
    if (unit->arch != TEXTURE_MODEL_ARCH) {
        check->skipped = "the model is of sm_90, and other GPUs may differ in the last bits";
        return true;
    }
    g_autoptr(GRand) random = g_rand_new_with_seed(DEFAULT_SEED);
    for (int round = 0; round < TEXTURES; round++)
        if (!check_random_texture(check, unit, random, error))
            return false;
    return true;
}
