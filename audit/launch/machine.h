// What comparing launches needs of a back end, inside the user's process. The emulator's is in
// cudart/machine.c, and a GPU's in inject/machine.c.
#pragma once

#include "launch/job.h"
#include "launch/trace.h"

typedef struct LoadedModule LoadedModule;

// One way to run the launch that the program has just asked for.
typedef struct {
    LoadedModule *module;
    const char *kernel; // its name there
    bool is_replay;     // then what it prints is dropped
    bool reordered;
    bool is_like_precise; // the kernel is the same code as in the first variant
    bool counts;
    uint64_t max_steps; // of a block; 0 for the back end's own limit
} LaunchAttempt;

typedef struct {
    Stop *stop; // NULL if it ended; without its kernel and line, and valid until the next launch
    const PtxInstruction *instruction; // where it stopped, or NULL
    const PtxFunction *function;
    PtxModule *ptx;

    bool order_matters; // it ran atomics whose results depend on their order
    uint64_t longest;   // the steps of the longest block
    Workload work;      // without its instructions
    GArray *counts;     // of EmuCount, or NULL; the caller frees it
} LaunchResult;

typedef struct LaunchMachine LaunchMachine;
struct LaunchMachine {
    // The module has the variables of `owner`, or for NULL its own. `image` has the options.
    LoadedModule *(*load)(LaunchMachine *machine, const char *ptx, const JobImage *image,
                          LoadedModule *owner, GError **error);
    void (*unload)(LaunchMachine *machine, LoadedModule *module);

    // A host copy of a variable, valid until the next call; NULL if it cannot be read.
    const void *(*read_variable)(LaunchMachine *machine, LoadedModule *module, const char *name);

    LaunchResult (*launch)(LaunchMachine *machine, const LaunchAttempt *attempt);

    // A comparison calls `save`, launches precise and calls `keep`. Each replay is then `restore`,
    // a launch and `read`, and at the end `resume` frees the copies and lets the program go on.
    bool (*save)(LaunchMachine *machine, GError **error);
    bool (*keep)(LaunchMachine *machine, GError **error);
    void (*restore)(LaunchMachine *machine);
    void (*resume)(LaunchMachine *machine);

    // What was kept of a saved buffer, and what it holds now; empty if no launch wrote to it.
    // False past the last buffer.
    bool (*read)(LaunchMachine *machine, size_t index, BufferPair *pair);

    // Adds the times of two replays that are known to end. NULL where speed is estimated.
    void (*time)(LaunchMachine *machine, const LaunchAttempt attempts[2], Workload *totals[2]);

    bool is_lost; // a replay has faulted or hung, and taken the device with it
};
