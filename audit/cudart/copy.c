// Copies and fills. Whatever goes from the device to the host is hashed and logged on its way, and
// the types that kernels stored move with the bytes.
#include "cudart/runtime.h"

static size_t offset_in(const DeviceBuffer *buffer, const void *address) {
    return (size_t)((const uint8_t *)address - buffer->allocation->bytes);
}

static uint8_t *row_of(ByteBox box, struct cudaExtent extent, size_t row) {
    return (uint8_t *)box.start + row / extent.height * box.slice_pitch +
           row % extent.height * box.pitch;
}

static bool fits(const DeviceBuffer *buffer, ByteBox box, struct cudaExtent extent) {
    double reach = (double)(extent.depth - 1) * (double)box.slice_pitch +
                   (double)(extent.height - 1) * (double)box.pitch + (double)extent.width;
    return !buffer || reach <= (double)(buffer->allocation->size - offset_in(buffer, box.start));
}

// NULL where they would not line up with the bytes.
static uint8_t *tags_at(const DeviceBuffer *buffer, const void *address) {
    return buffer && offset_in(buffer, address) % STORED_UNIT == 0
               ? buffer->allocation->stored + offset_in(buffer, address) / STORED_UNIT
               : NULL;
}

// Untouched pages take no memory, so those that are filled already are left alone.
static void fill_changed(uint8_t *to, uint8_t value, size_t size) {
    enum { PAGE = 4096 };
    for (size_t at = 0; at < size; at += PAGE) {
        size_t count = MIN(PAGE, size - at);
        if (to[at] != value || memcmp(to + at, to + at + 1, count - 1) != 0)
            memset(to + at, value, count);
    }
}

static void set_tags(uint8_t *to, const uint8_t *from, size_t bytes) {
    size_t count = tag_count(bytes);
    if (to && from)
        memmove(to, from, count);
    else if (to)
        fill_changed(to, STORED_NOTHING, count);
}

static void read_back(const DeviceBuffer *source, ByteBox from, struct cudaExtent extent) {
    size_t rows = extent.height * extent.depth;
    Readback readback = {from.start,
                         tags_at(source, from.start),
                         extent.width * rows,
                         source->allocation->size,
                         offset_in(source, from.start),
                         false,
                         .kinds = source->kinds};
    g_autofree uint8_t *bytes = rows > 1 ? g_malloc(readback.size) : NULL;
    g_autofree uint8_t *tags = rows > 1 ? g_malloc0(tag_count(readback.size)) : NULL;
    for (size_t r = 0; bytes && r < rows; r++) {
        const uint8_t *row = row_of(from, extent, r);
        memcpy(bytes + r * extent.width, row, extent.width);
        set_tags(tags + r * extent.width / STORED_UNIT, tags_at(source, row), extent.width);
        readback.bytes = bytes;
        readback.tags = tags;
    }
    log_readback(&readback);
}

static bool is_empty(struct cudaExtent extent) {
    return !extent.width || !extent.height || !extent.depth;
}

cudaError_t copy_box(ByteBox to, ByteBox from, struct cudaExtent extent, enum cudaMemcpyKind kind) {
    if (is_empty(extent))
        return cudaSuccess;
    REQUIRE((unsigned)kind <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
    REQUIRE(extent.width <= to.pitch && extent.width <= from.pitch,
            extent.height > 1 ? cudaErrorInvalidPitchValue : cudaErrorInvalidValue);
    DeviceBuffer *target = buffer_at(to.start);
    const DeviceBuffer *source = buffer_at(from.start);
    REQUIRE_VALID(to.start && from.start && fits(target, to, extent) && fits(source, from, extent));
    REQUIRE_VALID(target || (kind != cudaMemcpyHostToDevice && kind != cudaMemcpyDeviceToDevice));
    REQUIRE_VALID(source || (kind != cudaMemcpyDeviceToHost && kind != cudaMemcpyDeviceToDevice));
    bool reaches_host = !target || target->kind > BUFFER_MANAGED;
    bool is_readback = source && (kind == cudaMemcpyDeviceToHost ||
                                  (source->kind <= BUFFER_MANAGED && reaches_host));
    if (is_readback)
        read_back(source, from, extent);
    else if (source && source->kind <= BUFFER_MANAGED)
        buffer_note_written(target);
    if (source && target)
        target->kinds |= source->kinds;
    for (size_t r = 0; r < extent.height * extent.depth; r++) {
        uint8_t *row = row_of(to, extent, r);
        memmove(row, row_of(from, extent, r), extent.width);
        set_tags(tags_at(target, row), tags_at(source, row_of(from, extent, r)), extent.width);
    }
    return cudaSuccess;
}

static cudaError_t copy_rows(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                             size_t width, size_t height, enum cudaMemcpyKind kind) {
    return copy_box((ByteBox){to, to_pitch, 0}, (ByteBox){from, from_pitch, 0},
                    (struct cudaExtent){width, height, 1}, kind);
}

static cudaError_t copy_bytes(void *to, const void *from, size_t count, enum cudaMemcpyKind kind) {
    return copy_rows(to, count, from, count, count, 1, kind);
}

cudaError_t cudaMemcpy(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind) {
    AND_WAIT(copy_bytes(dst, src, count, kind));
}

cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
    ON_STREAM(stream, copy_bytes(dst, src, count, kind));
}

cudaError_t cudaMemcpy2D(void *dst, size_t dpitch, const void *src, size_t spitch, size_t width,
                         size_t height, enum cudaMemcpyKind kind) {
    AND_WAIT(copy_rows(dst, dpitch, src, spitch, width, height, kind));
}

cudaError_t cudaMemcpy2DAsync(void *dst, size_t dpitch, const void *src, size_t spitch,
                              size_t width, size_t height, enum cudaMemcpyKind kind,
                              cudaStream_t stream) {
    ON_STREAM(stream, copy_rows(dst, dpitch, src, spitch, width, height, kind));
}

cudaError_t cudaMemcpyPeerAsync(void *dst, int dstDevice, const void *src, int srcDevice,
                                size_t count, cudaStream_t stream) {
    REQUIRE_DEVICE(dstDevice | srcDevice);
    return cudaMemcpyAsync(dst, src, count, cudaMemcpyDeviceToDevice, stream);
}

cudaError_t cudaMemcpyPeer(void *dst, int dstDevice, const void *src, int srcDevice, size_t count) {
    return cudaMemcpyPeerAsync(dst, dstDevice, src, srcDevice, count, NULL);
}

// `usual` is the direction between the host and the symbol.
static cudaError_t copy_symbol(const void *symbol, size_t offset, void *other, size_t count,
                               enum cudaMemcpyKind kind, enum cudaMemcpyKind usual) {
    if (!count)
        return cudaSuccess;
    const EmuAllocation *variable = variable_of(symbol);
    REQUIRE(variable, cudaErrorInvalidSymbol);
    REQUIRE_VALID(offset <= variable->size && count <= variable->size - offset);
    REQUIRE(kind == usual || kind == cudaMemcpyDeviceToDevice || kind == cudaMemcpyDefault,
            cudaErrorInvalidMemcpyDirection);
    return usual == cudaMemcpyHostToDevice
               ? copy_bytes(variable->bytes + offset, other, count, kind)
               : copy_bytes(other, variable->bytes + offset, count, kind);
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *src, size_t count,
                                    size_t offset, enum cudaMemcpyKind kind, cudaStream_t stream) {
    ON_STREAM(stream,
              copy_symbol(symbol, offset, (void *)src, count, kind, cudaMemcpyHostToDevice));
}

cudaError_t cudaMemcpyFromSymbolAsync(void *dst, const void *symbol, size_t count, size_t offset,
                                      enum cudaMemcpyKind kind, cudaStream_t stream) {
    ON_STREAM(stream, copy_symbol(symbol, offset, dst, count, kind, cudaMemcpyDeviceToHost));
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *src, size_t count, size_t offset,
                               enum cudaMemcpyKind kind) {
    AND_WAIT(cudaMemcpyToSymbolAsync(symbol, src, count, offset, kind, NULL));
}

cudaError_t cudaMemcpyFromSymbol(void *dst, const void *symbol, size_t count, size_t offset,
                                 enum cudaMemcpyKind kind) {
    AND_WAIT(cudaMemcpyFromSymbolAsync(dst, symbol, count, offset, kind, NULL));
}

static cudaError_t fill_box(ByteBox box, int value, struct cudaExtent extent) {
    if (is_empty(extent))
        return cudaSuccess;
    const DeviceBuffer *buffer = buffer_at(box.start);
    REQUIRE_VALID(buffer && fits(buffer, box, extent));
    REQUIRE_VALID(extent.width <= box.pitch || extent.height * extent.depth == 1);
    for (size_t r = 0; r < extent.height * extent.depth; r++) {
        uint8_t *row = row_of(box, extent, r);
        fill_changed(row, (uint8_t)value, extent.width);
        set_tags(tags_at(buffer, row), NULL, extent.width);
    }
    return cudaSuccess;
}

cudaError_t cudaMemset3DAsync(struct cudaPitchedPtr pitchedDevPtr, int value,
                              struct cudaExtent extent, cudaStream_t stream) {
    ByteBox box = {pitchedDevPtr.ptr, pitchedDevPtr.pitch,
                   pitchedDevPtr.pitch * pitchedDevPtr.ysize};
    ON_STREAM(stream, fill_box(box, value, extent));
}

cudaError_t cudaMemset2DAsync(void *devPtr, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream) {
    return cudaMemset3DAsync((struct cudaPitchedPtr){devPtr, pitch, width, height}, value,
                             (struct cudaExtent){width, height, 1}, stream);
}

cudaError_t cudaMemsetAsync(void *devPtr, int value, size_t count, cudaStream_t stream) {
    return cudaMemset2DAsync(devPtr, count, value, count, 1, stream);
}

cudaError_t cudaMemset3D(struct cudaPitchedPtr pitchedDevPtr, int value, struct cudaExtent extent) {
    return cudaMemset3DAsync(pitchedDevPtr, value, extent, NULL);
}

cudaError_t cudaMemset2D(void *devPtr, size_t pitch, int value, size_t width, size_t height) {
    return cudaMemset2DAsync(devPtr, pitch, value, width, height, NULL);
}

cudaError_t cudaMemset(void *devPtr, int value, size_t count) {
    return cudaMemsetAsync(devPtr, value, count, NULL);
}
