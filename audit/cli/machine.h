// The options that choose the machine's parts: back end, GPU, threads and toolkit.
#pragma once

#include "cli/options.h"
#include "sweep/backend.h"

// Applies --nvcc and --threads. It comes before anything is compiled.
bool machine_configure(const Options *options, GError **error);

Backend *backend_of_options(const Options *options, GError **error);
