// Where a site is reported. Each line ends with the sites that it should have.
#include "square.cuh"

#include <cmath>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#define SQUARE(d) powf(d, 2.0f)

template <typename T, int N>
__device__ T scaled_square(T d) {
    return N * powf(d, 2.0f); // expect pow-negative-base:error
}

__device__ __noinline__ float apart(float d) {
    return powf(d, 3.0f); // expect pow-negative-base:error
}

// powf(d, 2.0f) in a comment
float on_the_host(float d) {
    return powf(d, 2.0f) / sinf(d);
}

__global__ void places(float *out, const float *in, double *wide) {
    out[0] = SQUARE(in[0]); // expect pow-negative-base:error
    out[1] = scaled_square<float, 3>(in[1]) + scaled_square<float, 5>(in[2]);
    out[2] = square(in[3]) + square(fabsf(in[4]));
    out[3] = apart(in[5]);
    out[4] = std::pow(in[6], in[7]); // expect pow-negative-base:error
    auto lambda = [](float d) {
        return sinf(d); // expect trig-range:warning
    };
    out[5] = lambda(in[8]);
    out[6] = in[9] +
             in[10] * powf(in[11], 2.0f); // expect pow-negative-base:error
    out[9] = fabsf(in[14])
             + logf(in[15]); // expect log-near-one:warning
    wide[0] = pow(wide[1], 2.0) / sqrt(wide[2]);
    if (sizeof(float) == 1)
        out[7] = powf(in[12], 2.0f);
    float unused = logf(in[13]);
    out[8] = sqrtf(2.0f) / 3.0f;
}

__global__ void moved(float *out, const float *in, float base, float angle, int n) {
    for (int i = 0; i < n; i++) {
        out[i] += powf(base, in[i]); // expect pow-negative-base:error
        out[i] *= cosf(angle);       // expect trig-range:warning
        out[i] += base / angle;      // expect approx-div:note
        out[i] *= powf(angle, 4.0f); // expect pow-negative-base:error
    }
}

// For sm_90, the root is given the line of the loop.
__global__ void moved_behind(float *out, const float *in, const int *rows, float s, int n, int m) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
#pragma unroll 1
    for (int k = i; k < n; k += 32) {
        if (k < m)
            out[k] = in[k] * rows[i] * sqrtf(s); // expect approx-sqrt:note
    }
}

__global__ void used_beside_its_like(float *out, float x, float y) {
    float part = SQUARE(x);        // expect pow-negative-base:error
    out[0] = part * powf(y, 3.0f); // expect pow-negative-base:error
}

__global__ void shared_logarithm(float *out, float x, float y) {
    out[0] = powf(x, y);    // expect pow-negative-base:error
    out[1] = powf(x, 5.0f); // expect pow-negative-base:error
}

__global__ void branches(float *out, float x, float y, int n) {
    float r;
    if (n > 0)
        r = powf(x, 2.0f); // expect pow-negative-base:error
    else
        r = expf(y); // expect exp-range:warning
    out[0] = r;
}

__global__ void sixteen_bits(__half *h, __nv_bfloat16 *b) {
    h[0] = htanh(h[1]); // expect tanh-precision:warning
    b[0] = hsin(b[1]);  // expect trig-range:warning
    h[2] = hexp(h[3]) / h[4];
    b[2] = b[3] / b[4];
}
