// Cuts an expression into tokens, and words errors that point into it.
#pragma once

#include "expr/expr.h"

typedef enum { TOKEN_END, TOKEN_NUMBER, TOKEN_NAME, TOKEN_SIGN } TokenKind;

typedef struct {
    TokenKind kind;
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
