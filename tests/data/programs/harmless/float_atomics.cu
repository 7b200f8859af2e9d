// A sum by float atomics. Its order changes the last bits, and nothing more.
#include "../harness.h"

__global__ void entropy(const float *chance, float *total) {
    float p = chance[blockIdx.x * blockDim.x + threadIdx.x];
    atomicAdd(total, -p * logf(p));
}

int main() {
    float *total = zeros<float>(1);
    entropy<<<4, 64>>>(ramp(256, 0.01f, 0.9f), total);
    return report(total, 1);
}
