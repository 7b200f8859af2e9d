// Notices a block that gets nowhere: it waits on memory, loops for ever, or has used up its time.
#include "emu/block.h"

enum { QUANTUM = 1 << 20 }; // steps between looks at the limits

void watchdog_start(Block *block) {
    memset(&block->watch, 0, sizeof block->watch);
    block->pauses = 0;
    block->work = MIN(QUANTUM, block->host->grid->max_work);
    block->tile->steps_left = (int64_t)block->work;
}

bool watchdog_sees_spin(Block *block, const RoutineStep *step) {
    enum { PATIENCE = 1 << 16 };
    const Tile *tile = block->tile;
    size_t lane = lanes_lowest(&tile->lanes);
    uint64_t base = row_get(frame_operand(tile->top, 0), lane, true);
    uint64_t address =
        base + (step->access.scale ? row_get(frame_operand(tile->top, 1), lane, false) : 0);
    bool is_repeat = block->watch.step == step && block->watch.address == address;
    if (block->watch.stores != tile->memory.stores) {
        block->watch.stores = tile->memory.stores;
        block->watch.repeats = block->watch.reads = 0;
        block->watch.is_global = is_repeat = false;
    }
    block->watch.is_global |= !(base >> WINDOW_SHIFT);
    // Moving the mark at each power of two finds a loop of any length.
    uint64_t reads = ++block->watch.reads;
    if (!is_repeat && !(reads & (reads - 1))) {
        block->watch.step = step;
        block->watch.function = tile->top->routine->function;
        block->watch.lane = lane;
        block->watch.address = address;
    }
    block->watch.repeats += is_repeat;
    bool is_tired = ++block->watch.all_reads % PATIENCE == 0;
    block->watch.repeats += is_tired ? PATIENCE : 0;
    return is_repeat || is_tired;
}

static uint64_t digest_of_state(const Tile *tile) {
    uint64_t digest = (uintptr_t)tile->top + (uint64_t)tile->top->at;
    for (guint s = 0; s < tile->top->routine->slots->len; s++) {
        bool wide = g_array_index(tile->top->routine->slots, SlotPlan, s).wide;
        FOR_EACH_LANE(lane, &tile->lanes)
        digest = (digest ^ digest >> 29) * 0x9e3779b97f4a7c15 +
                 row_get(&tile->top->slots[s].row, lane, wide) + lane;
    }
    return digest;
}

static void allow(Block *block, int64_t steps) {
    block->work += (uint64_t)(steps - block->tile->steps_left);
    block->tile->steps_left = steps;
}

// Whether a few more turns of a loop come back to the same values, having written nothing.
static bool repeats_itself(Block *block, TileOutcome *result) {
    Tile *tile = block->tile;
    uint64_t stores = tile->memory.stores;
    const Frame *top = tile->top;
    uint64_t digest = digest_of_state(tile);
    for (int turn = 0; turn < 12; turn++) {
        allow(block, 0);
        *result = tile_run(tile);
        // A frame that returned and was called again is no sign of a loop.
        if (*result != RUN_PAUSED || tile->memory.stores != stores || tile->top != top ||
            ptx_opcode_in(tile->pause, "call"))
            return false;
        if (digest_of_state(tile) == digest)
            return true;
    }
    return false;
}

bool grid_has_time(HostThread *host) {
    Grid *grid = host->grid;
    int64_t now = g_get_monotonic_time();
    if (host == grid->hosts && grid->launch->progress && now >= grid->next_report) {
        grid->next_report = now + G_USEC_PER_SEC;
        grid->launch->progress((double)MIN(atomic_load(&host->first), grid->tiles) /
                                   (double)grid->tiles,
                               grid->launch->context);
    }
    return now < grid->deadline;
}

static bool may_go_on(Block *block) {
    Tile *tile = block->tile;
    const Grid *grid = block->host->grid;
    size_t lane = lanes_lowest(&tile->lanes);
    mode_set(tile->mode = MODE_NEAREST);
    if (block->work - (uint64_t)tile->steps_left > grid->max_work)
        return tile_fail(tile, LAUNCH_ENDLESS, lane, tile->pause,
                         "after %.0f operations, the block was still in the loop",
                         (double)grid->max_work);
    // After an earlier tile has stopped, this one's fate is not reported.
    if (!grid_has_time(block->host) || grid->stopped < block->number)
        return tile_fail(tile, LAUNCH_OUT_OF_TIME, lane, tile->pause, "time ran out in the loop");
    return true;
}

TileOutcome watchdog_check(Block *block) {
    Tile *tile = block->tile;
    TileOutcome result = RUN_PAUSED;
    block->pauses++;
    if (!(block->pauses & (block->pauses - 1)) && repeats_itself(block, &result)) {
        tile_fail(tile, LAUNCH_ENDLESS, lanes_lowest(&tile->lanes), tile->pause,
                  "nothing changes any more in the endless loop");
        return RUN_STOPPED;
    }
    if (result == RUN_PAUSED && !may_go_on(block))
        return RUN_STOPPED;
    allow(block, QUANTUM);
    return result;
}
