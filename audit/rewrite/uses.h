// Finds in the user's source the calls and divisions that a line of compiled code came from, and
// what stands in the way of writing each differently.
#pragma once

#include "rewrite/tokens.h"

typedef struct {
    const SourceToken *first, *last; // NULL for none
} TokenSpan;

// A call of a math function, or a division.
typedef struct {
    const SourceFile *file;
    const char *operation;   // "div", or a function's name for float: "powf"
    const SourceToken *head; // the function's name, or / or /=
    TokenSpan whole;
    TokenSpan operands[2];
    bool is_overloaded;     // the types of its operands decide what it computes
    bool is_for_host_too;   // it is not in a function for the device alone
    bool has_unseen_types;  // host code that was not compiled may give it others
    bool names_loose_macro; // an operand has to stay in parentheses, however plain it looks
    const char *obstacle;   // why it has to stay as it is, or NULL
    Answer has_floats;      // once the compiler has been asked: see ask_types()
    Answer is_in_others;    // units of the project's that are not being tuned have it too
} MathUse;

// The user's files that some units read.
typedef struct {
    const SourceFile **files;
    MathUse **uses; // so far, so that each is found as one pointer
} SourceSet;

// Reads a file, unless the set has it.
bool source_set_add(SourceSet *set, const char *path, GError **error);

// Those in the statement on that line, and in the macros that it uses. `operation` is a function's
// name for float, "div", "rcp" or "rsqrt".
MathUse **uses_at(SourceSet *set, const char *path, int line, const char *operation);

// Whether it is in a template or a macro, so that its types depend on who uses it.
bool use_is_generic(const SourceSet *set, const MathUse *use);

// The names of a macro and of those that expand to it.
const char **macros_leading_to(const SourceSet *set, const SourceMacro *macro);

// Whether evaluating it twice is the same as once, as far as its text shows.
bool span_is_pure(const SourceSet *set, TokenSpan span);
