// A search for the largest ULP error in a domain too large to exhaust. A sample finds the regions
// where errors are large; each round then draws around the worst inputs so far, in fewer places.
// What it finds is a lower bound.
#pragma once

#include "sweep/sweep.h"

// Judges `inputs` more inputs of the sweep's domain, which is a sample that has been swept, and
// adds them to the tallies. The digests stay those of the sample.
bool search_worst_cases(const Sweep *sweep, const Interval *typical, uint64_t inputs,
                        double *seconds, GError **error);
