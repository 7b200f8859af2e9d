// The table of a device's allocations.
#include "emu/memory.h"

enum { ALLOCATION_ALIGNMENT = 256 };

static void free_region(gpointer data) {
    Region *region = data;
    g_free(region->allocation.name);
    g_free(region->owned);
    g_free(region);
}

EmuMemory *emu_memory_new(void) {
    EmuMemory *memory = g_new0(EmuMemory, 1);
    memory->regions = g_ptr_array_new_with_free_func(free_region);
    return memory;
}

void emu_memory_free(EmuMemory *memory) {
    if (memory)
        g_ptr_array_unref(memory->regions);
    g_free(memory);
}

static guint count_up_to(const EmuMemory *memory, uint64_t address) {
    guint low = 0;
    for (guint high = memory->regions->len; low < high;) {
        guint middle = (low + high) / 2;
        if (((const Region *)memory->regions->pdata[middle])->start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

Region *region_below(const EmuMemory *device, uint64_t address) {
    guint count = count_up_to(device, address);
    return count ? device->regions->pdata[count - 1] : NULL;
}

static Region *add(EmuMemory *memory, void *bytes, size_t size, const char *name, uint64_t start) {
    Region *region = g_new(Region, 1);
    *region = (Region){{.name = g_strdup(name ? name : "an allocation"), bytes, size},
                       .start = start ? start : (uintptr_t)bytes};
    g_ptr_array_insert(memory->regions, (gint)count_up_to(memory, region->start), region);
    return region;
}

Region *region_new(EmuMemory *device, size_t size, const char *name, uint64_t start) {
    char *owned = g_try_malloc0(size + 2 * (size_t)ALLOCATION_ALIGNMENT);
    if (!owned)
        return NULL;
    Region *region =
        add(device, owned + -(uintptr_t)owned % ALLOCATION_ALIGNMENT, size, name, start);
    region->owned = owned;
    return region;
}

EmuAllocation *emu_memory_add(EmuMemory *memory, void *bytes, size_t size, const char *name) {
    return &add(memory, bytes, size, name, 0)->allocation;
}

void emu_memory_remove(EmuMemory *memory, EmuAllocation *allocation) {
    g_ptr_array_remove(memory->regions, allocation);
}

EmuAllocation *emu_memory_find(const EmuMemory *memory, const void *address) {
    Region *region = region_below(memory, (uintptr_t)address);
    return region && (uintptr_t)address - region->start < MAX(region->allocation.size, 1)
               ? &region->allocation
               : NULL;
}

const GPtrArray *emu_memory_allocations(const EmuMemory *memory) {
    return memory->regions;
}
