// Runs wavelet(x, 3) on the GPU at a few points, and compares it with the host's double.
#pragma once

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(status));
        exit(3);
    }
}

__global__ void apply_wavelet(float *values, float n) {
    values[threadIdx.x] = wavelet(values[threadIdx.x], n);
}

static int try_wavelet() {
    const float points[] = {-3.0f, -0.5f, 0.25f, 2.0f};
    const int count = sizeof points / sizeof *points;
    float *values;
    check(cudaMallocManaged(&values, sizeof points));
    check(cudaMemcpy(values, points, sizeof points, cudaMemcpyDefault));
    apply_wavelet<<<1, count>>>(values, 3.0f);
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    int wrong = 0;
    for (int i = 0; i < count; i++) {
        double x = points[i];
        double exact = x * x * x * exp(-x * x);
        printf("wavelet(%g, 3) = %.7g, and exactly %.7g\n", x, values[i], exact);
        wrong += !(fabs(values[i] / exact - 1) < 1e-5);
    }
    return wrong > 0;
}
