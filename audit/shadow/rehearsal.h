// Runs the guarded copy of a kernel before the real one: that saves what the launch will write, and
// turns a hang or a wild access into an ordinary result.
#pragma once

#include "launch/machine.h"
#include "shadow/guard.h"
#include "shadow/snapshot.h"

// What one launch's rehearsals have in common. The first is the precise build's, which shows what
// is usual for the others. All zero at first.
typedef struct {
    bool has_begun;
    GuardEvent event;     // that stopped the latest
    uint32_t turns;       // of its longest loop
    uint32_t strays;      // as in GuardState
    GArray *printed_kept; // of EmuPrintedValue, by precise; NULL if the kernel has no printf()
    GArray *printed_now;  // by the latest other build
    Stop stop;
} Rehearsals;

void rehearsals_clear(Rehearsals *rehearsals);

typedef struct {
    const GuardedKernel *guarded;
    void *state; // the addresses of its variables GUARD_STATE and GUARD_CHECKS
    void *checks;
    EmuDim grid;
    EmuDim block;
    size_t shared_bytes; // static and dynamic
    double seconds_allowed;
    bool (*launch)(void *context, GError **error); // and waits
    void *context;
    GridSlice slice;
} Rehearsal;

// Leaves memory as it was saved. In the result's counts, an instruction that ran has one thread.
LaunchResult rehearse(Rehearsals *rehearsals, const Rehearsal *rehearsal, Snapshot *snapshot);

// A result that says why the launch cannot be compared. It lasts until the next result.
LaunchResult rehearsal_refused(Rehearsals *rehearsals, const char *reason);
