// Faults that do not change within their loops. The compiler moves them out, and gives them no line
// or that of a neighbour.
#include "harness.h"

__device__ float step(float a, float b) {
    return a * b + b;
}

__global__ void quotient(float *values, float by, int count) {
    float x = values[threadIdx.x], sum = 0;
    for (int i = 0; i < count; i++) {
        float ratio = x / by; // guilty: quotient
        sum += step(ratio, i + 1.0f);
    }
    values[threadIdx.x] = sum;
}

__global__ void reciprocal(float *values, int count) {
    float x = values[threadIdx.x], sum = 0;
    for (int i = 0; i < count; i++) {
        float root = sqrtf(x);
        float inverse = 1.0f / (x - 1e38f); // guilty: reciprocal
        sum += step(inverse, root) - root;
        sum = sum * 0.5f + inverse * x;
    }
    values[threadIdx.x] = sum;
}

__global__ void product(float *values, float by, int count) {
    float x = values[threadIdx.x], sum = 0;
    for (int i = 0; i < count; i++) {
        float root = sqrtf(x);
        float tiny = x * by; // guilty: product
        sum += tiny > 0 ? root : sum;
    }
    values[threadIdx.x] = sum;
}

int main() {
    float *values[] = {ramp(32, 1e38, 2e38), ramp(32, 2e38, 3e38), ramp(32, 1e-20, 2e-20)};
    quotient<<<1, 32>>>(values[0], 2e38, 5);
    reciprocal<<<1, 32>>>(values[1], 5);
    product<<<1, 32>>>(values[2], 1e-20, 5);
    return report(values[0], 32) | report(values[1], 32) | report(values[2], 32);
}
