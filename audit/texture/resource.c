// Creates a texture's memory and its texture objects on the GPU.
#include "texture/gpu_unit.h"

enum { UPLOAD_BYTES = 1 << 24, PADDING_BYTE = 0x5a };

static struct cudaChannelFormatDesc channel_format(TexelFormat texel) {
    int bits = type_bits(texel.type);
    int far_bits = texel.channels == 4 ? bits : 0;
    enum cudaChannelFormatKind kind = cudaChannelFormatKindUnsigned;
    if (type_is_float(texel.type))
        kind = cudaChannelFormatKindFloat;
    else if (type_is_signed_integer(texel.type))
        kind = cudaChannelFormatKindSigned;
    return (struct cudaChannelFormatDesc){bits, texel.channels > 1 ? bits : 0, far_bits, far_bits,
                                          kind};
}

static bool allocate(struct cudaResourceDesc *memory, const Descriptor *descriptor,
                     const TextureLimits *limits, GError **error) {
    struct cudaChannelFormatDesc format = channel_format(descriptor->texel);
    if (!descriptor->pitched) {
        memory->resType = cudaResourceTypeArray;
        return CUDA_CALL(error, cudaMallocArray, &memory->res.array.array, &format,
                         (size_t)descriptor->width, (size_t)descriptor->height, 0);
    }
    memory->resType = cudaResourceTypePitch2D;
    memory->res.pitch2D.desc = format;
    memory->res.pitch2D.width = (size_t)descriptor->width;
    memory->res.pitch2D.height = (size_t)descriptor_rows(descriptor);
    memory->res.pitch2D.pitchInBytes = descriptor_pitch(descriptor, limits);
    size_t bytes = memory->res.pitch2D.pitchInBytes * memory->res.pitch2D.height;
    // Padding that is not zero cannot pass for a border.
    return CUDA_CALL(error, cudaMalloc, &memory->res.pitch2D.devPtr, bytes) &&
           CUDA_CALL(error, cudaMemset, memory->res.pitch2D.devPtr, PADDING_BYTE, bytes);
}

static bool copy_rows(const struct cudaResourceDesc *memory, size_t first, size_t rows,
                      const void *source, size_t row_bytes, GError **error) {
    if (memory->resType == cudaResourceTypeArray)
        return CUDA_CALL(error, cudaMemcpy2DToArray, memory->res.array.array, 0, first, source,
                         row_bytes, row_bytes, rows, cudaMemcpyHostToDevice);
    size_t pitch = memory->res.pitch2D.pitchInBytes;
    return CUDA_CALL(error, cudaMemcpy2D, (char *)memory->res.pitch2D.devPtr + first * pitch, pitch,
                     source, row_bytes, row_bytes, rows, cudaMemcpyHostToDevice);
}

static bool upload(const struct cudaResourceDesc *memory, const Texture *texture, GError **error) {
    size_t row_bytes = descriptor_row_bytes(&texture->descriptor);
    size_t size = (size_t)type_bits(texture->descriptor.texel.type) / 8;
    size_t row_values = row_bytes / size;
    size_t height = (size_t)descriptor_rows(&texture->descriptor);
    size_t step = CLAMP(UPLOAD_BYTES / row_bytes, 1, height);
    g_autofree uint8_t *staging = g_malloc(step * row_bytes);
    for (size_t first = 0; first < height; first += step) {
        size_t rows = MIN(step, height - first);
        for (size_t i = 0; i < rows * row_values; i++) {
            uint32_t bits = GUINT32_TO_LE(texture_value(texture, first * row_values + i));
            memcpy(staging + i * size, &bits, size);
        }
        if (!copy_rows(memory, first, rows, staging, row_bytes, error))
            return false;
    }
    return true;
}

static cudaError_t create_object(Resource *resource, const Descriptor *descriptor, Way way) {
    // tex1D reads at y = 0, where a border in y would take half of the weight.
    struct cudaTextureDesc sampling = {
        .addressMode = {descriptor->address,
                        descriptor->height ? descriptor->address : cudaAddressModeClamp},
        .filterMode =
            descriptor->linear && way == WAY_FAST ? cudaFilterModeLinear : cudaFilterModePoint,
        .readMode =
            descriptor->normalized_read ? cudaReadModeNormalizedFloat : cudaReadModeElementType,
        .normalizedCoords = descriptor->normalized_coords,
    };
    memcpy(sampling.borderColor, descriptor->border, sizeof sampling.borderColor);
    cudaTextureObject_t object = 0;
    cudaError_t status = cudaCreateTextureObject(&object, &resource->memory, &sampling, NULL);
    resource->objects[way] = status == cudaSuccess ? object : 0;
    return status;
}

bool resource_create(Resource *resource, const Texture *texture, const TextureLimits *limits,
                     cudaError_t *status, GError **error) {
    const Descriptor *descriptor = &texture->descriptor;
    if (!allocate(&resource->memory, descriptor, limits, error))
        return false;
    *status = create_object(resource, descriptor, WAY_FAST);
    if (*status != cudaSuccess) {
        cudaGetLastError(); // the refusal has been noted, and must not surface again
        return true;
    }
    return cuda_succeeded(create_object(resource, descriptor, WAY_PRECISE),
                          "cudaCreateTextureObject", error) &&
           upload(&resource->memory, texture, error);
}

void resource_clear(Resource *resource) {
    for (int way = 0; way < WAY_COUNT; way++)
        if (resource->objects[way])
            cudaDestroyTextureObject(resource->objects[way]);
    if (resource->memory.resType == cudaResourceTypeArray)
        cudaFreeArray(resource->memory.res.array.array);
    else
        cudaFree(resource->memory.res.pitch2D.devPtr);
    *resource = (Resource){0};
}
