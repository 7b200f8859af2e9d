// What the host passes to the texture kernels.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    float u;
    float v;
} Coordinate;

typedef enum {
    METHOD_HARDWARE,
    METHOD_NEAREST, // only differs from the hardware with normalized coordinates
    METHOD_LINEAR,
} FetchMethod;

enum {
    FETCH_BLOCK_THREADS = 256,
    FETCH_CHAIN_LENGTH = 256, // fetches by each thread of texture_compute
    FETCH_WINDOW = 32,        // the side of the corner that texture_compute stays in, in texels
};

typedef struct {
    unsigned long long texture;
    const Coordinate *at;
    uint32_t *values; // `channels` for each coordinate
    uint32_t count;
    FetchMethod method;
    int channels;
    int width;
    int height; // 0 in one dimension
    bool normalized_coords;
    bool integers;
} FetchJob;
