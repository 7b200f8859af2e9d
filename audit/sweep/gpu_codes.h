// Sweeps of codes, which are integer, bool and 8-bit floating results, judged on the GPU.
#pragma once

#include "sweep/sweep.h"

// The kernels and memory that these sweeps reuse.
typedef struct CodeJudge CodeJudge;

bool codes_can_judge(const Sweep *sweep);
bool codes_can_assert(const Sweep *sweep);

// Makes `*judge` if it is NULL, and gives it room for this sweep.
bool codes_prepare(CodeJudge **judge, const Sweep *sweep, GError **error);
bool codes_sweep(CodeJudge *judge, const Sweep *sweep, GError **error);
void codes_free(CodeJudge *judge);
