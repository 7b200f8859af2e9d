// Whether CUDA takes a descriptor, and what it does that the user may not expect.
#pragma once

#include "texture/texture.h"

typedef struct {
    cudaError_t status; // from cudaCreateTextureObject
    const char *cause;  // both NULL on success
    const char *remedy;
} Refusal;

// A size beyond the limits is the user's input error, not a descriptor to be judged.
bool descriptor_check_size(const Descriptor *descriptor, const TextureLimits *limits,
                           GError **error);

Refusal descriptor_refusal(const Descriptor *descriptor, const TextureLimits *limits);

// An array of sentences, for a descriptor that CUDA takes.
GPtrArray *texture_warnings(const Texture *texture);
