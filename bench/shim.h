// Google Benchmark, from C: it repeats timed cases in a random, interleaved order.
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { TIMED_REPETITIONS = 15 };

typedef struct {
    // Does the work once and returns the seconds that it took by its own clock. A case that fails
    // keeps its error in its context: Google Benchmark crashes on an error between repetitions.
    double (*run)(void *context);
    void *context;
    double seconds[TIMED_REPETITIONS]; // as Google Benchmark reported them
} TimedCase;

void shim_time_cases(TimedCase *cases, size_t count);

#ifdef __cplusplus
}
#endif
