// The machine's operations, each a loop over the lanes of a tile.
#pragma once

#include "core/floats.h"
#include "emu/sfu.h"

#include <stddef.h>

// A tile can hold the largest block.
enum { CHUNK_LANES = 32, TILE_CHUNKS = 32, TILE_LANES = CHUNK_LANES * TILE_CHUNKS };
// This many are enough to hide the interpreter, and few enough for live values to stay in L1.
enum { USUAL_LANES = 512, CACHE_LINE = 64 };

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
    OP_TO_FP8,   // from a float, saturating; b is the number of fraction bits
    OP_FROM_FP8, // to a half
    OP_LOOP_COUNT,

    // The interpreter runs these itself.
    OP_CONSTANT,
    OP_PHI,      // a variable, set by OP_ASSIGN on each way into its block
    OP_ARGUMENT, // a word that the caller sent
    OP_RESULT,   // a word that the callee sent
    OP_FRAME,    // the address of this call's local memory
    OP_SPECIAL,  // a register such as %tid.x
    OP_FIRST,    // the lowest running lane's value
    OP_LOAD,     // from a base and an index
    OP_ASSIGN,
    OP_SEND, // this and those below have effects
    OP_STORE,
    OP_CALL, // of a routine, or for number 0 through a pointer
    OP_TRAP,
    OP_ASSERT,
    OP_UNMODELLED, // `bits` is the message, as a GQuark

    // These involve other threads, and block.c runs them.
    OP_ATOMIC, // of an address, a value, and what to compare with
    OP_FIRST_OF_THREADS = OP_ATOMIC,
    OP_VOLATILE, // comes before such an access; `bits` is 1 for a load
    OP_SERVICE,  // a call that the driver or a unit of the GPU would serve
    OP_EXIT,
    OP_ACTIVE,
    OP_BARRIER,   // of a number, a count of threads or 0, and a predicate to count; `bits` is a
                  // BarrierKind
    OP_WARP_SYNC, // this and those below start with a mask of the lanes that take part
    OP_SHUFFLE,   // of a value, and the lane to take it from
    OP_BALLOT,
    OP_MATCH,
    OP_REDUX, // `bits` is an AtomicKind
    OP_COUNT,
} Op;

typedef enum {
    SPECIAL_TID, // the first four have x, y and z
    SPECIAL_NTID = 3,
    SPECIAL_CTAID = 6,
    SPECIAL_NCTAID = 9,
    SPECIAL_LANE = 12,
    SPECIAL_DYNAMIC_START, // of shared memory
    SPECIAL_DYNAMIC_BYTES,
    SPECIAL_WORKSPACE_HIGH,
    SPECIAL_WORKSPACE_LOW,
    SPECIAL_COUNT,
} Special;

typedef enum {
    ATOMIC_ADD,
    ATOMIC_MIN,
    ATOMIC_MAX,
    ATOMIC_AND,
    ATOMIC_OR,
    ATOMIC_XOR,
    ATOMIC_INC,
    ATOMIC_DEC,
    ATOMIC_EXCH,
    ATOMIC_CAS,
    ATOMIC_MBARRIER,
} AtomicKind;

// Where the fields of an mbarrier's word start. The lowest counts the threads yet to arrive.
enum { MBARRIER_THREADS = 20, MBARRIER_BYTES = 40, MBARRIER_PHASE = 63 };

// All threads of a block must meet at the same BARRIER_ALIGNED, as __syncthreads() asks.
typedef enum { BARRIER_ALIGNED, BARRIER_ANYWHERE, BARRIER_ARRIVE } BarrierKind;

typedef enum {
    SERVICE_PRINTF,
    SERVICE_MALLOC,
    SERVICE_FREE,
    SERVICE_COPY,
    SERVICE_CLOCK,
    SERVICE_SM,
    SERVICE_WARP,
    SERVICE_FETCH_INDEX,
    SERVICE_FETCH_1D,
    SERVICE_FETCH_2D,
    SERVICE_FETCH_3D,
    SERVICE_FETCH_LAYER_1D,
    SERVICE_FETCH_LAYER_2D,
} Service;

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
