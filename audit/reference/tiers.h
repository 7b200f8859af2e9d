// The one way from a cheap estimate of an exact value up to MPFR, a tier at a time.
#pragma once

#include "core/integer_judge.h"
#include "reference/reference.h"

typedef enum { TIER_NONE, TIER_ESTIMATE, TIER_REFINED, TIER_SETTLED } Tier;

// Raises `tier` by one, and gives what that tier knows of a result of this type. `estimate` is the
// input's from reference_estimate(). A double result starts at the second tier, and needs none.
PORTABLE Target reference_next_tier(const Reference *reference, Type type, const Input *input,
                                    Estimate estimate, Tier *tier) {
    *tier = *tier == TIER_NONE && type == TYPE_F64 ? TIER_REFINED : *tier + 1;
    if (*tier == TIER_ESTIMATE && !type_is_float(type))
        return target_of_stored_estimate(type, estimate);
    return *tier == TIER_ESTIMATE  ? target_of_estimate(type, estimate)
           : *tier == TIER_REFINED ? reference_refine(reference, input)
                                   : reference_settle(reference, input);
}

// Climbs from `tier` until the slack is within `tolerance`, or `last` is reached.
PORTABLE Target reference_climb(const Reference *reference, Type type, const Input *input,
                                Estimate estimate, double tolerance, Tier last, Tier *tier) {
    Target target;
    do
        target = reference_next_tier(reference, type, input, estimate, tier);
    while (!(target.slack <= tolerance) && *tier < last);
    return target;
}
