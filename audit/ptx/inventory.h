// The approximate operations of one build, and what else each source line holds.
#pragma once

#include "ptx/operation.h"

#define FAMILY_BIT(family) (1u << (family))

typedef struct {
    Place place;
    int precise[FAMILY_COUNT]; // instructions that mark a precise algorithm
    unsigned approximate;      // the families that have an approximate operation
    unsigned stated;           // those of either kind whose line the compiler gave
    unsigned flushed;          // and one with .ftz, which in a precise build only libdevice writes
    int divisions;             // precise or approximate
    uint64_t approximate_divisions; // a bit for each of the first 64 that is
    bool has_exp2f;
    bool flushes;
    bool is_listed; // among the inventory's places
} LineContents;

typedef struct {
    GArray *operations;    // of Operation
    GHashTable *lines;     // a set of LineContents, found by Place
    GArray *places;        // of Place: each line that gave any code, in the order of that code
    bool keeps_subnormals; // somewhere
    bool has_device_code;
    char *target; // "sm_90", or NULL
} Inventory;

// Covers the function `root` and what it calls, or for NULL the whole module. `precise` is the same
// code built without --use_fast_math, or NULL; it tells powf from the calls that look like it.
Inventory *inventory_read(const char *ptx, const Provenance *provenance, const char *root,
                          const Inventory *precise, GError **error);
void inventory_free(Inventory *inventory);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inventory, inventory_free)

// Empty if the line holds nothing.
const LineContents *inventory_line(const Inventory *inventory, Place place);

// Under the flag, exp2f(y * log2f(x)) and powf(x, y) are the same code. This tells them apart.
bool inventory_may_have_power(const Inventory *precise, Place place);

// For an operation of a build without the flag: whether it looks like the user's own intrinsic or
// assembly, and whether it may all the same be a step of a precise function on that line.
bool is_written_by_hand(const Operation *operation);
bool may_be_libdevice(const Inventory *precise, const Operation *operation);
