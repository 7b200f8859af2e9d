// The terms of a gate beyond the judge's Limits, and how a result records all of them.
#pragma once

#include "core/criteria.h"
#include "result/document.h"

typedef struct {
    char **variants;    // those that the limits bind; NULL for all
    double min_speedup; // 0 for none
    char *assertion;    // a condition on `r` and the arguments, or NULL
} Gate;

void gate_clear(Gate *gate);

// Whether there is anything to pass or fail. Exemptions alone are nothing.
bool gate_is_set(const Gate *gate, const Limits *limits);

bool gate_binds(const Gate *gate, const char *variant);

// The start of a result's "gate": its "limits", and whether it "binds". NULL if none is set.
json_t *gate_value(const Gate *gate, const Limits *limits, const char *variant);
