#include "texture/texture.h"

#include "core/domain.h"

enum { BORDER_GUARD_BITS = 4 };

uint32_t texture_value(const Texture *texture, uint64_t index) {
    if (texture->values)
        return texture->values[index];
    Type type = texture->descriptor.texel.type;
    uint64_t random = random_at(texture->seed, index);
    if (type_is_float(type))
        return (uint32_t)bits_of(type, (double)((random >> 40) + 1) * 0x1p-24);
    return (uint32_t)(1 + multiply_high(random, type_mask(type)));
}

static int64_t modulo(int64_t index, int64_t period) {
    int64_t rest = index % period;
    return rest < 0 ? rest + period : rest;
}

int texel_addressed(const Descriptor *descriptor, int64_t index, int size) {
    if (index >= 0 && index < size)
        return (int)index;
    AddressMode mode = descriptor_address(descriptor);
    if (mode == cudaAddressModeWrap)
        return (int)modulo(index, size);
    if (mode == cudaAddressModeMirror) {
        int folded = (int)modulo(index, 2 * size);
        return folded < size ? folded : 2 * size - 1 - folded;
    }
    return mode == cudaAddressModeBorder ? BORDER_INDEX : index < 0 ? 0 : size - 1;
}

uint32_t texture_texel(const Texture *texture, int64_t x, int64_t y, int channel) {
    const Descriptor *descriptor = &texture->descriptor;
    int64_t column = texel_addressed(descriptor, x, descriptor->width);
    int64_t row = descriptor->height ? texel_addressed(descriptor, y, descriptor->height) : 0;
    if (column == BORDER_INDEX || row == BORDER_INDEX)
        return border_texel(descriptor, channel);
    int64_t texel = row * descriptor->width + column;
    return texture_value(texture, (uint64_t)(texel * descriptor->texel.channels + channel));
}

static uint32_t half_toward_zero(float value) {
    uint32_t bits = (uint32_t)bits_of(TYPE_F16, value);
    return bits - (fabs(half_value(bits)) > fabsf(value));
}

// The value is cut to a few more bits than the texel has, then scaled, with ties toward zero.
static uint32_t quantized(Type type, float value) {
    double lowest = type_is_signed_integer(type) ? -1 : 0;
    double clamped = isnan(value) ? 0 : fmax(lowest, fmin(value, 1));
    double steps = (double)((full_scale(type) + 1) << BORDER_GUARD_BITS);
    double size = ceil(floor(fabs(clamped) * steps) / steps * (double)full_scale(type) - 0.5);
    return (uint32_t)((uint64_t)(int64_t)copysign(size, clamped) & type_mask(type));
}

uint32_t border_texel(const Descriptor *descriptor, int channel) {
    Type type = descriptor->texel.type;
    uint32_t bits = descriptor->border[channel];
    if (type == TYPE_F16)
        return half_toward_zero(float_of_bits(bits));
    if (type != TYPE_F32 && descriptor->normalized_read)
        return quantized(type, float_of_bits(bits));
    return bits & (uint32_t)type_mask(type);
}

uint32_t texel_fetched(const Descriptor *descriptor, uint32_t bits) {
    Type type = descriptor->texel.type;
    if (type_bits(type) == 32)
        return bits;
    double value = value_of(type, bits);
    if (type == TYPE_F16)
        return float_bits((float)value);
    if (descriptor->normalized_read)
        return float_bits((float)fmax(value / (double)full_scale(type), -1));
    return (uint32_t)(int32_t)value;
}
