// The double-double tier as the host sees it.
#pragma once

#include "reference/pair_target.h"
#include "reference/reference.h"

// MPFR works them out at the first call.
const PairTables *pair_tables(void);

// For a function with double results.
PairCall pair_call_of(FunctionId function);

// The call that gives the reference's values, which is of no function if there is none.
PairCall reference_pair_call(const Reference *reference);

// A copy whose tier 2 answers in pairs where it can. A GPU then knows the host's very targets, and
// need not leave it every result within the noise of long double of half an ulp.
const Reference *reference_starting_in_pairs(const Reference *reference);

PairTarget pair_target_on_host(const PairCall *call, const double *arguments);
