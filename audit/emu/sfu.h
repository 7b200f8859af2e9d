// The special-function unit of a GPU: one function for each machine instruction, over arrays of
// bit patterns. `out` may be `in`. What ptxas wraps around an instruction is the caller's part.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef enum {
    SFU_RCP,
    SFU_RSQRT,
    SFU_SQRT,
    SFU_EX2,
    SFU_LG2,
    SFU_SIN, // in revolutions: sin(2 pi x)
    SFU_COS,
    SFU_TANH,
    SFU_RCP64, // the high word of a double, in and out
    SFU_RSQRT64,
    SFU_EX2_F16, // 16-bit patterns, in the low half
    SFU_TANH_F16,
    SFU_EX2_BF16,
    SFU_TANH_BF16,
    SFU_OP_COUNT,
} SfuOp;

void sfu_run(SfuOp op, const uint32_t *in, uint32_t *out, size_t count);

const char *sfu_name(SfuOp op);
