// Texels from a list of numbers, a PGM image or a .npy array.
#pragma once

#include "input/stream.h"
#include "texture/descriptor.h"

enum { MAX_TEXEL_VALUES = 1 << 28 };

// Gives an array of uint32_t. A file supplies what `descriptor` leaves open: its format where the
// channels are 0, and its size where the width is.
GArray *texels_read(const char *list_or_path, Descriptor *descriptor, GError **error);

// Numbers of a 32-bit or narrower type, between commas, as an array of uint32_t.
GArray *values_parse(const char *list, Type type, GError **error);

typedef struct {
    int width;
    int height;
    int max_value;
} PgmHeader;

// Gives the samples of the first image, unscaled and from the top row down, as uint32_t.
// `stream` comes from stream_peekable().
GArray *pgm_read(GInputStream *stream, int max_samples, PgmHeader *header, GError **error);
