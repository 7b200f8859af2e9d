// Gives back their lines to instructions that the compiler moved out of loops. Such code has line
// 0 or, with no sign of it, the line of whatever comes before it.
#pragma once

#include "ptx/origin.h"

// Where an instruction seemed to be from.
typedef struct {
    Place place;
    bool is_approximable; // a division, a root, or a step of a math function
    bool is_corrected;    // if not, it has no line in either build: it was merged from several
} FalsePlace;

// `unmoved` is the same unit, compiled with nothing moved out of loops and nothing fused. Returns
// `ptx` with the lines that its float instructions have there, and adds a FalsePlace to `doubted`
// for each that changes or has none. NULL if none changes.
char *ptx_with_true_lines(const char *ptx, const char *unmoved, const Provenance *provenance,
                          GArray *doubted);
