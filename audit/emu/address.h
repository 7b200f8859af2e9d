// Finds what an address of running code points into, and whether an access may go there.
#pragma once

#include "emu/memory.h"

// What an address points into. Outside the window of locals it is a region.
typedef struct {
    uint64_t start;
    size_t size; // 0 if there is nothing
    const Region *region;
    uint32_t *words;
    size_t lanes;
} Object;

PORTABLE Object object_of(const Region *region) {
    return region ? (Object){region->start, region->allocation.size, region, NULL, 0} : (Object){0};
}

PORTABLE Object object_at(const Memory *memory, uint64_t address) {
    uint64_t window = address >> WINDOW_SHIFT;
    uint64_t depth = (address >> PART_SHIFT) - (window_address(WINDOW_LOCAL, 0) >> PART_SHIFT);
    if (depth < memory->depth)
        return (Object){window_address(WINDOW_LOCAL, depth), memory->stack[depth].size, NULL,
                        memory->stack[depth].words, memory->lanes};
    return object_of(window == WINDOW_SHARED       ? &memory->shared
                     : window == WINDOW_PARAMETERS ? &memory->parameters
                                                   : region_below(memory->device, address));
}

PORTABLE bool holds(const Object *object, uint64_t address, size_t bytes) {
    return object->size >= bytes && address - object->start <= object->size - bytes;
}

PORTABLE bool allows(const Object *object, uint64_t address, const AccessPlan *plan, bool writes) {
    return holds(object, address, plan->bytes) && !(address & (plan->alignment - 1U)) &&
           !(writes && object->region && object->region->allocation.is_constant);
}

PORTABLE uint64_t address_of(const Access *access, size_t lane) {
    uint64_t index = row_get(access->index, lane, false);
    index = access->plan.is_signed ? (uint64_t)(int32_t)index : index;
    return row_get(access->base, lane, true) + index * (uint64_t)access->plan.scale +
           access->offset;
}
