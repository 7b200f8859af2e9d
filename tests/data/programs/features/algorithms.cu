// The fault inside kernels of Thrust and CUB, whose names hold the build's list of targets.
#include "features.h"

#include <cub/device/device_reduce.cuh>
#include <thrust/execution_policy.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/transform.h>

struct on_cub {
    __host__ __device__ float operator()(float x) const {
        NV_IF_ELSE_TARGET(NV_IS_DEVICE, (return squared(x);), (return x * x;))
    }
};

struct on_thrust : on_cub {};

int main() {
    float *in = bases(), *out = zeros<float>(COUNT), *sum = zeros<float>(1);
    thrust::transform(thrust::device, in, in + COUNT, out, on_thrust());
    fetch(out);
    size_t bytes = 1 << 20;
    MUST(cub::DeviceReduce::Sum(zeros<char>(bytes), bytes, thrust::make_transform_iterator(in, on_cub()), sum, int(COUNT)));
    return report(sum, 1);
}
