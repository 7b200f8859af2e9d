// Only multiplications and sums of normal numbers.
#include "../harness.h"

__global__ void saxpy(float a, const float *x, float *y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] = a * x[i] + y[i];
}

int main() {
    float *x = ramp(512, -1, 1), *y = ramp(512, 2, 3);
    for (int step = 0; step < 30; step++)
        saxpy<<<4, 128>>>(0.25f, x, y);
    return report(y, 512);
}
