// The last whole period before a time. Under the flag the first is numbered -1, and read out of bounds.
#include "../harness.h"

__global__ void look_back(const float *table, const float *period, float *out, float laps) {
    int i = threadIdx.x;
    float elapsed = laps * period[i];
    int lap = (int)(elapsed / period[i]) - 1; // guilty: breaks div
    out[i] = table[(long)lap << 28] * expf(-period[i] / 64.0f);
}

int main() {
    float *out = zeros<float>(64);
    look_back<<<1, 64>>>(ramp(2, 3, 4), ramp(64, 1, 64), out, 1.0f);
    return report(out, 64);
}
