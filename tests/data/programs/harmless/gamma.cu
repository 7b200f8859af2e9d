// powf of a positive base, with the exponent in constant memory.
#include "../harness.h"

__constant__ float exponent;

__global__ void correct(float *pixel) {
    pixel[threadIdx.x] = powf(pixel[threadIdx.x], exponent);
}

int main() {
    float gamma = 1 / 2.2f, *pixel = ramp(256, 0, 1);
    cudaMemcpyToSymbol(exponent, &gamma, sizeof gamma);
    correct<<<1, 256>>>(pixel);
    return report(pixel, 256);
}
