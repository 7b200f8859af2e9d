// Runs a grid: deals its blocks out to host threads, and gathers what they report.
#include "emu/block.h"
#include "ptx/origin.h"

#include <fenv.h>
#include <omp.h>
#include <stdlib.h>

enum { SHARED_ALIGNMENT = 128, SPARE_BLOCKS = 4 };
enum { BATCH_WORK = 1 << 15 }; // steps that a host thread takes on at once: about a millisecond

static EmuDim place_in(EmuDim shape, uint64_t number) {
    return (EmuDim){(unsigned)(number % shape.x), (unsigned)(number / shape.x % shape.y),
                    (unsigned)(number / shape.x / shape.y)};
}

static void set_special(Block *block, size_t special, uint32_t value) {
    chunk_fill(block->specials[special], value, false);
    block->tile->specials[special] = (Row){(const char *)block->specials[special], 0};
}

static void set_specials(Block *block, Special first, EmuDim values) {
    set_special(block, first, values.x);
    set_special(block, first + 1, values.y);
    set_special(block, first + 2, values.z);
}

static void vary_special(Block *block, size_t special, bool varies) {
    block->tile->specials[special] =
        (Row){(const char *)block->specials[special], varies ? chunk_bytes(false) : 0};
}

static void number_threads(Block *block, const Grid *grid) {
    EmuDim shape = block->shape = grid->launch->block;
    for (size_t lane = 0; lane < block->tile->memory.lanes; lane++) {
        EmuDim thread = place_in(shape, lane % (grid->warps * CHUNK_LANES) % grid->threads);
        block->specials[SPECIAL_TID][lane] = thread.x;
        block->specials[SPECIAL_TID + 1][lane] = thread.y;
        block->specials[SPECIAL_TID + 2][lane] = thread.z;
        block->specials[SPECIAL_LANE][lane] = lane % CHUNK_LANES;
    }
    vary_special(block, SPECIAL_TID, shape.x > 1);
    vary_special(block, SPECIAL_TID + 1, shape.y > 1);
    vary_special(block, SPECIAL_TID + 2, shape.z > 1);
    vary_special(block, SPECIAL_LANE, true);
    set_specials(block, SPECIAL_NTID, shape);
}

static size_t dynamic_start(const EmuKernel *kernel) {
    return (kernel->info.shared_bytes + SHARED_ALIGNMENT - 1) / SHARED_ALIGNMENT * SHARED_ALIGNMENT;
}

static void give_memory(Block *block, const Grid *grid) {
    const EmuKernel *kernel = grid->kernel;
    const EmuLaunch *launch = grid->launch;
    size_t reserved = kernel->uses_reserved_shared ? RESERVED_SHARED_BYTES : 0;
    size_t size = reserved + (launch->shared_bytes ? dynamic_start(kernel) + launch->shared_bytes
                                                   : kernel->info.shared_bytes);
    if (size > block->shared_capacity)
        block->shared = g_realloc(block->shared, block->shared_capacity = size);
    Memory *memory = &block->tile->memory;
    memory->shared =
        (Region){{.name = "shared memory", block->shared, size},
                 .start = window_address(WINDOW_SHARED, 0) + RESERVED_SHARED_BYTES - reserved};
    memory->parameters = (Region){{.name = "the parameters",
                                   (uint8_t *)launch->parameters,
                                   kernel->info.parameter_bytes,
                                   true},
                                  .start = window_address(WINDOW_PARAMETERS, 0)};
    memory->reversed = launch->reversed;
    memory->traffic = block->host->traffic;
    memory->apply_deferred = host_take_turn;
    memory->context = block->host;
}

// Kernels keep their blocks between launches, as a program may make very many small ones.
static Block *take_block(HostThread *host) {
    const Grid *grid = host->grid;
    EmuKernel *kernel = grid->kernel;
    size_t chunks = grid->warps * grid->tile_blocks;
    g_mutex_lock(&kernel->lock);
    Block *block =
        kernel->spare->len ? g_ptr_array_steal_index(kernel->spare, kernel->spare->len - 1) : NULL;
    g_mutex_unlock(&kernel->lock);
    if (block && block->tile->memory.lanes != chunks * CHUNK_LANES)
        g_clear_pointer(&block, block_free);
    if (!block)
        block = block_new(&kernel->program, chunks);
    block->host = host;
    block->tile->visits = host->visits;
    if (memcmp(&block->shape, &grid->launch->block, sizeof block->shape) != 0)
        number_threads(block, grid);
    set_specials(block, SPECIAL_NCTAID, grid->launch->grid);
    set_special(block, SPECIAL_DYNAMIC_START,
                (uint32_t)(RESERVED_SHARED_BYTES + dynamic_start(kernel)));
    set_special(block, SPECIAL_DYNAMIC_BYTES, (uint32_t)grid->launch->shared_bytes);
    set_special(block, SPECIAL_WORKSPACE_HIGH,
                (uint32_t)((uintptr_t)grid->launch->workspace >> 32));
    set_special(block, SPECIAL_WORKSPACE_LOW, (uint32_t)(uintptr_t)grid->launch->workspace);
    give_memory(block, grid);
    return block;
}

static void keep_block(Block *block) {
    EmuKernel *kernel = block->host->grid->kernel;
    g_mutex_lock(&kernel->lock);
    bool is_kept = kernel->spare->len < SPARE_BLOCKS;
    if (is_kept)
        g_ptr_array_add(kernel->spare, block);
    g_mutex_unlock(&kernel->lock);
    if (!is_kept)
        block_free(block);
}

// Blocks that may wait for earlier ones are reversed only in groups, so that few wait at once.
static uint64_t tile_in_order(const Grid *grid, uint64_t number) {
    uint64_t group = grid->kernel->may_wait ? 16 : grid->tiles;
    uint64_t first = number / group * group;
    return grid->launch->reversed ? MIN(first + group, grid->tiles) - 1 - (number - first) : number;
}

VECTORIZED static Lanes number_blocks(Block *block, const Grid *grid) {
    size_t count = MIN(grid->tile_blocks, grid->blocks - block->first_block);
    EmuDim shape = grid->launch->grid;
    EmuDim first = place_in(shape, block->first_block);
    EmuDim at = first;
    bool in_one_row = first.x + count <= shape.x;
    Lanes lanes = lanes_range(0, count * grid->warps * CHUNK_LANES);
    set_specials(block, SPECIAL_CTAID, first);
    for (size_t b = 0; b < count; b++) {
        for (size_t chunk = b * grid->warps; chunk < (b + 1) * grid->warps && count > 1; chunk++) {
            const unsigned axes[] = {at.x, at.y, at.z};
            for (size_t a = 0; a < (in_one_row ? 1 : 3); a++)
                chunk_fill(block->specials[SPECIAL_CTAID + a] + chunk * CHUNK_LANES, axes[a],
                           false);
        }
        lanes.chunks[(b + 1) * grid->warps - 1] >>= grid->warps * CHUNK_LANES - grid->threads;
        at = at.x + 1 < shape.x ? (EmuDim){at.x + 1, at.y, at.z}
                                : place_in(shape, block->first_block + b + 1);
    }
    for (size_t a = 0; a < 3; a++)
        vary_special(block, SPECIAL_CTAID + a, count > 1 && (a == 0 || !in_one_row));
    return lanes;
}

// Memory that a GPU leaves undefined starts as zeros, so that it never shows which block ran
// before.
static void start_tile(Block *block, uint64_t number) {
    const Grid *grid = block->host->grid;
    Memory *memory = &block->tile->memory;
    block->number = number;
    block->first_block = tile_in_order(grid, number) * grid->tile_blocks;
    if (memory->shared.allocation.size)
        memset(block->shared, 0, memory->shared.allocation.size);
    for (size_t depth = 0; depth < memory->deepest; depth++)
        if (memory->stack[depth].capacity)
            memset(memory->stack[depth].words, 0, memory->stack[depth].capacity * memory->lanes);
    memory->has_raced = false;
    Lanes lanes = number_blocks(block, grid);
    block_start(block, &lanes);
}

static void note_stop(Block *block) {
    HostThread *host = block->host;
    Grid *grid = host->grid;
    TileStop *stop = &block->tile->stop;
    size_t padded = grid->warps * CHUNK_LANES;
    host->stopped_tile = block->number;
    host->stop =
        (EmuOutcome){stop->status,
                     place_in(grid->launch->grid, block->first_block + stop->lane / padded),
                     place_in(grid->launch->block, stop->lane % padded),
                     stop->function,
                     stop->instruction,
                     .message = g_steal_pointer(&stop->message)};
    for (uint64_t first = grid->stopped; first > block->number;)
        if (atomic_compare_exchange_weak(&grid->stopped, &first, block->number))
            break;
}

static uint64_t work_of(const Block *block) {
    return block->work - (uint64_t)block->tile->steps_left;
}

static BlockResult run_tile(Block *block) {
    HostThread *host = block->host;
    block->tile->mode = MODE_ANY;
    BlockResult result = block_run(block);
    host->work = MAX(host->work, work_of(block));
    if (block->tile->race)
        block_caveat(block, g_steal_pointer(&block->tile->race),
                     "threads write different values to one address, and a GPU may keep another");
    if (block->printed)
        g_array_append_vals(host->printed,
                            &((Printed){block->number, g_steal_pointer(&block->printed)}), 1);
    if (result == BLOCK_STOPPED)
        note_stop(block);
    return result;
}

// Between two blocks, the time can run out with no instruction to name.
static bool has_time(HostThread *host, Block *block) {
    mode_set(MODE_NEAREST);
    if (grid_has_time(host))
        return true;
    g_free(block->tile->stop.message);
    block->tile->stop = (TileStop){LAUNCH_OUT_OF_TIME, .message = g_strdup("time ran out")};
    note_stop(block);
    return false;
}

static void run_in_batches(HostThread *host) {
    Grid *grid = host->grid;
    Block *block = take_block(host);
    for (uint64_t size = 1, first; (first = atomic_fetch_add(&grid->next, size)) < grid->tiles;) {
        uint64_t end = MIN(first + size, grid->tiles);
        host->first = first;
        host->has_turn = grid->host_count == 1 || first == 0;
        for (uint64_t number = first; number < end && number < atomic_load(&grid->stopped);
             number++) {
            start_tile(block, number);
            run_tile(block);
        }
        if (host->deferred && host->deferred->len)
            host_take_turn(host);
        if (grid->stopped != UINT64_MAX || (end < grid->tiles && !has_time(host, block)))
            break;
        size = MIN(BATCH_WORK / (host->work + 1),
                   (grid->tiles - end) / (2 * (uint64_t)grid->host_count)) +
               1;
    }
    keep_block(block);
}

// Tries each waiting block once, the latest first. Returns whether any wrote or ended.
static bool resume_waiting(GPtrArray *waiting, uint64_t *work) {
    bool has_moved = false;
    for (guint w = waiting->len; w-- > 0;) {
        Block *block = waiting->pdata[w];
        uint64_t stores = block->tile->memory.stores;
        *work -= work_of(block);
        BlockResult result = run_tile(block);
        *work += work_of(block);
        has_moved |= result != BLOCK_WAITS || block->tile->memory.stores != stores;
        if (result != BLOCK_WAITS)
            keep_block(g_ptr_array_remove_index(waiting, w));
        if (result == BLOCK_STOPPED)
            break;
    }
    return has_moved;
}

static void stop_waiting(Block *block, bool has_all_started) {
    g_autofree char *place =
        describe_place(block->tile->program->module, block->watch.step->source);
    g_free(block->tile->stop.message);
    block->tile->stop = (TileStop){
        has_all_started ? LAUNCH_ENDLESS : LAUNCH_NOT_MODELLED, block->watch.lane,
        block->watch.function, block->watch.step->source,
        g_strconcat(has_all_started
                        ? "no thread ends the wait in the endless loop at "
                        : "more blocks than the emulator can hold wait for a later one at ",
                    place, NULL)};
    note_stop(block);
}

// A block that waits for another is kept while later ones start, as on a GPU.
static void run_with_waiting(HostThread *host) {
    Grid *grid = host->grid;
    guint capacity = (guint)(132 * MIN(32, 64 / grid->warps)); // blocks that an H100 holds at once
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    host->has_turn = true;
    uint64_t idle_work = 0;
    while ((grid->next < grid->tiles || waiting->len) && grid->stopped == UINT64_MAX) {
        if (grid->next < grid->tiles && waiting->len < capacity) {
            Block *block = take_block(host);
            uint64_t number = atomic_fetch_add(&grid->next, 1);
            host->first = number;
            start_tile(block, number);
            BlockResult result = run_tile(block);
            if (result == BLOCK_WAITS) {
                g_ptr_array_add(waiting, block);
                continue;
            }
            bool goes_on =
                result == BLOCK_DONE && (grid->next == grid->tiles || has_time(host, block));
            keep_block(block);
            if (!goes_on)
                break;
        }
        if (resume_waiting(waiting, &idle_work))
            idle_work = 0;
        else if (idle_work > grid->max_work / 16)
            stop_waiting(waiting->pdata[0], grid->next == grid->tiles);
    }
    g_ptr_array_set_free_func(waiting, block_free);
}

static Grid plan_grid(EmuKernel *kernel, const EmuLaunch *launch) {
    int64_t now = g_get_monotonic_time();
    Grid grid = {kernel,
                 launch,
                 .blocks = (uint64_t)launch->grid.x * launch->grid.y * launch->grid.z,
                 .threads = (size_t)launch->block.x * launch->block.y * launch->block.z,
                 .max_work = launch->max_work ? launch->max_work : 1 << 30,
                 .deadline = launch->max_seconds > 0
                                 ? now + (int64_t)(MIN(launch->max_seconds, 1e9) * G_USEC_PER_SEC)
                                 : INT64_MAX,
                 .next_report = now + G_USEC_PER_SEC,
                 .stopped = UINT64_MAX};
    grid.warps = (grid.threads + CHUNK_LANES - 1) / CHUNK_LANES;
    grid.tile_blocks = kernel->needs_own_tile ? 1 : MAX(USUAL_LANES / CHUNK_LANES / grid.warps, 1);
    grid.tiles = (grid.blocks + grid.tile_blocks - 1) / grid.tile_blocks;
    bool is_small =
        kernel->last_work && kernel->last_work * MIN(grid.tiles, BATCH_WORK) < BATCH_WORK / 8;
    uint64_t hosts = (uint64_t)(launch->threads > 0 ? launch->threads : omp_get_max_threads());
    grid.host_count = kernel->may_wait || is_small ? 1 : (int)MIN(hosts, grid.tiles);
    return grid;
}

static gint compare_printed(gconstpointer a, gconstpointer b) {
    return (((const Printed *)a)->tile > ((const Printed *)b)->tile) -
           (((const Printed *)a)->tile < ((const Printed *)b)->tile);
}

static gint compare_threads(gconstpointer a, gconstpointer b) {
    return (((const PrintedValue *)a)->thread > ((const PrintedValue *)b)->thread) -
           (((const PrintedValue *)a)->thread < ((const PrintedValue *)b)->thread);
}

// GLib's sort is stable, so each thread's values stay in their order.
static GArray *gather_printed_values(const Grid *grid) {
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(PrintedValue));
    for (int h = 0; h < grid->host_count; h++) {
        g_autoptr(GArray) own = grid->hosts[h].printed_values;
        g_array_append_vals(all, own->data, own->len);
    }
    g_array_sort(all, compare_threads);
    GArray *values = g_array_sized_new(false, true, sizeof(EmuPrintedValue), all->len);
    for (guint v = 0; v < all->len; v++)
        g_array_append_val(values, g_array_index(all, PrintedValue, v).value);
    return values;
}

static gint compare_strings(gconstpointer a, gconstpointer b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static void gather_host(const Grid *grid, HostThread *host, EmuOutcome *outcome, GArray *printed) {
    const EmuProgram *program = &grid->kernel->program;
    PTR_ARRAY_FOR_EACH (Region, region, program->device->regions) {
        region->allocation.bytes_read += host->traffic[region->number].read;
        region->allocation.bytes_written += host->traffic[region->number].written;
        region->allocation.extra_lines += host->traffic[region->number].extra_lines;
    }
    for (size_t b = 0; host->visits && b < program->blocks; b++) {
        grid->kernel->visits[b].threads += host->visits[b].threads;
        grid->kernel->visits[b].warps += host->visits[b].warps;
    }
    GHashTableIter caveats;
    g_hash_table_iter_init(&caveats, host->caveats);
    for (gpointer instruction, reason; g_hash_table_iter_next(&caveats, &instruction, &reason);) {
        g_autofree char *place = describe_place(program->module, instruction);
        g_autofree char *caveat = g_strdup_printf("at %s, %s", place, (const char *)reason);
        if (!g_ptr_array_find_with_equal_func(outcome->caveats, caveat, g_str_equal, NULL))
            g_ptr_array_add(outcome->caveats, g_steal_pointer(&caveat));
    }
    g_array_append_vals(printed, host->printed->data, host->printed->len);
    outcome->order_matters |= host->order_matters;
    outcome->work = MAX(outcome->work, host->work);
    g_clear_pointer(&host->deferred, g_array_unref);
    g_array_unref(host->printed);
    g_hash_table_unref(host->caveats);
    g_free(host->traffic);
    g_free(host->visits);
    g_free(host->stop.message);
}

static EmuOutcome gather(const Grid *grid) {
    EmuOutcome outcome = {0};
    for (int h = 0; h < grid->host_count; h++) {
        if (grid->hosts[h].stop.status && grid->hosts[h].stopped_tile == grid->stopped &&
            !outcome.status) {
            outcome = grid->hosts[h].stop;
            grid->hosts[h].stop.message = NULL;
        }
    }
    outcome.printed = g_string_new(NULL);
    outcome.printed_values = gather_printed_values(grid);
    outcome.caveats = g_ptr_array_new_with_free_func(g_free);
    if (grid->kernel->info.caveat)
        g_ptr_array_add(outcome.caveats, g_strdup(grid->kernel->info.caveat));
    g_autoptr(GArray) printed = g_array_new(false, false, sizeof(Printed));
    for (int h = 0; h < grid->host_count; h++)
        gather_host(grid, &grid->hosts[h], &outcome, printed);
    g_ptr_array_sort(outcome.caveats, compare_strings);
    g_array_sort(printed, compare_printed);
    for (guint p = 0; p < printed->len; p++) {
        Printed *piece = &g_array_index(printed, Printed, p);
        if (piece->tile <= grid->stopped)
            g_string_append_len(outcome.printed, piece->text->str, (gssize)piece->text->len);
        g_string_free(piece->text, true);
    }
    return outcome;
}

static void run_host(HostThread *host) {
    // The caller may be a user's program, with a floating-point mode of its own.
    fenv_t environment;
    fegetenv(&environment);
    if (host->grid->kernel->may_wait)
        run_with_waiting(host);
    else
        run_in_batches(host);
    host->first = UINT64_MAX;
    fesetenv(&environment);
}

EmuOutcome emu_launch(EmuKernel *kernel, const EmuLaunch *launch) {
    Grid grid = plan_grid(kernel, launch);
    g_assert(grid.blocks && grid.threads - 1 < TILE_LANES);
    const GPtrArray *regions = kernel->program.device->regions;
    for (guint r = 0; r < regions->len; r++) {
        Region *region = regions->pdata[r];
        region->number = r;
        region->allocation.bytes_read = region->allocation.bytes_written = 0;
        region->allocation.extra_lines = 0;
        region->allocation.kinds_stored = 0;
    }
    g_autofree HostThread *hosts = grid.hosts =
        aligned_alloc(CACHE_LINE, (size_t)grid.host_count * sizeof *hosts);
    for (int h = 0; h < grid.host_count; h++)
        hosts[h] = (HostThread){
            .first = UINT64_MAX,
            .grid = &grid,
            .traffic = g_new0(Traffic, regions->len + CACHE_LINE / sizeof(Traffic) + 1),
            .visits = launch->counts ? g_new0(Visits, kernel->program.blocks) : NULL,
            .printed = g_array_new(false, false, sizeof(Printed)),
            .printed_values = g_array_new(false, false, sizeof(PrintedValue)),
            .caveats = g_hash_table_new(NULL, NULL)};
#pragma omp parallel num_threads(grid.host_count) if (grid.host_count > 1)
    {
        // Until it has taken its first tile, a thread must hold up all the others' turns.
        hosts[omp_get_thread_num()].first = 0;
        run_host(&hosts[omp_get_thread_num()]);
    }
    EmuOutcome outcome = gather(&grid);
    kernel->last_work = outcome.work;
    return outcome;
}

void emu_outcome_clear(EmuOutcome *outcome) {
    g_free(outcome->message);
    if (outcome->printed)
        g_string_free(outcome->printed, true);
    g_clear_pointer(&outcome->printed_values, g_array_unref);
    g_clear_pointer(&outcome->caveats, g_ptr_array_unref);
    *outcome = (EmuOutcome){0};
}
