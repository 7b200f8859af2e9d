// The parts of the pages of `check` and `diff`.
#pragma once

#include "report/gate_page.h"

// "3 passed, 1 failed", and "a regression; 3 of 4 results are unchanged".
char *check_verdict_in_words(const json_t *document);
char *diff_verdict_in_words(const json_t *document);

// One line on a gate's entry.
char *gate_in_words(const json_t *gate);

// The limits, the failures, and the changes from the baseline.
void add_gate_detail(Page *page, const json_t *gate);

// "softmax: expf, fast"
char *comparison_label(const json_t *comparison);

// Its changes on one line, or why there was no comparison.
char *comparison_in_words(const json_t *comparison);

void add_comparison(Page *page, const json_t *comparison);
