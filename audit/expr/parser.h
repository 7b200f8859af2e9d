// Builds the syntax tree of an expression.
#pragma once

#include "expr/lexer.h"

// Fills in the root, the nodes, the prelude, and the names in the order in which they first appear.
bool parse_tokens(Expr *expr, const Token *tokens, GError **error);
