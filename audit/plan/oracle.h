// What each subject of a plan is judged against.
#pragma once

#include "plan/plan.h"
#include "sweep/sweep.h"

// The build whose results stand in for a subject's exact value. Its subject is NULL if none does.
Build oracle_build(const Plan *plan, const Subject *subject, Compiler compiler);

// For one of the plan's runners.
Oracle plan_oracle(const Plan *plan, const Runner *runner);

// The value of the key "reference": "exact", "user", a variant's name, or NULL for no oracle.
const char *oracle_name(const Oracle *oracle, const Subject *subject);
