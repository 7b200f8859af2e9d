// The machine's operations, each a loop over the lanes of a tile.
#pragma once

#include "core/floats.h"
#include "emu/sfu.h"

#include <stddef.h>

// A tile is large enough to hide the interpreter, and small enough for live values to stay in L1.
enum { CHUNK_LANES = 32, TILE_CHUNKS = 16, TILE_LANES = CHUNK_LANES * TILE_CHUNKS };
enum { CACHE_LINE = 64 };

// One value in each lane, of 32 or 64 bits. A predicate is all ones or zero.
typedef struct {
    const char *data;
    size_t stride; // bytes from one chunk to the next: 0 when all lanes hold the same value
} Row;

// Fills chunks `first` to `end` of `out`, which may be an operand's own memory.
typedef void (*OpLoop)(void *out, const Row *a, const Row *b, const Row *c, size_t first,
                       size_t end);

// Each is taken together with the type of its operands.
typedef enum {
    // With floating operands these give a result of the same type, which may be any NaN.
    OP_ADD,
    OP_SUB,
    OP_MUL,
    OP_MUL_SCALED, // a * b * c, rounded once, for c a power of two
    OP_FMA,
    OP_FMS,  // a * b - c
    OP_FNMA, // c - a * b
    OP_DIV,
    OP_SQRT,
    OP_MIN,
    OP_MAX,
    OP_NEG,
    OP_ABS,
    OP_PASS, // through the floating-point unit, unchanged but for flushing and NaNs
    OP_ROUND,
    OP_LAST_ARITHMETIC = OP_ROUND,

    OP_EQUAL,
    OP_LESS,
    OP_LESS_EQUAL,
    OP_LESS_GREATER,
    OP_ORDERED,
    OP_LAST_COMPARISON = OP_ORDERED,

    OP_SATURATE,
    OP_SFU,
    OP_TO_F16,
    OP_TO_BF16,
    OP_TO_F32,
    OP_TO_F64,
    OP_TO_I32, // from floating types these truncate and saturate
    OP_TO_U32,
    OP_TO_I64,
    OP_TO_U64,

    OP_COPY,
    OP_SELECT, // c ? a : b
    OP_FLUSH,
    OP_CANONICAL_NAN,
    OP_PICK_ODD, // of a result rounded down and up, the one that rounds again without harm
    OP_MUL_HIGH,
    OP_MUL_WIDE,
    OP_REMAINDER,
    OP_AND,
    OP_OR,
    OP_XOR,
    OP_NOT,
    OP_SHIFT_LEFT, // the count has 32 bits and is not wrapped
    OP_SHIFT_RIGHT,
    OP_LEADING_ZEROS,
    OP_POPULATION,
    OP_REVERSE,
    OP_PERMUTE,
    OP_HIGH_WORD,
    OP_JOIN_WORDS,
    OP_JOIN_HALVES,
    OP_LOOP_COUNT,

    // The interpreter runs these itself.
    OP_CONSTANT,
    OP_PHI,      // a variable, set by OP_ASSIGN on each way into its block
    OP_ARGUMENT, // a word that the caller sent
    OP_RESULT,   // a word that the callee sent
    OP_FRAME,    // the address of this call's local memory
    OP_LOAD,
    OP_ASSIGN,
    OP_SEND, // this and those below have effects
    OP_STORE,
    OP_CALL,
    OP_TRAP,
    OP_ASSERT,
    OP_COUNT,
} Op;

typedef struct {
    OpLoop run;
    bool wide; // the result has 64 bits
} OpEntry;

typedef OpEntry OpTable[OP_LOOP_COUNT][TYPE_COUNT];
extern const OpTable float_loops;
extern const OpTable integer_loops;

// `run` is NULL if there is none. `sfu` counts only for OP_SFU.
OpEntry op_find(Op op, Type type, SfuOp sfu);

// The processor's rounding and flushing, which the floating-point loops obey.
typedef enum {
    MODE_NEAREST,
    MODE_DOWN,
    MODE_UP,
    MODE_TOWARD_ZERO,
    MODE_ROUNDING = 3,
    MODE_FLUSH = 4,
    MODE_ANY = 8,
} Mode;

bool mode_is_available(void);
void mode_set(Mode mode);

// Defines a loop from an expression of `a`, `b` and `c`. An absent operand is a char.
#define OP_LOOP(name, Out, A, B, C, expression)                                                    \
    VECTORIZED static void name(void *out, const Row *row_a, const Row *row_b, const Row *row_c,   \
                                size_t first, size_t end) {                                        \
        const Row rows[] = {*row_a, *row_b, *row_c};                                               \
        for (size_t chunk = first; chunk < end; chunk++) {                                         \
            const void *from_a = rows[0].data + chunk * rows[0].stride;                            \
            const void *from_b = rows[1].data + chunk * rows[1].stride;                            \
            const void *from_c = rows[2].data + chunk * rows[2].stride;                            \
            _Pragma("omp simd") for (size_t lane = 0; lane < CHUNK_LANES; lane++) {                \
                __attribute__((unused)) const A a = ((const A *)from_a)[lane];                     \
                __attribute__((unused)) const B b = ((const B *)from_b)[lane];                     \
                __attribute__((unused)) const C c = ((const C *)from_c)[lane];                     \
                ((Out *)out)[chunk * CHUNK_LANES + lane] = (Out)(expression);                      \
            }                                                                                      \
        }                                                                                          \
    }
#define UNARY(name, Out, In, expression) OP_LOOP(name, Out, In, char, char, expression)
#define BINARY(name, Out, In, expression) OP_LOOP(name, Out, In, In, char, expression)
#define PREDICATE(name, In, condition) BINARY(name, int32_t, In, (condition) ? -1 : 0)
