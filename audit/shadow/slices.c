// Walks a grid in slices that are as large as the pool of saved pages allows.
#include "shadow/slices.h"

// As if the blocks shared out all the buffers that they were seen to write.
static uint64_t first_guess(uint64_t blocks, const Snapshot *snapshot) {
    double pages = 1;
    double room = snapshot->pool.capacity;
    FOR_EACH_ELEMENT (WatchedRange, range, snapshot->ranges) {
        if (range->is_whole && !range->is_summed)
            room -= (double)page_count(range->size);
        else if (range->kinds_stored || range->declared)
            pages += (double)page_count(range->size);
    }
    return (uint64_t)fmax(1, (double)blocks * fmin(0.9 * room / pages, 0.5));
}

static void append_printed(GArray **all, const GArray *part) {
    *all = *all ?: g_array_new(false, true, sizeof(EmuPrintedValue));
    if (part)
        g_array_append_vals(*all, part->data, part->len);
}

// An instruction is listed once, however many slices ran it.
static void add_counts(GArray *all, GHashTable *listed, const GArray *part) {
    FOR_EACH_ELEMENT (EmuCount, count, part)
        if (g_hash_table_add(listed, (void *)count->instruction))
            g_array_append_vals(all, count, 1);
}

// Gives the result of the last rehearsal.
static LaunchResult replay_slice(const GridSlices *slices, const Rehearsal builds[2],
                                 GridSlice slice, Rehearsals *own, Snapshot *snapshot,
                                 GArray *tallies) {
    LaunchResult result = {0};
    snapshot_start_over(snapshot);
    for (int b = 0; b < 2; b++) {
        // To measure noise, precise runs twice.
        if (b == 0 || builds[1].guarded != builds[0].guarded) {
            Rehearsal rehearsal = builds[b];
            rehearsal.slice = slice;
            g_clear_pointer(&result.counts, g_array_unref);
            result = rehearse(own, &rehearsal, snapshot);
        }
        if (result.stop && b == 0)
            result.stop->kind = STOP_UNSUPPORTED;
        if (result.stop || !slices->launch(builds[b].context, slice, &snapshot->error))
            break;
        if (b == 0 && snapshot_keep(snapshot))
            snapshot_restore(snapshot);
        else
            snapshot_compare(snapshot, slices->tolerance, tallies);
    }
    return result;
}

// Whether the latest slice has made the total worse than `so_far`, which it updates.
static bool has_worsened(const GridSlices *slices, const GArray *tallies, Difference *so_far) {
    Difference before = *so_far;
    *so_far = (Difference){0};
    FOR_EACH_ELEMENT (BufferTally, tally, tallies) {
        Difference part = tally_concluded(tally, slices->tolerance);
        difference_add(so_far, &part);
    }
    return so_far->verdict > before.verdict ||
           (so_far->verdict < RUN_BREAKS && so_far->difference > before.difference);
}

LaunchResult replay_in_slices(GridSlices *slices, const Rehearsal builds[2], Rehearsals *whole,
                              Snapshot *snapshot, GArray *tallies) {
    slices->per_slice = slices->per_slice ?: first_guess(slices->blocks, snapshot);
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    GArray *counts = g_array_new(false, false, sizeof(EmuCount));
    LaunchResult result = {0};
    rehearsals_clear(whole);
    Difference so_far = {0};
    uint64_t first = slices->only_worst ? slices->worst : 0;
    uint64_t end = slices->only_worst ? first + slices->per_slice : slices->blocks;
    while (first < end && !result.stop && !snapshot->error) {
        Rehearsals own = {0};
        GridSlice slice = {first, slices->per_slice};
        result = replay_slice(slices, builds, slice, &own, snapshot, tallies);
        add_counts(counts, listed, result.counts);
        g_clear_pointer(&result.counts, g_array_unref);
        if (!slices->only_worst &&
            (result.stop ? own.event != GUARD_NO_ROOM : has_worsened(slices, tallies, &so_far)))
            slices->worst = first;
        if (own.event == GUARD_NO_ROOM && slice.count > 1) {
            slices->per_slice /= 2;
            result.stop = NULL;
        } else if (result.stop) {
            result.stop = rehearsal_refused(whole, own.stop.text).stop;
            result.stop->kind = own.stop.kind;
        } else {
            append_printed(&whole->printed_kept, own.printed_kept);
            append_printed(&whole->printed_now, own.printed_now ?: own.printed_kept);
            first += slice.count;
        }
        rehearsals_clear(&own);
    }
    if (!snapshot_start_over(snapshot) || !snapshot_verify(snapshot))
        result = rehearsal_refused(whole, snapshot->error->message);
    result.counts = counts;
    return result;
}
