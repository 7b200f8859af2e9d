// The host's part of a sweep that the GPU triages: it judges the rows that are left, and fills the
// tallies. It reaches the verdicts of host_judge.c, but its threads need no tallies of their own,
// which would take longer to merge than the whole sweep.
#pragma once

#include "gpu/double_tile.h"
#include "sweep/sweep.h"

typedef struct TriageHost TriageHost;

// Free it with g_free().
TriageHost *triage_host_new(void);

// `doubts` holds `count` rows, as DoubleTile lays them out.
void triage_host_judge(TriageHost *host, const Sweep *sweep, const uint64_t *doubts, size_t count);

// Adds what the GPU counted of one build. `inputs` has a count for each binade.
void triage_host_add_counts(const Sweep *sweep, int build, const uint64_t *inputs,
                            const TriagedBuild *triaged);
