#include "texture/validity.h"

#include "core/judge.h"
#include "core/number.h"
#include "texture/texture.h"

static bool check_pitch(const Descriptor *descriptor, const TextureLimits *limits, GError **error) {
    size_t pitch = descriptor_pitch(descriptor, limits);
    if (pitch < descriptor_row_bytes(descriptor))
        return fail_input(error,
                          "a pitch of %zu bytes is less than a row's %zu, so rows would overlap, "
                          "and CUDA does not check it: give the pitch in bytes, not in texels",
                          pitch, descriptor_row_bytes(descriptor));
    return pitch <= limits->max_pitch ||
           fail_input(error,
                      "a pitch of %zu bytes is beyond the device's limit of %zu (CUDA gives "
                      "cudaErrorInvalidValue): use shorter rows, or --memory array",
                      pitch, limits->max_pitch);
}

bool descriptor_check_size(const Descriptor *descriptor, const TextureLimits *limits,
                           GError **error) {
    Descriptor largest = {.width = limits->array_1d};
    const int *sides = descriptor->pitched ? limits->pitched : limits->array_2d;
    if (descriptor->pitched || descriptor->height)
        largest = (Descriptor){.width = sides[0], .height = descriptor->height ? sides[1] : 0};
    if (descriptor->width > largest.width || descriptor->height > largest.height)
        return fail_input(error,
                          "a size of %s is beyond the device's limit of %s for %s (CUDA gives "
                          "cudaErrorInvalidValue): split the texture%s",
                          descriptor_size_text(descriptor).text,
                          descriptor_size_text(&largest).text,
                          descriptor->pitched ? "pitched memory" : "an array",
                          descriptor->height ? "" : ", or fold it into two dimensions");
    return !descriptor->pitched || check_pitch(descriptor, limits, error);
}

Refusal descriptor_refusal(const Descriptor *descriptor, const TextureLimits *limits) {
    Type type = descriptor->texel.type;
    if (descriptor->linear && type == TYPE_I32)
        return (Refusal){cudaErrorInvalidFilterSetting,
                         "Linear filtering needs a fetch that returns floats, and 32-bit integers "
                         "cannot be read as floats.",
                         "Use --filter point (cudaFilterModePoint) with --read element, or store "
                         "the texels as float."};
    if (descriptor->linear && descriptor_result_type(descriptor) != TYPE_F32)
        return (Refusal){cudaErrorInvalidFilterSetting,
                         "Linear filtering needs a fetch that returns floats, and integers read as "
                         "elements stay integers.",
                         "Use --read normalized (cudaReadModeNormalizedFloat), or --filter point "
                         "(cudaFilterModePoint)."};
    if (descriptor->normalized_read && (type_is_float(type) || type == TYPE_I32))
        return (Refusal){cudaErrorInvalidNormSetting,
                         "Only 8- and 16-bit integers are normalized: that read mode scales them "
                         "to [0, 1] or [-1, 1], and has nothing to do with coordinates.",
                         "Use --read element (cudaReadModeElementType). For coordinates from 0 to "
                         "1, add --normalized-coords (normalizedCoords = 1)."};
    if (descriptor->pitched && descriptor->pitch % limits->pitch_alignment != 0)
        return (Refusal){cudaErrorInvalidValue,
                         "The pitch is not a multiple of the device's texturePitchAlignment.",
                         "Allocate with cudaMallocPitch and pass the pitch that it returns, or use "
                         "--memory array."};
    return (Refusal){cudaSuccess, NULL, NULL};
}

#define WARN(warnings, ...) g_ptr_array_add(warnings, g_strdup_printf(__VA_ARGS__))

static void warn_of_border(const Descriptor *descriptor, GPtrArray *warnings) {
    Type type = descriptor_result_type(descriptor);
    for (int c = 0; c < descriptor->texel.channels; c++) {
        uint32_t given = descriptor->border[c];
        uint32_t kept = texel_fetched(descriptor, border_texel(descriptor, c));
        if (given && descriptor->address != cudaAddressModeBorder) {
            WARN(warnings, "The border value is unused: it needs --address border.");
            return;
        }
        if (!is_same_value(value_of(type, given), value_of(type, kept))) {
            WARN(warnings, "A border of %s reads as %s: it is converted to the texel format first.",
                 number_decimal(type, given).text, number_decimal(type, kept).text);
            return;
        }
    }
}

static void warn_of_addressing(const Descriptor *descriptor, GPtrArray *warnings) {
    if (descriptor_address(descriptor) != descriptor->address)
        WARN(warnings,
             "Without normalized coordinates, %s silently acts as clamp: add --normalized-coords "
             "(normalizedCoords = 1).",
             ADDRESS_NAMES[descriptor->address]);
    if (descriptor->address == cudaAddressModeBorder && descriptor->linear && !descriptor->height)
        WARN(warnings, "Leave addressMode[1] at clamp, as it is here. If it is border too, tex1D "
                       "blends every result half and half with the border.");
    int rows = descriptor_rows(descriptor);
    bool powers_of_two = !(descriptor->width & (descriptor->width - 1)) && !(rows & (rows - 1));
    if (descriptor->normalized_coords && !descriptor->linear && !powers_of_two)
        WARN(warnings,
             "Normalized coordinates are cut to %d fraction bits, so a fetch at a texel's lower "
             "edge, such as i/size, can return the texel before: fetch at (i+0.5)/size.",
             coordinate_fraction_bits(descriptor));
}

static bool has_subnormals(const Texture *texture) {
    uint64_t count = texture->values ? descriptor_value_count(&texture->descriptor) : 0;
    for (uint64_t i = 0; i < count; i++)
        if (bits_are_subnormal(TYPE_F32, texture->values[i]))
            return true;
    return false;
}

static void warn_of_filtering(const Texture *texture, GPtrArray *warnings) {
    Type type = texture->descriptor.texel.type;
    if (type == TYPE_F16)
        WARN(warnings, "Filtered half texels are rounded to half precision, although the fetch "
                       "returns floats.");
    if (type == TYPE_I8)
        WARN(warnings, "Filtered char texels are rescaled to 16 bits, so even a fetch at a texel's "
                       "centre differs slightly from an unfiltered one.");
    if (type == TYPE_F32 && has_subnormals(texture))
        WARN(warnings, "Linear filtering flushes this texture's subnormal texels to zero; point "
                       "sampling keeps them.");
}

GPtrArray *texture_warnings(const Texture *texture) {
    GPtrArray *warnings = g_ptr_array_new_with_free_func(g_free);
    warn_of_addressing(&texture->descriptor, warnings);
    warn_of_border(&texture->descriptor, warnings);
    if (texture->descriptor.linear)
        warn_of_filtering(texture, warnings);
    return warnings;
}
