// The stages that read the user's expression: tokens, then a syntax tree, with C++'s types.
#pragma once

#include "expr/expr.h"

typedef enum { TOKEN_END, TOKEN_NUMBER, TOKEN_NAME, TOKEN_SIGN } ExprTokenKind;

typedef struct {
    ExprTokenKind kind;
    TextSpan span;
    char *text;
} Token;

// An array of Token that ends with TOKEN_END. Comments and odd spaces are blanked in `source`.
GArray *tokens_of(const Expr *expr, GError **error);

void expr_blank(const Expr *expr, TextSpan span);

// Sets `error` to the message, and the user's line with the span marked. Returns false.
bool expr_fail(const Expr *expr, TextSpan span, GError **error, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

// The value and type of a number token.
bool literal_parse(const Expr *expr, const Token *token, Type *type, uint64_t *bits,
                   GError **error);

// Fills in the root, the nodes, the prelude, and the names in the order in which they first appear.
bool parse_tokens(Expr *expr, const Token *tokens, GError **error);

// Given a node's callee and operands, sets its type and converts constant operands as the compiler
// does. A conversion of a constant, or integer arithmetic on constants, becomes a constant.
bool node_set_type(const Expr *expr, ExprNode *node, GError **error);

// The same for one of << >> & | ^ ~, whose operands must be integer constants.
bool node_resolve_bitwise(const Expr *expr, ExprNode *node, char sign, GError **error);
