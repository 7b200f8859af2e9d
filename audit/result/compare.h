// What an audit's results say of each other: whose doing a finding is, and what a build gains.
#pragma once

#include "result/document.h"

// Adds "cause" to each finding and "speedup" to each throughput, both against the precise build of
// the same subject and compiler, and "compilers_agree" to each result.
void compare_results(json_t *document);

// Whether a result, or anything else with a "reference", was judged against another build of the
// same code. That shows where builds differ, but not which is right.
bool is_judged_by_build(const json_t *holder);

// How many inputs of a result, or of one of its "magnitudes", have a finding.
uint64_t wrong_results(const json_t *holder);

// Errors in ULP and relative errors leave out the inputs with a finding, so a build can lower them
// by getting more inputs wrong. Whether `result` has done so, beside another of the document.
bool maximum_flatters(const json_t *document, const json_t *result, const char *metric_key);
// The subject's name, with that of the project's build where it has results for several.
const char *subject_label(const json_t *result);

bool same_subject(const json_t *a, const json_t *b);
bool has_one_subject(const json_t *document);

// The document's result for the subject of `like` with this variant and compiler, or NULL.
json_t *find_result(const json_t *document, const json_t *like, const char *variant,
                    const char *compiler);

// The finding of this kind in the list at `key` ("findings" or "outside"), or NULL.
json_t *find_finding(const json_t *result, const char *key, const char *kind);

// `mode` is "compute" or "memory".
Rate rate_at(const json_t *throughput, const char *mode);
void put_rate(json_t *throughput, const char *mode, Rate rate);

// The compute-bound throughput over that of precise, or NaN.
double speedup_of(const json_t *result);
