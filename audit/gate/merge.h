// Joins the shards of an audit, or of a gate file's run, into the result of the whole.
#pragma once

#include "result/document.h"

typedef struct {
    const char *name; // for messages
    const json_t *document;
} Part;

// The parts may come in any order. Missing, repeated and mismatched ones are errors.
json_t *merge_parts(const Part *parts, size_t count, GError **error);
