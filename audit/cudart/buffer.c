// The runtime's allocations. Each has its own mapping at an address that is the same in every run,
// so that pointers inside results compare equal.
#include "cudart/runtime.h"

#include <errno.h>
#include <sys/mman.h>

enum { LARGEST_PAGE = 1 << 16 };

// Far from where Linux puts anything unasked.
#define FIRST_ADDRESS ((uintptr_t)1 << 45)

static GHashTable *buffers; // by EmuAllocation
static GPtrArray *unseen;
static GPtrArray *written;

// With a gap, so that an overrun does not land in the next.
static size_t mapped_size(size_t size) {
    return rounded_up(size, LARGEST_PAGE) + LARGEST_PAGE;
}

static bool is_on_device(BufferKind kind) {
    return kind == BUFFER_DEVICE || kind == BUFFER_ARRAY;
}

DeviceBuffer *buffer_add(EmuAllocation *allocation, BufferKind kind, unsigned flags) {
    if (!buffers) {
        buffers = g_hash_table_new_full(NULL, NULL, NULL, g_free);
        unseen = g_ptr_array_new();
        written = g_ptr_array_new();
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
    return buffer_add(variable, BUFFER_VARIABLE, 0);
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
    REQUIRE(size <= (is_on_device(kind) ? DEVICE_MEMORY_BYTES - runtime.device_bytes
                                        : FIRST_ADDRESS / 32),
            cudaErrorMemoryAllocation);
    void *bytes = mmap((void *)next, mapped_size(size), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (bytes == MAP_FAILED)
        runtime_give_up(
            NULL, "this machine cannot give %zu bytes of device memory (%s): give a smaller input",
            size, g_strerror(errno));
    next = next < FIRST_ADDRESS + FIRST_ADDRESS / 2 ? next + mapped_size(size) : FIRST_ADDRESS;
    runtime.device_bytes += is_on_device(kind) ? size : 0;
    buffer_add(emu_memory_add(runtime.memory, bytes, size, names[kind]), kind, flags);
    *address = bytes;
    return cudaSuccess;
}

void buffer_note_written(DeviceBuffer *buffer) {
    if (buffer && buffer->kind >= BUFFER_MANAGED && !buffer->is_unseen) {
        if (!buffer->was_written)
            g_ptr_array_add(written, buffer);
        buffer->is_unseen = buffer->was_written = true;
        g_ptr_array_add(unseen, buffer);
    }
}

void log_readback(const Readback *readback) {
    GError *error = NULL;
    if (!copy_log_add(runtime.copies, readback, &error))
        runtime_give_up(NULL, "%s", error->message);
    if (readback->how == READ_COPY)
        copy_log_sha256(runtime.copies, runtime.auditor.writer.heartbeat->copies_sha256);
}

void log_launch(void) {
    GError *error = NULL;
    if (!copy_log_note_launch(runtime.copies, &error))
        runtime_give_up(NULL, "%s", error->message);
}

static size_t show(DeviceBuffer *buffer, ReadKind how) {
    const EmuAllocation *memory = buffer->allocation;
    log_readback(&(Readback){memory->bytes, memory->stored, memory->size, memory->size, 0, how,
                             .kinds = buffer->kinds});
    buffer->is_unseen = false;
    return memory->size;
}

void buffers_show(bool is_last) {
    static ViewBudget budget;
    if (!unseen || !unseen->len || !(views_are_due(&budget) || is_last))
        return;
    for (guint i = 0; i < unseen->len; i++)
        budget.logged += show(unseen->pdata[i], READ_AT_WAIT);
    g_ptr_array_set_size(unseen, 0);
}

void buffers_show_at_exit(void) {
    buffers_show(true);
    for (guint i = 0; written && i < written->len; i++)
        show(written->pdata[i], READ_AT_END);
}

static void release(DeviceBuffer *buffer) {
    EmuAllocation *allocation = buffer->allocation;
    if (g_ptr_array_remove(unseen, buffer))
        show(buffer, READ_AT_WAIT);
    if (buffer->was_written && g_ptr_array_remove(written, buffer))
        show(buffer, READ_AT_END);
    runtime.device_bytes -= is_on_device(buffer->kind) ? allocation->size : 0;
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
