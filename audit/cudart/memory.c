// The runtime's allocations. Each has its own mapping at an address that is the same in every run,
// so that pointers inside results compare equal.
#include "cudart/runtime.h"

#include <errno.h>
#include <sys/mman.h>

enum { LARGEST_PAGE = 1 << 16, PITCH_ALIGNMENT = 512 };

// Far from where Linux puts anything unasked.
#define FIRST_ADDRESS ((uintptr_t)1 << 45)

static GHashTable *buffers; // by EmuAllocation
static GPtrArray *unseen;
static size_t device_bytes;

static size_t rounded_up(size_t size, size_t step) {
    return (size + step - 1) / step * step;
}

// With a gap, so that an overrun does not land in the next.
static size_t mapped_size(size_t size) {
    return rounded_up(size, LARGEST_PAGE) + LARGEST_PAGE;
}

static bool is_on_device(BufferKind kind) {
    return kind == BUFFER_DEVICE || kind == BUFFER_ARRAY;
}

static DeviceBuffer *add(EmuAllocation *allocation, BufferKind kind, unsigned flags) {
    if (!buffers) {
        buffers = g_hash_table_new_full(NULL, NULL, NULL, g_free);
        unseen = g_ptr_array_new();
    }
    allocation->stored = g_try_malloc0(tag_count(allocation->size) + 1);
    if (!allocation->stored)
        runtime_give_up(
            NULL, "this machine has no room for %zu bytes of device memory: give a smaller input",
            allocation->size);
    DeviceBuffer *buffer = g_new(DeviceBuffer, 1);
    *buffer = (DeviceBuffer){allocation, kind, flags, .is_variable = kind == BUFFER_VARIABLE};
    g_hash_table_insert(buffers, allocation, buffer);
    return buffer;
}

DeviceBuffer *buffer_adopt(EmuAllocation *variable) {
    return add(variable, BUFFER_VARIABLE, 0);
}

DeviceBuffer *buffer_at(const void *address) {
    EmuAllocation *allocation = emu_memory_find(runtime.memory, address);
    return allocation && buffers ? g_hash_table_lookup(buffers, allocation) : NULL;
}

cudaError_t buffer_new(void **address, size_t size, BufferKind kind, unsigned flags) {
    static const char *const names[] = {[BUFFER_DEVICE] = "a device buffer",
                                        [BUFFER_ARRAY] = "an array",
                                        [BUFFER_MANAGED] = "a managed buffer",
                                        [BUFFER_PINNED] = "a pinned buffer"};
    static uintptr_t next = FIRST_ADDRESS;
    REQUIRE_VALID(address);
    *address = NULL;
    if (!size)
        return cudaSuccess;
    REQUIRE(size <= (is_on_device(kind) ? DEVICE_MEMORY_BYTES - device_bytes : FIRST_ADDRESS / 32),
            cudaErrorMemoryAllocation);
    void *bytes = mmap((void *)next, mapped_size(size), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (bytes == MAP_FAILED)
        runtime_give_up(
            NULL, "this machine cannot give %zu bytes of device memory (%s): give a smaller input",
            size, g_strerror(errno));
    next = next < FIRST_ADDRESS + FIRST_ADDRESS / 2 ? next + mapped_size(size) : FIRST_ADDRESS;
    device_bytes += is_on_device(kind) ? size : 0;
    add(emu_memory_add(runtime.memory, bytes, size, names[kind]), kind, flags);
    *address = bytes;
    return cudaSuccess;
}

void buffer_note_written(DeviceBuffer *buffer) {
    if (buffer && buffer->kind >= BUFFER_MANAGED && !buffer->is_unseen) {
        buffer->is_unseen = true;
        g_ptr_array_add(unseen, buffer);
    }
}

static size_t show(DeviceBuffer *buffer) {
    const EmuAllocation *memory = buffer->allocation;
    log_readback(&(Readback){memory->bytes, memory->stored, memory->size, memory->size, 0, true,
                             buffer->kinds});
    buffer->is_unseen = false;
    return memory->size;
}

// A program that waits after each of many launches would fill the disk. Past a budget only ever
// rarer waits are logged, and each buffer's last state.
void buffers_show(bool is_last) {
    enum { BUDGET = 128 << 20 };
    static size_t logged;
    static uint64_t waits;
    if (!unseen || !unseen->len)
        return;
    waits++;
    if (logged > BUDGET && waits & (waits - 1) && !is_last)
        return;
    for (guint i = 0; i < unseen->len; i++)
        logged += show(unseen->pdata[i]);
    g_ptr_array_set_size(unseen, 0);
}

static void release(DeviceBuffer *buffer) {
    EmuAllocation *allocation = buffer->allocation;
    if (g_ptr_array_remove(unseen, buffer))
        show(buffer);
    device_bytes -= is_on_device(buffer->kind) ? allocation->size : 0;
    if (buffer->kind != BUFFER_REGISTERED)
        munmap(allocation->bytes, mapped_size(allocation->size));
    g_free(g_steal_pointer(&allocation->stored));
    g_hash_table_remove(buffers, allocation);
    emu_memory_remove(runtime.memory, allocation);
}

cudaError_t buffer_free(void *address, BufferKind kind) {
    if (!address)
        return cudaSuccess;
    DeviceBuffer *buffer = buffer_at(address);
    REQUIRE_VALID(buffer && buffer->allocation->bytes == address && !buffer->is_variable);
    REQUIRE_VALID(buffer->kind == kind ||
                  (kind == BUFFER_DEVICE && buffer->kind == BUFFER_MANAGED));
    release(buffer);
    return cudaSuccess;
}

void buffers_reset(void) {
    buffers_show(true);
    g_autoptr(GList) all = buffers ? g_hash_table_get_values(buffers) : NULL;
    for (const GList *item = all; item; item = item->next)
        if (!((DeviceBuffer *)item->data)->is_variable)
            release(item->data);
}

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
        REQUIRE(other->bytes >= (uint8_t *)ptr + size ||
                    other->bytes + other->size <= (uint8_t *)ptr,
                cudaErrorHostMemoryAlreadyRegistered);
    }
    add(emu_memory_add(runtime.memory, ptr, size, "registered host memory"), BUFFER_REGISTERED,
        flags);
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
    REQUIRE_VALID(pDevice && !flags && buffer && buffer->kind >= BUFFER_MANAGED);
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
        *free = DEVICE_MEMORY_BYTES - device_bytes;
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
#define LOCATION struct cudaMemLocation location G_GNUC_UNUSED
#define LOCATION_AND_FLAGS LOCATION, unsigned flags G_GNUC_UNUSED
#else
#define LOCATION int device G_GNUC_UNUSED
#define LOCATION_AND_FLAGS LOCATION
#endif

cudaError_t cudaMemPrefetchAsync(const void *devPtr, size_t count, LOCATION_AND_FLAGS,
                                 cudaStream_t stream) {
    ON_STREAM(stream, check_managed(devPtr, count));
}

cudaError_t cudaMemAdvise(const void *devPtr, size_t count,
                          enum cudaMemoryAdvise advice G_GNUC_UNUSED, LOCATION) {
    ENTER();
    return check_managed(devPtr, count);
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void *devPtr, size_t length,
                                     unsigned flags G_GNUC_UNUSED) {
    ON_STREAM(stream, check_managed(devPtr, length));
}
