// Follows which types each buffer holds. PTX gives no type to a value that a kernel only selects or
// moves, so that comes from the kernel's pointer parameters, and from the buffers that it read.
#include "cudart/runtime.h"

#include "launch/names.h"

// Of the launch in hand.
static bool is_punned; // a pointer's type is not that of what earlier kernels stored there
static bool takes_floats;

// STORED_BITS for the types by which programs move anything, and STORED_NOTHING for a struct.
static Stored kind_named(const char *name) {
    static const struct {
        Stored kind;
        const char *names;
    } kinds[] = {
        {STORED_F32, "|float|"},
        {STORED_F64, "|double|"},
        {STORED_F16, "|__half|__half2|"},
        {STORED_BF16, "|__nv_bfloat16|__nv_bfloat162|"},
        {STORED_INT16, "|short|unsigned short|"},
        {STORED_INTEGER, "|int|unsigned int|"},
        {STORED_INT64, "|long|unsigned long|long long|unsigned long long|"},
        {STORED_BITS, "|void|char|signed char|unsigned char|int2|uint2|int4|uint4|"},
    };
    g_autofree char *word = g_strdup_printf("|%s|", name);
    for (size_t k = 0; k < G_N_ELEMENTS(kinds); k++)
        if (strstr(kinds[k].names, word))
            return kinds[k].kind;
    return STORED_NOTHING;
}

static Pointee pointee_of(const char *type) {
    const char *star = strrchr(type, '*');
    if (!star || strpbrk(star, ")>"))
        return (Pointee){STORED_NOTHING, false};
    g_autoptr(GString) name = g_string_new_len(type, star - type);
    g_string_replace(name, " volatile", "", 0);
    bool is_const = g_str_has_suffix(name->str, " const");
    g_string_replace(name, " const", "", 0);
    return (Pointee){kind_named(name->str), is_const};
}

static Pointee *pointees_of(const RegisteredKernel *kernel) {
    size_t count = (size_t)kernel->info->parameter_count;
    const char **types = parameter_types(kernel->audited.name);
    Pointee *pointees = g_new0(Pointee, count + 1);
    for (size_t p = 0; p < count && list_length(types) == count; p++)
        pointees[p] = pointee_of(types[p]);
    return pointees;
}

static bool contradicts(Stored declared, uint32_t kinds) {
    if (1 << declared & KINDS_FLOAT)
        return kinds & (KINDS_FLOAT | KINDS_INTEGER) && !(kinds & 1 << declared);
    return declared != STORED_NOTHING && kinds & KINDS_FLOAT;
}

// Pointers of several types into one allocation leave it with none.
static void declare(const DeviceBuffer *buffer, Pointee pointee) {
    uint8_t tag = (uint8_t)(pointee.kind > STORED_BITS ? pointee.kind | TAG_DECLARED : STORED_BITS);
    uint8_t *declared = &buffer->allocation->declared;
    if (!pointee.is_const)
        *declared = !*declared || *declared == tag ? tag : STORED_BITS;
}

void kinds_declare(RegisteredKernel *kernel, const uint8_t *parameters) {
    if (!kernel->pointees)
        kernel->pointees = pointees_of(kernel);
    g_autoptr(GPtrArray) contradicted = g_ptr_array_new();
    g_autoptr(GPtrArray) confirmed = g_ptr_array_new();
    takes_floats = strstr(kernel->audited.name, "float") || strstr(kernel->audited.name, "double");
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
            Pointee pointee = kernel->pointees[p];
            declare(buffer, pointee);
            if (contradicts(pointee.kind, buffer->kinds))
                g_ptr_array_add(contradicted, buffer->allocation);
            else if (1 << pointee.kind & KINDS_FLOAT)
                g_ptr_array_add(confirmed, buffer->allocation);
        }
    }
    // Scratch memory holds floats beside integers, each with a pointer of its own.
    is_punned = false;
    PTR_ARRAY_FOR_EACH (EmuAllocation, allocation, contradicted)
        is_punned |= !g_ptr_array_find(confirmed, allocation, NULL);
}

static bool computes_floats(const GArray *counts) {
    for (guint i = 0; i < counts->len; i++) {
        const EmuCount *count = &g_array_index(counts, EmuCount, i);
        const char *name = count->instruction->mnemonic;
        bool moves = g_str_has_prefix(name, "ld.") || g_str_has_prefix(name, "st.") ||
                     g_str_has_prefix(name, "mov.") || g_str_has_prefix(name, "selp.");
        if (count->threads && !moves &&
            (strstr(name, "f16") || strstr(name, ".f32") || strstr(name, ".f64")))
            return true;
    }
    return false;
}

// Bits that a launch stores with no type, and none declared, may be anything that it read.
static uint32_t kinds_gained(const EmuAllocation *allocation, uint32_t read, bool recasts) {
    uint32_t stored = allocation->kinds_stored;
    uint32_t typed = stored & ~(1U << STORED_BITS);
    if (allocation->declared & TAG_DECLARED && is_punned) {
        stored |= KINDS_PUNNED;
    } else if (allocation->declared & TAG_DECLARED) {
        uint32_t declared = 1U << (allocation->declared & ~TAG_DECLARED);
        stored = typed | (stored == typed ? 0 : declared) |
                 (declared & KINDS_FLOAT ? KINDS_DECLARED_FLOAT : 0);
        if (!typed)
            return stored;
    } else if (recasts && !takes_floats && read && !(read & ~(uint32_t)KINDS_INTEGER)) {
        return typed | read;
    }
    if (recasts)
        return stored | (read & ~(uint32_t)KINDS_DECLARED_FLOAT) |
               (read & KINDS_FLOAT ? KINDS_RECAST : 0);
    return stored | (stored & 1 << STORED_BITS ? read & (KINDS_RECAST - 1) : 0);
}

void kinds_note(const GArray *counts) {
    bool recasts = counts && !computes_floats(counts);
    const GPtrArray *all = emu_memory_allocations(runtime.memory);
    uint32_t read = 0;
    PTR_ARRAY_FOR_EACH (EmuAllocation, allocation, all) {
        const DeviceBuffer *buffer = allocation->bytes_read ? buffer_at(allocation->bytes) : NULL;
        if (buffer)
            read |= buffer->kinds ?: 1U << STORED_NOTHING;
    }
    PTR_ARRAY_FOR_EACH (EmuAllocation, allocation, all) {
        DeviceBuffer *buffer = allocation->kinds_stored ? buffer_at(allocation->bytes) : NULL;
        if (buffer)
            buffer->kinds |= kinds_gained(allocation, read, recasts);
    }
}
