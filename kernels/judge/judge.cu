// The judge's kernels. They never share flags with the code that they judge.
#include "runs.cuh"
#include "scattered.cuh"

#define JUDGE_KERNEL(name)                                                                         \
    extern "C" __global__ __launch_bounds__(JUDGE_BLOCK, 4) void name(                             \
        const __grid_constant__ JudgeTile tile)

#define INLINED_KERNEL(function)                                                                   \
    JUDGE_KERNEL(judge_run_##function) {                                                           \
        judge_run<FUNCTION_##function>(tile);                                                      \
    }
INLINED_REFERENCES(INLINED_KERNEL)

JUDGE_KERNEL(judge_run_any) {
    judge_run<FUNCTION_NONE>(tile);
}

JUDGE_KERNEL(digest_run) {
    sum_run_digests(tile);
}

JUDGE_KERNEL(make_inputs) {
    fill_inputs(tile);
}

JUDGE_KERNEL(judge_scattered) {
    judge_rows(tile);
}
