// Softened forces between bodies, tiled through shared memory.
#include "../harness.h"

__global__ void forces(const float *position, float *out, int count) {
    __shared__ float tile[64];
    int i = blockIdx.x * 64 + threadIdx.x;
    float force = 0;
    for (int first = 0; first < count; first += 64) {
        tile[threadIdx.x] = position[first + threadIdx.x];
        __syncthreads();
        for (int j = 0; j < 64; j++) {
            float gap = tile[j] - position[i];
            float inverse = 1.0f / sqrtf(gap * gap + 0.1f);
            force += gap * inverse * inverse * inverse;
        }
        __syncthreads();
    }
    out[i] = force;
}

int main() {
    float *out = zeros<float>(128);
    forces<<<2, 64>>>(ramp(128, -5, 5), out, 128);
    return report(out, 128);
}
