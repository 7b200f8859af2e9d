// Looks things up in a parsed PTX module.
#include "ptx/parser.h"

#include <string.h>

bool ptx_has_modifier(const PtxInstruction *instruction, const char *modifier) {
    return g_strv_contains(instruction->modifiers, modifier);
}

bool ptx_opcode_in(const PtxInstruction *instruction, const char *opcodes) {
    size_t length = strlen(instruction->opcode);
    for (const char *c = opcodes; *c; c += strspn(c, " ")) {
        size_t word = strcspn(c, " ");
        if (word == length && memcmp(c, instruction->opcode, length) == 0)
            return true;
        c += word;
    }
    return false;
}

bool ptx_has_form(const PtxInstruction *instruction, const char *opcodes, int sources) {
    return instruction && instruction->count > sources && ptx_opcode_in(instruction, opcodes);
}

const PtxLocation *ptx_outermost(const PtxLocation *location) {
    while (location && location->inlined_at)
        location = location->inlined_at;
    return location;
}

static void list_once(GPtrArray *functions, GHashTable *listed, PtxFunction *function) {
    if (function && function->body_text && g_hash_table_add(listed, function))
        g_ptr_array_add(functions, function);
}

static void list_named(const PtxModule *module, const PtxBody *body, GPtrArray *functions,
                       GHashTable *listed) {
    for (int i = 0; i < body->count; i++) {
        const PtxInstruction *instruction = &body->instructions[i];
        for (int o = 0; o < instruction->count; o++)
            if (instruction->operands[o].kind == PTX_NAME)
                list_once(functions, listed,
                          ptx_find_function(module, instruction->operands[o].name));
    }
}

GPtrArray *ptx_read_functions(PtxModule *module, const char *root, GError **error) {
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    if (root)
        list_once(functions, listed, ptx_find_function(module, root));
    for (guint f = 0; !root && f < module->functions->len; f++)
        list_once(functions, listed, module->functions->pdata[f]);
    for (guint f = 0; f < functions->len; f++) {
        const PtxBody *body = ptx_body(module, functions->pdata[f], error);
        if (!body)
            return NULL;
        list_named(module, body, functions, listed);
    }
    return g_steal_pointer(&functions);
}

static int by_position(const void *a, const void *b) {
    const char *first = (*(PtxFunction *const *)a)->body_text;
    const char *second = (*(PtxFunction *const *)b)->body_text;
    return (first > second) - (first < second);
}

void ptx_sort_by_position(GPtrArray *functions) {
    g_ptr_array_sort(functions, by_position);
}
