// The user's C expression: its syntax tree, its arguments, and its text made fit to compile.
#pragma once

#include "core/batch.h"
#include "core/error.h"
#include "expr/callee.h"

enum { EXPR_MAX_LENGTH = 16384, EXPR_MAX_NESTING = 256, NODE_MAX_OPERANDS = 4 };

// Byte offsets, the same in the user's text and in `source`. `end` is one past the last.
typedef struct {
    size_t start;
    size_t end;
} TextSpan;

typedef enum {
    NODE_CONSTANT, // a literal, a named constant, or integer arithmetic or a conversion on those
    NODE_ARGUMENT,
    NODE_CALL,
    NODE_OPERATOR,
    NODE_CAST,
} NodeKind;

typedef struct ExprNode ExprNode;
struct ExprNode {
    NodeKind kind;
    Type type;     // as C++ types it
    TextSpan span; // the whole of it, with any parentheses around it
    TextSpan head; // the function's name with its qualifiers, or the operator's sign
    Callee callee; // what a call, an operator or a cast computes
    uint64_t bits; // a constant's value, in `type`
    int argument;  // an argument's position
    int count;
    ExprNode *operands[NODE_MAX_OPERANDS];
};

typedef struct {
    char *text;
    // The text as nvcc and NVRTC both take it, to stand in `return (SOURCE);`. What had to go is
    // blanked, so lines and columns are still the user's.
    char *source;
    // Whole lines that go before it, at file scope: the headers and constants that it uses.
    char *prelude;
    Type type;          // of every argument
    bool mixes_16_bits; // an operator has a 16-bit float on one side only, which does not compile
    int arity;
    char *names[MAX_ARGUMENTS];
    ExprNode *root;
    ExprNode **nodes; // a list of them all
} Expr;

// An error shows the user's line with a mark under the place. The arity may be 0.
Expr *expr_parse(const char *text, Type type, GError **error);

// Its arguments, and a result of their type: the value is converted to that, as by assignment.
Signature expr_signature(const Expr *expr);

// The order of arguments, for qsort() on strings: alphabetical, except that w follows z.
int expr_compare_names(const void *a, const void *b);
