// A softmax whose sum is above 2^126, where the approximate division gives 0.
#include "../harness.h"

__global__ void softmax(const float *logit, float *out) {
    int i = threadIdx.x;
    float own = expf(logit[i]);
    float other = expf(logit[i] - 1.0f);
    float chance = own / (own + other); // guilty: differs div
    out[i] = chance * sqrtf(1.0f + i);
}

int main() {
    float *out = zeros<float>(96);
    softmax<<<1, 96>>>(ramp(96, 80, 88), out);
    return report(out, 96);
}
