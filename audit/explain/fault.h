// Settles what is to be explained: the user's limits or, without any, the worst that the build
// does.
#pragma once

#include "explain/experiment.h"

// Audits the accused and the precise build, gives the experiment limits if it has none, and sets
// the document's "fault". That is null if there is nothing to explain.
void find_fault(Experiment *experiment, json_t *document);

// The largest error of any component of an audited build, or NULL.
json_t *largest_error(const TrialCode *code, Metric metric);
