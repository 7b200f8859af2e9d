// What an audit's limits came to, in words.
#pragma once

#include "report/phrases.h"

// "PASS", "FAIL" and so on, and their tone, for anything with a "verdict".
const char *verdict_in_words(const json_t *holder);
Tone verdict_tone(const json_t *holder);

// "at most 200 ULP; allowing flushed"
char *limits_in_words(const json_t *limits);

// "fast" or "powf, fast (nvrtc)": as much as tells the result from the document's others.
char *result_label(const json_t *document, const json_t *result);

// Whether limits bind a result and it is more than a second compiler's copy of another.
bool is_told(const json_t *document, const json_t *result);

// One line on a result with a gate: what it covers, what fails, or why it was not decided.
char *ruling_in_words(const json_t *result);

// One line on a whole audit with a verdict, which also owns to what the verdict leaves out.
char *audit_verdict_in_words(const json_t *document);

// That line for a result, then the worst input, its replay, and where the limit holds.
void add_ruling(Page *page, const json_t *document, const json_t *result);

// The rulings of an audit's bound results; with `failures_only`, just those behind its verdict.
void add_rulings(Page *page, const json_t *document, bool failures_only);

// The end of an audit's page, if it has limits.
void add_limits(Page *page, const json_t *document);
