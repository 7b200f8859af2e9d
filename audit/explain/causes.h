// Finds which parts of a build's flags are at fault.
#pragma once

#include "explain/experiment.h"

// Sets the document's "parts", "causes", "relation" and "dropping_the_flag_helps". Returns the
// trials of the smallest changes of flags that cure the fault.
GPtrArray *find_causes(Experiment *experiment, json_t *document);
