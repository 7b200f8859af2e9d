// Hopper's texture unit, bit for bit, as fitted to an H100's answers. Only NaN payloads differ.
#pragma once

#include "texture/fetch.h"
#include "texture/texture.h"

// How many fraction bits of a normalized coordinate the hardware keeps.
int coordinate_fraction_bits(const Descriptor *descriptor);

// Fills one value for each channel.
void hardware_fetch(const Texture *texture, Coordinate at, uint32_t *values);
