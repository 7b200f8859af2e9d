// The approximate operations of one unit: those that the flag brings, and those that it does not.
#pragma once

#include "compile/nvrtc.h"
#include "project/project.h"
#include "ptx/inventory.h"

typedef enum {
    CAUSE_FLAG, // the build without the flag is precise here
    CAUSE_HAND, // approximate in both builds
    CAUSE_PTX,  // seen in a PTX file, which has no second build
} Cause;

typedef struct {
    Operation operation;
    Cause cause;
    bool doubtful; // it may be a step of a precise function on the same line
} Occurrence;

typedef struct {
    GArray *approximate; // of Occurrence
    GArray *flushing;    // of Place: where the flag adds flush-to-zero
    GArray *definitions; // of Definition; NULL for a PTX file
    GHashTable *files;   // the interned paths of all that it includes; likewise
    bool has_device_code;
    char *target; // "sm_90"
} UnitContents;

// `precise` is empty for a PTX file.
bool unit_contents_read(const Unit *unit, const Compiled *precise, const char *fast,
                        UnitContents *contents, GError **error);
void unit_contents_clear(UnitContents *contents);

// A device function of the user's. nvcc compiles only those that a kernel uses, so this is how a
// scan knows what it has not seen.
typedef struct {
    Place place; // where it starts
    int last_line;
    const char *name; // interned
    const char *code; // its preprocessed body, interned; NULL if it was compiled
} Definition;

// An array of Definition. `passages` are the preprocessed unit, and `inventory` is of its PTX.
GArray *definitions_of(const GArray *passages, const Provenance *provenance,
                       const Inventory *inventory);
