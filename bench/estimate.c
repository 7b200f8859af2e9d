// Estimates, with no GPU, the throughput that bench/throughput.c would measure on an H100: the
// emulator counts what warps execute on the same inputs, and ptx/speed.h gives that a time.
#include "bench/throughput.h"

#include "abi.h"
#include "core/fields.h"
#include "ptx/speed.h"

enum {
    WARP_THREADS = 32,
    LOOP_INSTRUCTIONS = 3,    // for each round over a pack: count, compare and jump
    THREAD_INSTRUCTIONS = 24, // before and after the loop
};

// Of one warp and one call, on average. False if the code does not return on some input.
static bool count_call(const Runner *runner, const Batch *inputs, GpuLoad *load) {
    g_autoptr(Backend) emulator = runner->backend->is_hardware ? emu_backend_new() : NULL;
    Runner own = {0};
    if (emulator && !runner_load(&own, emulator, runner->build, NULL))
        return false;
    g_autoptr(GArray) counts = emu_function_count(emulator ? own.code : runner->code, inputs);
    double warps = ceil((double)inputs->count / WARP_THREADS);
    FOR_EACH_ELEMENT (const EmuCount, count, counts)
        if (count->warps)
            gpu_load_add(load, instruction_kind(count->function, count->instruction),
                         (double)count->warps / warps);
    if (emulator)
        runner_clear(&own);
    return counts != NULL;
}

// `load` is a call's, and each thread makes `rounds` of them on each row of its pack.
static double seconds_a_call(GpuLoad load, int rounds) {
    gpu_load_add(&load, "add.s32",
                 (LOOP_INSTRUCTIONS + (double)THREAD_INSTRUCTIONS / rounds) / MA_PACK);
    return gpu_load_seconds(&load) / WARP_THREADS;
}

bool throughput_estimate(const Runner *runner, const Batch *inputs, Throughput *throughput) {
    const Signature *signature = &runner->build->subject->signature;
    GpuLoad load = {0};
    if (!inputs->count || !count_call(runner, inputs, &load))
        return false;
    // Each argument is made to depend on the last result, and one of 16 bits is unpacked too.
    for (int a = 0; a < signature->arity; a++)
        gpu_load_add(&load, "lop3.b32", bytes_of(signature->arguments[a]) == 2 ? 2 : 1);
    double calls = (double)H100_MULTIPROCESSORS * COMPUTE_BLOCKS_PER_MULTIPROCESSOR * MA_BLOCK *
                   MA_PACK * COMPUTE_ROUNDS;
    double compute = seconds_a_call(load, COMPUTE_ROUNDS) + H100_LAUNCH_SECONDS / calls;
    load.bytes +=
        WARP_THREADS * (double)(bytes_of(signature->arguments[0]) + bytes_of(signature->result));
    *throughput = (Throughput){{figure_as_saved(1 / compute), NAN},
                               {figure_as_saved(1 / seconds_a_call(load, 1)), NAN},
                               "estimated",
                               .device = H100_NAME};
    return true;
}
