// A function as the interpreter runs it: steps over numbered slots, each of which holds a row.
#pragma once

#include "emu/linker.h"

typedef struct {
    OpLoop loop; // also set for the operations that copy
    Op op;
    Mode mode;
    bool wide;
    bool merges; // lanes that wait elsewhere may still need what the slot holds for them
    bool takes;  // an assignment may take its operand's memory, which nothing reads again
    uint32_t out;
    uint32_t in[NODE_INPUTS];
    Type type;
    bool is_wanted; // its result
    AccessPlan access;
    uint64_t bits;
    const PtxInstruction *source;
} RoutineStep;

typedef struct {
    uint32_t first; // its steps
    uint32_t end;
    int condition; // a slot, or -1
    int successors[2];
    int neighbours[2]; // the successors before empty blocks were skipped
    int first_instruction;
    int end_instruction;
    const PtxInstruction *loop; // the jump, if it closes one
} CodeBlock;

typedef struct {
    bool wide;
    const char *constant; // a chunk of it, or NULL for a slot that steps write
} SlotPlan;

typedef struct {
    const PtxFunction *function;
    size_t number;
    uint64_t address;
    size_t first_visit; // where its blocks start among those of the program
    int exit;           // a kernel's last block, or -1
    GArray *steps;
    GArray *blocks; // the last one returns
    GArray *slots;  // of SlotPlan
    GPtrArray *allocations;
    size_t local_bytes;
} Routine;

Routine *routine_new(Graph *graph, const PtxFunction *function);
void routine_free(gpointer routine);

// A function or a kernel, and all that it calls.
typedef struct {
    const PtxModule *module;
    const EmuMemory *device;
    GPtrArray *routines; // the first is the entry
    size_t blocks;
} EmuProgram;

// For `signature`, see translate_function().
bool program_compile(EmuProgram *program, Linker *linker, PtxFunction *entry,
                     const Signature *signature, GError **error);

// How often a block ran.
typedef struct {
    uint64_t threads;
    uint64_t warps;
} Visits;

// Counts a run of block `at`, or with `side` those of the empty blocks skipped after it.
void routine_visit(const Routine *routine, Visits *visits, int at, const Lanes *lanes);
void routine_visit_skipped(const Routine *routine, Visits *visits, int at, int side,
                           const Lanes *lanes);

// An EmuCount for each instruction. `visits` has an entry for each of the program's blocks.
GArray *program_counts(const EmuProgram *program, const Visits *visits);

// When a value occupies its slot, in positions that count every node and every block's two ends.
typedef struct {
    int start;
    int end;
} Lifetime;

typedef struct {
    Lifetime *lifetimes; // by node
    bool *merges;        // by node
    int *block_starts;   // and the position past the last block
} Liveness;

Liveness liveness_find(const Graph *graph);
void liveness_clear(Liveness *liveness);
