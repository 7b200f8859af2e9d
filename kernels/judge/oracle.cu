// Kernels that store the oracle's estimate of each row. The reference holds every function, and
// is too large to be compiled into each of the judge's kernels.
#include "common.cuh"
#include "reference/program_run.h"

PORTABLE double argument_at(const JudgeTile &tile, int argument, uint32_t row) {
    if (tile.lead_arguments)
        return argument_in_run(tile, argument, tile.first_bits + row);
    const void *column = tile.inputs.columns[argument];
    Type type = tile.domain->signature.arguments[argument];
    return column ? column_value(type, column, row) : 0;
}

template <class Oracle>
PORTABLE void store_estimates(const JudgeTile &tile, Oracle oracle) {
    uint32_t row = blockIdx.x * JUDGE_BLOCK * ESTIMATE_ROWS_PER_THREAD + threadIdx.x;
#pragma unroll 1
    for (int n = 0; n < ESTIMATE_ROWS_PER_THREAD && row < tile.count; n++, row += JUDGE_BLOCK) {
        Estimate estimate = oracle(row);
        reinterpret_cast<double2 *>(tile.estimates)[row] = {estimate.value, estimate.radius};
    }
}

PORTABLE void ask_build(const JudgeTile &tile) {
    store_estimates(tile, [&](uint32_t row) {
        return Estimate{column_value(tile.oracle_type, tile.oracle_results, row), 0};
    });
}

PORTABLE void ask_function(const JudgeTile &tile) {
    const FunctionId function = tile.program->function;
    const Type result = tile.program->result;
    store_estimates(tile, [&](uint32_t row) {
        double arguments[MAX_FUNCTION_ARITY];
        for (int a = 0; a < MAX_FUNCTION_ARITY; a++)
            arguments[a] = argument_at(tile, a, row);
        return function_estimate(function, result, arguments);
    });
}

PORTABLE void ask_program(const JudgeTile &tile) {
    store_estimates(tile, [&](uint32_t row) {
        double arguments[MAX_ARGUMENTS];
        for (int a = 0; a < MAX_ARGUMENTS; a++)
            arguments[a] = argument_at(tile, a, row);
        return program_estimate(tile.program, arguments);
    });
}

JUDGE_KERNEL(estimate_by_build, 4, ask_build)
JUDGE_KERNEL(estimate_by_function, 4, ask_function)
JUDGE_KERNEL(estimate_by_program, 1, ask_program)
