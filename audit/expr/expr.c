#include "expr/expr.h"

#include "expr/parser.h"

#include <stdlib.h>

int expr_compare_names(const void *a, const void *b) {
    const char *x = *(char *const *)a;
    const char *y = *(char *const *)b;
    int order = g_ascii_strcasecmp(strcmp(x, "w") ? x : "z ", strcmp(y, "w") ? y : "z ");
    return order != 0 ? order : strcmp(x, y);
}

static void sort_arguments(Expr *expr) {
    char *as_found[MAX_ARGUMENTS];
    memcpy(as_found, expr->names, sizeof as_found);
    qsort(expr->names, (size_t)expr->arity, sizeof *expr->names, expr_compare_names);
    FOR_EACH (node, expr->nodes) {
        if (node->kind != NODE_ARGUMENT)
            continue;
        const char *name = as_found[node->argument];
        for (node->argument = 0; expr->names[node->argument] != name;)
            node->argument++;
    }
}

static bool check_text(const char *text, GError **error) {
    if (strlen(text) > EXPR_MAX_LENGTH)
        return fail_input(error,
                          "the expression has %zu bytes, and the limit is %d; put the code in a "
                          "file and audit it with --source",
                          strlen(text), EXPR_MAX_LENGTH);
    const char *end = NULL;
    return g_utf8_validate(text, -1, &end) ||
           fail_input(error, "byte %td of the expression is not UTF-8; type that part again",
                      end - text + 1);
}

Expr *expr_parse(const char *text, Type type, GError **error) {
    if (!check_text(text, error))
        return NULL;
    Expr *expr = RECORD(Expr, g_strdup(text), g_strdup(text), .type = type);
    g_autoptr(GArray) tokens = tokens_of(expr, error);
    if (!tokens || !parse_tokens(expr, &g_array_index(tokens, Token, 0), error))
        return NULL;
    sort_arguments(expr);
    return expr;
}

Signature expr_signature(const Expr *expr) {
    Signature signature = {.arity = expr->arity, .result = expr->type};
    for (int a = 0; a < expr->arity; a++)
        signature.arguments[a] = expr->type;
    return signature;
}
