// A launch in progress: its grid, the host threads that share it, and the blocks that they run.
#pragma once

#include "emu/tile.h"

#include <stdatomic.h>

struct EmuKernel {
    EmuProgram program;
    EmuKernelInfo info;
    Visits *visits;
    bool uses_shared;
    bool uses_reserved_shared;
    bool needs_own_tile; // its blocks cannot share one
    bool may_wait;       // for another block, by watching global memory in a loop
    uint64_t last_work;  // of a tile, to judge whether a launch is worth more host threads
    GPtrArray *spare;    // of Block
    GMutex lock;
};

typedef struct HostThread HostThread;

// Tiles are numbered in the order that they take effect.
typedef struct {
    EmuKernel *kernel;
    const EmuLaunch *launch;
    uint64_t blocks;
    size_t threads;     // of a block
    size_t warps;       // likewise
    size_t tile_blocks; // how many share a tile
    uint64_t tiles;
    uint64_t max_work;
    int64_t deadline; // in GLib's monotonic time
    int64_t next_report;
    HostThread *hosts;
    int host_count;
    _Atomic uint64_t next;    // the first tile that no host thread has taken
    _Atomic uint64_t stopped; // the first that could not go on, or UINT64_MAX
} Grid;

// Whatever other blocks could see the order of waits for the thread's turn, which comes when all
// earlier tiles are done. Atomics whose results are not used are kept until then.
struct HostThread {
    _Alignas(CACHE_LINE) _Atomic uint64_t first; // of the tiles that it has taken
    Grid *grid;
    bool has_turn;
    GArray *deferred;
    Traffic *traffic;
    Visits *visits;
    GArray *printed;        // of Printed
    GArray *printed_values; // of PrintedValue
    GHashTable *caveats;    // a reason by instruction
    bool order_matters;
    uint64_t work;
    uint64_t stopped_tile;
    EmuOutcome stop;
};

typedef struct {
    uint64_t tile;
    GString *text;
} Printed;

typedef struct {
    uint64_t thread; // in the grid
    EmuPrintedValue value;
} PrintedValue;

enum { BARRIERS = 16 };

typedef struct {
    Lanes arrived;
    Lanes waiting;     // those of them that did not go on
    uint32_t expected; // threads, or 0 for all
    uint32_t sum;
    const PtxInstruction *aligned; // where they wait, if all must wait at one instruction
} Barrier;

// A tile with what its threads share. It holds one block, or several that share nothing.
typedef struct {
    Tile *tile;
    HostThread *host;
    uint64_t number;      // of the tile
    uint64_t first_block; // in the grid
    uint64_t work;        // steps allowed so far, of which the tile has some left
    uint64_t pauses;
    GString *printed;

    GArray *strands; // lanes that were set aside, with their frames
    int group;       // strands of different groups are kept apart
    uint32_t open_barriers;
    Barrier barriers[BARRIERS];
    Lanes blocked;
    Lanes bypassing; // they left a barrier's way, for code that follows it
    const PtxInstruction *bypassed;
    uint32_t sums[TILE_CHUNKS]; // what the last barrier of each warp counted

    // How a loop that only watches memory is noticed.
    struct {
        const RoutineStep *step;
        const PtxFunction *function;
        size_t lane;
        uint64_t address;
        uint64_t stores;
        uint64_t repeats;
        uint64_t reads; // since the last store
        uint64_t all_reads;
        bool is_global;
    } watch;

    EmuDim shape; // for which `specials` has the thread numbers
    uint8_t *shared;
    size_t shared_capacity;
    _Alignas(CACHE_LINE) uint32_t specials[SPECIAL_COUNT][TILE_LANES];
    uint32_t answers[4][TILE_LANES]; // of a service
} Block;

typedef enum { BLOCK_DONE, BLOCK_STOPPED, BLOCK_WAITS } BlockResult;

// threads.c: runs the lanes of a tile that has been started, until all have ended.
Block *block_new(const EmuProgram *program, size_t chunks);
void block_start(Block *block, const Lanes *lanes);
BlockResult block_run(Block *block);
void block_free(gpointer data);

// watchdog.c. A tile pauses now and then to be checked. The check may run it a little further, and
// returns how it then stands.
void watchdog_start(Block *block);
TileOutcome watchdog_check(Block *block);

// Whether the lanes read the same place again and again while the block writes nothing, or have
// been reading for very long.
bool watchdog_sees_spin(Block *block, const RoutineStep *step);

// False if the launch is out of time. Reports progress when that is due.
bool grid_has_time(HostThread *host);

// atomics.c. Those that take a block run tile_step(), and return false if the tile must stop.
void host_take_turn(void *data); // of a HostThread
bool run_atomic(Block *block);
uint64_t atomic_result(AtomicKind kind, Type type, uint64_t old, uint64_t value, uint64_t compared);

// warps.c: shuffles, votes and the like, among the running lanes or those `present`.
void run_warp_step(Block *block);
void run_warp_step_among(Block *block, const Row operands[NODE_INPUTS], const Lanes *present);

// services.c
bool run_service(Block *block);

PORTABLE void block_caveat(Block *block, const PtxInstruction *instruction, const char *reason) {
    g_hash_table_insert(block->host->caveats, (gpointer)instruction, (gpointer)reason);
}
