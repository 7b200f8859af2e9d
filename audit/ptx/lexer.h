// PTX's tokens. The first error ends the stream, so that a parser checks for one only at its end.
#pragma once

#include "core/error.h"

typedef enum {
    TOKEN_END,
    TOKEN_NAME,
    TOKEN_DIRECTIVE, // with its dot
    TOKEN_NUMBER,
    TOKEN_STRING, // with its quotes
    TOKEN_SIGN,
} TokenKind;

typedef struct {
    const char *text; // the whole module, for line numbers
    TokenKind kind;
    const char *start;
    size_t length;
    bool attached; // no space parts it from the token before
    GError *error;
} Lexer;

Lexer lexer_start(const char *text, const char *at);
void lexer_next(Lexer *lexer);
bool lexer_is(const Lexer *lexer, const char *token);
bool lexer_accept(Lexer *lexer, const char *token);
void lexer_expect(Lexer *lexer, const char *token);

// Reports that `expected` should stand where the current token does.
void lexer_fail(Lexer *lexer, const char *expected);

// Hands over the error, if there was one.
bool lexer_finish(Lexer *lexer, GError **error);

// These pass over text without reading its tokens.
void lexer_skip_braces(Lexer *lexer);
void lexer_skip_line(Lexer *lexer);

// Stops after the next `token`.
void lexer_skip_past(Lexer *lexer, const char *token);
