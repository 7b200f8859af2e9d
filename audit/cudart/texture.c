// Texture objects, fetched through the model of Hopper's texture unit.
#include "cudart/runtime.h"

#include "texture/texture.h"
#include "texture/validity.h"

typedef struct {
    struct cudaResourceDesc resource;
    struct cudaTextureDesc settings;
    Texture model;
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
        object->lacking = array->extent.depth ? "a texture with depth or layers" : NULL;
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
    descriptor->address = settings->addressMode[1];
    AddressMode vertical = descriptor_address(descriptor);
    descriptor->address = settings->addressMode[0];
    if (settings->sRGB)
        object->lacking = "an sRGB texture";
    if (descriptor->height ? vertical != descriptor_address(descriptor)
                           : descriptor->linear && vertical == cudaAddressModeBorder)
        object->lacking = "a texture with this mix of address modes";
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
    size_t rows = (size_t)descriptor_rows(descriptor);
    const DeviceBuffer *buffer = buffer_at(object->bytes);
    object->is_freed =
        !buffer || buffer != buffer_at(object->bytes + (rows - 1) * object->pitch + row - 1);
    size_t size = (size_t)type_bits(descriptor->texel.type) / 8;
    object->model.values = (const void *)object->bytes;
    if (object->is_freed || object->lacking || (size == 4 && (rows == 1 || object->pitch == row)))
        return;
    if (!object->widened)
        object->widened = g_new0(uint32_t, descriptor_value_count(descriptor));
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

const char *texture_sample(const EmuFetch *fetch, uint32_t channels[4],
                           void *context G_GNUC_UNUSED) {
    const TextureObject *object = object_of(fetch->texture);
    if (!object || object->is_freed)
        return "a fetch from a texture that was destroyed, or that reaches beyond its memory";
    if (object->lacking)
        return object->lacking;
    const Descriptor *descriptor = &object->model.descriptor;
    if (fetch->by_index != (object->resource.resType == cudaResourceTypeLinear) ||
        fetch->dimensions != descriptor_dimensions(descriptor))
        return "a fetch of another kind than its texture";
    memset(channels, 0, 4 * sizeof *channels);
    if (!fetch->by_index) {
        Coordinate at = {float_of_bits(fetch->coordinates[0]),
                         float_of_bits(fetch->coordinates[1])};
        hardware_fetch(&object->model, at, channels);
    } else if (fetch->coordinates[0] < (uint32_t)descriptor->width) {
        for (int c = 0; c < descriptor->texel.channels; c++)
            channels[c] = texel_fetched(descriptor,
                                        texture_texel(&object->model, fetch->coordinates[0], 0, c));
    }
    return NULL;
}
