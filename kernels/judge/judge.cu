// The judge's kernels. They never share flags with the code that they judge.
#include "runs.cuh"
#include "scattered.cuh"

// The fewer blocks a multiprocessor must hold at once, the more registers each thread gets.
#define JUDGE_KERNEL(name, resident_blocks, ...)                                                   \
    extern "C" __global__ __launch_bounds__(JUDGE_BLOCK, resident_blocks) void name(               \
        const __grid_constant__ JudgeTile tile) {                                                  \
        __VA_ARGS__(tile);                                                                         \
    }

#define INLINED_KERNEL(function)                                                                   \
    JUDGE_KERNEL(judge_run_##function, 4, judge_run<InlinedFunction<FUNCTION_##function>>)
INLINED_REFERENCES(INLINED_KERNEL)

JUDGE_KERNEL(judge_run_by_function, 2, judge_run<AnyFunction>)
JUDGE_KERNEL(judge_run_by_program, 2, judge_run<AnyProgram>)
JUDGE_KERNEL(judge_run_by_build, 4, judge_run<OtherBuild>)
JUDGE_KERNEL(digest_run, 4, sum_run_digests)
JUDGE_KERNEL(make_inputs, 4, fill_inputs)
JUDGE_KERNEL(judge_scattered, 2, judge_rows)
