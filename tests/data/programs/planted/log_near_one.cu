// Continuous interest from a rate close to 1, where the fast logarithm is right only absolutely.
#include "../harness.h"

template <typename Real>
__device__ Real rate_of(Real growth) {
    return logf(growth); // guilty: differs intrinsics
}

namespace {
__constant__ float days;

__global__ void yearly(const float *growth, float *out) {
    int i = threadIdx.x;
    float discount = expf(-0.001f * i);
    out[i] = days * rate_of(growth[i]) * discount / 100.0f;
}
} // namespace

int main() {
    float year = 365, *out = zeros<float>(128);
    cudaMemcpyToSymbol(days, &year, sizeof year);
    yearly<<<1, 128>>>(ramp(128, 1.000001f, 1.00002f), out);
    return report(out, 128);
}
