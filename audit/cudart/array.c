// CUDA arrays, kept as plain rows, and the copies in two and three dimensions that reach them.
#include "cudart/runtime.h"

static GSList *arrays;

bool array_exists(cudaArray_const_t array) {
    return g_slist_find(arrays, array) && buffer_at(array->bytes);
}

struct cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                                   enum cudaChannelFormatKind f) {
    return (struct cudaChannelFormatDesc){x, y, z, w, f};
}

size_t format_bytes(const struct cudaChannelFormatDesc *format) {
    if (format->f > cudaChannelFormatKindNone)
        runtime_give_up(NULL, "the emulator does not model packed or compressed channel formats");
    int x = format->x;
    int channels = format->w ? 4 : format->y ? 2 : 1;
    bool is_even = format->y == (channels > 1 ? x : 0) && format->z == (channels > 2 ? x : 0) &&
                   format->w == format->z;
    bool has_size = x == 16 || x == 32 || (x == 8 && format->f != cudaChannelFormatKindFloat);
    return is_even && has_size && format->f != cudaChannelFormatKindNone
               ? (size_t)(channels * x / 8)
               : 0;
}

cudaError_t cudaMalloc3DArray(cudaArray_t *array, const struct cudaChannelFormatDesc *desc,
                              struct cudaExtent extent, unsigned flags) {
    ENTER();
    REQUIRE_VALID(array && desc);
    REQUIRE(format_bytes(desc), cudaErrorInvalidChannelDescriptor);
    REQUIRE_VALID(extent.width && extent.width <= 131072 && extent.height <= 65536 &&
                  extent.depth <= 16384);
    struct cudaArray made = {*desc, extent, flags, NULL};
    size_t size = format_bytes(desc) * extent.width * MAX(extent.height, 1) * MAX(extent.depth, 1);
    cudaError_t status = buffer_new(&made.bytes, size, BUFFER_ARRAY, 0);
    if (!status)
        arrays = g_slist_prepend(arrays, *array = g_memdup2(&made, sizeof made));
    return status;
}

cudaError_t cudaMallocArray(cudaArray_t *array, const struct cudaChannelFormatDesc *desc,
                            size_t width, size_t height, unsigned flags) {
    return cudaMalloc3DArray(array, desc, (struct cudaExtent){width, height, 0}, flags);
}

cudaError_t cudaFreeArray(cudaArray_t array) {
    ENTER();
    if (!array)
        return cudaSuccess;
    REQUIRE(array_exists(array), cudaErrorInvalidResourceHandle);
    arrays = g_slist_remove(arrays, array);
    buffer_free(array->bytes, BUFFER_ARRAY);
    g_free(array);
    return cudaSuccess;
}

cudaError_t cudaArrayGetInfo(struct cudaChannelFormatDesc *desc, struct cudaExtent *extent,
                             unsigned *flags, cudaArray_t array) {
    ENTER();
    REQUIRE(array_exists(array), cudaErrorInvalidResourceHandle);
    if (desc)
        *desc = array->format;
    if (extent)
        *extent = array->extent;
    if (flags)
        *flags = array->flags;
    return cudaSuccess;
}

cudaError_t cudaGetChannelDesc(struct cudaChannelFormatDesc *desc, cudaArray_const_t array) {
    REQUIRE_VALID(desc);
    return cudaArrayGetInfo(desc, NULL, NULL, (cudaArray_t)array);
}

static size_t row_bytes(cudaArray_const_t array) {
    return array->extent.width * format_bytes(&array->format);
}

// One end of a copy. Positions and widths are in bytes.
typedef struct {
    cudaArray_const_t array;
    struct cudaPitchedPtr memory;
    struct cudaPos at;
} CopyEnd;

static cudaError_t box_of(CopyEnd end, struct cudaExtent extent, ByteBox *box) {
    REQUIRE_VALID(!end.array != !end.memory.ptr);
    if (end.array) {
        REQUIRE(array_exists(end.array), cudaErrorInvalidResourceHandle);
        end.memory = (struct cudaPitchedPtr){end.array->bytes, row_bytes(end.array), 0,
                                             MAX(end.array->extent.height, 1)};
        REQUIRE_VALID(end.at.x + extent.width <= end.memory.pitch &&
                      end.at.y + extent.height <= end.memory.ysize);
    }
    size_t pitch = end.memory.pitch;
    size_t slice = pitch * end.memory.ysize;
    *box = (ByteBox){(uint8_t *)end.memory.ptr + end.at.z * slice + end.at.y * pitch + end.at.x,
                     pitch, slice};
    return cudaSuccess;
}

static cudaError_t copy_ends(CopyEnd to, CopyEnd from, struct cudaExtent extent,
                             enum cudaMemcpyKind kind) {
    ByteBox target;
    ByteBox source;
    cudaError_t status = box_of(to, extent, &target);
    status = status ? status : box_of(from, extent, &source);
    return status ? status : copy_box(target, source, extent, kind);
}

cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *p, cudaStream_t stream) {
    ENTER();
    REQUIRE_STREAM(stream);
    REQUIRE_VALID(p);
    CopyEnd to = {p->dstArray, p->dstPtr, p->dstPos};
    CopyEnd from = {p->srcArray, p->srcPtr, p->srcPos};
    cudaArray_const_t array = to.array ? to.array : from.array;
    size_t element = array_exists(array) ? format_bytes(&array->format) : 1;
    to.at.x *= to.array ? element : 1;
    from.at.x *= from.array ? element : 1;
    return copy_ends(
        to, from, (struct cudaExtent){p->extent.width * element, p->extent.height, p->extent.depth},
        p->kind);
}

cudaError_t cudaMemcpy3D(const struct cudaMemcpy3DParms *p) {
    AND_WAIT(cudaMemcpy3DAsync(p, NULL));
}

#define IN_ARRAY(which, x, y) ((CopyEnd){.array = (which), .at = {(x), (y), 0}})
#define IN_MEMORY(start, pitch) ((CopyEnd){.memory = {(void *)(start), (pitch), 0, 0}})
#define FLAT(width, height) ((struct cudaExtent){(width), (height), 1})

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t dst, size_t wOffset, size_t hOffset,
                                     const void *src, size_t spitch, size_t width, size_t height,
                                     enum cudaMemcpyKind kind, cudaStream_t stream) {
    ON_STREAM(stream, copy_ends(IN_ARRAY(dst, wOffset, hOffset), IN_MEMORY(src, spitch),
                                FLAT(width, height), kind));
}

cudaError_t cudaMemcpy2DFromArrayAsync(void *dst, size_t dpitch, cudaArray_const_t src,
                                       size_t wOffset, size_t hOffset, size_t width, size_t height,
                                       enum cudaMemcpyKind kind, cudaStream_t stream) {
    ON_STREAM(stream, copy_ends(IN_MEMORY(dst, dpitch), IN_ARRAY(src, wOffset, hOffset),
                                FLAT(width, height), kind));
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t dst, size_t wOffset, size_t hOffset, const void *src,
                                size_t spitch, size_t width, size_t height,
                                enum cudaMemcpyKind kind) {
    AND_WAIT(
        cudaMemcpy2DToArrayAsync(dst, wOffset, hOffset, src, spitch, width, height, kind, NULL));
}

cudaError_t cudaMemcpy2DFromArray(void *dst, size_t dpitch, cudaArray_const_t src, size_t wOffset,
                                  size_t hOffset, size_t width, size_t height,
                                  enum cudaMemcpyKind kind) {
    AND_WAIT(
        cudaMemcpy2DFromArrayAsync(dst, dpitch, src, wOffset, hOffset, width, height, kind, NULL));
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t dst, size_t wOffsetDst, size_t hOffsetDst,
                                     cudaArray_const_t src, size_t wOffsetSrc, size_t hOffsetSrc,
                                     size_t width, size_t height, enum cudaMemcpyKind kind) {
    AND_WAIT(copy_ends(IN_ARRAY(dst, wOffsetDst, hOffsetDst), IN_ARRAY(src, wOffsetSrc, hOffsetSrc),
                       FLAT(width, height), kind));
}

// The older calls run on from row to row.
static uint8_t *address_in(cudaArray_const_t array, size_t x, size_t y) {
    return array_exists(array) ? (uint8_t *)array->bytes + y * row_bytes(array) + x : NULL;
}

cudaError_t cudaMemcpyToArray(cudaArray_t dst, size_t wOffset, size_t hOffset, const void *src,
                              size_t count, enum cudaMemcpyKind kind) {
    ENTER();
    return cudaMemcpy(address_in(dst, wOffset, hOffset), src, count, kind);
}

cudaError_t cudaMemcpyFromArray(void *dst, cudaArray_const_t src, size_t wOffset, size_t hOffset,
                                size_t count, enum cudaMemcpyKind kind) {
    ENTER();
    return cudaMemcpy(dst, address_in(src, wOffset, hOffset), count, kind);
}
