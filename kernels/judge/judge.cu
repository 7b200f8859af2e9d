// The judge's kernels. They never share flags with the code that they judge.
#include "runs.cuh"
#include "scattered.cuh"

#define INLINED_KERNEL(function)                                                                   \
    JUDGE_KERNEL(judge_run_##function, 4, judge_run<InlinedFunction<FUNCTION_##function>>)
INLINED_REFERENCES(INLINED_KERNEL)

JUDGE_KERNEL(judge_run_stored, 4, judge_run<StoredEstimates>)
JUDGE_KERNEL(digest_run, 4, sum_run_digests)
JUDGE_KERNEL(make_inputs, 4, fill_inputs)
JUDGE_KERNEL(judge_scattered, 3, judge_rows)
