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
        {"pred", TYPE_BOOL}, {"f16x2", TYPE_F16}, {"bf16x2", TYPE_BF16},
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

static bool initial_bits(Linker *linker, const PtxOperand *value, Type type, uint64_t *bits,
                         GError **error) {
    *bits = 0;
    if (value->kind == PTX_VARIABLE && !linker_address(linker, value->variable, bits, error))
        return false;
    // The address of a function stays null: a call through it is refused when it is translated.
    bool is_number = value->kind != PTX_VARIABLE && value->kind != PTX_NAME;
    *bits += is_number && !value->byte_mask ? immediate_bits(value, type) : value->bits;
    if (value->byte_mask)
        *bits = (*bits & value->byte_mask) >> __builtin_ctzll(value->byte_mask);
    return true;
}

static bool fill(Linker *linker, const PtxVariable *variable, Table *table, GError **error) {
    Type type = TYPE_BOOL;
    bool paired = false;
    if (!type_named(variable->type, &type, &paired) || type == TYPE_BOOL)
        return fail_measure(error, "%s has the type .%s", variable->name, variable->type);
    type = paired ? TYPE_U32 : type;
    PtxOperand values;
    if (!ptx_initializer(linker->module, variable, &values, error))
        return false;
    size_t width = (size_t)type_bits(type) / 8;
    table->size = MAX(variable_bytes(variable), (size_t)values.count * width);
    if (table->size > MAX_TABLE_BYTES)
        return fail_measure(error, "%s is larger than 256 MiB", variable->name);
    table->bytes = g_malloc0(table->size + 1);
    for (int i = 0; i < values.count; i++) {
        uint64_t bits = 0;
        if (!initial_bits(linker, &values.items[i], type, &bits, error))
            return false;
        memcpy(table->bytes + (size_t)i * width, &bits, width);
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
    *address = table_address(linker->tables->len);
    g_hash_table_insert(linker->addresses, (gpointer)variable, GSIZE_TO_POINTER(*address));
    Table *table = g_new0(Table, 1);
    table->name = g_strdup(variable->name);
    g_ptr_array_add(linker->tables, table);
    return fill(linker, variable, table, error);
}
