// The interpreter. It runs each step over a tile of lanes: the inputs of a sweep, or the threads of
// a block. At a branch the lanes part, and the earliest block that has any runs next.
#pragma once

#include "emu/frame.h"

// Why the code cannot go on.
typedef struct {
    EmuStatus status;
    size_t lane;
    const PtxFunction *function;
    const PtxInstruction *instruction;
    char *message;
} TileStop;

typedef struct {
    const EmuProgram *program;
    Frame *top;  // the innermost call, or NULL if no lanes are left
    Lanes lanes; // those that are running
    Mode mode;
    int64_t steps_left;
    const PtxInstruction *pause; // the loop or the call at which they ran out
    Visits *visits;              // for each block of the program, or NULL
    const PtxInstruction *race;  // the first store of different values to one address
    TileStop stop;
    Frame **spare; // by routine, chained through `caller`
    Row specials[SPECIAL_COUNT];
    Row sent[MAX_CALL_WORDS];
    Memory memory;
    _Alignas(CACHE_LINE) uint64_t scratch[TILE_LANES];
} Tile;

Tile *tile_new(const EmuProgram *program, size_t chunks);
void tile_free(Tile *tile);

// Drops what was running, and puts the lanes at the start of the program.
void tile_start(Tile *tile, const Lanes *lanes);

typedef enum {
    RUN_ENDED,
    RUN_STOPPED, // see `stop`
    RUN_PAUSED,  // `steps_left` is spent
    RUN_ASKS,    // tile_step() involves other threads, and is left to the caller
} TileOutcome;

TileOutcome tile_run(Tile *tile);

PORTABLE const RoutineStep *frame_step(const Frame *frame) {
    return &g_array_index(frame->routine->steps, RoutineStep, frame->step);
}

PORTABLE const RoutineStep *tile_step(const Tile *tile) {
    return frame_step(tile->top);
}

PORTABLE const Row *frame_operand(const Frame *frame, int index) {
    return &frame->slots[frame_step(frame)->in[index]].row;
}

// Gives the running lanes the row in `scratch` as the result of tile_step().
void tile_deliver(Tile *tile);

// Sets `stop`, adding the instruction's source line to the message. Both return false.
bool tile_fail(Tile *tile, EmuStatus status, size_t lane, const PtxInstruction *instruction,
               const char *format, ...) G_GNUC_PRINTF(5, 6);
bool tile_fail_access(Tile *tile, const Access *access, bool is_store);

// For lanes that must wait while others run. A chain of frames can be taken from the tile, copied,
// given back to run on, or released.
Frame *tile_copy_frames(Tile *tile, const Frame *top);
void tile_attach(Tile *tile, Frame *top, const Lanes *lanes);
void tile_release(Tile *tile, Frame *top);

// Forgets the running lanes, and turns to those that wait.
void tile_drop_lanes(Tile *tile);
