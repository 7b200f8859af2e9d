// The product of two small likelihoods is subnormal, so the flag makes it 0 and its logarithm -inf.
#include "../harness.h"

__global__ void likelihood(const float *first, const float *second, float *out) {
    int i = threadIdx.x;
    float prior = sqrtf(1.0f + i) / 16.0f;
    float joint = first[i] * second[i]; // guilty: breaks ftz
    float score = logf(joint);
    out[i] = score + tanhf(prior);
}

int main() {
    float *out = zeros<float>(128);
    likelihood<<<1, 128>>>(ramp(128, 1e-20f, 9e-20f), ramp(128, 2e-20f, 5e-20f), out);
    return report(out, 128);
}
