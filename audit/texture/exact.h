// What a fetch would give in exact arithmetic, at the coordinate that the kernel passes.
#pragma once

#include "core/target.h"
#include "texture/fetch.h"
#include "texture/texture.h"

// One axis of a footprint.
typedef struct {
    double position; // in texels; NaN where a fetch has no meaning
    int64_t nearest;
    int step; // to the other texel, or 0 if the nearest has all the weight
} Span;

// The texels that a coordinate touches.
typedef struct {
    const Texture *texture;
    Span x;
    Span y;
} Footprint;

Footprint footprint_at(const Texture *texture, Coordinate at);

// The type that results are judged in. Only double holds every integer element.
PORTABLE Type judged_type(const Descriptor *descriptor) {
    return descriptor_result_type(descriptor) == TYPE_F32 ? TYPE_F32 : TYPE_F64;
}

// In double, with its slack; and in MPFR, with none.
Target footprint_estimate(const Footprint *footprint, int channel);
Target footprint_settle(const Footprint *footprint, int channel);
