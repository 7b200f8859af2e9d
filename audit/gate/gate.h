// A gate is the limits that an audit must meet. These functions record in each result what the
// limits are and which inputs break them, and then give the verdict.
#pragma once

#include "core/census.h"
#include "result/regions.h"

// The terms beyond the judge's Limits.
typedef struct {
    const char **variants; // those that the limits bind; NULL for all
    double min_speedup;    // 0 for none
    const char *assertion; // a condition on `r` and the arguments, or NULL
} Gate;

// Whether there is anything to pass or fail. Exemptions alone are nothing.
bool gate_is_set(const Gate *gate, const Limits *limits);

bool gate_binds(const Gate *gate, const char *variant);

// The start of a result's `gate`: its limits, and whether they bind it. NULL if none is set.
GateResult *gate_result_new(const Gate *gate, const Limits *limits, const char *variant);

// Adds what a confirmed tally says to the result's gate, if it has one. `assertion` is the tally
// of the asserted condition, or NULL.
void gate_add_tallies(Result *result, const TallyView *view, const Tally *assertion);

// Sets `yardstick_nan`, and the gate's `unjudged` and `excused`, where they were counted.
void gate_add_census(Result *result, const Census *census, const Limits *limits,
                     bool has_yardstick);

// For each argument that has one, its widest range in which no swept input is over the limit or
// unsettled, whatever the other arguments are.
ArgumentRange **passing_ranges(const TallyView *view, bool is_sample);

// Gives each result's gate a verdict, and returns the audit's. Speedups must be set by then.
GateVerdict audit_decide(Audit *audit);
