// An estimate of a build's speed from its PTX, to rank remedies where no GPU can time them.
#pragma once

#include "compile/build.h"

// Roughly the issue slots that one evaluation takes on Hopper, with the timing loop's own.
bool cost_estimate(const Build *build, double *slots, GError **error);
