// Measures the errors of a texture's fetches, by the hardware and by float arithmetic, against
// exact interpolation.
#pragma once

#include "core/tally.h"
#include "texture/unit.h"

#define DEFAULT_TEXTURE_SAMPLES (UINT64_C(1) << 20)

// A witness's input is u, v and then the channel, and its `want` is a double.
enum { GROWTH_STEPS = 5, CHANNEL_ARGUMENT = 2 };

// The tally of one way of fetching. A coordinate counts once, in however many channels it errs, and
// a witness is the first among equals.
typedef struct {
    Binade all;
    uint64_t exempt; // in every channel
    uint64_t digest;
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

// The errors at each of GROWTH_STEPS widths.
Growth **texture_growth(TextureUnit *unit, const Descriptor *descriptor, GError **error);
