// Keeps --use_fast_math, and takes the one function that it breaks from a second unit.
//
//     mathaudit --source two_units.cu --entry wavelet --range x=-4:4 --range n=int:1:4 \
//               --deny spurious_nan,wrong_sign
#include <mathaudit/precise.cuh>

// With plain powf this is NaN for every negative x.
__device__ float wavelet(float x, float n) {
    return mathaudit::precise_powf(x, n) * expf(-x * x);
}

#include "try_wavelet.cuh"

__global__ void ask_wrappers(bool *are_intact) {
    *are_intact = mathaudit::precise_is_intact();
}

int main() {
    bool *are_intact;
    check(cudaMallocManaged(&are_intact, sizeof *are_intact));
    ask_wrappers<<<1, 1>>>(are_intact);
    check(cudaDeviceSynchronize());
    if (!*are_intact) {
        puts("fast-math flags have reached the precise wrappers");
        return 1;
    }
    return try_wavelet();
}
