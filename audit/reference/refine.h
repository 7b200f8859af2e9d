// Tier 2, in long double.
#pragma once

#include "core/target.h"
#include "reference/program.h"

Target program_refine(const Program *program, const double *arguments);
