// Tier 2, in long double.
#pragma once

#include "core/target.h"
#include "reference/program.h"

// Each takes MAX_ARGUMENTS arguments.
Target refine_function(FunctionId function, Type result, const double *arguments);
Target refine_code(Code code, Type result, const double *arguments);
