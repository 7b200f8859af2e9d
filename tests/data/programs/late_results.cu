// Results that reach the host by no copy at all or, with the argument `late`, by one that waits for
// the host. The flag makes NaNs of them.
#include <stdio.h>

__device__ float *destination;

__global__ void square(float *out, float base) {
    (out ? out : destination)[threadIdx.x] = powf(base, 2.0f);
}

__global__ void show(float base) {
    printf("%g\n", powf(base, 2.0f));
}

int main(int, char **arguments) {
    float *device, *copied, *unnamed;
    int *go;
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    cudaMalloc(&device, 128);
    cudaMallocHost(&copied, 128);
    cudaMallocHost(&unnamed, 128);
    cudaMallocHost(&go, sizeof *go);
    if (*arguments[1] != 'l') {
        cudaMemcpyToSymbol(destination, &unnamed, sizeof unnamed);
        square<<<1, 32>>>(nullptr, -3);
        cudaDeviceSynchronize();
        cudaFreeHost(unnamed);
        show<<<1, 1>>>(-3);
        return cudaDeviceSynchronize();
    }
    square<<<1, 32, 0, stream>>>(device, -3);
    *(volatile int *)go = 0;
    cudaLaunchHostFunc(stream, [](void *go) { while (!*(volatile int *)go) continue; }, go);
    cudaMemcpyAsync(copied, device, 128, cudaMemcpyDeviceToHost, stream);
    *(volatile int *)go = 1;
    return cudaStreamSynchronize(stream);
}
