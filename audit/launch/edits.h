// Finds the instructions of a variant's PTX that fast math changed, and the site of each.
#pragma once

#include "launch/site.h"
#include "ptx/inventory.h"

// An argument of a source-level operation: an operand of some instruction, or a constant.
typedef struct {
    const PtxInstruction *instruction; // NULL for a constant
    int operand;
    float factor; // 1 or -1, or the constant; 0 if there is no such argument
} EditArgument;

typedef struct {
    const PtxFunction *function;
    const PtxInstruction *instruction;
    MathSite *mode_site; // if it flushes subnormals, or else may not be fused

    // If it gives the result of an approximate operation.
    MathSite *site;
    EditArgument arguments[2];
    int measure; // a PROBE_ value
    // Of logf and log10f, which end in a multiplication by a constant, perhaps fused with a sum.
    int logarithm; // the operand that lg2 gave, or 0
    float scale;
} MathEdit;

// Of MathEdit, in the order of the text. Equal sites are one pointer. `precise` describes the same
// unit's precise build, and `unfused` says that only that build may fuse.
GArray *edits_find(PtxModule *module, Locator *locator, const Inventory *precise, bool unfused,
                   GError **error);
