// Compares a launch that writes more than can be saved at once. Its blocks run in slices of the
// grid, each from the memory before the launch, and the tallies add up to those of the whole.
#pragma once

#include "shadow/rehearsal.h"

typedef struct {
    uint64_t blocks; // of the grid, which must not depend on each other
    const Tolerance *tolerance;
    // Runs the build with that context as slice_kernel() makes it, and waits.
    bool (*launch)(void *context, GridSlice slice, GError **error);
    uint64_t worst;  // the first block of the slice that differed most in the latest whole replay
    bool only_worst; // which is enough for the many experiments of blame
    uint64_t per_slice; // that have been seen to fit; 0 at first
} GridSlices;

// Guards, runs and compares two builds, of which the first is precise, and leaves memory as it was
// saved. It adds to `tallies` as snapshot_compare() does, and sets what `whole` has of printf().
LaunchResult replay_in_slices(GridSlices *slices, const Rehearsal builds[2], Rehearsals *whole,
                              Snapshot *snapshot, GArray *tallies);
