// What changed between two saved results, and whether that is a regression.
#pragma once

#include "result/document.h"

// Both are audits, or both are runs of a gate file.
json_t *diff_documents(const json_t *old, const json_t *new, GError **error);

// Appends a comparison for each result of one gate. Either entry may be NULL.
void compare_gates(json_t *comparisons, const json_t *old, const json_t *new);

// A regression breaks a limit, and what is missing or incomparable is not measured.
Status comparison_status(const json_t *comparison);

// The worst of those. A list in which nothing was compared is not measured.
Status comparisons_status(const json_t *holder);
