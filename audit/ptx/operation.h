// Recognises the source-level operation behind an approximate instruction.
#pragma once

#include "ptx/origin.h"

// What the flag's logf and log10f multiply lg2 by.
#define LN_2 0x1.62e43p-1f
#define LOG10_2 0x1.344136p-2f

typedef enum {
    FAMILY_POW,
    FAMILY_TRIG,
    FAMILY_LOG,
    FAMILY_EXP,
    FAMILY_TANH,
    FAMILY_DIV,
    FAMILY_SQRT,
    FAMILY_COUNT,
} Family;

typedef struct {
    Family family;
    const char *function; // "powf" or "sqrtf"; "div", "rcp" or "rsqrt"; NULL for no operation
    Origin origin;
    // Code that is moved out of a loop may bear the line of whatever it lands behind. This is where
    // the result is used, unless that line has an operation of the family already.
    Origin other_origin;
    const char *host;     // interned: the PTX function that holds it, which an inventory sets
    const char *mnemonic; // interned; of assembly on another type than float, or else NULL
    const char *inner;    // of a logarithm: the exponential that it takes, such as "expf", or NULL
    bool flushes;         // the instruction has .ftz
    bool is_bare;         // ex2 alone, which is exp2f in either build
    bool has_constant;    // the exponent of a power, or the divisor of a quotient
    float constant;
    bool never_negative; // the base of a power
    bool truncated;      // a quotient
} Operation;

// A power is recognised at its ex2, unless `is_power` says that this is the user's own exp2f.
typedef struct {
    Flow *flow;
    bool (*is_power)(const PtxInstruction *ex2, const void *context);
    const void *context;
} Recogniser;

// Fills in everything but the origins.
Operation operation_of(const Recogniser *recogniser, const PtxInstruction *instruction);

// For an approximate instruction on doubles or 16-bit floats, which the flag never brings. The math
// library refines its own, so this is for inline assembly.
Operation operation_in_other_type(const PtxInstruction *instruction);

// Whether the instruction is one that only a precise algorithm has, and of which family.
bool marks_precise_algorithm(const PtxInstruction *instruction, Family *family);
