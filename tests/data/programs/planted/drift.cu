// Each step turns a point by a small angle. The error of one launch is far within the tolerance, but it always has the same sign.
#include "../harness.h"

__global__ void turn(float *x, float *y, float *radius, const float *angle) {
    int i = threadIdx.x;
    float s = sinf(angle[i]); // guilty: differs intrinsics
    float a = x[i] - s * y[i];
    float b = y[i] + s * a;
    x[i] = a;
    y[i] = b;
    radius[i] = sqrtf(a * a + b * b) / 3.0f;
}

int main() {
    float *x = ramp(32, 1, 2), *y = zeros<float>(32), *radius = zeros<float>(32);
    float *angle = ramp(32, 4e-3f, 1e-2f);
    for (int step = 0; step < 3000; step++)
        turn<<<1, 32>>>(x, y, radius, angle);
    return report(x, 32) | report(y, 32) | report(radius, 32);
}
