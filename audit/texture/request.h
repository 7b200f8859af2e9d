// The options of `mathaudit texture`: which texture to audit, where, and to what limits.
#pragma once

#include "gate/gate.h"
#include "texture/accuracy.h"

typedef struct {
    Texture texture;
    GArray *values;     // the texture's values; NULL for the pattern
    const char *source; // --texels as given, or NULL
    GArray *points;     // of Coordinate; NULL for a sample
    uint64_t samples;
    Limits limits;
    Gate gate;
    bool timed;
} TextureRequest;

Probes texture_request_probes(const TextureRequest *request);

// The command that sets up the same texture, which needs only --at.
char *texture_request_command(const TextureRequest *request);
