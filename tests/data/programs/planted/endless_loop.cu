// A loop that waits for a quotient to reach exactly 1, which the approximate one never does.
#include "../harness.h"

__global__ void fill(const float *capacity, float *out) {
    int i = threadIdx.x;
    float level = 0, work = 0, share = 0;
    while (share < 1.0f) {
        level = fminf(level + 8.0f, capacity[i]);
        share = level / capacity[i]; // guilty: breaks div
        work += sqrtf(level);
    }
    out[i] = logf(1.0f + work);
}

int main() {
    float *out = zeros<float>(64);
    fill<<<1, 64>>>(ramp(64, 1, 64), out);
    return report(out, 64);
}
