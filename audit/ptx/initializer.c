// Reads and replaces the bytes that a module's .global and .const variables start with.
#include "ptx/text.h"

#include "ptx/outline.h"
#include "ptx/parser.h"

#include <inttypes.h>

enum { MOST_BYTES = 1 << 24 };

static guint width_of(const PtxVariable *variable) {
    return (guint)ptx_type_bits(variable->type) / 8;
}

static const PtxVariable *find_variable(const PtxModule *module, const char *name, GError **error) {
    const PtxVariable *variable = module ? g_hash_table_lookup(module->variables, name) : NULL;
    if (variable && variable->vector == 1 && width_of(variable) - 1 < sizeof(uint64_t) &&
        variable->elements <= MOST_BYTES / width_of(variable))
        return variable;
    if (module)
        fail_input(error, "%s is no variable of at most 16 MiB", name);
    return NULL;
}

GByteArray *ptx_initial_bytes(const char *ptx, const char *name, GError **error) {
    g_autoptr(PtxModule) module = ptx_module_read(ptx, error);
    const PtxVariable *variable = find_variable(module, name, error);
    PtxOperand values;
    if (!variable || !ptx_initializer(module, variable, &values, error))
        return NULL;
    GByteArray *bytes = g_byte_array_new();
    for (uint64_t e = 0; e < variable->elements; e++) {
        bool is_number = e < (uint64_t)values.count && !values.items[e].name;
        uint64_t bits = GUINT64_TO_LE(is_number ? values.items[e].bits : 0);
        g_byte_array_append(bytes, (const guint8 *)&bits, width_of(variable));
    }
    return bytes;
}

char *ptx_with_initial_bytes(const char *ptx, const char *name, const GByteArray *bytes,
                             GError **error) {
    g_autoptr(PtxModule) module = ptx_module_read(ptx, error);
    const PtxVariable *variable = find_variable(module, name, error);
    g_autoptr(PtxOutline) outline = variable ? ptx_outline_read(ptx, error) : NULL;
    if (!outline)
        return NULL;
    const PtxSymbol *symbol = g_hash_table_lookup(outline->by_name, name);
    bool is_array =
        memchr(symbol->span.start, '[', (size_t)(symbol->head_end - symbol->span.start));
    guint width = width_of(variable);
    const char *prefix = g_str_equal(variable->type, "f32")   ? "0f"
                         : g_str_equal(variable->type, "f64") ? "0d"
                                                              : "0x";
    GString *text = g_string_new_len(ptx, symbol->head_end - ptx);
    g_string_append(text, is_array ? " = {" : " = ");
    for (guint at = 0; at + width <= bytes->len; at += width) {
        uint64_t bits = 0;
        memcpy(&bits, bytes->data + at, width);
        g_string_append_printf(text, "%s%s%0*" PRIX64, at ? ", " : "", prefix, (int)width * 2,
                               GUINT64_FROM_LE(bits));
    }
    g_string_append_printf(text, "%s;\n%s", is_array ? "}" : "", symbol->span.end);
    return g_string_free(text, FALSE);
}
