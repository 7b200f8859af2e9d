// Integer atomics, whose totals do not depend on their order.
#include "../harness.h"

__global__ void count(unsigned *bins) {
    unsigned hash = (blockIdx.x * blockDim.x + threadIdx.x) * 2654435761u;
    atomicAdd(&bins[hash >> 28], 1);
}

int main() {
    unsigned *bins = zeros<unsigned>(16);
    count<<<8, 128>>>(bins);
    return report(bins, 16);
}
