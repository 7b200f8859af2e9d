// Estimates a build's speed without a GPU, from the instructions that it executes.
#include "explain/explain.h"

#include "emu/machine.h"
#include "result/speed.h"
#include "sweep/backend.h"

enum { LOOP_INSTRUCTIONS = 2, WARP_THREADS = 32, MOST_INPUTS = 1024 };

double cost_estimate(const Build *build, const Batch *inputs) {
    g_autoptr(Backend) emulator = emu_backend_new();
    Runner runner;
    Batch sample = *inputs;
    sample.count = MIN(sample.count, MOST_INPUTS);
    g_autoptr(GArray) counts = runner_load(&runner, emulator, build, NULL)
                                   ? emu_function_count(runner.code, &sample)
                                   : NULL;
    double warps = ceil((double)sample.count / WARP_THREADS);
    GpuLoad load = {.instructions[PIPE_ISSUE] = LOOP_INSTRUCTIONS};
    FOR_EACH_ELEMENT (const EmuCount, count, counts)
        gpu_load_add(&load, count->instruction->mnemonic, (double)count->warps / warps);
    runner_clear(&runner);
    return counts ? gpu_load_seconds(&load) / WARP_THREADS : NAN;
}
