// NaN and infinity that both builds make, beside an intrinsic that the author chose.
#include "../harness.h"

__global__ void edges(const float *x, float *out) {
    int i = threadIdx.x;
    out[i] = logf(x[i]);
    out[i + 33] = __powf(x[i], 2.0f);
    out[i + 66] = 1.0f / x[i];
}

int main() {
    float *out = zeros<float>(99);
    edges<<<1, 33>>>(ramp(33, -8, 8), out);
    return report(out, 99);
}
