#include "gpu/reference_probe.h"
#include "reference/program_run.h"

// The judge takes a function both ways, so alternate warps do.
OUTLINED Estimate estimate_of(const Program *program, const double *arguments) {
    if (program->function == FUNCTION_NONE || threadIdx.x / 32 % 2)
        return program_estimate(program, arguments);
    return function_estimate(program->function, program->result, arguments);
}

extern "C" __global__ void probe_rows(ProbeRows job) {
    unsigned row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= job.count)
        return;
    const double *arguments = job.arguments + row * MAX_ARGUMENTS;
    job.answers[row] = {estimate_of(job.program, arguments), program_holds(job.program, arguments)};
}

extern "C" __global__ void probe_sweep(ProbeSweep job) {
    unsigned long long vague = 0;
    for (uint64_t bits = blockIdx.x * blockDim.x + threadIdx.x; bits <= UINT32_MAX;
         bits += gridDim.x * blockDim.x) {
        double arguments[MAX_ARGUMENTS] = {value_of(TYPE_F32, bits)};
        Target target = target_of_estimate(TYPE_F32, estimate_of(job.program, arguments));
        vague += !(target.slack <= job.tolerance);
    }
    if (vague > 0)
        atomicAdd(job.vague, vague);
}
