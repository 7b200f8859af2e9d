// Turns a PTX function into a graph. This is what the translators of each family share.
#pragma once

#include "emu/linker.h"

// With a signature, the routine takes one word for each argument and sends back one result.
// Without, it takes and sends its parameters in words of 32 bits.
Graph *translate_function(Linker *linker, PtxFunction *function, const Signature *signature,
                          GError **error);

typedef struct {
    Linker *linker;
    const PtxFunction *function;
    Graph *graph;
    GError *error;
    int runs;

    // Variables are the registers, the carry flag, and the words of parameters.
    int carry;
    int has_called; // whether a lane has had its turn at a call through a pointer
    int variable_count;
    int *definitions;     // how many instructions may write each register
    Node **constants;     // of registers that are written once
    GPtrArray *open_phis; // of loops, whose later edges are not translated yet
    GHashTable *words;    // a parameter's first variable
    GHashTable *locals;   // a local's offset + 1
    Node *frame;

    // The instruction in hand.
    const PtxInstruction *instruction;
    const PtxOperand *operands;
    Type type;        // the first that it names
    Type source_type; // the last
    bool paired;      // f16x2 or bf16x2
    int half;         // which half of a pair is being translated
    Mode mode;
    bool rounding_given;
    Node *guard;
} Translator;

// Records the first failure. Translation goes on with made-up values, and its result is dropped.
Node *refuse(Translator *t, const char *reason);
bool has(const Translator *t, const char *modifier);

// ptxas expands the instruction in hand into code with branches, across which it fuses nothing.
void end_run(Translator *t);

Node *variable_read(Translator *t, int variable, Type word);
void variable_write(Translator *t, int variable, Node *value);
void variables_close_loops(Translator *t);

// Values narrower than 32 bits are extended to that, by their type's sign.
Type working_type(Type type);
Node *extend(Translator *t, Type type, Node *value);
Node *constant32(Translator *t, uint32_t bits);
Node *read_operand(Translator *t, const PtxOperand *operand, Type type);

// The operand at `index`, in the instruction's type. Of a pair, it is the half in hand.
Node *input(Translator *t, int index);

// Bits of `value` above the type's are ignored, unless the type is floating: then there are none.
void write_operand(Translator *t, const PtxOperand *operand, Type type, Node *value);

// For a value that is already as its register holds it.
void write_register(Translator *t, const PtxOperand *operand, Node *value);

// Each returns the value of the first operand, or NULL if it has done its own writing.
typedef Node *(*Translation)(Translator *t, Op op);

typedef enum {
    TAKES_F32 = 1 << 0,
    TAKES_F64 = 1 << 1,
    TAKES_HALF = 1 << 2, // or bfloat16, single or paired
    TAKES_WORD = 1 << 3, // an integer of 32 bits
    TAKES_OTHER_INTEGER = 1 << 4,
    TAKES_PREDICATE = 1 << 5,
    TAKES_TWO_NUMBERS = 1 << 6, // of different types
    TAKES_NO_TYPE = 1 << 7,
    TAKES_FLOAT = TAKES_F32 | TAKES_F64 | TAKES_HALF,
    TAKES_INTEGER = TAKES_WORD | TAKES_OTHER_INTEGER,
    TAKES_NUMBER = TAKES_FLOAT | TAKES_INTEGER,
    TAKES_BITS = TAKES_INTEGER | TAKES_PREDICATE,
} Takes;

// One way to write an instruction. Any modifier that is not listed makes it another.
typedef struct {
    const char *opcode;
    Takes takes;
    int min_operands;
    int max_operands;
    Op op;
    Translation translate;
    const char *modifiers; // each with a space after it; one that starts with ! must be there
} Form;

// Each ends with an empty form.
extern const Form float_forms[];
extern const Form approximate_forms[];
extern const Form integer_forms[];
extern const Form compare_forms[];
extern const Form convert_forms[];
extern const Form memory_forms[];
extern const Form thread_forms[]; // this and the next are only for kernels
extern const Form async_forms[];

Node *multiply(Translator *t, Node *a, Node *b, bool contractible);
Node *clamp_float(Translator *t, Type type, Node *value);

Node *local_address(Translator *t, const PtxVariable *variable);
// In the variable's own space, which for shared memory gives 32 bits.
Node *variable_address(Translator *t, const PtxVariable *variable);
Node *read_special(Translator *t, Special special);
Node *generic_of_shared(Translator *t, Node *offset);

// Where `[name + offset]` points, in shared memory or else in any space. Its `bits` are the offset.
Node read_address(Translator *t, const PtxOperand *address, bool is_shared);
Node *generic_base(Translator *t, const Node *address); // of such an address

// Comes before an access that other threads may be watching, or that may watch them.
void append_volatile(Translator *t, Node address, bool is_load);

// For fences and hints: each thread's accesses take effect at once and in order.
Node *translate_as_nothing(Translator *t, Op op);

// Appends a load, or a store of `value`, `offset` bytes after such an address.
Node *append_access(Translator *t, Node address, uint64_t offset, int bytes, Node *value);
Stored stored_of(Type type);

// Sends words to a service, and appends it. service_result() then gives each word of its answer.
void append_service(Translator *t, Service service, Node *const *words, int count);
Node *service_result(Translator *t, int word);

void receive_arguments(Translator *t, const PtxBody *body, const Signature *signature);
void send_results(Translator *t, const Signature *signature);
