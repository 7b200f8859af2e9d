// Under -p a subject comes once for each build of the project. Those whose code is the same in
// every variant are swept once, and the result names them all.
#pragma once

#include "plan/plan.h"

// Takes a plan whose builds are compiled but not loaded, and leaves in its request the first of
// each set of equal subjects. Fails if the back end cannot run the target of one that is left.
bool plan_keep_distinct(Plan *plan, GError **error);

// Sets "builds", and "label" where the subject has other results for other builds.
void put_builds(json_t *result, const Plan *plan, const Subject *subject);

// "sm_75, sm_90a": those that the plan's results stand for.
char *plan_targets(const Plan *plan);
