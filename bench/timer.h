// Times GPU work by CUDA events, with the cases interleaved so that drift touches all alike.
#pragma once

#include "core/error.h"

typedef struct {
    double per_second; // the median
    double spread;     // half the distance from the 10th to the 90th percentile, over the median
} Rate;

typedef struct {
    // Starts the work once on the default stream.
    bool (*launch)(const void *context, GError **error);
    const void *context;
    double evaluations; // in one launch
    Rate rate;
} GpuCase;

bool time_on_gpu(GpuCase *cases, size_t count, GError **error);

// Whether two rates differ by no more than their spreads, or than separate runs do.
bool rates_are_within_noise(Rate a, Rate b);
