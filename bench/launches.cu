// The programs that bench/run_cost.py audits. Each run adds its peak memory to a file.
//   launches FILE short N     N short launches
//   launches FILE reads 75    fills 75% of the GPU's memory, reads all of it and writes little
//   launches FILE writes 75   the same, but writes all of it too
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum { BLOCKS = 1024, THREADS = 256 };

__global__ void relax(float *values) {
    values[threadIdx.x] = 1.0f / (1.0f + expf(-values[threadIdx.x]));
}

// The last value alone is negative, so the flag makes one NaN.
__global__ void square(float *sums, float *values, size_t count, bool writes) {
    size_t first = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (size_t i = first; i < count; i += gridDim.x * blockDim.x) {
        float squared = powf(values[i] + (i == count - 1 ? -3.0f : 2.0f), 2.0f);
        sum += squared;
        if (writes)
            values[i] = squared;
    }
    sums[first] = sum;
}

int main(int, char **argv) {
    size_t free, total;
    float *sums, *values;
    static float host[BLOCKS * THREADS];
    cudaMalloc(&sums, sizeof host);
    cudaMemset(sums, 0, sizeof host);
    cudaMemGetInfo(&free, &total);
    if (!strcmp(argv[2], "short")) {
        for (int left = atoi(argv[3]); left > 0; left--)
            relax<<<1, THREADS>>>(sums);
    } else {
        size_t count = total / 100 * atoi(argv[3]) / sizeof *values;
        if (cudaMalloc(&values, count * sizeof *values) != cudaSuccess)
            return 1;
        cudaMemset(values, 0, count * sizeof *values);
        square<<<BLOCKS, THREADS>>>(sums, values, count, !strcmp(argv[2], "writes"));
    }
    cudaError_t status = cudaMemcpy(host, sums, sizeof host, cudaMemcpyDeviceToHost);
    rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    cudaMemGetInfo(&free, &total);
    FILE *file = fopen(argv[1], "a");
    fprintf(file, "%ld %zu\n", usage.ru_maxrss >> 10, (total - free) >> 20);
    return status != cudaSuccess;
}
