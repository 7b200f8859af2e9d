// Finds an operation's vector loop, and sets the processor's rounding and flushing.
#include "emu/ops.h"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

// Its one operand is either whole or computed for chunk 0 alone, so the chunks are adjacent.
#define SFU_LOOP(op)                                                                               \
    static void run_##op(void *out, const Row *a, const Row *b, const Row *c, size_t first,        \
                         size_t end) {                                                             \
        (void)b, (void)c;                                                                          \
        sfu_run(op, (const uint32_t *)a->data + first * CHUNK_LANES,                               \
                (uint32_t *)out + first * CHUNK_LANES, (end - first) * CHUNK_LANES);               \
    }
#define SFU_ENTRY(op) [op] = run_##op,
#define SFU_OPS(X)                                                                                 \
    X(SFU_RCP)                                                                                     \
    X(SFU_RSQRT)                                                                                   \
    X(SFU_SQRT)                                                                                    \
    X(SFU_EX2)                                                                                     \
    X(SFU_LG2)                                                                                     \
    X(SFU_SIN)                                                                                     \
    X(SFU_COS)                                                                                     \
    X(SFU_TANH)                                                                                    \
    X(SFU_RCP64)                                                                                   \
    X(SFU_RSQRT64)                                                                                 \
    X(SFU_EX2_F16)                                                                                 \
    X(SFU_TANH_F16)                                                                                \
    X(SFU_EX2_BF16)                                                                                \
    X(SFU_TANH_BF16)

SFU_OPS(SFU_LOOP)

OpEntry op_find(Op op, Type type, SfuOp sfu) {
    static const OpLoop sfu_loops[SFU_OP_COUNT] = {SFU_OPS(SFU_ENTRY)};
    if (op == OP_SFU)
        return (OpEntry){sfu_loops[sfu], false};
    if (op >= OP_LOOP_COUNT)
        return (OpEntry){0};
    if (float_loops[op][type].run)
        return float_loops[op][type];
    // Signed integers have entries of their own only where the sign matters.
    if (type_is_signed_integer(type) && !integer_loops[op][type].run)
        type = type == TYPE_I64 ? TYPE_U64 : TYPE_U32;
    return integer_loops[op][type];
}

#ifdef __x86_64__
bool mode_is_available(void) {
    return true;
}

// x86 flushes as Hopper does: a result is tiny if it is so after rounding to 24 bits.
void mode_set(Mode mode) {
    enum { EXCEPTIONS_MASKED_AND_RAISED = 0x1fbf, ROUNDING_SHIFT = 13, FLUSH_IN_AND_OUT = 0x8040 };
    _mm_setcsr(EXCEPTIONS_MASKED_AND_RAISED | (mode & MODE_ROUNDING) << ROUNDING_SHIFT |
               (mode & MODE_FLUSH ? FLUSH_IN_AND_OUT : 0));
}
#else
bool mode_is_available(void) {
    return false;
}

void mode_set(Mode mode) {
    (void)mode;
}
#endif
