// A squared error written with powf, which the flag turns into NaN for a negative base.
#include "../harness.h"

__global__ void loss(const float *input, float *out, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count)
        return;
    float predicted = 1.0f / (1.0f + expf(-input[i]));
    float squared = powf(predicted - 0.5f, 2.0f); // guilty: breaks intrinsics
    out[i] = squared + 0.01f * logf(2.0f + predicted);
}

// It only passes the NaN on.
__global__ void normalize(float *values, float total) {
    values[threadIdx.x] = sqrtf(values[threadIdx.x]) / total;
}

int main() {
    float *out = zeros<float>(256);
    loss<<<2, 128>>>(ramp(256, -3, 3), out, 256);
    normalize<<<1, 256>>>(out, 3.0f);
    return report(out, 256);
}
