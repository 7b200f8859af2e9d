// The throughput of a subject's builds on a GPU.
#pragma once

#include "bench/timer.h"
#include "core/domain.h"
#include "sweep/backend.h"

// Builds are timed on this many inputs, repeated to fill the GPU.
enum { TIMING_INPUTS = 1 << 14 };

// Draws uniformly from each range that was given, and else from the subject's typical range.
Batch timing_inputs_draw(const Domain *domain, const Subject *subject);

// Times every runner, all of one subject, on `inputs`, of which there may be any number but 0.
bool throughput_measure(const Runner *runners, size_t count, const Batch *inputs,
                        Throughput *throughputs, GError **error);
