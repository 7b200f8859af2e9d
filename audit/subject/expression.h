// A C expression of the user's, as a subject.
#pragma once

#include "subject/subject.h"

// The arguments have the type `type`, and the value is converted to it and then to `stored`.
Subject *subject_of_expr(const char *text, Type type, Type stored, GError **error);

// Other code for the same mathematics: `text` is compiled in place of the expression of
// `original`, whose arguments and exact value it keeps. It may be any C++ expression.
Subject *subject_rewritten(const Subject *original, const char *text);

// The catalogue's row for the subject, or for the one call or division that its expression is: or
// else NULL. Sets `bound` to that row's, in terms of the subject's own arguments.
const CatalogueRow *subject_documented_row(const Subject *subject, FloatMode mode, Bound *bound);
