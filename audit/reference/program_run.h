// Interprets a Program. Compiled for host and device.
#pragma once

#include "reference/estimate.h"
#include "reference/program.h"

PORTABLE Estimate program_estimate(const Program *program, const double *arguments) {
    return function_estimate(program->function, program->result, arguments);
}
