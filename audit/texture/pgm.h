// Netpbm's grey images, plain (P2) and raw (P5).
#pragma once

#include "input/stream.h"

typedef struct {
    int width;
    int height;
    int max_value;
} PgmHeader;

// Gives the samples of the first image, unscaled and from the top row down, as uint32_t.
// `stream` comes from stream_peekable().
GArray *pgm_read(GInputStream *stream, int max_samples, PgmHeader *header, GError **error);
