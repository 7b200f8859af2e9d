// A row number from a division that is exact by default, and falls just short under the flag.
#include "../harness.h"

__global__ void locate(int *row, float *weight, float width) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    row[i] = (int)((float)i / width); // guilty: differs div
    weight[i] = expf(-0.01f * i) / (width + 1.0f);
}

int main() {
    int *row = zeros<int>(512);
    float *weight = zeros<float>(512);
    locate<<<4, 128>>>(row, weight, 41.0f);
    return report(row, 512) | report(weight, 512);
}
