// A texture's format and sampling settings, and what CUDA makes of them.
#pragma once

#include "core/error.h"
#include "core/floats.h"

#include <driver_types.h>
#include <texture_types.h>

enum { MAX_CHANNELS = 4, TEXEL_TYPE_COUNT = 7, ADDRESS_MODE_COUNT = 4 };

typedef struct {
    Type type;
    int channels;
} TexelFormat;

typedef enum cudaTextureAddressMode AddressMode;

typedef struct {
    TexelFormat texel;
    int width;
    int height;   // 0 in one dimension
    bool pitched; // else a CUDA array
    size_t pitch; // in bytes; 0 for the least that CUDA takes
    bool normalized_read;
    bool linear;
    bool normalized_coords;
    AddressMode address;
    uint32_t border[MAX_CHANNELS]; // the bits of borderColor
} Descriptor;

typedef struct {
    int array_1d;
    int array_2d[2];
    int pitched[2];
    size_t max_pitch;
    size_t pitch_alignment;
} TextureLimits;

typedef struct {
    char text[64];
} DescriptorText;

extern const Type TEXEL_TYPES[TEXEL_TYPE_COUNT];

// By the value of `pitched`, `normalized_read`, `linear` and `address`, and ended by NULL.
extern const char *const MEMORY_NAMES[];
extern const char *const READ_NAMES[];
extern const char *const FILTER_NAMES[];
extern const char *const ADDRESS_NAMES[];

bool texel_format_parse(const char *text, TexelFormat *format, GError **error);
DescriptorText texel_format_text(TexelFormat format); // "half4"

bool descriptor_parse_size(const char *text, Descriptor *descriptor, GError **error);
DescriptorText descriptor_size_text(const Descriptor *descriptor); // "4x2"

// The options that give this descriptor.
char *descriptor_options(const Descriptor *descriptor);

// The call that reads it in a kernel: "tex2D<float4>".
DescriptorText descriptor_fetch_text(const Descriptor *descriptor);

size_t descriptor_row_bytes(const Descriptor *descriptor);
size_t descriptor_pitch(const Descriptor *descriptor, const TextureLimits *limits);

PORTABLE int descriptor_dimensions(const Descriptor *descriptor) {
    return descriptor->height ? 2 : 1;
}

PORTABLE int descriptor_rows(const Descriptor *descriptor) {
    return descriptor->height ? descriptor->height : 1;
}

// Every channel of every texel.
PORTABLE uint64_t descriptor_value_count(const Descriptor *descriptor) {
    return (uint64_t)descriptor->width * (uint64_t)descriptor_rows(descriptor) *
           (uint64_t)descriptor->texel.channels;
}

// A fetch gives 32 bits a channel, of this type.
PORTABLE Type descriptor_result_type(const Descriptor *descriptor) {
    return type_is_float(descriptor->texel.type) || descriptor->normalized_read ? TYPE_F32
                                                                                : TYPE_I32;
}

// The mode that the hardware applies, which may not be the one asked for.
PORTABLE AddressMode descriptor_address(const Descriptor *descriptor) {
    bool kept = descriptor->normalized_coords || descriptor->address == cudaAddressModeBorder;
    return kept ? descriptor->address : cudaAddressModeClamp;
}

// The integer that a normalized read gives as 1.
PORTABLE int64_t full_scale(Type type) {
    return (int64_t)(type_mask(type) >> type_is_signed_integer(type));
}
