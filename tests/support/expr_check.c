#include "support/expr_check.h"

#include "reference/reference.h"

static void check_tree(const Expr *expr) {
    size_t length = strlen(expr->text);
    g_assert_true(strlen(expr->source) == length);
    FOR_EACH (node, expr->nodes) {
        g_assert_true(node->span.start <= node->head.start && node->head.start < node->head.end);
        g_assert_true(node->head.end <= node->span.end && node->span.end <= length);
        g_assert_true(node->kind != NODE_ARGUMENT || node->argument < expr->arity);
        for (int o = 0; o < node->count; o++)
            g_assert_true(node->operands[o]->span.start >= node->span.start &&
                          node->operands[o]->span.end <= node->span.end);
    }
}

bool check_expression_text(const char *text) {
    g_autoptr(GError) error = NULL;
    Expr *expr = expr_parse(text, TYPE_F32, &error);
    if (!expr) {
        g_assert_true(error && status_of_error(error) == STATUS_BAD_INPUT);
        g_assert_true(g_utf8_validate(error->message, -1, NULL));
        return false;
    }
    check_tree(expr);
    Signature signature = expr_signature(expr);
    Reference *reference = reference_of_expr(expr, &signature);
    Input input = {{0}};
    for (int a = 0; a < expr->arity; a++)
        input.bits[a] = bits_of(TYPE_F32, 0.75 - a);
    Target target = reference_refine(reference, &input);
    g_assert_true(target.slack >= 0);
    return true;
}
