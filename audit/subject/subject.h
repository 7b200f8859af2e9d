// One result of one piece of math: what is compiled, swept and reported under a name.
#pragma once

#include "compile/linkage.h"
#include "reference/reference.h"
#include "subject/catalogue.h"

// One of the ways in which the user's project builds a subject. Without -p it is all zeros.
typedef struct {
    const char *name;
    Variant *variant; // what as-built stands for
    int arch;
    char arch_suffix[2];
} AsBuilt;

typedef struct Subject Subject;
struct Subject {
    const char *name;
    const char *selector; // the options that choose it, quoted for a shell
    Signature signature;
    const char *argument_names[MAX_ARGUMENTS + 1];
    Interval typical[MAX_ARGUMENTS];

    const char *id;          // in the names of its kernels
    const char *prelude;     // device text that precedes kernels/harness.cuh
    const char *definition;  // device text that follows it: one MA_SUBJECT
    const CatalogueRow *row; // NULL for the user's own code
    int least_arch;          // the oldest target that has it, or 0
    Reference *reference;    // NULL where the exact value is unknown

    bool is_optional; // --all brought it, so it is left out where the target lacks it
    bool is_users_own;
    Expr *expr;              // the expression that `reference` is the value of, or NULL
    const char *truth;       // or else the text of that expression, from --truth
    bool is_widened;         // --type gave it 16-bit arguments, and yet it computes in float
    Subject *earlier;        // its earlier version, which it is judged against; or NULL
    const Subject *unedited; // if lines of its file are replaced: it keeps that one's yardstick
    const char *version;     // of such an earlier one: "f.cu at HEAD (3c86209)"
    Subject *in_double;      // the user's own reference, or NULL
    const char *path;        // of the user's file, whose code may never return; or NULL
    const char **options[COMPILER_COUNT]; // what compiling that takes, by Compiler
    AsBuilt built;
    Linkage *linkage; // and what running it takes
};

// The same function with its result stored in a narrower type, which no documented bound covers.
Subject *subject_of_row_stored_as(const CatalogueRow *row, Type stored);

// What every subject of the user's starts from. The name is `text`, on one line.
Subject *subject_of_user(const char *text, const Signature *signature, const char *const *names);

// For --out-type, which may only narrow a result or make an integer of it.
bool check_stored_type(Type computed, Type stored, GError **error);

// `variant`, or in place of as-built, that of the subject's own build.
const Variant *subject_variant(const Subject *subject, const Variant *variant);

// The whole text to compile.
char *subject_source(const Subject *subject);

// The arguments arrive as `loaded` and are converted to `computed`. So is the value, and then to
// `stored`.
typedef struct {
    Type loaded, computed, stored;
} ExprTypes;

// A C expression of the user's. One that mixes 16-bit values with others, which CUDA's headers do
// not allow, is computed in float.
Subject *subject_of_expr(const char *text, ExprTypes types, GError **error);

// Has the subject judged against the exact value of `text`, whose names are among its arguments.
bool subject_set_truth(Subject *subject, const char *text, GError **error);

// Other code for the same mathematics: `text` is compiled in place of the expression of
// `original`, whose arguments and exact value it keeps. It may be any C++ expression.
Subject *subject_rewritten(const Subject *original, const char *text);

// The catalogue's row for the subject, or for the one call or division that its expression is: or
// else NULL. Sets `bound` to that row's, in terms of the subject's own arguments.
const CatalogueRow *subject_documented_row(const Subject *subject, FloatMode mode, Bound *bound);
