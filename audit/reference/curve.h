// The exact values of many neighbouring floats at once: a cubic through four estimates, whose
// radius follows from a bound on the fourth derivative.
#pragma once

#include "reference/reference.h"

// At the float whose bits are `centre` + t, the exact value is within `radius` of the polynomial.
typedef struct {
    uint32_t centre;
    uint32_t reach; // the largest |t|
    double coefficients[4];
    double radius;
    double noise; // the part of the radius that is the estimates' own
} Curve;

// These take the inputs from `first` to `last`, whose arguments are either the same in both, or
// equal floats that rise in size within one binade.

// Fails unless the radius is within `tolerance`, as a share of the value.
bool curve_fit(Curve *curve, const Reference *reference, const Input *first, const Input *last,
               double tolerance);

// Whether the exact value only rises, or only falls, so that an estimate that holds at both ends
// holds all the way.
bool curve_is_monotone(const Reference *reference, const Input *first, const Input *last);
