// The judge's kernels that call the reference: one for single functions, and one for expressions,
// which takes many more registers. They never share flags with the code that they judge.
#include "assertion.cuh"
#include "digest.cuh"
#include "flat.cuh"
#include "lines.cuh"
#include "reference/program_run.h"

struct OneFunction {
    static constexpr bool INLINES = true;

    static __device__ __noinline__ Estimate call(const Program *program, FunctionId function,
                                                 double x, double y, double z, double w) {
        const double arguments[] = {x, y, z, w};
        if (is_trivial(function, x))
            return trivial_estimate(function, x);
        const Estimate estimate = kernel_estimate(function, arguments);
        const bool known = function == FUNCTION_EXP || estimate.radius < INFINITY;
        return known ? estimate : library_call(function, program->result, x, y, z, w);
    }

    template <class Arguments>
    PORTABLE Estimate at(const Program *program, FunctionId function, Arguments argument) {
        return call(program, function, argument(0), argument(1), argument(2), argument(3));
    }
};

struct Expression {
    static constexpr bool INLINES = false;

    static __device__ __noinline__ Estimate call(const Program *program, const double *arguments) {
        return estimate_of_ball(program_ball(program, arguments));
    }

    template <class Arguments>
    PORTABLE Estimate at(const Program *program, FunctionId, Arguments argument) {
        double arguments[MAX_ARGUMENTS];
        for (int a = 0; a < MAX_ARGUMENTS; a++)
            arguments[a] = argument(a);
        return call(program, arguments);
    }
};

template <class Oracle>
PORTABLE void store_estimates(const JudgeTile &tile) {
    uint32_t row = blockIdx.x * ORACLE_BLOCK * ESTIMATE_ROWS_PER_THREAD + threadIdx.x;
#pragma unroll 1
    for (int n = 0; n < ESTIMATE_ROWS_PER_THREAD && row < tile.count; n++, row += ORACLE_BLOCK) {
        auto argument = [&](int a) {
            const void *column = tile.inputs.columns[a];
            return column ? column_value(tile.domain->signature.arguments[a], column, row) : 0;
        };
        const Estimate estimate =
            tile.program ? Oracle::at(tile.program, tile.program->function, argument)
                         : estimate_exact(column_value(tile.oracle_type, tile.oracle_results, row));
        reinterpret_cast<double2 *>(tile.estimates)[row] = {estimate.value, estimate.radius};
    }
}

template <class Oracle>
PORTABLE void do_task(const OracleTile &tile) {
    if (tile.task == TASK_JUDGE_STRIPS) {
        const Strip strip(tile.strips, blockIdx.x);
        judge_strip<Oracle>(strip);
        if (tile.strips.assertion)
            assert_of_strip<Oracle>(strip);
    } else if (tile.task == TASK_SETTLE_STRIPS && blockIdx.x >= settling_blocks(&tile.strips)) {
        sum_digests(tile.strips, blockIdx.x - settling_blocks(&tile.strips));
    } else if (tile.task == TASK_SETTLE_STRIPS) {
        settle_strips<Oracle>(tile.strips);
    } else {
        store_estimates<Oracle>(tile.rows);
    }
}

#define ORACLE_KERNEL(name, resident_blocks, Oracle)                                               \
    extern "C" __global__ __launch_bounds__(ORACLE_BLOCK, resident_blocks) void name(              \
        const __grid_constant__ OracleTile tile) {                                                 \
        do_task<Oracle>(tile);                                                                     \
    }

ORACLE_KERNEL(by_function, 6, OneFunction)
ORACLE_KERNEL(by_expression, 3, Expression)
