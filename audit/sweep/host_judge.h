// One thread's judge on the CPU. It climbs the reference's tiers until each verdict is sure.
#pragma once

#include "sweep/sweep.h"

typedef struct HostJudge HostJudge;

HostJudge *host_judge_new(const Sweep *sweep);

// `results` holds a column for each swept build, then one for the oracle's build if there is one.
// A run is a batch from one piece of a domain for which domain_has_runs() holds.
void host_judge_batch(HostJudge *judge, const Batch *batch, void *const *results, bool is_run);

// Adds what it found to the sweep's tallies, and frees it.
void host_judge_finish(HostJudge *judge);
