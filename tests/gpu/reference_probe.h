// The parameters of the kernels that run tier 1 for tests/gpu/reference.c.
#pragma once

#include "core/target.h"
#include "reference/program.h"

typedef struct {
    Estimate estimate;
    Truth truth;
} ProbeAnswer;

typedef struct {
    const Program *program;
    const double *arguments; // MAX_ARGUMENTS for each row
    ProbeAnswer *answers;
    unsigned count;
} ProbeRows;

// Counts the floats at which a program of one argument has more slack than `tolerance`.
typedef struct {
    const Program *program;
    double tolerance;
    unsigned long long *vague;
} ProbeSweep;
