// Estimates how long an H100 takes over some work, from the PTX instructions that it executes and
// the bytes that it moves. It knows the width of each unit, and nothing of latency or occupancy.
#pragma once

#include "ptx/ptx.h"

#define H100_NAME "NVIDIA H100 80GB HBM3"
#define H100_MULTIPROCESSORS 132
#define H100_LAUNCH_SECONDS 4e-6

typedef enum {
    PIPE_ISSUE,   // every instruction; float arithmetic needs no more
    PIPE_INTEGER, // also comparisons, selections, minima and maxima
    PIPE_DOUBLE,
    PIPE_SPECIAL, // approximate functions, and conversions
    PIPE_MEMORY,  // loads and stores, once for each cache line; and shuffles
    PIPE_COUNT,
} Pipe;

typedef struct {
    double instructions[PIPE_COUNT]; // of machine code, once for each warp
    double bytes;                    // to and from device memory
} GpuLoad;

// The mnemonic, and what else decides the cost: ".constant" for a literal divisor or double, and
// ".guarded" for a conditional jump. It lasts as long as the instruction.
const char *instruction_kind(const PtxFunction *function, const PtxInstruction *instruction);

// Adds `warps` executions of a kind of instruction, such as "div.rn.f32".
void gpu_load_add(GpuLoad *load, const char *kind, double warps);

// If the work is spread evenly over the whole GPU.
double gpu_load_seconds(const GpuLoad *load);

// If it comes in these launches, which cost time of their own and may leave most of the GPU idle.
double gpu_launch_seconds(const GpuLoad *load, double launches, double blocks);
