// Measures the errors of a texture's fetches, by the hardware and by float arithmetic, against
// exact interpolation.
#pragma once

#include "core/criteria.h"
#include "texture/unit.h"

#define DEFAULT_TEXTURE_SAMPLES (UINT64_C(1) << 20)

enum { GROWTH_STEPS = 5 };

// The worst fetch so far by some measure; the first among equals.
typedef struct {
    uint64_t count;  // of the coordinates that it was chosen from, each in one channel or more
    uint64_t latest; // the index of the last of them
    double error;
    Coordinate at;
    int channel;
    uint32_t got;
    double want;
    Coordinate low; // the hull of them all
    Coordinate high;
} Worst;

typedef struct {
    uint64_t inputs;
    uint64_t exempt; // in every channel
    uint64_t digest;
    Worst metrics[METRIC_COUNT];
    Worst marks[LOCATED_MARK_COUNT];
} Score;

// The coordinates `listed`, or else a seeded sample that reaches one texel beyond each edge.
typedef struct {
    const Coordinate *listed;
    uint64_t count;
    uint64_t seed;
} Probes;

// Half of the sample is uniform, and half lies where the hardware has to round a tie.
Coordinate probe_at(const Descriptor *descriptor, const Probes *probes, uint64_t index);

// `texture` is the one bound to `unit`.
bool texture_score(TextureUnit *unit, const Texture *texture, const Probes *probes,
                   const Limits *limits, Score scores[WAY_COUNT], GError **error);

// The same settings at another width, on a checkerboard of 0 and 1. There the error of a value is
// that of its weights.
typedef struct {
    int width;
    uint64_t inputs;
    double max_abs[WAY_COUNT];
    double coordinate_rounding; // how far, in texels, the nearest float can be from a position
} Growth;

bool texture_growth(TextureUnit *unit, const Descriptor *descriptor, Growth growth[GROWTH_STEPS],
                    GError **error);
