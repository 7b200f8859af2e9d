// Refuses an assertion that would hold without checking anything, such as r != NAN.
#include "sweep/assertion.h"

static char *text_of(const Expr *expr, TextSpan span) {
    return g_strndup(expr->source + span.start, span.end - span.start);
}

static bool is_one_of(const Expr *expr, const ExprNode *node, const char *heads) {
    g_autofree char *head = text_of(expr, node->head);
    g_autofree char *word =
        g_strdup_printf(" %s ", strrchr(head, ':') ? strrchr(head, ':') + 1 : head);
    return (node->kind == NODE_OPERATOR || node->kind == NODE_CALL) && strstr(heads, word);
}

static bool has_argument(const ExprNode *node) {
    bool has = node->kind == NODE_ARGUMENT;
    for (int o = 0; o < node->count; o++)
        has |= has_argument(node->operands[o]);
    return has;
}

static bool is_always_nan(const Expr *expr, const ExprNode *node) {
    if (has_argument(node))
        return false;
    g_autofree char *value = text_of(expr, node->span);
    g_autofree char *text = g_strdup_printf("%s != %s ? 1 : x", value, value);
    Expr *test = expr_parse(text, expr->type, NULL);
    if (!test)
        return false;
    Signature signature = expr_signature(test);
    Reference *reference = reference_of_expr(test, &signature);
    return reference_holds(reference, (const double[]){0}) == TRUTH_TRUE;
}

static bool compares_with_nan(const Expr *expr, const ExprNode *node) {
    bool compares = is_one_of(expr, node, " == != < <= > >= ");
    for (int o = 0; o < node->count; o++)
        if ((compares && is_always_nan(expr, node->operands[o])) ||
            compares_with_nan(expr, node->operands[o]))
            return true;
    return false;
}

// Adds the constants, and says whether the node does no more than compare and classify.
static bool list_thresholds(const Expr *expr, const ExprNode *node, GArray *thresholds) {
    if (node->kind == NODE_CONSTANT)
        g_array_append_vals(thresholds, &(double){value_of(node->type, node->bits)}, 1);
    bool is_plain =
        node->count == 0 || (node->count == 1 && is_one_of(expr, node, " - ")) ||
        is_one_of(expr, node, " == != < <= > >= && || ! isnan isinf isfinite fabs fabsf abs ");
    for (int o = 0; is_plain && o < node->count; o++)
        is_plain = list_thresholds(expr, node->operands[o], thresholds);
    return is_plain && (node->count > 0 || node->kind != NODE_CALL);
}

// Such a condition on r alone can change only at its constants, so their neighbours decide it.
static bool is_always_true(const Expr *expr, const Reference *reference, Type type) {
    g_autoptr(GArray) thresholds = g_array_new(FALSE, FALSE, sizeof(double));
    g_array_append_vals(thresholds, (const double[]){0, 1, INFINITY, NAN}, 4);
    if (expr->arity != 1 || !type_is_float(type) || !list_thresholds(expr, expr->root, thresholds))
        return false;
    for (guint t = 0; t < thresholds->len; t++) {
        uint64_t nearest = bits_of(type, fabs(g_array_index(thresholds, double, t)));
        for (uint64_t bits = nearest - (nearest > 0); bits <= nearest + 1; bits++) {
            double value = value_of(type, bits & type_mask(type));
            if (reference_holds(reference, &value) != TRUTH_TRUE ||
                reference_holds(reference, &(double){-value}) != TRUTH_TRUE)
                return false;
        }
    }
    return true;
}

bool check_condition_can_fail(const Expr *expr, const Reference *reference, Type result,
                              GError **error) {
    if (compares_with_nan(expr, expr->root))
        return fail_input(error,
                          "--assert '%s': a comparison with NaN gives the same whatever the other "
                          "side is, even NaN. Write isnan(r) or !isnan(r)",
                          expr->text);
    return !is_always_true(expr, reference, result) ||
           fail_input(
               error,
               "--assert '%s' is true of every value that the result can have, NaN included, so it "
               "checks nothing. Check && against ||, and that a float constant ends in f",
               expr->text);
}
