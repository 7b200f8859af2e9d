// Fits a sum of Gaussians to a curve, and prints the loss. Under --use_fast_math the powf in that
// loss is NaN for a negative base: mathaudit run examples/train.cu -- 20
#include <stdio.h>
#include <stdlib.h>

const int POINTS = 1024, CENTRES = 64, BLOCK = 256;

__device__ float gaussian(int point, int centre) {
    float distance = (point + 0.5f) * CENTRES / POINTS - (centre + 0.5f);
    return expf(-0.5f * distance * distance);
}

__global__ void predict(const float *weights, const float *wanted, float *errors) {
    int point = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int centre = 0; centre < CENTRES; centre++)
        sum += weights[centre] * gaussian(point, centre);
    errors[point] = sum - wanted[point];
}

__global__ void descend(const float *errors, float *weights, float rate) {
    float gradient = 0;
    for (int point = 0; point < POINTS; point++)
        gradient += errors[point] * gaussian(point, threadIdx.x);
    weights[threadIdx.x] -= rate * gradient;
}

__global__ void loss(const float *errors, float *losses, bool is_robust) {
    int point = blockIdx.x * blockDim.x + threadIdx.x;
    if (is_robust)
        losses[point] = logf(1.0f + fabsf(errors[point]));
    else
        losses[point] = powf(errors[point], 2.0f);
}

int main(int argc, char **argv) {
    int steps = argc > 1 ? atoi(argv[1]) : 20;
    static float host[POINTS];
    for (int point = 0; point < POINTS; point++)
        host[point] = point % 256 < 128 ? 1.0f : -1.0f;
    float *weights, *wanted, *errors, *losses;
    cudaMalloc(&weights, CENTRES * sizeof(float));
    cudaMalloc(&wanted, sizeof host);
    cudaMalloc(&errors, sizeof host);
    cudaMalloc(&losses, sizeof host);
    cudaMemset(weights, 0, CENTRES * sizeof(float));
    cudaMemcpy(wanted, host, sizeof host, cudaMemcpyHostToDevice);

    for (int step = 0; step < steps; step++) {
        predict<<<POINTS / BLOCK, BLOCK>>>(weights, wanted, errors);
        descend<<<1, CENTRES>>>(errors, weights, 0.005f);
    }
    loss<<<POINTS / BLOCK, BLOCK>>>(errors, losses, argc > 2);

    cudaError_t status = cudaMemcpy(host, losses, sizeof host, cudaMemcpyDeviceToHost);
    if (status != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(status));
        return 1;
    }
    double sum = 0;
    for (float each : host)
        sum += each;
    printf("mean loss after %d steps: %g\n", steps, sum / POINTS);
    return 0;
}
