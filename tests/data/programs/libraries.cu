// Device code of Thrust, CUB and cuRAND, against answers that are known without it. It prints what
// fails.
#include <cub/device/device_scan.cuh>
#include <stdio.h>
#include <thrust/execution_policy.h>
#include <thrust/reduce.h>

#define EXPECT(truth) (void)((truth) || printf("line %d: %s\n", __LINE__, #truth))

// A small toolkit has no cuRAND.
#if __has_include(<curand_kernel.h>)
#include <curand_kernel.h>

__global__ void draw(unsigned long long seed, int steps) {
    // Philox4x32-10 of a zero counter and key, as its authors publish it with Random123.
    curandStatePhilox4_32_10_t philox;
    curand_init(seed, 0, 0, &philox);
    uint4 words = curand4(&philox);
    EXPECT(words.x == 0x6627e8d5 && words.y == 0xe169c58d && words.z == 0xbc57ac4c && words.w == 0x9b00dbd8);

    // A jump goes through cuRAND's tables of matrices, and has to land where single steps do.
    curandState jumped, stepped;
    curand_init(seed, threadIdx.x, steps, &jumped);
    curand_init(seed, threadIdx.x, 0, &stepped);
    for (int i = 0; i < steps; i++)
        curand(&stepped);
    EXPECT(curand(&jumped) == curand(&stepped));
}
#endif

int main() {
    const int count = 30000; // several blocks, each of which waits for those before it
    int *numbers, *sums, wrong = 0;
    cudaMallocManaged(&numbers, count * sizeof(int));
    cudaMallocManaged(&sums, count * sizeof(int));
    for (int i = 0; i < count; i++)
        numbers[i] = 2 * i + 1;

    void *scratch = nullptr;
    size_t bytes = 0;
    cub::DeviceScan::InclusiveSum(scratch, bytes, numbers, sums, count);
    cudaMalloc(&scratch, bytes);
    cub::DeviceScan::InclusiveSum(scratch, bytes, numbers, sums, count);
#ifdef CURAND_KERNEL_H_
    draw<<<1, 4>>>(0, 100);
#endif
    EXPECT(cudaDeviceSynchronize() == cudaSuccess);
    for (int i = 0; i < count; i++)
        wrong += sums[i] != (i + 1) * (i + 1);
    EXPECT(!wrong);
    EXPECT(thrust::reduce(thrust::device, numbers, numbers + count) == count * count);
}
