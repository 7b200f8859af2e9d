// Fills a guarded kernel's state, launches it, and puts what it noted into words.
#include "shadow/rehearsal.h"

enum {
    MOST_PRINTED = 1 << 20,
    RESERVED_SHARED = 1024, // comes before a block's own, from Ampere on
    // A variant's loop is endless after this many times precise's turns, and these to spare.
    TURNS_FACTOR = 100,
    SPARE_TURNS = 1 << 18,
    STRAYS = 1 << GUARD_STRAY_LOAD | 1 << GUARD_STRAY_STORE | 1 << GUARD_STRAY_INDEX,
};

void rehearsals_clear(Rehearsals *rehearsals) {
    g_clear_pointer(&rehearsals->printed_kept, g_array_unref);
    g_clear_pointer(&rehearsals->printed_now, g_array_unref);
    g_free((char *)rehearsals->stop.text);
    *rehearsals = (Rehearsals){0};
}

// Takes the text.
static Stop *stop_saying(Rehearsals *rehearsals, StopKind kind, const char *text) {
    g_free((char *)rehearsals->stop.text);
    rehearsals->stop = (Stop){kind, .text = text};
    return &rehearsals->stop;
}

LaunchResult rehearsal_refused(Rehearsals *rehearsals, const char *reason) {
    return (LaunchResult){.stop = stop_saying(rehearsals, STOP_UNSUPPORTED, g_strdup(reason))};
}

static char *stray_text(const GuardState *state, const Snapshot *snapshot, const char *access) {
    uint64_t nearest = UINT32_MAX;
    char *text = NULL;
    FOR_EACH_ELEMENT (WatchedRange, range, snapshot->ranges) {
        uint64_t start = (uintptr_t)range->start;
        bool is_before = state->address < start;
        uint64_t offset = is_before ? start - state->address : state->address - start;
        uint64_t distance = is_before ? offset : offset - MIN(offset, range->size);
        if (!range->size || distance >= nearest)
            continue;
        nearest = distance;
        g_free(text);
        text = g_strdup_printf("%s out of bounds, at byte %s%" G_GUINT64_FORMAT
                               " of a buffer of %" G_GUINT64_FORMAT " bytes",
                               access, is_before ? "-" : "", offset, range->size);
    }
    return text
               ?: g_strdup_printf("%s out of bounds, at %#" G_GINT64_MODIFIER "x", access,
                                  state->address);
}

static char *event_text(const GuardState *state, const Snapshot *snapshot, uint32_t precise_turns) {
    switch (state->event) {
    case GUARD_STRAY_LOAD:
        return stray_text(state, snapshot, "a load");
    case GUARD_STRAY_STORE:
    case GUARD_WILD_STORE:
        return stray_text(state, snapshot, "a store");
    case GUARD_STRAY_INDEX:
        return g_strdup("an access to shared or local memory that is out of bounds or misaligned");
    case GUARD_MISALIGNED:
        return g_strdup_printf("a misaligned access, at %#" G_GINT64_MODIFIER "x", state->address);
    case GUARD_TRAP:
        return g_strdup("a trap");
    case GUARD_ASSERT:
        return g_strdup("a failed assertion");
    case GUARD_ENDLESS:
        return g_strdup_printf("a loop does not end: it was stopped after %u turns, where precise "
                               "takes fewer than %u",
                               state->turns_allowed, precise_turns + TURNS_BETWEEN_CHECKS);
    default:
        return g_strdup_printf("it may wait for the host or another stream: run alone and with "
                               "checks, it was still in a loop after %.0f s",
                               (double)state->nanoseconds_allowed * 1e-9);
    }
}

static EmuDim place_in(EmuDim size, uint64_t number) {
    return (EmuDim){(unsigned)(number % size.x), (unsigned)(number / size.x % size.y),
                    (unsigned)(number / size.x / size.y)};
}

static Stop *stop_of(Rehearsals *rehearsals, const Rehearsal *rehearsal, const GuardState *state,
                     const Snapshot *snapshot) {
    if (state->event == GUARD_NO_ROOM)
        return rehearsal_refused(rehearsals, "the GPU has too little free memory to save what the "
                                             "launch writes")
            .stop;
    if (state->event == GUARD_WILD_STORE &&
        (!rehearsals->has_begun || state->address == state->stray_store))
        return rehearsal_refused(rehearsals,
                                 "it writes outside the buffers that were seen to be allocated: to "
                                 "the device's heap, another GPU or plain host memory, or astray")
            .stop;
    g_autofree char *what = event_text(state, snapshot, rehearsals->turns);
    EmuDim thread = place_in(rehearsal->block, state->place.thread % 1024);
    EmuDim block = place_in(rehearsal->grid, state->place.thread / 1024);
    return stop_saying(rehearsals,
                       state->event == GUARD_OUT_OF_TIME ? STOP_UNSUPPORTED
                       : state->event == GUARD_ENDLESS   ? STOP_HANG
                                                         : STOP_FAULT,
                       g_strdup_printf("%s, in thread (%u, %u, %u) of block (%u, %u, %u)", what,
                                       thread.x, thread.y, thread.z, block.x, block.y, block.z));
}

static GArray *counts_of(const GuardedKernel *guarded, const CheckMemo *memos) {
    GArray *counts = g_array_new(false, false, sizeof(EmuCount));
    FOR_EACH_ELEMENT (GuardCheck, check, guarded->checks) {
        for (int i = 0; memos->start && i < check->length; i++) {
            EmuCount count = {
                .function = check->function, .instruction = check->instruction + i, .threads = 1};
            g_array_append_val(counts, count);
        }
        memos++;
    }
    return counts;
}

static int by_thread(const void *a, const void *b) {
    uint64_t first = ((const PrintedArgument *)a)->thread;
    uint64_t second = ((const PrintedArgument *)b)->thread;
    return (first > second) - (first < second);
}

static GArray *printed_values(const GuardState *state, Snapshot *snapshot) {
    g_autoptr(GArray) arguments = g_array_new(false, true, sizeof(PrintedArgument));
    g_array_set_size(arguments, MIN(state->printed_count, state->printed_room));
    snapshot_copy(snapshot, arguments->data, state->printed,
                  arguments->len * sizeof(PrintedArgument));
    g_array_sort(arguments, by_thread);
    GArray *values = g_array_new(false, true, sizeof(EmuPrintedValue));
    FOR_EACH_ELEMENT (PrintedArgument, argument, arguments)
        g_array_append_vals(values, &((EmuPrintedValue){argument->real, argument->integer}), 1);
    return values;
}

static uint32_t tolerated(const Rehearsals *rehearsals) {
    return rehearsals->has_begun ? rehearsals->strays : STRAYS;
}

// `memos` has room for those of all the checks.
static bool run_guarded(const Rehearsals *rehearsals, const Rehearsal *rehearsal,
                        Snapshot *snapshot, GuardState *state, CheckMemo *memos) {
    size_t memo_bytes = rehearsal->guarded->checks->len * sizeof *memos;
    uint32_t room = rehearsal->guarded->prints ? MOST_PRINTED : 0;
    uint64_t turns =
        TURNS_FACTOR * ((uint64_t)rehearsals->turns + TURNS_BETWEEN_CHECKS) + SPARE_TURNS;
    *state = (GuardState){
        .slice = rehearsal->slice,
        .pool = snapshot->pool,
        .printed = room ? snapshot_scratch(snapshot, room * sizeof(PrintedArgument)) : NULL,
        .nanoseconds_allowed = (uint64_t)fmin(rehearsal->seconds_allowed * 1e9, 1e18),
        .printed_room = room,
        .turns_allowed = rehearsals->has_begun ? (uint32_t)MIN(turns, UINT32_MAX) : UINT32_MAX,
        .tolerated = tolerated(rehearsals),
        .shared_end = (uint32_t)rehearsal->shared_bytes + RESERVED_SHARED};
    memset(memos, 0, memo_bytes);
    return snapshot_copy(snapshot, rehearsal->state, state, sizeof *state) &&
           snapshot_copy(snapshot, rehearsal->checks, memos, memo_bytes) &&
           rehearsal->launch(rehearsal->context, &snapshot->error) &&

           snapshot_copy(snapshot, state, rehearsal->state, sizeof *state) &&
           snapshot_copy(snapshot, memos, rehearsal->checks, memo_bytes) &&
           snapshot_undo_guarded_run(snapshot);
}

LaunchResult rehearse(Rehearsals *rehearsals, const Rehearsal *rehearsal, Snapshot *snapshot) {
    const GuardedKernel *guarded = rehearsal->guarded;
    g_autofree CheckMemo *memos = g_new(CheckMemo, guarded->checks->len + 1);
    GuardState state = {0};
    snapshot->writes_anywhere |= guarded->has_unchecked_stores || guarded->has_tickets;
    if (guarded->has_unchecked_stores)
        snapshot_widen(snapshot, true);
    while (run_guarded(rehearsals, rehearsal, snapshot, &state, memos) &&
           state.event == GUARD_NO_ROOM && snapshot_grow(snapshot)) {
    }
    // Its thread went on without that access, so whatever else happened may follow from it.
    if (state.stray_index.check && state.event < GUARD_OUT_OF_TIME &&
        !(tolerated(rehearsals) & 1 << GUARD_STRAY_INDEX)) {
        state.event = GUARD_STRAY_INDEX;
        state.place = state.stray_index;
    }
    if (!state.event && state.stray_store && snapshot->device->is_unlisted(state.stray_store)) {
        state.event = GUARD_WILD_STORE;
        state.address = state.stray_store;
    }
    rehearsals->event = state.event;
    if (guarded->prints) {
        GArray **values =
            rehearsals->has_begun ? &rehearsals->printed_now : &rehearsals->printed_kept;
        g_clear_pointer(values, g_array_unref);
        *values = printed_values(&state, snapshot);
    }
    if (snapshot->error || (!state.event && !snapshot_widen(snapshot, false)))
        return rehearsal_refused(rehearsals, snapshot->error->message);
    if (!state.event && state.printed_count > state.printed_room)
        return rehearsal_refused(rehearsals, "it prints more than a million values");
    LaunchResult result = {.stop = state.event ? stop_of(rehearsals, rehearsal, &state, snapshot)
                                               : NULL,
                           .ptx = guarded->module,

                           .longest = state.most_turns,
                           .counts = counts_of(guarded, memos)};
    if (state.event && state.place.check - 1 < guarded->checks->len) {
        const GuardCheck *check =
            &g_array_index(guarded->checks, GuardCheck, state.place.check - 1);
        result.function = check->function;
        result.instruction = check->instruction;
    }
    if (!rehearsals->has_begun) {
        rehearsals->turns = state.most_turns;
        rehearsals->strays = state.strays | (state.stray_index.check ? 1U : 0) << GUARD_STRAY_INDEX;
    }
    rehearsals->has_begun = true;
    return result;
}
