// What qualifies a result and could change its verdict, in the words that every format uses.
#pragma once

#include "result/document.h"

// A document's notes and its results' caveats, each once. With `only`, just that result's.
GPtrArray *caveats_of(const json_t *document, const json_t *only);

// The same on one line, which is empty if there are none.
char *caveats_in_words(const json_t *document, const json_t *only);

// That the build which a result is judged against is NaN at so many inputs, or NULL.
char *yardstick_nan_in_words(const json_t *result);
