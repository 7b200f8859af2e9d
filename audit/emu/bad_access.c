// Says why a load or store failed, and what its address was likely meant for.
#include "emu/address.h"

#include <inttypes.h>

static uint64_t distance_from(const Object *object, uint64_t address) {
    return address < object->start ? object->start - address
                                   : address - MIN(address, object->start + object->size);
}

static Object object_near(const Memory *memory, uint64_t address) {
    Object best = object_at(memory, address);
    uint64_t reach = address >> WINDOW_SHIFT ? UINT64_C(1) << (PART_SHIFT - 1) : 1 << 28;
    for (guint r = 0; r < memory->device->regions->len; r++) {
        Object other = object_of(memory->device->regions->pdata[r]);
        if (distance_from(&other, address) < distance_from(&best, address))
            best = other;
    }
    return distance_from(&best, address) < reach ? best : (Object){0};
}

char *memory_explain(const Memory *memory, const Access *access, bool is_store, EmuStatus *status) {
    const char *verb = is_store ? "write" : "read";
    uint64_t address = address_of(access, memory->bad_lane);
    Object object = object_near(memory, address);
    bool is_misaligned = object.start && address & (access->plan.alignment - 1U);
    *status = is_misaligned ? LAUNCH_MISALIGNED : LAUNCH_OUT_OF_BOUNDS;
    if (!object.start)
        return g_strdup_printf("a %s at the invalid address 0x%" PRIx64, verb, address);
    const char *name = object.region ? object.region->allocation.name : "local memory";
    if (allows(&object, address, &access->plan, false))
        return g_strdup_printf("a write to %s, which %s", name,
                               memory->traffic ? "is constant" : "the emulator keeps read-only");
    return g_strdup_printf("a %s%s of %d bytes at offset %" PRId64 " of %s, which has %zu",
                           is_misaligned ? "misaligned " : "", verb, access->plan.alignment,
                           (int64_t)(address - object.start), name, object.size);
}
