// The keys of a result that are known before its sweep: what was built, and over which inputs.
#pragma once

#include "plan/plan.h"
#include "sweep/sweep.h"

json_t *result_heading(const Plan *plan, const Sweep *sweep, const SweptBuild *swept);
