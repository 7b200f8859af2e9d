// Sweeps of double results. The GPU counts the plain ones and leaves the rest to the host: a
// triage, which gpu/double_tile.h describes.
#pragma once

#include "sweep/sweep.h"

// The memory, streams and kernels that these sweeps reuse.
typedef struct Triage Triage;

bool triage_can_judge(const Sweep *sweep);

// Makes `*triage`, or replaces it if it is too small for this sweep.
bool triage_prepare(Triage **triage, const Sweep *sweep, GError **error);
bool triage_sweep(Triage *triage, const Sweep *sweep, GError **error);
void triage_free(Triage *triage);
