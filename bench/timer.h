// Times GPU work by CUDA events, with the cases interleaved so that drift touches all alike.
#pragma once

#include "result/audit.h"

typedef struct {
    // Starts the work once on the default stream.
    bool (*launch)(const void *context, GError **error);
    const void *context;
    double evaluations; // in one launch
    Rate rate;
} GpuCase;

bool time_on_gpu(GpuCase *cases, size_t count, GError **error);
