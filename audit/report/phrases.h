// A document's values in words, for every page that shows them.
#pragma once

#include "core/number.h"
#include "report/page.h"
#include "result/document.h"

// `holder` is a result, or anything else with the keys "subject", "type" and "arguments".
bool gives_integer(const json_t *holder);
NumberText value_in_decimal(const json_t *holder, const json_t *value);

// "powf(-0.5, 2)", or for an expression "x = -0.5, y = 2".
char *call_in_words(const json_t *holder, const json_t *point);

// "powf(-0.5, 2) gives nan, not 0.25", for anything with the keys "at", "got" and "want".
char *witness_in_words(const json_t *result, const json_t *witness);

// "spurious_nan, flushed", of the findings at `key`.
char *kinds_in_words(const json_t *result, const char *key);

// Four digits, or "-" for a figure that was not measured.
NumberText error_in_words(double error);
NumberText maximum_in_words(const json_t *result, const char *metric_key);

// "642 wrong"
NumberText wrong_in_words(uint64_t count);

// For a table of builds: the count of wrong results, in place of a figure that would flatter one.
NumberText fair_maximum_in_words(const json_t *document, const json_t *result,
                                 const char *metric_key);

// "2.07 T/s"
NumberText rate_in_words(double per_second);

// "5.48x" or "within noise", for the mode "compute" or "memory"; "" where there is no figure.
NumberText speedup_in_words(const json_t *result, const char *mode);

// Whether an argument's "range" is more than one value, and not another argument.
bool range_is_span(const char *range);

// "x in -1:1, y = 2"
char *ranges_in_words(const json_t *result);

// "4,294,967,296" or "9.2e18"
NumberText domain_size_in_words(const json_t *result);

// "all 4,294,967,296 inputs" or "16,777,216 of 9.2e18 inputs, sampled (seed 1)"
char *coverage_in_words(const json_t *result);

// "kept", "BROKEN" and so on.
const char *documented_in_words(const json_t *result);

// Whether the function is one of this project's, whose bound is then not "NVIDIA's bound".
bool has_measured_bound(const json_t *result);
const char *bound_title(const json_t *result);

// The back end, the device and the toolkit, and then the notes.
void add_environment(Page *page, const json_t *document);

// Says what a result or an evaluation was judged against, unless that is the exact value.
void add_reference(Page *page, const json_t *holder);
