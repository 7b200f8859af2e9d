// The options of the commands that run a whole program.
#pragma once

#include "cli/command.h"
#include "cli/options.h"
#include "run/run.h"

// Also applies --nvcc, --threads and --directory. Clearing the request undoes the last, and is
// needed even if this fails.
bool run_request_read(const Options *options, RunRequest *request, GError **error);
void run_request_clear(RunRequest *request);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RunRequest, run_request_clear)

// End it with progress_bar_finish().
RunProgress run_progress_start(ProgressBar *bar);
