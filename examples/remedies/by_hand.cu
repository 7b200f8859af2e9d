// Builds with default flags, and places an intrinsic by hand where it is known to be harmless.
//
//     mathaudit --source by_hand.cu --entry wavelet --range x=-4:4 --range n=int:1:4 \
//               --deny spurious_nan,wrong_sign --variants precise

// __expf loses accuracy only as its argument grows, and here that is at most 16.
__device__ float wavelet(float x, float n) {
    return powf(x, n) * __expf(-x * x);
}

#include "try_wavelet.cuh"

int main() {
    return try_wavelet();
}
