// Texture objects, fetched through the model of Hopper's texture unit.
#include "cudart/runtime.h"

#include "texture/texture.h"
#include "texture/validity.h"

typedef struct {
    struct cudaResourceDesc resource;
    struct cudaTextureDesc settings;
    Texture model;      // of the first slice
    Descriptor axes[3]; // the model's, with each axis's own address mode
    int slices;         // in depth or layers, or 0
    bool is_layered;
    const uint8_t *bytes;
    size_t pitch;
    uint32_t *widened;   // the model takes 32 bits a channel, in rows with no gaps
    const char *lacking; // why no fetch from it is modelled, or NULL
    bool is_freed;
} TextureObject;

static GPtrArray *objects; // a handle is an index plus 1

static TextureObject *object_of(cudaTextureObject_t handle) {
    return objects && handle - 1 < objects->len ? objects->pdata[handle - 1] : NULL;
}

static TexelFormat texel_of(const struct cudaChannelFormatDesc *format) {
    bool is_signed = format->f == cudaChannelFormatKindSigned;
    Type type = format->f == cudaChannelFormatKindFloat ? (format->x == 16 ? TYPE_F16 : TYPE_F32)
                : format->x == 8                        ? (is_signed ? TYPE_I8 : TYPE_U8)
                : format->x == 16                       ? (is_signed ? TYPE_I16 : TYPE_U16)
                                                        : TYPE_I32;
    return (TexelFormat){type, format->w ? 4 : format->y ? 2 : 1};
}

static cudaError_t describe_resource(TextureObject *object) {
    const struct cudaResourceDesc *resource = &object->resource;
    Descriptor *descriptor = &object->model.descriptor;
    const struct cudaChannelFormatDesc *format = &resource->res.linear.desc;
    size_t width = 0;
    size_t height = 0;
    if (resource->resType == cudaResourceTypeArray) {
        const struct cudaArray *array = resource->res.array.array;
        REQUIRE(array_exists(array), cudaErrorInvalidResourceHandle);
        format = &array->format;
        width = array->extent.width;
        height = array->extent.height;
        object->bytes = array->bytes;
        object->pitch = width * format_bytes(format);
        object->slices = (int)array->extent.depth;
        object->is_layered = array->flags & cudaArrayLayered;
        object->lacking = array->flags & cudaArrayCubemap ? "a cube map" : NULL;
    } else if (resource->resType == cudaResourceTypePitch2D) {
        format = &resource->res.pitch2D.desc;
        width = resource->res.pitch2D.width;
        height = resource->res.pitch2D.height;
        object->bytes = resource->res.pitch2D.devPtr;
        object->pitch = descriptor->pitch = resource->res.pitch2D.pitchInBytes;
        descriptor->pitched = true;
        REQUIRE_VALID(height && height <= 65000 && width <= 131072);
    } else {
        REQUIRE_VALID(resource->resType == cudaResourceTypeLinear);
        width = resource->res.linear.sizeInBytes / MAX(format_bytes(format), 1);
        object->bytes = resource->res.linear.devPtr;
    }
    REQUIRE(format_bytes(format), cudaErrorInvalidChannelDescriptor);
    REQUIRE_VALID(width && width <= 1 << 28 && buffer_at(object->bytes) &&
                  (uintptr_t)object->bytes % DEVICE_TEXTURE_ALIGNMENT == 0);
    descriptor->texel = texel_of(format);
    descriptor->width = (int)width;
    descriptor->height = (int)height;
    return cudaSuccess;
}

static void describe_sampling(TextureObject *object) {
    const struct cudaTextureDesc *settings = &object->settings;
    Descriptor *descriptor = &object->model.descriptor;
    bool is_linear_memory = object->resource.resType == cudaResourceTypeLinear;
    descriptor->normalized_read = settings->readMode == cudaReadModeNormalizedFloat;
    descriptor->linear = settings->filterMode == cudaFilterModeLinear && !is_linear_memory;
    descriptor->normalized_coords = settings->normalizedCoords;
    memcpy(descriptor->border, settings->borderColor, sizeof descriptor->border);
    for (int axis = 2; axis >= 0; axis--) {
        descriptor->address = settings->addressMode[axis];
        object->axes[axis] = *descriptor;
    }
    if (settings->sRGB)
        object->lacking = "an sRGB texture";
    if (!descriptor->height && descriptor->linear &&
        descriptor_address(&object->axes[1]) == cudaAddressModeBorder)
        object->lacking = "a filtered 1-D texture with a border on its second axis";
}

// What the model extends to by CUDA's manual, with no GPU's answers to go by; or NULL.
static const char *unrecorded_kind(const TextureObject *object) {
    const Descriptor *axes = object->axes;
    if (object->slices && !object->is_layered)
        return axes->linear ? "a filtered 3-D texture, whose weights a GPU may round otherwise"
                            : "a 3-D texture";
    if (object->slices)
        return "a layered texture";
    return axes->height && descriptor_address(&axes[0]) != descriptor_address(&axes[1])
               ? "a texture with two address modes"
               : NULL;
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t *pTexObject,
                                    const struct cudaResourceDesc *pResDesc,
                                    const struct cudaTextureDesc *pTexDesc,
                                    const struct cudaResourceViewDesc *pResViewDesc) {
    ENTER();
    REQUIRE_VALID(pTexObject && pResDesc && pTexDesc);
    if (pResViewDesc)
        runtime_lacks("cudaCreateTextureObject with a resource view");
    TextureObject object = {*pResDesc, *pTexDesc, .is_freed = false};
    cudaError_t status = describe_resource(&object);
    REQUIRE(!status, status);
    describe_sampling(&object);
    status = descriptor_refusal(&object.model.descriptor, &(TextureLimits){.pitch_alignment = 32})
                 .status;
    REQUIRE(!status, status);
    if (unrecorded_kind(&object))
        trace_add_caveat(
            &runtime.auditor.writer.trace,
            text_format("no GPU's answers were recorded for %s", unrecorded_kind(&object)));
    objects = objects ? objects : g_ptr_array_new();
    guint slot = objects->len;
    if (!g_ptr_array_find(objects, NULL, &slot))
        g_ptr_array_add(objects, NULL);
    objects->pdata[slot] = g_memdup2(&object, sizeof object);
    *pTexObject = slot + 1;
    return cudaSuccess;
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texObject) {
    ENTER();
    TextureObject *object = object_of(texObject);
    REQUIRE_VALID(object || !texObject);
    if (object) {
        g_free(object->widened);
        g_clear_pointer(&objects->pdata[texObject - 1], g_free);
    }
    return cudaSuccess;
}

cudaError_t cudaGetTextureObjectResourceDesc(struct cudaResourceDesc *pResDesc,
                                             cudaTextureObject_t texObject) {
    ENTER();
    REQUIRE_VALID(pResDesc && object_of(texObject));
    *pResDesc = object_of(texObject)->resource;
    return cudaSuccess;
}

cudaError_t cudaGetTextureObjectTextureDesc(struct cudaTextureDesc *pTexDesc,
                                            cudaTextureObject_t texObject) {
    ENTER();
    REQUIRE_VALID(pTexDesc && object_of(texObject));
    *pTexDesc = object_of(texObject)->settings;
    return cudaSuccess;
}

static void prepare(TextureObject *object) {
    const Descriptor *descriptor = &object->model.descriptor;
    size_t row = descriptor_row_bytes(descriptor);
    size_t slices = (size_t)MAX(object->slices, 1);
    size_t rows = (size_t)descriptor_rows(descriptor) * slices;
    const DeviceBuffer *buffer = buffer_at(object->bytes);
    object->is_freed =
        !buffer || buffer != buffer_at(object->bytes + (rows - 1) * object->pitch + row - 1);
    size_t size = (size_t)type_bits(descriptor->texel.type) / 8;
    object->model.values = (const void *)object->bytes;
    if (object->is_freed || object->lacking || (size == 4 && (rows == 1 || object->pitch == row)))
        return;
    if (!object->widened)
        object->widened = g_new0(uint32_t, descriptor_value_count(descriptor) * slices);
    uint32_t *value = object->widened;
    for (size_t r = 0; r < rows; r++)
        for (size_t at = 0; at < row; at += size)
            memcpy(value++, object->bytes + r * object->pitch + at, size);
    object->model.values = object->widened;
}

void textures_prepare(void) {
    for (guint i = 0; objects && i < objects->len; i++)
        if (objects->pdata[i])
            prepare(objects->pdata[i]);
}

static void fetch_slice(const TextureObject *object, int slice, Coordinate at, uint32_t *channels) {
    Texture texture = object->model;
    const Descriptor *descriptor = &texture.descriptor;
    if (slice == BORDER_INDEX) {
        for (int c = 0; c < descriptor->texel.channels; c++)
            channels[c] = texel_fetched(descriptor, border_texel(descriptor, c));
        return;
    }
    texture.values += (uint64_t)slice * descriptor_value_count(descriptor);
    hardware_fetch_mixed(&texture, &object->axes[1], at, channels);
}

static void fetch_volume(const TextureObject *object, Coordinate at, float w, uint32_t *channels) {
    const Descriptor *axis = &object->axes[2];
    int64_t z = texel_position(axis, w, object->slices);
    double weight = (double)(z & (WEIGHT_ONE - 1)) / WEIGHT_ONE;
    fetch_slice(object, texel_addressed(axis, z >> WEIGHT_BITS, object->slices), at, channels);
    if (weight == 0)
        return;
    uint32_t next[MAX_CHANNELS];
    fetch_slice(object, texel_addressed(axis, (z >> WEIGHT_BITS) + 1, object->slices), at, next);
    for (int c = 0; c < axis->texel.channels; c++)
        channels[c] = float_bits(
            (float)((1 - weight) * float_of_bits(channels[c]) + weight * float_of_bits(next[c])));
}

const char *texture_sample(const EmuFetch *fetch, uint32_t channels[4],
                           void *context G_GNUC_UNUSED) {
    const TextureObject *object = object_of(fetch->texture);
    if (!object || object->is_freed)
        return "a fetch from a texture that was destroyed, or that reaches beyond its memory";
    if (object->lacking)
        return object->lacking;
    const Descriptor *descriptor = &object->model.descriptor;
    bool is_volume = object->slices && !object->is_layered;
    if (fetch->is_layered != object->is_layered ||
        fetch->by_index != (object->resource.resType == cudaResourceTypeLinear) ||
        fetch->dimensions != descriptor_dimensions(descriptor) + is_volume)
        return "a fetch of another kind than its texture";
    memset(channels, 0, 4 * sizeof *channels);
    Coordinate at = {float_of_bits(fetch->coordinates[0]), float_of_bits(fetch->coordinates[1])};
    uint32_t layer = fetch->is_layered ? fetch->coordinates[fetch->dimensions] : 0;
    if (fetch->is_layered && layer >= (uint32_t)object->slices)
        return "a layer that it does not have";
    if (is_volume) {
        fetch_volume(object, at, float_of_bits(fetch->coordinates[2]), channels);
    } else if (!fetch->by_index) {
        fetch_slice(object, (int)layer, at, channels);
    } else if (fetch->coordinates[0] < (uint32_t)descriptor->width) {
        for (int c = 0; c < descriptor->texel.channels; c++)
            channels[c] = texel_fetched(descriptor,
                                        texture_texel(&object->model, fetch->coordinates[0], 0, c));
    }
    return NULL;
}
