// Keeps the kinds of the emulator's buffers up to date, by the rules of launch/kinds.h.
#include "cudart/runtime.h"

static LaunchKinds in_hand;

void kinds_declare(RegisteredKernel *kernel, const uint8_t *parameters) {
    if (!kernel->pointees)
        kernel->pointees =
            kernel_pointees(kernel->audited.name, (size_t)kernel->info->parameter_count);
    g_autoptr(GArray) arguments = g_array_new(false, false, sizeof(PointerArgument));
    PTR_ARRAY_FOR_EACH (EmuAllocation, allocation, emu_memory_allocations(runtime.memory))
        allocation->declared = 0;
    for (int p = 0; p < kernel->info->parameter_count; p++) {
        // Any word of a struct may be a pointer.
        const EmuParameter *parameter = &kernel->info->parameters[p];
        for (size_t at = 0; at + sizeof(void *) <= parameter->size; at += sizeof(void *)) {
            const void *address = NULL;
            memcpy((void *)&address, parameters + parameter->offset + at, sizeof address);
            const DeviceBuffer *buffer = buffer_at(address);
            if (!buffer)
                continue;
            PointerArgument argument = {kernel->pointees[p], buffer->kinds,
                                        &buffer->allocation->declared};
            g_array_append_val(arguments, argument);
        }
    }
    in_hand = kinds_of_arguments(kernel->audited.name, arguments);
}

void kinds_note(const GArray *counts) {
    const GPtrArray *all = emu_memory_allocations(runtime.memory);
    kinds_note_run(&in_hand, counts);
    PTR_ARRAY_FOR_EACH (EmuAllocation, allocation, all) {
        const DeviceBuffer *buffer = allocation->bytes_read ? buffer_at(allocation->bytes) : NULL;
        if (buffer)
            kinds_note_read(&in_hand, buffer->kinds);
    }
    PTR_ARRAY_FOR_EACH (EmuAllocation, allocation, all) {
        DeviceBuffer *buffer = allocation->kinds_stored ? buffer_at(allocation->bytes) : NULL;
        if (buffer)
            buffer->kinds |= kinds_gained(&in_hand, allocation->kinds_stored, allocation->declared);
    }
}
