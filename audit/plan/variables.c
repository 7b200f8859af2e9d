#include "plan/variables.h"

#include "ptx/ptx.h"

typedef struct {
    PtxModule *module;
    GHashTable *visited; // functions and variables
    GString *names;
} Walk;

static void walk_function(Walk *walk, PtxFunction *function);

static bool is_unset(const PtxVariable *variable) {
    return !variable->initializer &&
           (g_str_equal(variable->space, "const") || g_str_equal(variable->space, "global"));
}

static void walk_operand(Walk *walk, const PtxOperand *operand) {
    if (operand->kind == PTX_NAME)
        walk_function(walk, ptx_find_function(walk->module, operand->name));
    if (operand->kind == PTX_VARIABLE && is_unset(operand->variable) &&
        g_hash_table_add(walk->visited, (gpointer)operand->variable))
        g_string_append_printf(walk->names, "%s%s", walk->names->len ? ", " : "", operand->name);
    for (int i = 0; i < operand->count; i++)
        walk_operand(walk, &operand->items[i]);
}

static void walk_function(Walk *walk, PtxFunction *function) {
    if (!function || !function->body_text || !g_hash_table_add(walk->visited, function))
        return;
    const PtxBody *body = ptx_body(walk->module, function, NULL);
    for (int i = 0; body && i < body->count; i++)
        for (int o = 0; o < body->instructions[i].count; o++)
            walk_operand(walk, &body->instructions[i].operands[o]);
}

void note_unset_variables(const Plan *plan) {
    const Build *build = &plan->builds[0];
    g_autoptr(PtxModule) module = build->subject->path ? ptx_module_read(build->ptx, NULL) : NULL;
    if (!module)
        return;
    g_autoptr(GHashTable) visited = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) names = g_string_new(NULL);
    g_autofree char *root = build_symbol(build, "subject");
    walk_function(&(Walk){module, visited, names}, ptx_find_function(module, root));
    if (names->len)
        g_ptr_array_add(
            plan->notes,
            g_strdup_printf("the code reads %s as zero, since no host code runs. Give an "
                            "initialiser, or pass the value as an argument",
                            names->str));
}
