// The rules by which the types in buffers pass from one launch to the next, on either back end.
#include "launch/kinds.h"

#include "launch/names.h"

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

Pointee *kernel_pointees(const char *demangled, size_t count) {
    const char **types = parameter_types(demangled);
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
static void declare(uint8_t *declared, Pointee pointee) {
    uint8_t tag = (uint8_t)(pointee.kind > STORED_BITS ? pointee.kind | TAG_DECLARED : STORED_BITS);
    if (!pointee.is_const)
        *declared = !*declared || *declared == tag ? tag : STORED_BITS;
}

LaunchKinds kinds_of_arguments(const char *demangled, const GArray *arguments) {
    LaunchKinds launch = {.takes_floats =
                              strstr(demangled, "float") || strstr(demangled, "double")};
    g_autoptr(GPtrArray) confirmed = g_ptr_array_new();
    FOR_EACH_ELEMENT (PointerArgument, argument, arguments) {
        Stored kind = argument->pointee.kind;
        declare(argument->declared, argument->pointee);
        if (1 << kind & KINDS_FLOAT && !contradicts(kind, argument->kinds))
            g_ptr_array_add(confirmed, argument->declared);
    }
    // Scratch memory holds floats beside integers, each with a pointer of its own.
    FOR_EACH_ELEMENT (PointerArgument, argument, arguments)
        launch.is_punned |= contradicts(argument->pointee.kind, argument->kinds) &&
                            !g_ptr_array_find(confirmed, argument->declared, NULL);
    return launch;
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

void kinds_note_run(LaunchKinds *launch, const GArray *counts) {
    launch->recasts = counts && !computes_floats(counts);
}

void kinds_note_read(LaunchKinds *launch, uint32_t kinds) {
    launch->read |= kinds ?: 1U << STORED_NOTHING;
}

// Bits that a launch stores with no type, and none declared, may be anything that it read.
uint32_t kinds_gained(const LaunchKinds *launch, uint32_t stored, uint8_t tag) {
    uint32_t read = launch->read;
    bool recasts = launch->recasts;
    uint32_t typed = stored & ~(1U << STORED_BITS);
    if (tag & TAG_DECLARED && launch->is_punned) {
        stored |= KINDS_PUNNED;
    } else if (tag & TAG_DECLARED) {
        uint32_t declared = 1U << (tag & ~TAG_DECLARED);
        stored = typed | (stored == typed ? 0 : declared) |
                 (declared & KINDS_FLOAT ? KINDS_DECLARED_FLOAT : 0);
        if (!typed)
            return stored;
    } else if (recasts && !launch->takes_floats && read && !(read & ~(uint32_t)KINDS_INTEGER)) {
        return typed | read;
    }
    if (recasts)
        return stored | (read & ~(uint32_t)KINDS_DECLARED_FLOAT) |
               (read & KINDS_FLOAT ? KINDS_RECAST : 0);
    return stored | (stored & 1 << STORED_BITS ? read & (KINDS_RECAST - 1) : 0);
}
