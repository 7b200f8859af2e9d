// What the user's file needs from outside it before it can run: the other units of its project that
// it calls into, and the values that the host would give its variables. Both are written into the
// PTX after the compiler has finished, so that nothing is folded and both back ends get the same.
#pragma once

#include "compile/compiler.h"
#include "compile/setting.h"

// A source file, and how its project compiles it.
typedef struct {
    const char *file;
    const char **options[COMPILER_COUNT]; // without a target or floating-point flags
    const char **float_flags;
    GHashTable *exports; // the symbols that it defines for others; NULL until needed
    const char *problem; // why it does not compile, or NULL
} LinkUnit;

// Subjects share one. It is not for several threads at once.
typedef struct {
    Setting **settings;
    LinkUnit **units; // the project's others with relocatable device code
    bool has_project;
    const char **variables; // the names of all that have been met
    const char *mixed;      // a unit that as-built has linked under other flags than its caller's
} Linkage;

// Whether a compiler's options ask for relocatable device code. They may be NULL.
bool options_are_relocatable(const char *const *options);

// One unit's part of a build.
typedef struct {
    const char *file; // NULL for the precise wrappers
    const char *const *options;
    char *ptx;
} UnitPtx;

typedef struct {
    Linkage *linkage;
    Compiler compiler;
    const Variant *variant;
    BuildTarget target;
    const char *const *roots; // the symbols that must be whole
    Compiled *compiled;       // the user's file
    GArray *pieces;           // of UnitPtx, while linking: the user's file is the first
} LinkJob;

// Makes `job.compiled`, which came of the file `path` and its `options`, whole: links what the
// roots reach, and sets the variables. Another unit gets the variant's flags, or under as-built its
// own. Code that needs nothing stays as it is.
bool link_unit(LinkJob job, const char *path, const char *const *options, GError **error);

// The text that includes the unit's file and ends with `tail`, and its compilation. `flags` may be
// NULL.
char *unit_text(const UnitPtx *piece, const char *tail);
bool compile_unit_text(const LinkJob *job, const UnitPtx *piece, const char *tail,
                       const char **flags, Compiled *compiled, GError **error);

// The same, kept for the next time. It is not for several threads at once.
const Compiled *compile_once(const LinkJob *job, const UnitPtx *piece, const char *tail,
                             const char **flags, GError **error);

// Writes the values of --set into the PTX of whichever units define those variables.
bool apply_settings(const LinkJob *job, GError **error);
