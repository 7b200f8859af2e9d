// The calls that allocate, free, register and describe memory.
#include "cudart/runtime.h"

enum { PITCH_ALIGNMENT = 512 };

cudaError_t cudaMalloc(void **devPtr, size_t size) {
    ENTER();
    return buffer_new(devPtr, size, BUFFER_DEVICE, 0);
}

cudaError_t cudaMallocManaged(void **devPtr, size_t size, unsigned flags) {
    ENTER();
    REQUIRE_VALID(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost);
    return buffer_new(devPtr, size, BUFFER_MANAGED, flags);
}

cudaError_t cudaMallocPitch(void **devPtr, size_t *pitch, size_t width, size_t height) {
    ENTER();
    REQUIRE_VALID(pitch);
    size_t size = 0;
    REQUIRE(width <= DEVICE_MEMORY_BYTES &&
                g_size_checked_mul(&size, rounded_up(width, PITCH_ALIGNMENT), height),
            cudaErrorMemoryAllocation);
    *pitch = rounded_up(width, PITCH_ALIGNMENT);
    return buffer_new(devPtr, size, BUFFER_DEVICE, 0);
}

cudaError_t cudaMalloc3D(struct cudaPitchedPtr *pitchedDevPtr, struct cudaExtent extent) {
    ENTER();
    size_t rows = 0;
    REQUIRE_VALID(pitchedDevPtr);
    REQUIRE(g_size_checked_mul(&rows, extent.height, extent.depth), cudaErrorMemoryAllocation);
    pitchedDevPtr->xsize = extent.width;
    pitchedDevPtr->ysize = extent.height;
    return cudaMallocPitch(&pitchedDevPtr->ptr, &pitchedDevPtr->pitch, extent.width, rows);
}

cudaError_t cudaFree(void *devPtr) {
    AND_WAIT(buffer_free(devPtr, BUFFER_DEVICE));
}

cudaError_t cudaHostAlloc(void **pHost, size_t size, unsigned flags) {
    ENTER();
    REQUIRE_VALID(flags <=
                  (cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined));
    return buffer_new(pHost, size, BUFFER_PINNED, flags);
}

cudaError_t cudaMallocHost(void **ptr, size_t size) {
    return cudaHostAlloc(ptr, size, cudaHostAllocDefault);
}

cudaError_t cudaFreeHost(void *ptr) {
    AND_WAIT(buffer_free(ptr, BUFFER_PINNED));
}

cudaError_t cudaHostRegister(void *ptr, size_t size, unsigned flags) {
    ENTER();
    REQUIRE_VALID(ptr && size && flags < 2 * cudaHostRegisterReadOnly);
    const GPtrArray *all = emu_memory_allocations(runtime.memory);
    for (guint i = 0; i < all->len; i++) {
        const EmuAllocation *other = all->pdata[i];
        const DeviceBuffer *buffer = buffer_at(other->bytes);
        REQUIRE(other->bytes >= (uint8_t *)ptr + size ||
                    other->bytes + other->size <= (uint8_t *)ptr,
                buffer && buffer->kind == BUFFER_REGISTERED ? cudaErrorHostMemoryAlreadyRegistered
                                                            : cudaErrorInvalidValue);
    }
    buffer_add(emu_memory_add(runtime.memory, ptr, size, "registered host memory"),
               BUFFER_REGISTERED, flags);
    return cudaSuccess;
}

cudaError_t cudaHostUnregister(void *ptr) {
    ENTER();
    REQUIRE_VALID(ptr);
    REQUIRE(buffer_at(ptr), cudaErrorHostMemoryNotRegistered);
    return buffer_free(ptr, BUFFER_REGISTERED);
}

cudaError_t cudaHostGetFlags(unsigned *pFlags, void *pHost) {
    ENTER();
    const DeviceBuffer *buffer = buffer_at(pHost);
    REQUIRE_VALID(pFlags && buffer && buffer->kind >= BUFFER_PINNED);
    *pFlags = buffer->flags | cudaHostAllocMapped;
    return cudaSuccess;
}

cudaError_t cudaHostGetDevicePointer(void **pDevice, void *pHost, unsigned flags) {
    ENTER();
    const DeviceBuffer *buffer = buffer_at(pHost);
    REQUIRE_VALID(pDevice && !flags && buffer && buffer->kind >= BUFFER_PINNED);
    *pDevice = pHost;
    return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *ptr) {
    ENTER();
    REQUIRE_VALID(attributes);
    const DeviceBuffer *buffer = buffer_at(ptr);
    *attributes = (struct cudaPointerAttributes){
        .type = !buffer                          ? cudaMemoryTypeUnregistered
                : buffer->kind < BUFFER_MANAGED  ? cudaMemoryTypeDevice
                : buffer->kind == BUFFER_MANAGED ? cudaMemoryTypeManaged
                                                 : cudaMemoryTypeHost,
        .device = buffer ? 0 : cudaInvalidDeviceId,
        .devicePointer = buffer ? (void *)ptr : NULL,
        .hostPointer = buffer && buffer->kind < BUFFER_MANAGED ? NULL : (void *)ptr};
    return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t *free, size_t *total) {
    ENTER();
    if (free)
        *free = DEVICE_MEMORY_BYTES - runtime.device_bytes;
    if (total)
        *total = DEVICE_MEMORY_BYTES;
    return cudaSuccess;
}

// Where managed memory lies makes no difference here.
static cudaError_t check_managed(const void *address, size_t count) {
    const DeviceBuffer *buffer = buffer_at(address);
    REQUIRE_VALID(buffer && buffer->kind == BUFFER_MANAGED &&
                  count <= (size_t)(buffer->allocation->bytes + buffer->allocation->size -
                                    (const uint8_t *)address));
    return cudaSuccess;
}

#if CUDART_VERSION >= 13000
#define LOCATION struct cudaMemLocation location
#define LOCATION_AND_FLAGS LOCATION, unsigned flags
#define LOCATION_EXISTS (location.type != cudaMemLocationTypeDevice || location.id == 0)
#define HAS_FLAGS (flags != 0)
#else
#define LOCATION int device
#define LOCATION_AND_FLAGS LOCATION
#define LOCATION_EXISTS (device == 0 || device == cudaCpuDeviceId)
#define HAS_FLAGS false
#endif

cudaError_t cudaMemPrefetchAsync(const void *devPtr, size_t count, LOCATION_AND_FLAGS,
                                 cudaStream_t stream) {
    REQUIRE_VALID(count && !HAS_FLAGS);
    REQUIRE(LOCATION_EXISTS, cudaErrorInvalidDevice);
    ON_STREAM(stream, check_managed(devPtr, count));
}

cudaError_t cudaMemAdvise(const void *devPtr, size_t count, enum cudaMemoryAdvise advice,
                          LOCATION) {
    ENTER();
    bool has_location =
        advice == cudaMemAdviseSetPreferredLocation || advice >= cudaMemAdviseSetAccessedBy;
    REQUIRE_VALID(advice >= cudaMemAdviseSetReadMostly && advice <= cudaMemAdviseUnsetAccessedBy &&
                  (!has_location || LOCATION_EXISTS));
    return check_managed(devPtr, count);
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void *devPtr, size_t length,
                                     unsigned flags G_GNUC_UNUSED) {
    ON_STREAM(stream, check_managed(devPtr, length));
}
