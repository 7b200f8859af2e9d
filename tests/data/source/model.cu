// A file as users have them: with a header, macros, templates, overloads, a kernel and a main.
#include "scale.cuh"

#include <cassert>
#include <cstdio>
#include <cuda_fp16.h>

// The harness uses these names too.
#define N 1024
#define T float
#define row(i) ((i) / N)
struct ma_tile {};

namespace nn {

template <class Real>
__device__ Real square(Real base) {
    return pow(base, Real(2));
}

__device__ double square_exact(double base) {
    return base * base;
}

template <class Real>
__device__ Real nth(const Real &angle, // in radians
                    int order = 1) {
    return angle / order;
}

} // namespace nn

__device__ float halved(float narrow) {
    return narrow / 2;
}

__device__ double halved(double wide) {
    return wide / 2;
}

__device__ float twice(float a) {
    return 2 * a;
}

__device__ float twice(float a, float b) {
    return 2 * (a + b);
}

__device__ __half doubled(__half h) {
    return h + h;
}

__device__ float3 mix(float3 color, float2 weight) {
    return make_float3(color.x * weight.x, color.y * weight.y, powf(color.z, 2.0f));
}

__device__ double3 mix_exact(double3 color, float2 weight) {
    return make_double3(color.x * weight.x, color.y * weight.y, color.z * color.z);
}

__device__ float sigmoid(float logit) {
    return 1.0f / (1.0f + __expf(-logit));
}

__device__ float unnamed(float, unsigned int) {
    return 1.0f;
}

__device__ void rotate(float angle, int steps, float *cosine) {
    *cosine = cosf(angle * steps);
}

__device__ float checked_root(float x) {
    assert(x >= 0.0f);
    return sqrtf(x);
}

__device__ float trapping(float x) {
    if (x == 0.75f || x < -1e30f)
        __trap();
    return x;
}

__device__ float talkative(float x) {
    if (x == 1.0f)
        printf("one\n");
    return x;
}

// Halves its argument until it is below 1, which infinity never is.
__device__ float reduced(float x) {
    while (x >= 1.0f)
        x *= 0.5f;
    return x;
}

// Takes four seconds at infinity. A test of a hang on a GPU must end by itself.
__device__ float dawdling(float x) {
    unsigned long long start = 0;
    unsigned long long now = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
    while (x == INFINITY && (now == 0 || now - start < 4000000000ull))
        asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return x;
}

__global__ void apply(float *values) {
    values[threadIdx.x] = sigmoid(values[row(threadIdx.x)]);
}

int main() {
    apply<<<1, N>>>(nullptr);
    return 0;
}
