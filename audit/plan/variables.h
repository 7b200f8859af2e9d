// No host code runs in an audit, so a variable that the host would set has to come from --set.
#pragma once

#include "plan/plan.h"

// Refuses a --set that names no variable, and any limit on code that reads a variable without a
// value. Otherwise it adds a note for such variables, and one for those that keep their
// initialiser.
bool check_variables(const Plan *plan, size_t build_count, GError **error);
