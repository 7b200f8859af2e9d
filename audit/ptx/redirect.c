// Rewrites a module to run beside another build of itself: on that one's variables, silently, or
// with its warps in another order.
#include "core/strings.h"
#include "ptx/lexer.h"
#include "ptx/ptx.h"
#include "ptx/text.h"

#include <inttypes.h>

typedef struct {
    GString *text;
    const char *copied; // how far the source has been copied to `text`
    GHashTable *moved;  // the address of each module variable, or 0 if it stays
} Redirection;

static void copy_up_to(Redirection *redirection, const char *end) {
    g_string_append_len(redirection->text, redirection->copied, end - redirection->copied);
    redirection->copied = end;
}

static const PtxVariable *moved_in(const Redirection *redirection, const PtxOperand *operands,
                                   int count) {
    const PtxVariable *found = NULL;
    for (const PtxOperand *operand = operands; !found && operand < operands + count; operand++)
        found = operand->kind == PTX_VARIABLE &&
                        g_hash_table_lookup(redirection->moved, operand->variable)
                    ? operand->variable
                    : moved_in(redirection, operand->items, operand->count);
    return found;
}

// An address cannot be a number, so each variable gets a register at the top of the function.
static void redirect_function(Redirection *redirection, const char *ptx,
                              const PtxFunction *function) {
    g_autoptr(GHashTable) declared = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) prologue = g_string_new(NULL);
    copy_up_to(redirection, function->body_text + 1);
    size_t top = redirection->text->len;
    for (int i = 0; i < function->body->count; i++) {
        const PtxInstruction *instruction = &function->body->instructions[i];
        const PtxVariable *variable =
            moved_in(redirection, instruction->operands, instruction->count);
        if (!variable)
            continue;
        if (g_hash_table_add(declared, (void *)variable))
            g_string_append_printf(
                prologue, " .reg .b64 %%mathaudit_at_%s; mov.b64 %%mathaudit_at_%s, %#" PRIxPTR ";",
                variable->name, variable->name,
                (uintptr_t)g_hash_table_lookup(redirection->moved, variable));
        // A variable may have the name of an opcode, which a modifier follows.
        Lexer lexer = lexer_start(ptx, instruction->text);
        for (; lexer.kind != TOKEN_END && !lexer_is(&lexer, ";"); lexer_next(&lexer))
            if (lexer_is(&lexer, variable->name) && lexer.start[lexer.length] != '.') {
                copy_up_to(redirection, lexer.start);
                g_string_append(redirection->text, "%mathaudit_at_");
            }
        lexer_finish(&lexer, NULL);
    }
    g_string_insert(redirection->text, (gssize)top, prologue->str);
}

static int by_place(const void *a, const void *b) {
    const char *first = (*(PtxFunction *const *)a)->body_text;
    const char *second = (*(PtxFunction *const *)b)->body_text;
    return (first > second) - (first < second);
}

char *ptx_with_variables_at(const char *ptx, const char *root,
                            uint64_t (*address_of)(const char *name, void *context), void *context,
                            GError **error) {
    g_autoptr(PtxModule) module = ptx_module_read(ptx, error);
    g_autoptr(GPtrArray) functions = module ? ptx_read_functions(module, root, error) : NULL;
    if (!functions)
        return NULL;
    g_autoptr(GHashTable) moved = g_hash_table_new(NULL, NULL);
    g_autoptr(GList) variables = ptx_variables(module);
    for (const GList *item = variables; item; item = item->next) {
        const PtxVariable *variable = item->data;
        if (g_str_equal(variable->space, "global"))
            g_hash_table_insert(moved, item->data,
                                GSIZE_TO_POINTER(address_of(variable->name, context)));
    }
    Redirection redirection = {g_string_new(NULL), ptx, moved};
    g_ptr_array_sort(functions, by_place);
    PTR_ARRAY_FOR_EACH (PtxFunction, function, functions)
        redirect_function(&redirection, ptx, function);
    return g_string_free(g_string_append(redirection.text, redirection.copied), false);
}

// The call stays, with no format, so that its arguments are still worked out.
char *ptx_without_printing(const char *ptx) {
    g_autofree char *renamed = text_replaced(ptx, "\\bvprintf(?=\\s*,)", "mathaudit_unprinted");
    return text_replaced(
        renamed, "\\.extern\\s+\\.func\\s*\\([^)]*\\)\\s*vprintf\\s*\\([^)]*\\)\\s*;",
        ".extern .func (.param .b32 count) vprintf(.param .b64 format, .param .b64 values); "
        ".func (.param .b32 count) mathaudit_unprinted(.param .b64 format, .param .b64 values) "
        "{ .reg .b64 %values; .reg .b32 %count; .param .b64 none; .param .b64 same; "
        ".param .b32 got; ld.param.b64 %values, [values]; st.param.b64 [none], 0; "
        "st.param.b64 [same], %values; call.uni (got), vprintf, (none, same); "
        "ld.param.b32 %count, [got]; st.param.b32 [count], %count; ret; }");
}

static bool reaches_atomics(PtxModule *module, const char *kernel) {
    g_autoptr(GPtrArray) functions = ptx_read_functions(module, kernel, NULL);
    for (guint f = 0; functions && f < functions->len; f++) {
        const PtxBody *body = ((const PtxFunction *)functions->pdata[f])->body;
        for (int i = 0; i < body->count; i++)
            if (ptx_opcode_in(&body->instructions[i], "atom red"))
                return true;
    }
    return false;
}

char *ptx_with_jitter(const char *ptx) {
    bool has_atomics = text_matches("\\b(atom|red)\\.", ptx);
    g_autoptr(PtxModule) module = has_atomics ? ptx_module_read(ptx, NULL) : NULL;
    if (!module)
        return NULL;
    Redirection redirection = {g_string_new(NULL), ptx, NULL};
    g_autoptr(GPtrArray) functions =
        g_ptr_array_copy((GPtrArray *)ptx_functions(module), NULL, NULL);
    g_ptr_array_set_free_func(functions, NULL);
    g_ptr_array_sort(functions, by_place);
    PTR_ARRAY_FOR_EACH (PtxFunction, function, functions)
        if (function->is_kernel && function->body_text && reaches_atomics(module, function->name)) {
            copy_up_to(&redirection, function->body_text + 1);
            // The top 13 bits of a multiplicative hash of the clock and the warp's place.
            g_string_append(
                redirection.text,
                " { .reg .b32 %now, %warp; mov.u32 %now, %clock; mov.u32 %warp, %warpid; "
                "mad.lo.u32 %now, %warp, 7919, %now; mul.lo.u32 %now, %now, 0x9e3779b1; "
                "shr.u32 %now, %now, 19; nanosleep.u32 %now; }");
        }
    return g_string_free(g_string_append(redirection.text, redirection.copied), false);
}
