// Results that reach the host late, or by no call at all. The flag makes 32 NaNs in each.
__device__ float *destination;

__global__ void square(float *out, float base) {
    (out ? out : destination)[threadIdx.x] = powf(base, 2.0f);
}

int main() {
    float *device, *copied, *unnamed;
    int *go;
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    cudaMalloc(&device, 128);
    cudaMallocHost(&copied, 128);
    cudaMallocHost(&unnamed, 128);
    cudaMallocHost(&go, sizeof *go);
    cudaMemcpyToSymbol(destination, &unnamed, sizeof unnamed);
    square<<<1, 32>>>(nullptr, -3);
    cudaDeviceSynchronize();
    cudaFreeHost(unnamed);

    square<<<1, 32, 0, stream>>>(device, -3);
    *(volatile int *)go = 0;
    cudaLaunchHostFunc(stream, [](void *go) { while (!*(volatile int *)go) continue; }, go);
    cudaMemcpyAsync(copied, device, 128, cudaMemcpyDeviceToHost, stream);
    *(volatile int *)go = 1;
    return cudaStreamSynchronize(stream);
}
