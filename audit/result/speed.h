// Estimates how long an H100 takes over some work, from the PTX instructions that it executes and
// the bytes that it moves. It knows the width of each unit, and nothing of latency or occupancy.
#pragma once

typedef enum {
    PIPE_ISSUE,   // every instruction; float arithmetic needs no more
    PIPE_INTEGER, // also comparisons, selections, minima and maxima
    PIPE_DOUBLE,
    PIPE_SPECIAL, // approximate functions, and conversions
    PIPE_MEMORY,  // loads, stores and shuffles
    PIPE_COUNT,
} Pipe;

typedef struct {
    double instructions[PIPE_COUNT]; // of machine code, once for each warp
    double bytes;                    // to and from device memory
} GpuLoad;

// Adds `warps` executions of an instruction such as "div.rn.f32".
void gpu_load_add(GpuLoad *load, const char *mnemonic, double warps);

// If the work is spread evenly over the whole GPU.
double gpu_load_seconds(const GpuLoad *load);

// If it comes in these launches, which cost time of their own and may leave most of the GPU idle.
double gpu_launch_seconds(const GpuLoad *load, double launches, double blocks);
