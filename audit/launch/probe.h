// The table that probes fill while a kernel runs. Compiled for host and device.
#pragma once

#include "core/portable.h"

enum { PROBE_OPERANDS = 3, PROBE_CANDIDATES = 61, PROBE_EXACT_THREADS = 4096 };

// What counts as the worst result, beside a wrong NaN or infinity.
enum {
    PROBE_RELATIVE,
    PROBE_ABSOLUTE,  // below 1, as the sine and the logarithm are specified
    PROBE_TRUNCATED, // another integer part
};

typedef struct {
    unsigned long long rank;
    uint32_t edit; // which of the site's instructions
    uint32_t at[PROBE_OPERANDS];
    uint32_t got;
    uint32_t want;
} ProbeWitness;

// All zero at first. Every member only grows, so the order of threads does not matter.
typedef struct {
    unsigned long long executed; // estimated, from PROBE_EXACT_THREADS in a grid on
    unsigned long long best_rank;
    uint32_t has_run;
    uint32_t high[PROBE_OPERANDS]; // ordinals
    uint32_t low[PROBE_OPERANDS];  // ordinals, inverted
    // No atomic is wide enough for a witness. Each new best goes to the place that its rank picks.
    ProbeWitness candidates[PROBE_CANDIDATES];
} ProbeRow;
