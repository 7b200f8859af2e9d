// A softmax that subtracts the maximum, with reductions through shuffles.
#include "../harness.h"

__global__ void softmax(const float *logit, float *out) {
    int i = blockIdx.x * 32 + threadIdx.x;
    float largest = logit[i];
    for (int step = 16; step > 0; step /= 2)
        largest = fmaxf(largest, __shfl_xor_sync(~0u, largest, step));
    float own = expf(logit[i] - largest), sum = own;
    for (int step = 16; step > 0; step /= 2)
        sum += __shfl_xor_sync(~0u, sum, step);
    out[i] = own / sum;
}

int main() {
    float *out = zeros<float>(256);
    softmax<<<8, 32>>>(ramp(256, 60, 120), out);
    return report(out, 256);
}
