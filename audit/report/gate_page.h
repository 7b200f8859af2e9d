// Verdicts in words: on an audit's limits, on a gate file's gates, and on the changes in a diff.
#pragma once

#include "report/phrases.h"

// "at most 200 ULP; allowing flushed"
const char *limits_in_words(const GateLimits *limits);

// "fast" or "powf, fast (nvrtc)": as much as tells the result from the audit's others.
const char *distinct_label(const Audit *audit, const Result *result);

// Whether limits bind a result and it is more than a second compiler's copy of another.
bool is_reported(const Audit *audit, const Result *result);

// One line on a result with a gate: what it covers, what fails, or why it was not decided.
const char *result_verdict_in_words(const Result *result);

// That line, then the worst input, its replay, and where the limit holds.
void add_result_verdict(Page *page, const Audit *audit, const Result *result);

// The same for all reported results, or with `failures_only` just those behind the verdict.
void add_result_verdicts(Page *page, const Audit *audit, bool failures_only);

// The verdict on an audit's limits, if it has any, as the page's answer.
void add_limits(Page *page, const Document *document);

// One line on a whole document. An audit's also says what its verdict leaves out.
const char *audit_verdict_in_words(const Document *document);
const char *check_verdict_in_words(const Document *document); // "3 passed, 1 failed"
const char *diff_verdict_in_words(const Document *document);

// One line on a gate; and its limits, its failures and its changes from the baseline.
const char *gate_in_words(const CheckedGate *gate);
void add_gate_detail(Page *page, const CheckedGate *gate);

// The audit that a gate made. It is empty for a gate that made none.
const Audit *audit_of_gate(const CheckedGate *gate);

// "[softmax] expf, fast (nvcc)"; its changes on one line, or why there was no comparison; and all.
const char *comparison_label(const ResultComparison *comparison);
const char *comparison_in_words(const ResultComparison *comparison);
void add_comparison(Page *page, const ResultComparison *comparison);
