// The linking of one build, as the two halves of compile/linkage.h share it: finding the units, and
// setting their variables.
#pragma once

#include "compile/linkage.h"

// One unit's part of a build.
typedef struct {
    const char *file; // NULL for the precise wrappers
    const char *const *options;
    char *ptx;
} UnitPtx;

typedef struct {
    Build *build;
    Linkage *linkage;
    BuildTarget target; // for PTX alone
    GArray *pieces;     // the subject's own is the first
} LinkJob;

// The unit's file, and after it `tail`. `flags` may be NULL. The result belongs to the linkage.
const Compiled *compile_once(const LinkJob *job, const UnitPtx *piece, const char *tail,
                             char **flags, GError **error);

// Writes the values of --set into the PTX of whichever units define those variables.
bool apply_settings(const LinkJob *job, GError **error);
