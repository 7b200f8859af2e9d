// No host code runs in an audit, so a variable that the host would set stays zero.
#pragma once

#include "plan/plan.h"

// Adds a note to the plan if the user's code reads a device variable that has no initialiser.
void note_unset_variables(const Plan *plan);
