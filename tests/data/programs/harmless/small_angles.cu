// Sines and cosines within one turn, in pitched memory.
#include "../harness.h"

__global__ void ripple(float *image, size_t pitch) {
    float *row = (float *)((char *)image + threadIdx.y * pitch);
    row[threadIdx.x] = sinf(0.2f * threadIdx.x) * cosf(0.3f * threadIdx.y);
}

int main() {
    float *image, host[10][15];
    size_t pitch;
    cudaMallocPitch(&image, &pitch, sizeof host[0], 10);
    ripple<<<1, dim3(15, 10)>>>(image, pitch);
    cudaError_t status = cudaMemcpy2D(host, sizeof host[0], image, pitch, sizeof host[0], 10, cudaMemcpyDeviceToHost);
    printf("%.9g\n", host[9][14]);
    return status != cudaSuccess;
}
