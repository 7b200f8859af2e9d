// The emulator's IR: a function as basic blocks of operations in single-assignment form, and the
// passes over it. passes.c has their order.
#pragma once

#include "emu/memory.h"

enum { NODE_INPUTS = 3 };

// The `bits` of an OP_FMA, until graph_expand().
enum { NEGATE_PRODUCT = 1, NEGATE_ADDEND = 2 };

typedef struct Node {
    Op op;
    Type type; // of the operands
    Mode mode;
    bool wide;         // the result has 64 bits
    bool contractible; // PTX gave it no rounding, so ptxas may merge it with another
    bool paired;       // an OP_JOIN_HALVES that stands for one instruction on both halves
    bool of_floats;    // an OP_SELECT that PTX wrote as selp.f32
    bool was_abs;      // an OP_PASS that stands for the absolute value of a square
    bool
        in_bank; // an OP_LOAD from a fixed place in constant memory, or among a kernel's parameters
    struct Node *in[NODE_INPUTS];
    uint64_t bits;     // a constant, an SfuOp, an address's offset, a word's or a routine's number
    AccessPlan access; // of a load, a store or an atomic
    int run;           // numbers the piece of code that ptxas sees as free of branches
    int depth;         // how many branches lie before it, at most
    const PtxInstruction *source;

    struct Node *phi;         // which an OP_ASSIGN sets
    struct Node *next_assign; // chains a phi's assignments, from the phi
    struct Node *replacement;
    struct BasicBlock *block;
    int id;
    int uses;
} Node;

typedef struct BasicBlock {
    int index; // every jump goes to a higher one, unless it closes a loop
    GPtrArray *nodes;
    GPtrArray *predecessors;
    Node *condition;                  // NULL if there is one successor, or none
    struct BasicBlock *successors[2]; // if it holds, and if not

    // What the block is made from: instructions, then the test of a guard or of a jump table.
    int first;
    int end;
    const PtxInstruction *branch;
    int table_entry; // or one of the tests below
    GHashTable *variables;
    int last_run;
    int last_depth;
    const PtxInstruction *last_instruction; // its own, or else the last before it
} BasicBlock;

// Lanes call through a pointer in turns: those that have the lowest lane's pointer call, and the
// others go round again.
enum { TEST_GUARD = -1, TEST_SAME_CALLEE = -2, TEST_HAS_CALLED = -3 };

typedef struct {
    GPtrArray *blocks; // those that can be reached, in order; the last one returns
    GPtrArray *all_blocks;
    GPtrArray *all_nodes;
    GHashTable *constants[2]; // by width
    size_t local_bytes;
    bool has_one_result; // only the last word that it sends is wanted

    // New nodes take these.
    BasicBlock *block;
    const PtxInstruction *source;
    int run;
    int depth;
} Graph;

Graph *graph_new(void);
void graph_free(Graph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Graph, graph_free)

BasicBlock *graph_new_block(Graph *graph);

// `type` gives only the width.
Node *graph_constant(Graph *graph, Type type, uint64_t bits);
Node *graph_float(Graph *graph, float value);
bool node_is_constant(const Node *node, uint64_t bits);
bool node_is_zero(const Node *node, Type type); // of either sign
// Whether it is a constant whose top 32 bits, under the mask, are from `first` to before `end`.
bool node_is_within(const Node *node, uint32_t mask, uint32_t first, uint32_t end);

// Appends a node to the current block as it stands.
Node *graph_append(Graph *graph, Node node);

// As above, unless its value is a constant or that of a node that exists.
Node *graph_add(Graph *graph, Node node);
#define OPERATION(graph, operation, operand_type, ...)                                             \
    graph_add(graph, (Node){.op = (operation), .type = (operand_type), .in = {__VA_ARGS__}})
#define ROUNDED(graph, operation, operand_type, rounding, ...)                                     \
    graph_add(graph, (Node){.op = (operation),                                                     \
                            .type = (operand_type),                                                \
                            .mode = (rounding),                                                    \
                            .in = {__VA_ARGS__}})

Node *graph_select(Graph *graph, Node *condition, Node *if_true, Node *if_false);

// The unsigned type of a node's width.
Type node_word(const Node *node);
bool node_has_value(const Node *node);
Mode node_mode(const Node *node);
Node *node_resolve(Node *node);

// Follows replacements, drops needless phis and whatever has no effect, and counts uses.
void graph_prune(Graph *graph);

// Empties the loops that a constant branch has cut off, and prunes.
void graph_drop_unreachable(Graph *graph);

// Other guarded instructions run on every lane, and the guard selects the result.
bool branches_on_guard(const PtxInstruction *instruction);

// The register that a `call` goes through, or NULL.
const PtxOperand *pointer_called(const PtxInstruction *instruction);

// Makes the blocks of a body, with nothing in them yet. False if there are too many.
enum { MAX_BLOCKS = 20000 };
bool graph_lay_out(Graph *graph, const PtxBody *body);

// What ptxas does to arithmetic: fusing and scaling products.
void graph_contract(Graph *graph);

// What it does to a choice between 0 and 1 or -1. This needs a pruned graph.
void graph_convert_masks(Graph *graph);

// Whether the node is such a choice, and the conversion would change a value. What is left of
// them afterwards may or may not be converted.
bool node_is_lossy_mask(const Node *node);

// A product as an operand, seen through changes of sign.
typedef struct {
    Node *product; // NULL if the operand is none that `user` could merge with
    bool negated;
} Term;

Term node_term(const Node *user, int operand);
Node *node_behind_signs(Node *node);
bool node_is_open_sum(const Node *node);

// Whether it is 2x - x through changes of sign that flush, which ptxas sees through only at times.
bool node_may_cancel(const Node *node);

// What ptxas may do at a node, and to which of its operands.
typedef void OtherWay(Graph *graph, Node *node, int operand);
OtherWay fuse_after_all, make_true, saturate_input, forget_flush, make_mask, branch_without_flush,
    cancel_after_all;

typedef struct {
    Node *node; // NULL if there is none
    OtherWay *other_way;
    int operand;
    const char *reason;
} Caveat;

// Each Caveat of a contracted graph: the operations that ptxas may treat otherwise than we do.
GArray *graph_find_caveats(const Graph *graph);

// Leaves only operations that have loops, with flushing and NaNs made explicit.
void graph_expand(Graph *graph);

// Tells from the operations that made each stored value what type it has.
void graph_type_stores(Graph *graph);

// Splits addresses into a base, an index of 32 bits and a scale, which are quicker to check.
void graph_split_addresses(Graph *graph);

// Appends the graph as text, a node to a line.
void graph_print(const Graph *graph, GString *text);

// The first broken rule of a pruned graph, or NULL.
char *graph_verify(const Graph *graph);
