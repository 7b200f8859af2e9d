// Recognises the source-level operation behind an approximate instruction.
#pragma once

#include "scan/origin.h"
#include "scan/rules.h"

typedef struct {
    RuleId family;
    const char *function; // "powf" or "sqrtf"; "div", "rcp" or "rsqrt"; NULL for no operation
    Origin origin;
    bool flushes;      // the instruction has .ftz
    bool is_bare;      // ex2 alone, which is exp2f in either build
    bool has_constant; // the exponent of a power, or the divisor of a quotient
    float constant;
    bool never_negative; // the base of a power
    bool truncated;      // a quotient
} Operation;

// Everything but the origin. The powers that a lone lg2 feeds are recognised at their ex2, unless
// `is_power` says that the ex2 is the user's own exp2f.
typedef struct {
    Flow *flow;
    bool (*is_power)(const PtxInstruction *ex2, const void *context);
    const void *context;
} Recogniser;

Operation operation_of(const Recogniser *recogniser, const PtxInstruction *instruction);

// Whether the instruction is one that only a precise algorithm has, and of which family.
bool marks_precise_algorithm(const PtxInstruction *instruction, RuleId *family);
