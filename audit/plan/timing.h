// The throughput of a subject's builds: measured on a GPU, and else recorded if it is known.
#pragma once

#include "core/domain.h"
#include "plan/plan.h"

// Sets the key "throughput" of each runner's result. `sample` holds the inputs to time, or none
// if they are to be drawn from the domain.
bool put_throughputs(const Plan *plan, const Runner *runners, const Domain *domain,
                     const Batch *sample, json_t *results, GError **error);
