// The places in an expression that could be written another way, and the text with some of them so.
#pragma once

#include "expr/expr.h"

// From the quickest to the most accurate.
typedef enum {
    FORM_KEPT,
    FORM_PRODUCT, // x*x for a small constant exponent
    FORM_SAFE,    // mathaudit/safe.cuh
    FORM_PRECISE, // the library function, which takes a build without the flag's intrinsics
    FORM_STABLE,  // expm1f or log1pf, in place of a difference or a sum that cancels
    FORM_COUNT,
} RewriteForm;

typedef struct {
    const ExprNode *node;
    unsigned forms;   // a bit for each RewriteForm that it has
    RewriteForm form; // the one chosen
} RewriteSite;

// An array of RewriteSite, all kept as they are, inner ones first.
GArray *rewrite_sites(const Expr *expr);

bool sites_have_form(const GArray *sites, RewriteForm form);

// With `by_hand`, the kept calls that the flag would replace are spelled as intrinsics.
char *rewritten_text(const Expr *expr, const GArray *sites, bool by_hand);

// What the chosen forms change, such as "safe_powf for powf". NULL if they change nothing.
char *rewrite_in_words(const Expr *expr, const GArray *sites, bool by_hand);
