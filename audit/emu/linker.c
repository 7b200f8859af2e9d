// Gives the constant and global variables that a function uses their contents and addresses.
#include "emu/linker.h"

#include "ptx/origin.h"

bool linker_refuse(const Linker *linker, const PtxFunction *function,
                   const PtxInstruction *instruction, const char *reason, GError **error) {
    if (!instruction)
        return fail_measure(error, "the emulator cannot run %s: %s; use --backend gpu",
                            function->name, reason);
    g_autofree char *place = describe_place(linker->module, instruction);
    g_autofree char *text = g_strndup(instruction->text, strcspn(instruction->text, ";"));
    g_auto(GStrv) words = g_regex_split_simple("\\s+", text, 0, 0);
    g_autofree char *line = g_strjoinv(" ", words);
    return fail_measure(error, "the emulator cannot run `%s` at %s: %s; use --backend gpu", line,
                        place, reason);
}

bool type_named(const char *name, Type *type, bool *paired) {
    static const struct {
        const char *name;
        Type type;
    } types[] = {
        {"f32", TYPE_F32},   {"b32", TYPE_U32},   {"u32", TYPE_U32},     {"s32", TYPE_I32},
        {"f64", TYPE_F64},   {"b64", TYPE_U64},   {"u64", TYPE_U64},     {"s64", TYPE_I64},
        {"f16", TYPE_F16},   {"b16", TYPE_U16},   {"u16", TYPE_U16},     {"s16", TYPE_I16},
        {"bf16", TYPE_BF16}, {"b8", TYPE_U8},     {"u8", TYPE_U8},       {"s8", TYPE_I8},
        {"pred", TYPE_BOOL}, {"f16x2", TYPE_F16}, {"bf16x2", TYPE_BF16}, {"u16x2", TYPE_U16},
        {"s16x2", TYPE_I16},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        if (g_str_equal(name, types[i].name)) {
            *type = types[i].type;
            *paired |= g_str_has_suffix(name, "x2");
            return true;
        }
    }
    return false;
}

uint64_t immediate_bits(const PtxOperand *operand, Type type) {
    Type written = operand->kind == PTX_F32 ? TYPE_F32 : TYPE_F64;
    if (type == TYPE_BOOL)
        return operand->bits ? UINT32_MAX : 0;
    if (operand->kind != PTX_INTEGER && type_is_float(type) && type != written)
        return bits_of(type, value_of(written, operand->bits));
    return operand->bits & type_mask(type);
}

size_t variable_bytes(const PtxVariable *variable) {
    return MIN(variable->elements, UINT32_MAX) * (size_t)variable->vector *
           (size_t)(ptx_type_bits(variable->type) / 8);
}

size_t variable_place(const PtxVariable *variable, size_t *end) {
    int natural = variable->vector * ptx_type_bits(variable->type) / 8;
    size_t alignment = (size_t)MAX(MAX(variable->alignment, natural), 1);
    size_t place = (*end + alignment - 1) / alignment * alignment;
    *end = place + variable_bytes(variable);
    return place;
}

uint32_t linker_shared_offset(Linker *linker, const PtxVariable *variable) {
    if (!g_hash_table_contains(linker->offsets, variable))
        g_hash_table_insert(linker->offsets, (gpointer)variable,
                            GSIZE_TO_POINTER(1 + variable_place(variable, &linker->shared_bytes)));
    return RESERVED_SHARED_BYTES +
           GPOINTER_TO_UINT(g_hash_table_lookup(linker->offsets, variable)) - 1;
}

// Routine 0 takes a signature's arguments, so a call of that function needs another.
guint linker_routine(Linker *linker, PtxFunction *function) {
    guint routine = 1;
    while (routine < linker->functions->len && linker->functions->pdata[routine] != function)
        routine++;
    if (routine == linker->functions->len)
        g_ptr_array_add(linker->functions, function);
    return routine;
}

// The name of a function that is private to its unit holds hashes, which differ between builds.
uint64_t function_address(const PtxFunction *function) {
    static GRegex *hashes;
    if (g_once_init_enter(&hashes))
        g_once_init_leave(
            &hashes,
            g_regex_new("(_GLOBAL__N__|_INTERNAL_)[0-9a-f]{8}_(\\w+?_cu_)[0-9a-f]{8}", 0, 0, NULL));
    g_autofree char *name = g_regex_replace(hashes, function->name, -1, 0, "\\2", 0, NULL);
    uint64_t hash = 0;
    for (const char *c = name; *c; c++)
        hash = (hash ^ hash >> 29 ^ (uint8_t)*c) * 0x9e3779b97f4a7c15;
    return (uint64_t)WINDOW_CODE << WINDOW_SHIFT | hash >> 12 << 4;
}

static PtxFunction *function_named(const Linker *linker, const PtxOperand *operand) {
    return operand->kind == PTX_NAME ? ptx_find_function(linker->module, operand->name) : NULL;
}

static void list_pointed(const Linker *linker, const PtxOperand *operands, int count,
                         GPtrArray *list) {
    for (int i = 0; i < count; i++) {
        PtxFunction *function = function_named(linker, &operands[i]);
        if (function && function->body_text && !function->is_kernel &&
            !g_ptr_array_find(list, function, NULL))
            g_ptr_array_add(list, function);
    }
}

GPtrArray *linker_pointed_functions(Linker *linker, GError **error) {
    g_autoptr(GPtrArray) functions = ptx_read_functions(linker->module, NULL, error);
    if (!functions)
        return NULL;
    GPtrArray *pointed = g_ptr_array_new();
    PTR_ARRAY_FOR_EACH (PtxFunction, function, functions) {
        for (int i = 0; i < function->body->count; i++) {
            const PtxInstruction *instruction = &function->body->instructions[i];
            if (!ptx_opcode_in(instruction, "call"))
                list_pointed(linker, instruction->operands, instruction->count, pointed);
        }
    }
    g_autoptr(GList) variables = ptx_variables(linker->module);
    PtxOperand values;
    for (GList *variable = variables; variable; variable = variable->next)
        if (ptx_initializer(linker->module, variable->data, &values, NULL))
            list_pointed(linker, values.items, values.count, pointed);
    return pointed;
}

static bool initial_bits(Linker *linker, const PtxOperand *value, Type type, uint64_t *bits,
                         GError **error) {
    const PtxFunction *function = function_named(linker, value);
    *bits = function ? function_address(function) : 0;
    if (value->kind == PTX_VARIABLE && !linker_address(linker, value->variable, bits, error))
        return false;
    bool is_number = value->kind != PTX_VARIABLE && value->kind != PTX_NAME;
    *bits += is_number && !value->byte_mask ? immediate_bits(value, type) : value->bits;
    if (value->byte_mask)
        *bits = (*bits & value->byte_mask) >> __builtin_ctzll(value->byte_mask);
    return true;
}

// Two builds may give one such name to different contents.
static bool is_the_compilers(const PtxVariable *variable) {
    return g_regex_match_simple(
        "^(\\$|__cudart_|__unnamed_|__const_?\\$|__PRETTY_FUNCTION__|__nv_static_.*\\$)",
        variable->name, 0, 0);
}

static bool place_variable(Linker *linker, const PtxVariable *variable, Type type,
                           uint64_t *address, GError **error) {
    enum { MAX_TABLE_BYTES = 256 << 20 };
    PtxOperand values;
    if (!ptx_initializer(linker->module, variable, &values, error))
        return false;
    size_t width = (size_t)type_bits(type) / 8;
    size_t size = MAX(variable_bytes(variable), (size_t)values.count * width);
    if (size > MAX_TABLE_BYTES && !linker->for_kernels)
        return fail_measure(error, "%s is larger than 256 MiB", variable->name);
    void *bound = linker->bind && !is_the_compilers(variable)
                      ? linker->bind(variable->name, size, linker->context)
                      : NULL;
    uint64_t start =
        linker->for_kernels ? 0 : window_address(WINDOW_TABLES, linker->device->regions->len);
    Region *region = bound ? NULL : region_new(linker->device, size, variable->name, start);
    if (!bound && !region)
        return fail_measure(error, "there is no memory for %s", variable->name);
    *address = bound ? (uintptr_t)bound : region->start;
    g_hash_table_insert(linker->addresses, (gpointer)variable, GSIZE_TO_POINTER(*address));
    if (bound)
        return true;
    region->owner = linker->module;
    region->allocation.is_constant = !linker->for_kernels || g_str_equal(variable->space, "const");
    for (int i = 0; i < values.count; i++) {
        uint64_t bits = 0;
        if (!initial_bits(linker, &values.items[i], type, &bits, error)) {
            g_hash_table_remove(linker->addresses, variable);
            return false;
        }
        memcpy(region->allocation.bytes + (size_t)i * width, &bits, width);
    }
    return true;
}

bool linker_address(Linker *linker, const PtxVariable *variable, uint64_t *address,
                    GError **error) {
    *address = GPOINTER_TO_SIZE(g_hash_table_lookup(linker->addresses, variable));
    if (*address)
        return true;
    if (!g_str_equal(variable->space, "const") && !g_str_equal(variable->space, "global"))
        return fail_measure(error, "%s memory is not modelled", variable->space);
    if (variable->external)
        return fail_measure(error, "%s is not defined in this unit", variable->name);
    Type type = TYPE_BOOL;
    bool paired = false;
    if (!type_named(variable->type, &type, &paired) || type == TYPE_BOOL)
        return fail_measure(error, "%s has the type .%s", variable->name, variable->type);
    return place_variable(linker, variable, paired ? TYPE_U32 : type, address, error);
}
