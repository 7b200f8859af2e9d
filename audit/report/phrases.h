// The words for a result's values, which all pages share. The texts last, as core/record.h says.
#pragma once

#include "core/number.h"
#include "report/page.h"
#include "result/document.h"
#include "result/explanation.h"

typedef enum { TIMING_COMPUTE, TIMING_MEMORY } TimingMode;

// "1 input" or "3,629 inputs"
const char *counted(uint64_t count, const char *noun);

// An audited value, or "unsettled" for NULL.
NumberText value_in_decimal(Type type, const char *value);

// "powf(-0.5, 2)", or for an expression "x = -0.5, y = 2"; and "powf(-0.5, 2) gives nan, not 0.25".
// Of the result, these read only the subject, type, arguments and reference.
const char *call_in_words(const Result *result, const char **at);
const char *witness_in_words(const Result *result, const WitnessText *witness);
const char *failure_in_words(const Result *result, const BuildFailure *failure);

// What a build gives, as "NaN" or "the wrong sign".
const char *kind_in_words(Mark kind);

// "spurious_nan, flushed"
const char *kinds_in_words(Finding **findings);

// Four digits, or "-" for a figure that was not measured.
NumberText error_in_words(double error);
NumberText maximum_in_words(const Result *result, Metric metric);

// "642 wrong"
const char *wrong_in_words(uint64_t count);

// For a table of builds: the count of wrong results, in place of a figure that would flatter one.
const char *fair_maximum_in_words(const Audit *audit, const Result *result, Metric metric);

// NaN where it was not measured; "2.07 T/s"; and "5.48x", "within noise" or "".
Rate rate_of(const Result *result, TimingMode mode);
NumberText rate_in_words(double per_second);

// Both put "~" before an estimate.
const char *result_rate_in_words(const Result *result, TimingMode mode);
NumberText speedup_in_words(const Result *result, TimingMode mode);

// Whether an argument's range is more than one value, and not another argument.
bool range_is_span(const char *range);

// "x in -1:1, y = 2"
const char *ranges_in_words(const Result *result);

// "4,294,967,296" or "9.2e18"
NumberText domain_size_in_words(const Result *result);

// "all 4,294,967,296 inputs" or "16,777,216 sampled inputs of 9.2e18". The second adds the seed.
const char *share_in_words(const Result *result);
const char *coverage_in_words(const Result *result);

// "kept", "BROKEN" and so on.
const char *documented_in_words(const Result *result);

// Whether the function is one of this project's, whose bound is then not "NVIDIA's bound".
bool has_measured_bound(const Result *result);
const char *bound_title(const Result *result);

// "PASS", "FAIL" and so on.
const char *verdict_in_words(GateVerdict verdict);
Tone verdict_tone(GateVerdict verdict);

// The back end, the device and the toolkit, and then the notes.
void add_environment(Page *page, const Environment *environment);

// What is known of the result on GPUs other than the one that gave it.
void add_other_gpus(Page *page, const Environment *environment);

// Says what was judged against, unless that is nothing, or the subject's own exact value.
void add_result_reference(Page *page, const Result *result);

// A command that replays a witness, with what it will show as a comment.
void add_replay(Page *page, Tone tone, const Result *result, const WitnessText *witness,
                const char *remark);
