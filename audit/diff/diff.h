// Finds what changed between two results, and whether that is a regression: the work of
// `mathaudit diff` and of `check --baseline`.
#pragma once

#include "result/document.h"

// Both must be of one kind: audits, textures, whole programs, or runs of a gate file.
Document *diff_documents(const Document *old, const Document *new, GError **error);

// Appends a comparison for each result of one gate. Either gate may be NULL.
void compare_gates(ResultComparison ***comparisons, const CheckedGate *old, const CheckedGate *new);

// The same for each kernel of a whole program, and for its end-to-end comparison.
void compare_runs(ResultComparison ***comparisons, const char *gate, const struct RunResult *old,
                  const struct RunResult *new);

// Appends the changes between two results over the same inputs. Returns why their timings were not
// compared, or NULL.
const char *list_changes(Change ***changes, const Result *old, const Result *new);

// A regression breaks a limit. What is missing or incomparable is not measured, and nor is a list
// in which nothing was compared.
Status comparisons_status(ResultComparison **comparisons);
