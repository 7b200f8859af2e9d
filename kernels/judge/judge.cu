// The judge's kernels that need no reference. They never share flags with the code that they judge.
#include "digest.cuh"
#include "scattered.cuh"

JUDGE_KERNEL(make_inputs, 4, fill_inputs)
JUDGE_KERNEL(judge_scattered, 3, judge_rows)

extern "C" __global__
__launch_bounds__(ORACLE_BLOCK) void digest_strips(const __grid_constant__ StripTile tile) {
    sum_digests(tile, blockIdx.x);
}
