// What the small programs share. They include nothing more, so that they compile quickly.
#pragma once

#include <stdio.h>

// A device array of `count` values, evenly spaced from `low` to `high`.
static inline float *ramp(int count, float low, float high) {
    float *host = new float[count];
    for (int i = 0; i < count; i++)
        host[i] = (float)(low + ((double)high - low) * i / (count - 1));
    float *device;
    cudaMalloc(&device, count * sizeof *host);
    cudaMemcpy(device, host, count * sizeof *host, cudaMemcpyHostToDevice);
    delete[] host;
    return device;
}

template <typename T>
T *zeros(int count) {
    T *device;
    cudaMalloc(&device, count * sizeof(T));
    cudaMemset(device, 0, count * sizeof(T));
    return device;
}

// Copies the results back and prints their sum. Gives the program's exit status.
template <typename T>
int report(const T *device, int count) {
    T *host = new T[count];
    cudaError_t status = cudaMemcpy(host, device, count * sizeof(T), cudaMemcpyDeviceToHost);
    double sum = 0;
    for (int i = 0; i < count && status == cudaSuccess; i++)
        sum += (double)host[i];
    delete[] host;
    printf("%.9g (%s)\n", sum, cudaGetErrorName(status));
    return status != cudaSuccess;
}
