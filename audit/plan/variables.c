#include "plan/variables.h"

#include "ptx/ptx.h"

static bool is_unset(const PtxVariable *variable) {
    return !variable->initializer &&
           (g_str_equal(variable->space, "const") || g_str_equal(variable->space, "global"));
}

static void list_unset(const PtxOperand *operands, int count, GHashTable *seen, GString *names) {
    for (const PtxOperand *operand = operands; count-- > 0; operand++) {
        if (operand->kind == PTX_VARIABLE && is_unset(operand->variable) &&
            g_hash_table_add(seen, (gpointer)operand->variable))
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", operand->name);
        list_unset(operand->items, operand->count, seen, names);
    }
}

void note_unset_variables(const Plan *plan) {
    const Build *build = &plan->builds[0];
    g_autoptr(PtxModule) module = build->subject->path ? ptx_module_read(build->ptx, NULL) : NULL;
    g_autofree char *root = build_symbol(build, "subject");
    g_autoptr(GPtrArray) functions = module ? ptx_read_functions(module, root, NULL) : NULL;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint f = 0; functions && f < functions->len; f++) {
        const PtxBody *body = ((const PtxFunction *)functions->pdata[f])->body;
        for (int i = 0; i < body->count; i++)
            list_unset(body->instructions[i].operands, body->instructions[i].count, seen, names);
    }
    if (names->len)
        g_ptr_array_add(
            plan->notes,
            g_strdup_printf("the code reads %s as zero, since no host code runs. Give an "
                            "initialiser, or pass the value as an argument",
                            names->str));
}
