#include "texture/unit.h"

bool texture_unit_bind(TextureUnit *unit, const Texture *texture, GError **error) {
    cudaError_t status = cudaSuccess;
    return unit->bind(unit, texture, &status, error) &&
           cuda_succeeded(status, "cudaCreateTextureObject", error);
}

void texture_unit_free(TextureUnit *unit) {
    if (unit)
        unit->free(unit);
}

const char *way_name(Way way) {
    return way == WAY_FAST ? "fast" : "precise";
}

FetchMethod way_method(Way way, const Descriptor *descriptor) {
    if (way == WAY_FAST)
        return METHOD_HARDWARE;
    if (descriptor->linear)
        return METHOD_LINEAR;
    return descriptor->normalized_coords ? METHOD_NEAREST : METHOD_HARDWARE;
}
