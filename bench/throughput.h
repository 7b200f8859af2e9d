// The throughput of a subject's builds: measured on a GPU, or estimated for an H100.
#pragma once

#include "bench/timer.h"
#include "core/domain.h"
#include "sweep/backend.h"

enum {
    TIMING_INPUTS = 1 << 14, // builds are timed on this many, repeated to fill the GPU
    COMPUTE_ROUNDS = 64,
    COMPUTE_BLOCKS_PER_MULTIPROCESSOR = 32,
};

static inline size_t bytes_of(Type type) {
    return (size_t)(type_bits(type) + 7) / 8;
}

// Draws uniformly from each range that was given, and else from the subject's typical range.
Batch timing_inputs_draw(const Domain *domain, const Subject *subject);

// Times every runner, all of one subject, on `inputs`, of which there may be any number but 0.
bool throughput_measure(const Runner *runners, size_t count, const Batch *inputs,
                        Throughput *throughputs, GError **error);

// For a runner of either back end. False if the emulator cannot run its build on these inputs.
bool throughput_estimate(const Runner *runner, const Batch *inputs, Throughput *throughput);
