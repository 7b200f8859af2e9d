// A C expression of the user's, as a subject.
#include "subject/subject.h"

#include "core/number.h"
#include "core/strings.h"
#include "subject/glue.h"

static char *selector_of(const char *text, Type type, Type stored) {
    g_autofree char *word = shell_word(text);
    GString *selector = g_string_new(NULL);
    g_string_append_printf(selector, "--expr %s", word);
    if (type != TYPE_F32)
        g_string_append_printf(selector, " --type %s", type_name(type));
    if (stored != type)
        g_string_append_printf(selector, " --out-type %s", type_name(stored));
    return g_string_free(selector, FALSE);
}

// Takes `expr`, which gives the arguments and the exact value.
static Subject *subject_new(Expr *expr, Type stored, const char *text) {
    Signature signature = expr_signature(expr);
    signature.result = stored;
    Subject *subject = subject_of_user(text, &signature, (const char *const *)expr->names);
    subject->selector = selector_of(text, expr->type, stored);
    subject->expr = expr;
    subject->reference = reference_of_expr(expr, &signature);
    return subject;
}

static void set_code(Subject *subject, const char *prelude, const char *source) {
    glue_attach_scalar((Glue){.prelude = prelude, .code = source, .origin = "--expr"},
                       subject->expr->type, subject);
}

Subject *subject_of_expr(const char *text, Type type, Type stored, GError **error) {
    g_autoptr(Expr) expr = expr_parse(text, type, error);
    if (!expr)
        return NULL;
    if (expr->arity == 0) {
        fail_input(error, "the expression has no argument, so the compiler would work it out and "
                          "hide what the GPU does. Put a name in place of a number, and give its "
                          "value with --range or --at");
        return NULL;
    }
    Subject *subject = subject_new(g_steal_pointer(&expr), stored, text);
    set_code(subject, subject->expr->prelude, subject->expr->source);
    return subject;
}

Subject *subject_rewritten(const Subject *original, const char *text) {
    Type type = original->expr->type;
    Subject *subject =
        subject_new(expr_parse(original->expr->text, type, NULL), original->signature.result, text);
    g_autoptr(Expr) parsed = expr_parse(text, type, NULL);
    set_code(subject, (parsed ? parsed : subject->expr)->prelude, parsed ? parsed->source : text);
    return subject;
}

// The name that the catalogue would have for a node, or NULL.
static char *row_name_of(const Expr *expr, const ExprNode *node, int *first_operand) {
    if (node->kind == NODE_CALL) {
        g_autofree char *head =
            g_strndup(expr->text + node->head.start, node->head.end - node->head.start);
        const char *qualifier = strrchr(head, ':');
        return g_strstrip(g_strdup(qualifier ? qualifier + 1 : head));
    }
    if (node->kind != NODE_OPERATOR || node->callee.meaning != MEANING_FUNCTION ||
        node->callee.function != FUNCTION_DIV)
        return NULL;
    const ExprNode *dividend = node->operands[0];
    *first_operand =
        dividend->kind == NODE_CONSTANT && value_of(dividend->type, dividend->bits) == 1;
    return g_strdup(*first_operand ? "rcp" : "div");
}

// Sets `arguments` to the expression's argument for each of the row's.
static const CatalogueRow *row_of_expr(const Expr *expr, int *arguments) {
    const ExprNode *root = expr->root;
    int first = 0;
    g_autofree char *name = row_name_of(expr, root, &first);
    if (!name || root->type != expr->type)
        return NULL;
    for (int o = first; o < root->count; o++) {
        if (root->operands[o]->kind != NODE_ARGUMENT)
            return NULL;
        arguments[o - first] = root->operands[o]->argument;
    }
    g_autofree char *overload = g_strconcat(name, "f", NULL); // exp(x) of a float is expf(x)
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    if (!catalogue_find(name, &expr->type, rows, NULL) &&
        !catalogue_find(overload, &expr->type, rows, NULL))
        return NULL;
    const CatalogueRow *row = rows->pdata[0];
    return rows->len == 1 && row->arity == root->count - first && !row->takes_integer ? row : NULL;
}

const CatalogueRow *subject_documented_row(const Subject *subject, FloatMode mode, Bound *bound) {
    int arguments[NODE_MAX_OPERANDS] = {0, 1, 2, 3};
    const CatalogueRow *row = subject->row;
    if (!row && subject->expr && !subject->path && subject->signature.result == subject->expr->type)
        row = row_of_expr(subject->expr, arguments);
    if (row) {
        *bound = *catalogue_bound(row, mode);
        bound->argument = arguments[bound->argument];
    }
    return row;
}
