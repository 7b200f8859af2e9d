// Reads PTX text into functions, variables and instructions. It knows the syntax and no
// instruction's meaning, so it reads any generator's output. Everything belongs to the module.
#pragma once

#include "core/error.h"

#include <stdint.h>

typedef struct PtxModule PtxModule;

typedef struct PtxLocation {
    int file; // see ptx_file_name()
    int line; // 0 where the compiler had none to give
    int column;
    const char *function_name; // of inlined code: see ptx_inlined_name()
    int function_name_offset;
    const struct PtxLocation *inlined_at; // the caller's place, or NULL
} PtxLocation;

typedef struct {
    const char *name;
    const char *space; // "reg", "param", "local", "const", "global", "shared"...
    const char *type;  // "b8", "f32", "pred"...
    int vector;        // 1 for a scalar
    uint64_t elements; // 1 for a scalar, 0 for an array of unstated length
    int range;         // N of `%r<N>`, or 0
    int alignment;     // or 0
    bool external;
    const char *initializer; // text after the `=`, or NULL: see ptx_initializer()
} PtxVariable;

typedef enum {
    PTX_REGISTER, // `index` numbers it within the function, across scopes; `variable` declares it
    PTX_VARIABLE, // `variable`, with the offset in `bits`
    PTX_LABEL,    // `index` is the instruction that follows it, up to the body's `count`
    PTX_NAME,     // a function, a special register such as %tid, or the sink `_`
    PTX_INTEGER,
    PTX_F32,
    PTX_F64,
    PTX_ADDRESS, // [items]; an offset is in the first item's `bits`
    PTX_VECTOR,  // {items}
    PTX_LIST,    // (items) of a call
    PTX_PAIR,    // items[0]|items[1]
} PtxOperandKind;

typedef struct PtxOperand {
    PtxOperandKind kind;
    bool negated;       // !p or -r
    const char *name;   // of the first four kinds
    const char *suffix; // "x" of %tid.x, or NULL
    const PtxVariable *variable;
    int index;
    uint64_t bits;
    uint64_t byte_mask; // 0xFF00 of the initializer 0xFF00(name), or 0
    int count;
    struct PtxOperand *items;
} PtxOperand;

// A table of jump targets is an instruction too, with the opcode "branchtargets".
typedef struct {
    const char *mnemonic;         // "fma.rn.ftz.f32"
    const char *opcode;           // "fma"
    const char *const *modifiers; // "rn", "ftz", "f32", NULL
    PtxOperand *guard;            // or NULL
    int count;
    PtxOperand *operands;
    const PtxLocation *location; // NULL before the first .loc
    const char *text;            // where it starts in the module's text
} PtxInstruction;

typedef struct {
    int count;
    PtxInstruction *instructions;
    int registers; // how many are in use
} PtxBody;

typedef struct {
    const char *name;
    bool is_kernel;
    int result_count;
    PtxVariable *results;
    int parameter_count;
    PtxVariable *parameters;
    uint64_t max_threads;  // by .maxntid or .reqntid, or 0
    bool in_clusters;      // it asks to be launched in clusters of blocks
    const char *body_text; // NULL if it is only declared
    const PtxBody *body;   // NULL until ptx_body() has read it
} PtxFunction;

enum { PTX_MAX_NESTING = 256 };

// `text` must outlive the module. Bodies and initializers are only skipped here, so this is quick.
// Malformed text is bad input, with its line number.
PtxModule *ptx_module_read(const char *text, GError **error);
void ptx_module_free(PtxModule *module);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtxModule, ptx_module_free)

// "sm_90", or NULL.
const char *ptx_target(const PtxModule *module);

PtxFunction *ptx_find_function(const PtxModule *module, const char *name);

// Of PtxFunction, in the order of the text.
const GPtrArray *ptx_functions(const PtxModule *module);

// The module's own variables, of PtxVariable, by name. Free the list, not its items.
GList *ptx_variables(const PtxModule *module);

// Reads the body on first use, which changes the module: threads cannot share one.
const PtxBody *ptx_body(PtxModule *module, PtxFunction *function, GError **error);

// Reads and lists the function `root` and those that it reaches, or for NULL every function.
// Those that are only declared are left out. Free the array, not its items.
GPtrArray *ptx_read_functions(PtxModule *module, const char *root, GError **error);

// Puts such a list in the order of the bodies in the text.
void ptx_sort_by_position(GPtrArray *functions);

// A variable's initial values as one flat PTX_VECTOR, empty if it has none.
bool ptx_initializer(PtxModule *module, const PtxVariable *variable, PtxOperand *values,
                     GError **error);

// NULL if no .file has that number.
const char *ptx_file_name(const PtxModule *module, int file);

// The mangled name of the inlined function that a location lies in, or NULL.
const char *ptx_inlined_name(PtxModule *module, const PtxLocation *location);

// The place in the function that was compiled, at the end of the chain of inlined calls.
const PtxLocation *ptx_outermost(const PtxLocation *location);

bool ptx_has_modifier(const PtxInstruction *instruction, const char *modifier);

// Whether the opcode is in the space-separated list.
bool ptx_opcode_in(const PtxInstruction *instruction, const char *opcodes);

// As above, with at least `sources` operands after the result: a file may hold anything.
bool ptx_has_form(const PtxInstruction *instruction, const char *opcodes, int sources);

// Of "f32", "bf16x2" and the like; 1 for "pred", and 0 for what is not a type.
int ptx_type_bits(const char *type);
