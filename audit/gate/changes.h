// The changes between two results over the same inputs.
#pragma once

#include "result/document.h"

// Appends each change: its "change", the "key" that it concerns, "old", "new", "regression" and a
// "witness" from the new result. Returns why their timings were not compared, or NULL.
const char *list_changes(json_t *changes, const json_t *old, const json_t *new);
