// A function as the interpreter runs it: steps over numbered slots, each of which holds a row.
#pragma once

#include "core/batch.h"
#include "emu/graph.h"
#include "emu/machine.h"

typedef struct {
    Kernel kernel; // also set for the operations that copy
    Op op;
    Mode mode;
    bool wide;
    bool merges; // lanes that wait elsewhere may still need what the slot holds for them
    bool takes;  // an assignment may take its operand's memory, which nothing reads again
    uint32_t out;
    uint32_t in[NODE_INPUTS];
    uint32_t bytes;
    uint64_t bits;
    const char *place; // for steps that can fault
} Step;

typedef struct {
    uint32_t first; // its steps
    uint32_t end;
    int condition; // a slot, or -1
    int successors[2];
    const char *place; // of a jump that closes a loop
} Stretch;

typedef struct {
    bool wide;
    const char *constant; // a chunk of it, or NULL for a slot that steps write
} SlotPlan;

typedef struct {
    GArray *steps;
    GArray *stretches; // the last one returns
    GArray *slots;     // of SlotPlan
    GPtrArray *allocations;
    size_t local_bytes;
} Routine;

// `module` names the source lines.
Routine *routine_new(Graph *graph, const PtxModule *module);
void routine_free(gpointer routine);

struct EmuFunction {
    Signature signature;
    GPtrArray *routines; // the first is the function itself
    GPtrArray *tables;
    char *caveat;
};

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
