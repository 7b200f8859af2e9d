// Tells whether two pieces of PTX are the same code, wherever and whenever they were compiled.
#include "ptx/text.h"

#include "ptx/ptx.h"

typedef struct {
    GString *text;
    GPtrArray *variables; // in the order met; their values are described last
    bool calls_pointer;
} Description;

static void describe_operand(Description *description, const PtxOperand *operand) {
    const PtxVariable *variable = operand->variable;
    g_string_append_printf(description->text, "(%d %d %d %" G_GUINT64_FORMAT " %s %s ",
                           operand->kind, operand->negated, operand->index, (guint64)operand->bits,
                           operand->suffix ? operand->suffix : "", variable ? variable->type : "");
    // Labels and stack frames are numbered through the whole file, so their names say nothing.
    bool is_variable = operand->kind == PTX_VARIABLE;
    if (operand->kind == PTX_NAME ||
        (is_variable && !g_str_has_prefix(operand->name, "__local_depot")))
        g_string_append(description->text, operand->name);
    if (is_variable && !g_ptr_array_find(description->variables, variable, NULL))
        g_ptr_array_add(description->variables, (gpointer)variable);
    for (int i = 0; i < operand->count; i++)
        describe_operand(description, &operand->items[i]);
    g_string_append_c(description->text, ')');
}

static void describe_function(Description *description, const PtxFunction *function) {
    g_string_append_printf(description->text, "\n%s", function->name);
    for (int i = 0; i < function->body->count; i++) {
        const PtxInstruction *instruction = &function->body->instructions[i];
        g_string_append_printf(description->text, "\n%s", instruction->mnemonic);
        if (instruction->guard)
            describe_operand(description, instruction->guard);
        for (int o = 0; o < instruction->count; o++) {
            describe_operand(description, &instruction->operands[o]);
            description->calls_pointer |=
                instruction->operands[o].kind == PTX_REGISTER && ptx_opcode_in(instruction, "call");
        }
    }
}

static bool describe(Description *description, PtxModule *module, const char *root,
                     GError **error) {
    g_autoptr(GPtrArray) functions = ptx_read_functions(module, root, error);
    if (!functions || (root && functions->len == 0))
        return functions && fail_measure(error, "the PTX has no function %s", root);
    for (guint f = 0; f < functions->len; f++)
        describe_function(description, functions->pdata[f]);
    PTR_ARRAY_FOR_EACH (const PtxVariable, variable, description->variables) {
        PtxOperand values;
        if (!ptx_initializer(module, variable, &values, error))
            return false;
        g_string_append_printf(description->text, "\n%s %" G_GUINT64_FORMAT, variable->space,
                               (guint64)variable->elements);
        describe_operand(description, &values);
    }
    return true;
}

char *ptx_fingerprint(const char *ptx, const char *root, GError **error) {
    g_autoptr(PtxModule) module = ptx_module_read(ptx, error);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GPtrArray) variables = g_ptr_array_new();
    Description description = {text, variables, false};
    if (!module || !describe(&description, module, root, error))
        return NULL;
    if (root && description.calls_pointer)
        return ptx_fingerprint(ptx, NULL, error);
    // The names of private symbols hold hashes of the folder and the process that compiled them.
    g_autoptr(GRegex) hashes = g_regex_new(
        "\\d*(_INTERNAL_|_GLOBAL__N__)[0-9a-f]{8}|_cu_[0-9a-f]{8}(_\\d+)?", G_REGEX_RAW, 0, NULL);
    g_autofree char *stable = g_regex_replace_literal(hashes, text->str, -1, 0, "", 0, error);
    return stable ? g_compute_checksum_for_string(G_CHECKSUM_SHA256, stable, -1) : NULL;
}
