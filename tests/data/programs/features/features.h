// What the programs in this folder share. Each argument names a feature of CUDA to use, and the one
// fault, a negative base of powf, arises only if that feature brings the kernel its data.
#pragma once

#include "../harness.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT = 64, BYTES = COUNT * sizeof(float) };

#define MUST(call) (void)((call) == 0 || (fprintf(stderr, "line %d: %s\n", __LINE__, #call), exit(2), 0))

static __device__ float squared(float x) {
    return powf(x, 2.0f); // guilty
}

static inline float *bases() {
    return ramp(COUNT, -3, -3);
}

// Kernels add to their results, so a replay that is not undone shows here. A NaN passes.
static inline void expect(const float *host, float want = 9) {
    for (int i = 0; i < COUNT; i++)
        MUST(fabsf(host[i] - want) > 1e-3f);
}

static inline void fetch(const float *device, float want = 9) {
    float host[COUNT];
    MUST(cudaMemcpy(host, device, BYTES, cudaMemcpyDeviceToHost));
    expect(host, want);
}

// A kernel of its own gives each feature a row of its own.
#define SQUARING(name) \
    __global__ void name(float *out, const float *in) { out[threadIdx.x] += squared(in[threadIdx.x]); }

struct Feature {
    const char *name;
    void (*use)();
};

template <int count>
int use_named(char **names, const Feature (&features)[count]) {
    for (; *names; names++) {
        int f = 0;
        while (f < count && strcmp(features[f].name, *names))
            f++;
        MUST(f == count);
        features[f].use();
    }
    return cudaDeviceSynchronize() != cudaSuccess;
}
