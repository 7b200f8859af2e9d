// A texture's settings with its texels, and what Hopper's texture unit fetches from it.
#pragma once

#include "texture/descriptor.h"
#include "texture/fetch.h"
#include "texture/texture.h"

typedef struct {
    Descriptor descriptor;
    const uint32_t *values; // bits of each channel, row by row; NULL for the seeded pattern
    uint64_t seed;
} Texture;

// The pattern is computed as needed, so its size costs no memory. Its floats lie in (0, 1], and
// its integers span the type. None is zero, so none can be taken for a border.
uint32_t texture_value(const Texture *texture, uint64_t index);

enum { BORDER_INDEX = -1 };

// Where the address mode sends an index on an axis: into [0, size), or to BORDER_INDEX.
int texel_addressed(const Descriptor *descriptor, int64_t index, int size);

// The bits of one channel at indices that may lie outside the texture.
uint32_t texture_texel(const Texture *texture, int64_t x, int64_t y, int channel);

// The border as a texel: the hardware converts it to the texture's format.
uint32_t border_texel(const Descriptor *descriptor, int channel);

// What an unfiltered fetch makes of a texel's bits.
uint32_t texel_fetched(const Descriptor *descriptor, uint32_t bits);

// How many fraction bits of a normalized coordinate the hardware keeps.
int coordinate_fraction_bits(const Descriptor *descriptor);

// Fills one value for each channel, bit for bit as an H100 does, but for NaN payloads.
void hardware_fetch(const Texture *texture, Coordinate at, uint32_t *values);

// The same, with the address mode of `down` on the second axis.
void hardware_fetch_mixed(const Texture *texture, const Descriptor *down, Coordinate at,
                          uint32_t *values);

enum { WEIGHT_BITS = 8, WEIGHT_ONE = 1 << WEIGHT_BITS };

// A coordinate in 256ths of a texel. For the linear filter, 0 is the first texel's centre.
int64_t texel_position(const Descriptor *descriptor, float coordinate, int size);
