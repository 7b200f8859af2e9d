// A carrier wave whose phase has grown far beyond what the fast sine can reduce.
#include "../harness.h"

__global__ void modulate(const float *time, float *out, float frequency) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float envelope = expf(-time[i] / 50.0f);
    float carrier = sinf(frequency * time[i]); // guilty: differs intrinsics
    float tremolo = 1.0f + 0.1f * cosf(0.1f * time[i]);
    out[i] = envelope * carrier * tremolo;
}

int main() {
    float *out = zeros<float>(256);
    modulate<<<4, 64>>>(ramp(256, 1, 20), out, 62831.85f);
    return report(out, 256);
}
