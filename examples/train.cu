// Fits a curve to some points by gradient descent, and prints the loss. Under --use_fast_math the
// powf in its loss is NaN for a negative base: mathaudit run examples/train.cu -- 20
#include <stdio.h>
#include <stdlib.h>

const int COUNT = 4096, BLOCK = 256;

struct Model {
    float slope, offset;
};

__global__ void sample(float *x, float *y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    x[i] = 2.0f * i / COUNT - 1.0f;
    y[i] = tanhf(1.5f * x[i] + 0.25f) + 0.05f * sinf(3.0f * x[i]);
}

__global__ void descend(const float *x, const float *y, Model *model, float rate) {
    __shared__ float by_slope[BLOCK], by_offset[BLOCK];
    float a = 0, b = 0;
    for (int i = threadIdx.x; i < COUNT; i += BLOCK) {
        float predicted = tanhf(model->slope * x[i] + model->offset);
        float gradient = (predicted - y[i]) * (1.0f - predicted * predicted);
        a += gradient * x[i];
        b += gradient;
    }
    by_slope[threadIdx.x] = a;
    by_offset[threadIdx.x] = b;
    for (int half = BLOCK / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) {
            by_slope[threadIdx.x] += by_slope[threadIdx.x + half];
            by_offset[threadIdx.x] += by_offset[threadIdx.x + half];
        }
    }
    if (threadIdx.x == 0) {
        model->slope -= rate * by_slope[0] / COUNT;
        model->offset -= rate * by_offset[0] / COUNT;
    }
}

__global__ void loss(const float *x, const float *y, const Model *model, float *out, bool robust) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float error = tanhf(model->slope * x[i] + model->offset) - y[i];
    if (robust)
        out[i] = logf(1.0f + error * error);
    else
        out[i] = powf(error, 2.0f);
}

int main(int argc, char **argv) {
    int steps = argc > 1 ? atoi(argv[1]) : 20;
    float *x, *y, *losses;
    Model *model;
    cudaMalloc(&x, COUNT * sizeof *x);
    cudaMalloc(&y, COUNT * sizeof *y);
    cudaMalloc(&losses, COUNT * sizeof *losses);
    cudaMalloc(&model, sizeof *model);
    cudaMemset(model, 0, sizeof *model);

    sample<<<COUNT / BLOCK, BLOCK>>>(x, y);
    for (int step = 0; step < steps; step++)
        descend<<<1, BLOCK>>>(x, y, model, 1.0f);
    loss<<<COUNT / BLOCK, BLOCK>>>(x, y, model, losses, argc > 2);

    static float host[COUNT];
    cudaError_t status = cudaMemcpy(host, losses, sizeof host, cudaMemcpyDeviceToHost);
    if (status != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(status));
        return 1;
    }
    double sum = 0;
    for (float each : host)
        sum += each;
    printf("mean loss after %d steps: %g\n", steps, sum / COUNT);
    return 0;
}
