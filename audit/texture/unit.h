// Where textures are fetched: a GPU's texture unit, or the model of Hopper's.
#pragma once

#include "gpu/device.h"
#include "result/texture.h"
#include "texture/fetch.h"
#include "texture/texture.h"

enum { MAX_FETCHES = 1 << 16, TEXTURE_MODEL_ARCH = 90 };

typedef struct TextureUnit TextureUnit;

struct TextureUnit {
    TextureLimits limits;
    int arch;

    // Replaces the texture that is fetched from, whose values must outlive the fetches. CUDA's
    // refusal of a descriptor is an answer, given in `status`, and no error.
    bool (*bind)(TextureUnit *unit, const Texture *texture, cudaError_t *status, GError **error);

    // Fills a value for each channel of up to MAX_FETCHES coordinates.
    bool (*fetch)(TextureUnit *unit, Way way, const Coordinate *at, size_t count, uint32_t *values,
                  GError **error);

    void (*free)(TextureUnit *unit);
};

TextureUnit *texture_model_new(void);

// For the GPU that device_open() has made current.
TextureUnit *texture_gpu_new(const Device *device, GError **error);

// For a descriptor that ought to be valid: a refusal is an error.
bool texture_unit_bind(TextureUnit *unit, const Texture *texture, GError **error);

void texture_unit_free(TextureUnit *unit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TextureUnit, texture_unit_free)

const char *way_name(Way way);
FetchMethod way_method(Way way, const Descriptor *descriptor);
