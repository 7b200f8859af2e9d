// Which instructions of a PTX function write and read each register, and what follows from that.
// Branches are ignored: a register may hold what any of its writers gave it.
#pragma once

#include "ptx/ptx.h"

typedef struct Flow Flow;

typedef struct Link {
    const PtxInstruction *instruction;
    const struct Link *next;
} Link;

Flow *flow_new(const PtxBody *body);
void flow_free(Flow *flow);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Flow, flow_free)

// NULL for what is not a register.
const Link *flow_writers(const Flow *flow, const PtxOperand *operand);
const Link *flow_readers(const Flow *flow, const PtxOperand *operand);

// The only instruction that gives `operand` its value, looking through copies, or NULL.
const PtxInstruction *flow_source(const Flow *flow, const PtxOperand *operand);

bool flow_constant(const Flow *flow, const PtxOperand *operand, float *value);

// Whether a float is certain not to be below zero. It may be NaN.
bool flow_never_negative(Flow *flow, const PtxOperand *operand);

// Whether the result is cut to an integer, at once or after scaling or clamping.
bool flow_is_truncated(const Flow *flow, const PtxInstruction *instruction);
