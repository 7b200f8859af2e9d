// A texture's memory and its texture objects on the GPU.
#pragma once

#include "texture/unit.h"

typedef struct {
    struct cudaResourceDesc memory;
    cudaTextureObject_t objects[WAY_COUNT]; // the precise way's is unfiltered
} Resource;

// Sets `status` to CUDA's answer to the descriptor. Clear the resource even after a failure.
bool resource_create(Resource *resource, const Texture *texture, const TextureLimits *limits,
                     cudaError_t *status, GError **error);
void resource_clear(Resource *resource);
