// A schedule that reaches powf(0, 0) only in the last launch. The host reads managed memory.
#include "../harness.h"

__global__ void decay(float *weight, const float *gradient, float left) {
    int i = threadIdx.x;
    float rate = powf(left, left); // guilty: breaks intrinsics
    weight[i] -= 0.01f * rate * gradient[i] / sqrtf(1.0f + gradient[i] * gradient[i]);
}

int main() {
    float *weight, *gradient = ramp(64, -2, 2);
    cudaMallocManaged(&weight, 64 * sizeof *weight);
    for (int i = 0; i < 64; i++)
        weight[i] = 1;
    for (int step = 1; step <= 50; step++)
        decay<<<1, 64>>>(weight, gradient, 1 - step / 50.0f);
    cudaError_t status = cudaDeviceSynchronize();
    printf("%.9g\n", weight[0]);
    return status != cudaSuccess;
}
