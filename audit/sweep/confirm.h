// Replays every witness of a sweep, and has MPFR confirm what the cheap reference said of it.
#pragma once

#include "sweep/sweep.h"

// Fills in `got`, `want` and `error`. A witness that does not hold up is an error: it would mean
// that the counts beside it cannot be trusted either.
bool confirm_witnesses(const Sweep *sweep, GError **error);

// The best that the oracle knows of each row of a batch.
bool oracle_targets(const Oracle *oracle, const Signature *signature, const Batch *batch,
                    Target *targets, GError **error);
