// Decides whether an audit's results meet their limits.
#pragma once

#include "result/regions.h"
#include "sweep/census.h"

// "pass", "fail", "error" or "unmeasured"
const char *verdict_name(Status status);

// The exit status that the "verdict" of a document or a gate stands for. Without one it is OK.
Status verdict_status(const json_t *holder);

// Whether a result was checked against its limits and meets them, be it bound by them or not.
bool result_passed(const json_t *result);

// Whether limits bind the result and it breaks one; and whether one was not measured, in whole or
// in part. Both may hold.
bool result_fails(const json_t *result);
bool result_lacks_measurement(const json_t *result);

// Adds what a confirmed tally says to the result's "gate", if it has one. `assertion` is the tally
// of the asserted condition, or NULL.
void gate_summarize(json_t *result, const Survey *survey, const Tally *assertion);

// Sets "yardstick_nan", and the gate's "unjudged" and "excused". What was not counted is null.
void put_census(json_t *result, const Census *census, const Limits *limits, bool has_yardstick);

// Gives each result's gate, and the document, a "verdict". It follows compare_results().
void gate_decide(json_t *document);
