// Double precision, which the flag leaves alone.
#include "../harness.h"

__global__ void evaluate(const float *x, double *out) {
    double value = x[threadIdx.x];
    out[threadIdx.x] = pow(value, 2.0) / (2 + sin(1e4 * value)) + sqrt(fabs(value));
}

int main() {
    double *out = zeros<double>(128);
    evaluate<<<1, 128>>>(ramp(128, -9, 9), out);
    return report(out, 128);
}
